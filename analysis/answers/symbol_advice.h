/* Says how to get names for the code that an answer could only point to. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_SYMBOL_ADVICE_H
#define ITTG_ANALYSIS_ANSWERS_SYMBOL_ADVICE_H

#include "analysis/answers/cause.h"

/* These add to an array of `const struct ittg_name *`, if the function has no name and is the first
 * of its module. */
void ittg_symbol_advice_add_function(GPtrArray *unnamed, const struct ittg_name *function);
void ittg_symbol_advice_add_cause(GPtrArray *unnamed, const struct ittg_timeline *timeline,
                                  const struct ittg_cause *cause);

/* Whole sentences of safe text, for g_free; NULL if the array is empty. */
char *ittg_symbol_advice_text(const GPtrArray *unnamed);

#endif
