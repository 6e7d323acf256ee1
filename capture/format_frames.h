/* The record behind each frame's busy and sleeping time, in the manner of format.h. */
#ifndef ITTG_CAPTURE_FORMAT_FRAMES_H
#define ITTG_CAPTURE_FORMAT_FRAMES_H

#include "capture/format.h"

enum ittg_frames_record_kind {
    ITTG_RECORD_THREAD_TIMES = 88, /* In a thread's stream. */
};

/* Over any run, a thread writes at most one such record in this time. */
#define ITTG_THREAD_TIMES_PERIOD_NS 1000000

#define ITTG_QUEUED_UNKNOWN UINT64_MAX

/* The kernel's totals for the thread, at a frame's edge. */
struct ittg_thread_times_record {
    uint64_t ticks;
    uint64_t running_ns;
    uint64_t queued_ns; /* Able to run, but waiting for a core; or ITTG_QUEUED_UNKNOWN. */
};

ITTG_PIN_SIZE(ittg_thread_times_record, 24);

#endif
