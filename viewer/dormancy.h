/*
 * Leaves out the rows that have nothing yet, or nothing more, in the visible range.
 *
 * A GL program may make a context for each of its scenes, and std::async a thread for each job. The
 * ones in use would be lost among the rest. A few such rows do no harm, and stay where they are.
 */
#ifndef ITTG_VIEWER_DORMANCY_H
#define ITTG_VIEWER_DORMANCY_H

#include "viewer/rows.h"

/* Once, for new rows: finds those that may be left out, and when each is active. */
void ittg_rows_find_transients(struct ittg_rows *rows, const struct ittg_timeline *timeline);

/* Restacks the rows if any comes or goes for this range. Returns whether it did. */
bool ittg_rows_focus(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                     struct ittg_interval visible);

#endif
