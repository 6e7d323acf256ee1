/* What bounds a run of frames and why it hitched, in sentences. */
#ifndef ITTG_APPS_ITT_TRACE_VERDICT_H
#define ITTG_APPS_ITT_TRACE_VERDICT_H

#include "analysis/answers/hitches.h"

#include <stdio.h>

/* These print the parts of the overview. Their selection must have a series. */
void ittg_print_verdict(FILE *out, const struct ittg_explainer *explainer,
                        const struct ittg_selection *selection, const struct ittg_pacing *pacing);
void ittg_print_hitches(FILE *out, const struct ittg_explainer *explainer,
                        const struct ittg_selection *selection);

/* The verdict and the worst hitch, as lines to be freed. There are none if there are no frames. */
char **ittg_verdict_in_brief(const struct ittg_timeline *timeline);

#endif
