/* Clocks and medians for the benchmarks. Each takes turns between its subject and a floor, and
 * reports the rounds' ratios, so that a noisy machine shows as spread and not as a result. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include <stddef.h>
#include <time.h>

struct spread {
    double low, median, high; /* The quartiles. */
};

double read_ns(clockid_t clock);

/* Sorts `values`. */
struct spread spread_of(double *values, size_t count);

#endif
