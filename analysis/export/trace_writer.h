/* Makes the rows and events of trace_sink.h and hands them to a sink. One thread uses a writer. */
#ifndef ITTG_ANALYSIS_EXPORT_TRACE_WRITER_H
#define ITTG_ANALYSIS_EXPORT_TRACE_WRITER_H

#include "analysis/export/trace_sink.h"

struct ittg_trace_id_pool {
    GHashTable *taken; /* The real ids that have been given out. */
    uint32_t next_made_up;
};

struct ittg_trace_writer {
    const struct ittg_export *export;
    const struct ittg_timeline *timeline;
    const struct ittg_trace_sink *sink;
    struct ittg_flows *flows;
    struct ittg_trace_id_pool pid_pool;
    struct ittg_trace_id_pool tid_pool;
    uint32_t *pids;    /* By process. */
    uint32_t *tids;    /* By track: that of its first row, or zero. */
    char **categories; /* By name; NULL until it is first used. */

    /* The track or series being written. */
    struct ittg_trace_row row;
    uint32_t track;
    GArray *row_tids;       /* Of uint32_t; zero for a row not yet declared. */
    size_t *next_annotated; /* By lane, while a track's spans are written: see trace.c. */

    /* These are gathered for the next event. */
    GArray *arguments;
    GHashTable *argument_names; /* Owns its keys. The values count the uses. */
    struct ittg_flow_ids flow_ids;
};

/* This also declares the processes to the sink. */
void ittg_trace_writer_init(struct ittg_trace_writer *writer, const struct ittg_export *export,
                            const struct ittg_trace_sink *sink);
void ittg_trace_writer_clear(struct ittg_trace_writer *writer);

static inline bool ittg_trace_failed(const struct ittg_trace_writer *writer)
{
    return ferror_unlocked(writer->export->out);
}

/* Begins a group of rows, which borrows the texts. The tid is the real one, or zero. */
void ittg_trace_start_rows(struct ittg_trace_writer *writer, struct ittg_trace_row first);

/* A row of the group is declared when it is first asked for. */
uint32_t ittg_trace_row_tid(struct ittg_trace_writer *writer, uint32_t index);

struct ittg_trace_event ittg_trace_named_event(struct ittg_trace_writer *writer,
                                               enum ittg_trace_event_type type, uint32_t name_index,
                                               int64_t time_ns);
struct ittg_trace_event ittg_trace_other_event(enum ittg_trace_event_type type,
                                               const char *category, const char *name,
                                               int64_t time_ns);

/* These add arguments to the next event, and borrow the texts. They skip what was not measured. */
void ittg_trace_add_text(struct ittg_trace_writer *writer, const char *name, const char *text);
void ittg_trace_add_number(struct ittg_trace_writer *writer, const char *name, int64_t number);
void ittg_trace_add_command_counts(struct ittg_trace_writer *writer, uint32_t draws,
                                   uint32_t dispatches);

/* Adds the program's own arguments. Add them last, so that ours keep their names. */
void ittg_trace_add_metadata(struct ittg_trace_writer *writer, struct ittg_place place);

/* Writes the event, with the arguments and flows that have been gathered. */
void ittg_trace_emit(struct ittg_trace_writer *writer, uint32_t tid, struct ittg_trace_event event);

/* The same for a begin and its end, with nothing inside. */
void ittg_trace_emit_slice(struct ittg_trace_writer *writer, uint32_t tid, const char *category,
                           const char *name, int64_t begin_ns, int64_t end_ns);

#endif
