/* Intel's metric sets and their formulas, from libi915_perf. This needs no device. */
#ifndef ITTG_GPU_PERF_METRICS_H
#define ITTG_GPU_PERF_METRICS_H

#include "gpu_perf/igt_abi.h"
#include "gpu_perf/oa_report.h"
#include "gpu_perf/problem.h"

#define ITTG_MAX_TOPOLOGY_SIZE 1024
#define ITTG_MAX_METRICS 256 /* A set has at most this many. */

/* The formulas depend on these facts. */
struct ittg_oa_gpu {
    uint32_t device_id;
    uint32_t revision;
    uint64_t timestamp_hz; /* The reports' timestamps tick at this rate. */
    uint64_t min_hz;
    uint64_t max_hz;
    size_t topology_size;
    _Alignas(8) uint8_t topology[ITTG_MAX_TOPOLOGY_SIZE]; /* As the kernel's query gives it. */
};

/* The sets of one GPU. It owns all the texts below. */
struct ittg_metrics {
    struct igt_perf *perf;
    igt_free_function *free_perf;
    size_t counter_size;
};

struct ittg_metric {
    const char *symbol;
    const char *description;
    const char *unit;
    bool adds_up; /* It is an amount within its interval, and not a level such as a percentage. */
};

/* `metrics` starts zeroed, and needs closing whatever the result. */
bool ittg_metrics_open(struct ittg_metrics *metrics, const struct ittg_oa_gpu *gpu,
                       struct ittg_problem *problem);
void ittg_metrics_close(struct ittg_metrics *metrics);

/* Returns the first set for NULL, and NULL after the last. It skips those we cannot decode. */
const struct igt_set *ittg_metrics_next_set(const struct ittg_metrics *metrics,
                                            const struct igt_set *set);

/* The symbol may be in any letter case. It returns NULL if there is no such set. */
const struct igt_set *ittg_metrics_find_set(const struct ittg_metrics *metrics, const char *symbol);

struct ittg_metric ittg_metrics_describe(const struct ittg_metrics *metrics,
                                         const struct igt_set *set, int counter);

/* Fills in a value for each counter of the set. */
void ittg_metrics_evaluate(const struct ittg_metrics *metrics, const struct igt_set *set,
                           const struct ittg_oa_deltas *deltas, double *values);

/* Returns the shortest time in which a busy GPU can make a counter wrap around. */
uint64_t ittg_metrics_wrap_ns(const struct ittg_metrics *metrics, const struct igt_set *set);

#endif
