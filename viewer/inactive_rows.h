/*
 * Leaves out the rows that have nothing yet, or nothing more, in the visible range.
 *
 * A GL program may make a context for each of its scenes, and std::async a thread for each job. The
 * ones in use would be lost among the rest. A few such rows do no harm, and stay where they are.
 */
#ifndef ITTG_VIEWER_INACTIVE_ROWS_H
#define ITTG_VIEWER_INACTIVE_ROWS_H

#include "viewer/rows.h"

/* Call it once for new rows. It finds those that may be left out, and when each is active. */
void ittg_inactive_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline);

/* Arranges the rows again if any comes or goes for this range. Returns whether it did. */
bool ittg_inactive_rows_update(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                               struct ittg_interval visible);

#endif
