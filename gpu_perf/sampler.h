/* The thread that samples the GPU for a run: Intel's counters if they are asked for, and whatever
 * fdinfo and sysfs offer. It runs in `itt-trace record`, or else in the traced program. */
#ifndef ITTG_GPU_PERF_SAMPLER_H
#define ITTG_GPU_PERF_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

struct ittg_gpu_sampling {
    const char *set; /* This names a metric set, or is NULL. It must outlive the sampler. */
    uint64_t period_ns;
    bool is_in_program;
    int claim_descriptor; /* The sampler takes over this descriptor of `claim`, or -1. */

    /* Tries to become the one process that samples, and is called until it does. It may be NULL. */
    bool (*claim)(void);

    /* The caller's thread or the sampler's may call these. The first must start the runtime. */
    bool (*start_writing)(void);
    void (*warn)(const char *text);
};

struct ittg_gpu_sampler;

/* Returns NULL if there is nothing to sample. Each problem is a warning and a capture note. */
struct ittg_gpu_sampler *ittg_gpu_sampler_start(const struct ittg_gpu_sampling *sampling);

/* Records up to the present, and frees the sampler, which may be NULL. */
void ittg_gpu_sampler_stop(struct ittg_gpu_sampler *sampler);

/* A forked child must call this, or it would keep the OA unit busy for as long as it lived. */
void ittg_gpu_sampler_close_descriptors(struct ittg_gpu_sampler *sampler);

#endif
