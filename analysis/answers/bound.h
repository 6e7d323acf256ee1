/* Which resource a frame's critical path is on. docs/answers.md gives the rules. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_BOUND_H
#define ITTG_ANALYSIS_ANSWERS_BOUND_H

#include "analysis/graph/walk.h"

enum ittg_bound {
    ITTG_BOUND_UNKNOWN,
    ITTG_BOUND_CPU,
    ITTG_BOUND_GPU,
    ITTG_BOUND_PRESENT,
    ITTG_BOUND_SYNC,
    ITTG_BOUND_IDLE,
    ITTG_BOUND_COUNT,
};

/* "cpu", "gpu", "present", "sync" or "idle"; NULL if unknown. */
const char *ittg_bound_name(enum ittg_bound bound);

enum ittg_pacer {
    ITTG_PACER_NONE,
    ITTG_PACER_VSYNC,
    ITTG_PACER_LIMITER,
    ITTG_PACERS,
};

/* "vsync" or "limiter"; NULL for none. */
const char *ittg_pacer_name(enum ittg_pacer pacer);

enum ittg_resource {
    ITTG_RESOURCE_CPU, /* Any thread's work, or its wait for a core. */
    ITTG_RESOURCE_GPU,
    ITTG_RESOURCE_DISPLAY,
    ITTG_RESOURCE_FILE,
    ITTG_RESOURCE_TIME,        /* A sleep, or a wait that timed out. */
    ITTG_RESOURCE_STALLED_GPU, /* A wait for the GPU that its work does not account for. */
    ITTG_RESOURCE_UNKNOWN,
    ITTG_RESOURCES,
};

enum ittg_resource ittg_resource_of_step(const struct ittg_wait_graph *graph,
                                         const struct ittg_frame *frame,
                                         const struct ittg_path_step *step);

/* Takes how long each resource held the frame's path, and whether a display is known to pace its
 * presents. The frames around it may yet show a beat. */
enum ittg_bound ittg_bound_of(const struct ittg_frame *frame, const int64_t held_ns[ITTG_RESOURCES],
                              bool has_vsync);

/* What paces a frame that has that bound, as far as its own path shows. */
enum ittg_pacer ittg_pacer_of(enum ittg_bound bound, const int64_t held_ns[ITTG_RESOURCES],
                              bool has_vsync);

#endif
