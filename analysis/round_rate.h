/* The frame rates that people choose for a limiter, such as 60 or 144. Any thread may call. */
#ifndef ITTG_ANALYSIS_ROUND_RATE_H
#define ITTG_ANALYSIS_ROUND_RATE_H

#include <math.h>
#include <stdbool.h>

#define ITTG_RATE_ERROR 0.002 /* As between 59.94 and 60. */
#define ITTG_HIGHEST_CHOSEN_RATE 500

/* Whether the period is within that share of one. */
static inline bool ittg_rate_is_round(double period_ns, double error)
{
    double rate = round(1e9 / period_ns);
    return rate <= ITTG_HIGHEST_CHOSEN_RATE && fabs(rate * period_ns / 1e9 - 1) <= error &&
           (fmod(rate, 5) == 0 || fmod(rate, 12) == 0);
}

#endif
