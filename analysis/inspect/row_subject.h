/* From a report's table back to the timeline: what a row stands for, and why there may be none. Any
 * thread. */
#ifndef ITTG_ANALYSIS_INSPECT_ROW_SUBJECT_H
#define ITTG_ANALYSIS_INSPECT_ROW_SUBJECT_H

#include "analysis/inspect/instances.h"
#include "analysis/tables/reports.h"

struct ittg_row_subject {
    /* With no lane, a whole track, or a counter's sample or a sampled thread's state at the index;
     * with no track, only a time; with no time, nothing. */
    struct ittg_instance instance;
    const struct ittg_series *series; /* Not NULL if it is the frame at the index. */
};

/* For a row that sums up many things, the longest of those in the selection, or a counter's highest
 * sample. It goes by the names of the columns, so it serves any table that keeps to them. It may
 * take time in proportion to the timeline. */
struct ittg_row_subject ittg_subject_of_row(const struct ittg_timeline *timeline,
                                            const struct ittg_selection *selection,
                                            const struct ittg_report *report,
                                            const union ittg_cell *cells);

/* The longest span or marker of some names; or, if there is none or if `sampled` asks for it, their
 * longest run of samples. */
struct ittg_row_subject ittg_subject_of_names(const struct ittg_timeline *timeline,
                                              const struct ittg_selection *selection,
                                              const bool *names, bool sampled);

/* A sentence for a table that has no rows: what it lists, and how to record that. */
const char *ittg_report_advice(const struct ittg_report *report);

#endif
