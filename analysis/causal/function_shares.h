/*
 * Each sampled function's share of each piece of a thread's work. Samples are far sparser than
 * pieces, so like pieces from all over the capture pool theirs. One thread at a time may use it.
 */
#ifndef ITTG_ANALYSIS_CAUSAL_FUNCTION_SHARES_H
#define ITTG_ANALYSIS_CAUSAL_FUNCTION_SHARES_H

#include "analysis/causal/stretch.h"

struct ittg_function_shares *ittg_function_shares_new(const struct ittg_cast *cast,
                                                      const struct ittg_series *series);
void ittg_function_shares_free(struct ittg_function_shares *shares);

/* First give it each time to learn from. Then have it add each function's time to `total_of_name`,
 * and then tell it each name's target: ITTG_NO_INDEX, or a number below `target_count`. */
void ittg_function_shares_learn(struct ittg_function_shares *shares, int64_t begin_ns,
                                int64_t end_ns);
void ittg_function_shares_weigh(struct ittg_function_shares *shares, int64_t *total_of_name);
void ittg_function_shares_choose(struct ittg_function_shares *shares,
                                 const uint32_t *target_of_name, uint32_t target_count);

/* Half the width of the 95% interval of a target's time, as a share of that time. */
double ittg_function_shares_error(const struct ittg_function_shares *shares, uint32_t target);

/* Chooses the time for ittg_function_shares_add_work. */
void ittg_function_shares_locate(struct ittg_function_shares *shares, int64_t begin_ns,
                                 int64_t end_ns);

/* Appends struct ittg_target_work, in order. */
void ittg_function_shares_add_work(const struct ittg_function_shares *shares, uint32_t target,
                                   GArray *work);

#endif
