/* Shorthand for the files that define reports. */
#ifndef ITTG_ANALYSIS_TABLES_REPORT_ROWS_H
#define ITTG_ANALYSIS_TABLES_REPORT_ROWS_H

#include "analysis/graph/wait_graph.h"
#include "analysis/tables/report.h"

#define TEXT(value) ((union ittg_cell){.text = (value)})
#define NUMBER(value) ((union ittg_cell){.number = (int64_t)(value)})
#define COUNT(value) NUMBER((value) == ITTG_NO_COUNT ? ITTG_NO_NUMBER : (value))
#define POSITION_CELLS(at) TEXT((at).file), NUMBER((at).line ? (at).line : ITTG_NO_NUMBER)

/* What a row is about: see enum ittg_reference_kind. */
#define SUBJECT_IN(kind, owner, index) \
    ((struct ittg_reference){ITTG_REFERS_TO_##kind, (uint32_t)(owner), (size_t)(index)})
#define SUBJECT(kind, index) SUBJECT_IN(kind, 0, index)

/* Takes one cell for each of `columns`, and checks that when compiling. */
#define ADD_ROW(table, columns, subject, ...)                                                   \
    do {                                                                                        \
        const union ittg_cell cells[] = {__VA_ARGS__};                                          \
        _Static_assert(G_N_ELEMENTS(cells) == G_N_ELEMENTS(columns), "a cell for each column"); \
        ittg_table_add_row_about(table, cells, subject);                                        \
    } while (0)

#define VARIANT_REPORT(name, columns, fill, variant, advice)        \
    {                                                               \
        name, columns, G_N_ELEMENTS(columns), fill, variant, advice \
    }
#define REPORT(name, columns, fill, advice) VARIANT_REPORT(name, columns, fill, 0, advice)

#define NO_FRAMES_ADVICE "Frames come from Vulkan presents, GL swaps and __itt_frame_begin_v3."
#define NO_TASKS_ADVICE "Tasks come from __itt_task_begin, in the domains that --domains keeps."
#define NO_FUNCTIONS_ADVICE "Build with -finstrument-functions, and record with --functions."

static inline uint32_t pid_of(const struct ittg_timeline *timeline, const struct ittg_track *track)
{
    return timeline->processes[track->process].pid;
}

static inline bool keeps_actor(const struct ittg_report_input *input, uint32_t actor)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(input->timeline);
    const struct ittg_thread_filter *only = input->selection->only;

    return ittg_actor_has_track(graph, actor)
               ? ittg_filter_keeps_track(only, actor)
               : ittg_filter_keeps_sampled(only, (size_t)(graph->actors[actor].sampled -
                                                          input->timeline->profile->threads));
}

/* Puts the rows in the order that a report has without --sort. */
static inline void sort_by(struct ittg_table *table, const char *column)
{
    ittg_table_sort(table, (size_t)ittg_column_named(table->columns, table->column_count, column));
}

#endif
