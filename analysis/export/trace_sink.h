/*
 * The processes, rows and events that Perfetto's and Chrome's formats have in common. Each of
 * those formats is a sink for them.
 *
 * A row is declared before its first event. Its begins and ends come in time order and nest; other
 * events come in any order. Both formats' readers sort by time, and keep the order of equal times.
 */
#ifndef ITTG_ANALYSIS_EXPORT_TRACE_SINK_H
#define ITTG_ANALYSIS_EXPORT_TRACE_SINK_H

#include "analysis/export/flows.h"

enum ittg_trace_row_kind {
    ITTG_TRACE_PROCESS,
    ITTG_TRACE_THREAD,
    ITTG_TRACE_SPANS, /* A row of spans that is no thread. */
    ITTG_TRACE_COUNTER,
};

/* No two processes share a pid, and no two other rows a tid. Both are from 1 to INT32_MAX. */
struct ittg_trace_row {
    enum ittg_trace_row_kind kind;
    uint32_t pid;
    uint32_t tid; /* Zero for a process. */
    const char *name;
    const char *unit; /* Of a counter; it may be empty. */
};

enum ittg_trace_event_type {
    ITTG_TRACE_BEGIN,
    ITTG_TRACE_END,
    ITTG_TRACE_INSTANT,
    ITTG_TRACE_VALUE,
};

struct ittg_trace_argument {
    const char *name; /* Unique in its event. */
    const char *text; /* NULL for a number. */
    int64_t number;
};

/* An event and its texts last only for the call that is given them. */
struct ittg_trace_event {
    enum ittg_trace_event_type type;
    uint32_t pid;
    uint32_t tid;
    int64_t time_ns; /* Never negative. */
    uint32_t key;    /* A name's index, by which to cache the two texts; or ITTG_NO_INDEX. */
    const char *name;
    const char *category;
    const GArray *arguments; /* Of struct ittg_trace_argument. */
    const struct ittg_flow_ids *flows;
    const struct ittg_sample *sample; /* Only ITTG_TRACE_VALUE has one. */
};

struct ittg_trace_sink {
    void (*row)(void *data, const struct ittg_trace_row *row);
    void (*event)(void *data, const struct ittg_trace_event *event);
    void *data;
};

#endif
