/* The snapshots of free-running counters that the GPU's Observation Architecture (OA) unit writes.
 * Pure functions. */
#ifndef ITTG_GPU_PERF_OA_REPORT_H
#define ITTG_GPU_PERF_OA_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_OA_REPORT_SIZE 256
#define ITTG_OA_A_COUNTERS 45
#define ITTG_OA_B_COUNTERS 8
#define ITTG_OA_C_COUNTERS 8

/* The values of the kernel's enum drm_i915_oa_format. Older headers lack the last. */
enum ittg_oa_format {
    ITTG_OA_FORMAT_HASWELL = 5,    /* A45_B8_C8 */
    ITTG_OA_FORMAT_BROADWELL = 10, /* A32u40_A4u32_B8_C8, to Raptor Lake */
    ITTG_OA_FORMAT_DG2 = 12,       /* A24u40_A14u32_B8_C8, and Meteor Lake */
};

/* How far each counter advanced. Those that a format lacks stay zero. */
struct ittg_oa_deltas {
    uint64_t ticks;
    uint64_t clocks;
    uint64_t a[ITTG_OA_A_COUNTERS];
    uint64_t b[ITTG_OA_B_COUNTERS];
    uint64_t c[ITTG_OA_C_COUNTERS];
};

/* Returns zero for a format that is not one of the above. */
unsigned ittg_oa_a_counter_count(enum ittg_oa_format format);

uint32_t ittg_oa_timestamp(const uint8_t *report);

/* Whether the timer caused the report, rather than an event such as a context switch. */
bool ittg_oa_is_periodic(enum ittg_oa_format format, const uint8_t *report);

/* Adds the step from one report to the next, in which a counter may wrap once. */
void ittg_oa_add_step(struct ittg_oa_deltas *sum, enum ittg_oa_format format, const uint8_t *before,
                      const uint8_t *after);

#endif
