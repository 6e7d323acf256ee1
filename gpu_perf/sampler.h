/* The thread that samples the GPU for a run: Intel's counters if they are asked for, and whatever
 * fdinfo and sysfs offer. It runs in `itt-trace record`, or else in the traced program. */
#ifndef ITTG_GPU_PERF_SAMPLER_H
#define ITTG_GPU_PERF_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

struct ittg_gpu_sampling {
    const char *set; /* NULL for none. It must outlive the sampler. */
    uint64_t period_ns;
    bool is_in_program;
    int claim_descriptor; /* In a program: one that `claim` uses, or -1. The sampler takes it. */

    /* Whether it is this process's turn to sample. It is asked until it is. NULL for always. */
    bool (*claim)(void);

    /* Both may be called from either thread. This one starts the runtime, before the first write.
     */
    bool (*start_writing)(void);
    void (*warn)(const char *text);
};

struct ittg_gpu_sampler;

/* NULL if there is nothing to sample. Each problem is one warning, and a note in the capture. */
struct ittg_gpu_sampler *ittg_gpu_sampler_start(const struct ittg_gpu_sampling *sampling);

/* Records up to the present, and frees it. It takes NULL. */
void ittg_gpu_sampler_stop(struct ittg_gpu_sampler *sampler);

/* For a forked child, which would keep the OA unit busy for as long as it lived. */
void ittg_gpu_sampler_close_descriptors(struct ittg_gpu_sampler *sampler);

#endif
