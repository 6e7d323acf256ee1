#include "tests/bench/measure.h"

#include <stdlib.h>

double read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

struct spread spread_of(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), compare);
    return (struct spread){values[count / 4], values[count / 2], values[count - 1 - count / 4]};
}
