/* What `itt-trace report` prints when no table is named: one screen, for a person. */
#ifndef ITTG_APPS_ITT_TRACE_OVERVIEW_H
#define ITTG_APPS_ITT_TRACE_OVERVIEW_H

#include "analysis/selection.h"

#include <stdio.h>

/* `sort` names the column that picks the top rows of the gpu, api and tasks tables. NULL picks
 * them by self time. */
void ittg_overview_print(FILE *out, const char *path, const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection, const char *sort);

#endif
