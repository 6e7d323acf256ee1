/*
 * The records of `itt-trace causal`, in the manner of format.h. Only that command writes them, in
 * its own stream of definitions, so that a ring keeps them. docs/causal.md describes the method.
 */
#ifndef ITTG_CAPTURE_FORMAT_CAUSAL_H
#define ITTG_CAPTURE_FORMAT_CAUSAL_H

#include "capture/format.h"

enum ittg_causal_record_kind {
    ITTG_RECORD_EXPERIMENT = 96,
    ITTG_RECORD_TARGET = 97,
    ITTG_RECORD_DELAYS = 98,
    ITTG_RECORD_ADVICE = 99, /* Only a text: what limited the experiments, and what to try. */
};

enum ittg_recorded_point {
    ITTG_RECORDED_FRAMES,
    ITTG_RECORDED_THROUGHPUT,
    ITTG_RECORDED_LATENCY,
    ITTG_RECORDED_POINT_KINDS,
};

enum ittg_recorded_target {
    ITTG_RECORDED_TASK,
    ITTG_RECORDED_FUNCTION,
    ITTG_RECORDED_LINE,
    ITTG_RECORDED_TARGET_KINDS,
};

/* What a progress point saw in one stretch of time. */
struct ittg_visits {
    uint64_t count;
    uint64_t total_ns; /* Between visits, or spent by requests in flight; less the delays. */
};

/* How much a target ran while nothing was delayed. */
struct ittg_presence {
    uint64_t running_ns; /* On all threads together. */
    uint64_t elapsed_ns;
};

/* Two neighbouring stretches in random order, one of them with a virtual speed-up, as one progress
 * point saw them. Then two texts: the names of the point and of the target. */
struct ittg_experiment_record {
    uint64_t end_ns; /* CLOCK_MONOTONIC */
    struct ittg_visits plain;
    struct ittg_visits sped_up;
    struct ittg_presence presence; /* In the plain stretch. */
    uint16_t point_kind;
    uint16_t target_kind;
    uint32_t speedup_pct; /* From 1 to 100. */
};

/* Then a text: the target's name. Written after the last experiment. */
struct ittg_target_record {
    struct ittg_presence presence; /* In all the plain stretches, whatever their target. */
    uint32_t kind;
    uint32_t error_ppm; /* The standard error of that running time, if it was sampled. */
};

/* Threads were made to pause in this time, on CLOCK_MONOTONIC. */
struct ittg_delays_record {
    uint64_t begin_ns;
    uint64_t end_ns;
};

ITTG_PIN_SIZE(ittg_experiment_record, 64);
ITTG_PIN_SIZE(ittg_target_record, 24);
ITTG_PIN_SIZE(ittg_delays_record, 16);

#endif
