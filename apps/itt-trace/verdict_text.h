/* Lays out the sentences of analysis/answers/ for a terminal: what bounds the frames, and why they
 * hitched. */
#ifndef ITTG_APPS_ITT_TRACE_VERDICT_TEXT_H
#define ITTG_APPS_ITT_TRACE_VERDICT_TEXT_H

#include "analysis/answers/verdict.h"

#include <stdio.h>

/* These print the parts of the overview. Their selection must have a series. */
void ittg_verdict_text_print_freeze(FILE *out, const struct ittg_timeline *timeline,
                                    const struct ittg_series *frozen);
void ittg_verdict_text_print(FILE *out, const struct ittg_verdict *verdict, bool follows_freeze);
void ittg_verdict_text_print_hitches(FILE *out, const struct ittg_explainer *explainer,
                                     const struct ittg_selection *selection,
                                     const struct ittg_verdict *verdict);
void ittg_verdict_text_print_other_series(FILE *out, const struct ittg_explainer *explainer,
                                          const struct ittg_series *reported);

/* Takes the text of ittg_symbol_advice_text, which may be NULL. */
void ittg_verdict_text_print_symbol_advice(FILE *out, char *advice);

/* Returns a few lines, for g_strfreev: any freeze, the verdict, and the worst hitches. */
char **ittg_verdict_text_in_brief(const struct ittg_timeline *timeline);

#endif
