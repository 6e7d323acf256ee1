/* The run's latest pauses, for samples that are read some time after they were taken. The capture
 * holds only the latest change each way, so a pause that comes and goes between two checks may be
 * missed. That keeps samples that were not wanted, and never drops one that was. */
#ifndef ITTG_GPU_PERF_PAUSES_H
#define ITTG_GPU_PERF_PAUSES_H

#include <stdbool.h>
#include <stdint.h>

/* A batch of samples lies between two checks, and a check finds at most one new pause. */
#define ITTG_KNOWN_PAUSES 4

struct ittg_pause_span {
    int64_t begin_ns;
    int64_t end_ns; /* INT64_MAX while it lasts. */
};

/* It must start zeroed. One thread at a time may use it. */
struct ittg_pauses {
    struct ittg_pause_span known[ITTG_KNOWN_PAUSES]; /* The latest is first. */
    uint32_t word; /* The control word had this value at the last check. */
    int64_t checked_ns;
};

/* Whether all of that time, which is past, lies in one pause. The runtime must have started. */
bool ittg_pauses_cover(struct ittg_pauses *pauses, int64_t begin_ns, int64_t end_ns);

#endif
