/*
 * Finds the lulls in a GL context's submissions. A driver may take a stamp long before the program
 * issues the next, and the GPU cannot have been working on what it had not been handed.
 *
 * Private to analysis/load/, and used by one thread.
 */
#ifndef ITTG_ANALYSIS_LOAD_GPU_LULLS_H
#define ITTG_ANALYSIS_LOAD_GPU_LULLS_H

#include "analysis/load/loader.h"

/* A stamp on the CPU's clock. */
struct ittg_placed_stamp {
    int64_t taken_ns;
    int64_t issued_ns;
    enum ittg_stamp_kind kind;
};

struct ittg_lull_finder {
    const struct ittg_loader *loader;
    GArray *lulls; /* Of struct ittg_gpu_lull. */
    /* The thread's time off the CPU between two readings that no call has been given yet. */
    const struct ittg_thread_times *reading;
    int64_t off_cpu_ns;
};

/* Takes a queue's submissions in order, each with the stamps after its first. `call` may be NULL.
 */
void ittg_lulls_add_submission(struct ittg_lull_finder *finder, const struct ittg_submit *call,
                               int64_t begin_ns, struct ittg_placed_stamp *stamps, size_t count);

/* When work that seems to begin at a time really did, which is after any idle time there. */
int64_t ittg_lulls_skip_idle(const GArray *lulls, int64_t begin_ns, int64_t end_ns);

#endif
