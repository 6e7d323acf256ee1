/* What the parts of the collector offer to collector.c: each lists the ITT calls that it has. */
#ifndef ITTG_ITT_COLLECTOR_CALLS_H
#define ITTG_ITT_COLLECTOR_CALLS_H

#include "itt/api/abi.h"

struct ittg_itt_call {
    const char *name; /* NULL ends a list. */
    void *function;
};

/* Selecting on the header's type makes the compiler check each signature. */
// clang-format off
#define ITTG_ITT_CALL(name, function) \
    {"__itt_" #name, _Generic(&(function), __itt_##name##_function *: (void *)(function))}
// clang-format on

extern const struct ittg_itt_call ittg_itt_clock_calls[], ittg_itt_counter_calls[],
    ittg_itt_frame_calls[], ittg_itt_marker_calls[], ittg_itt_metadata_calls[],
    ittg_itt_name_calls[], ittg_itt_relation_calls[], ittg_itt_sync_calls[], ittg_itt_task_calls[];

/* These run as a module is bound, before its slots are filled. */
void ittg_itt_names_bind(const struct ittg_itt_global *global);
void ittg_itt_counters_bind(const struct ittg_itt_global *global);
void ittg_itt_metadata_bind(void);

#endif
