/* Which functions a stack sample counts for, by the rules in docs/causal.md. One thread at a time
 * may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_SAMPLED_FUNCTIONS_H
#define ITTG_ANALYSIS_CAUSAL_SAMPLED_FUNCTIONS_H

#include "analysis/profile.h"

struct ittg_sampled_functions *ittg_sampled_functions_new(const struct ittg_timeline *timeline,
                                                          const struct ittg_series *series);
void ittg_sampled_functions_free(struct ittg_sampled_functions *functions);

/* Takes all the samples of one thread, as pointers in any order, and finds the functions around its
 * loop. */
void ittg_sampled_functions_set_thread(struct ittg_sampled_functions *functions,
                                       const GPtrArray *samples);

/* The names that a sample of that thread's counts for, from the innermost. Returns how many. */
uint32_t ittg_sampled_functions_of(struct ittg_sampled_functions *functions,
                                   const struct ittg_stack_sample *sample,
                                   uint32_t names[ITTG_MAX_SAMPLE_DEPTH]);

#endif
