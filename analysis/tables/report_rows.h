/* For the files that fill in tables. */
#ifndef ITTG_ANALYSIS_TABLES_REPORT_ROWS_H
#define ITTG_ANALYSIS_TABLES_REPORT_ROWS_H

#include "analysis/tables/reports.h"

#define TEXT(value) ((union ittg_cell){.text = (value)})
#define NUMBER(value) ((union ittg_cell){.number = (int64_t)(value)})
#define COUNT(value) NUMBER((value) == ITTG_NO_COUNT ? ITTG_NO_NUMBER : (value))
#define POSITION_CELLS(at) TEXT((at).file), NUMBER((at).line ? (at).line : ITTG_NO_NUMBER)

/* Takes one cell for each of `columns`, and checks that when compiling. */
#define ADD_ROW(table, columns, ...)                                                            \
    do {                                                                                        \
        const union ittg_cell cells[] = {__VA_ARGS__};                                          \
        _Static_assert(G_N_ELEMENTS(cells) == G_N_ELEMENTS(columns), "a cell for each column"); \
        ittg_table_add_row(table, cells);                                                       \
    } while (0)

#define REPORT(name, columns, fill)                \
    {                                              \
        name, columns, G_N_ELEMENTS(columns), fill \
    }

static inline uint32_t pid_of(const struct ittg_timeline *timeline, const struct ittg_track *track)
{
    return timeline->processes[track->process].pid;
}

static inline void sort_by(struct ittg_table *table, const char *column)
{
    ittg_table_sort(table, ittg_find_column(table->columns, table->column_count, column, NULL));
}

/* frame_reports.c */
extern const struct ittg_report ittg_verdicts_report, ittg_frames_report, ittg_hitches_report;

/* annotation_reports.c */
extern const struct ittg_report ittg_counters_report, ittg_sync_report, ittg_metadata_report,
    ittg_relations_report, ittg_jit_report;

/* profile_reports.c */
extern const struct ittg_report ittg_hotspots_report, ittg_lines_report, ittg_threads_report,
    ittg_tree_reports[6];

#endif
