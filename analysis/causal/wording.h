/* A causal profile in words. Any thread. */
#ifndef ITTG_ANALYSIS_CAUSAL_WORDING_H
#define ITTG_ANALYSIS_CAUSAL_WORDING_H

#include "analysis/causal/causal.h"

#include <stdio.h>

/* "halving shadow_pass shortens frames by 18% ± 2": safe for a terminal, and to be freed. */
char *ittg_curve_sentence(const struct ittg_curve *curve);

/* "Frames of swapchain 0, 16.7 ms each": safe for a terminal, and to be freed. */
char *ittg_curve_point_heading(const struct ittg_curve *curve);

/* What a method cannot see, in a sentence or two. */
const char *ittg_causal_method_limits(enum ittg_causal_method method);

/* Prints the ranked list, the reasons, and what the methods in it cannot see. */
void ittg_causal_print(FILE *out, const struct ittg_causal *causal);

#endif
