/*
 * Neighbouring frames are alike, and two runs differ by more than the frames of one suggest. So a
 * run counts as one observation however many samples it has, and the spread between its stretches
 * stands in for the spread between runs until there are enough runs to measure that.
 */
#include "analysis/noise.h"

#include "analysis/stats.h"
#include "util/order.h"

#include <math.h>

#define STRETCHES 10
#define QUICKEST_PART 10 /* The 10th percentile. */
#define TRIMMED_PART 5   /* A fifth of the stretches, at each end. */
/* The variance of a normal sample, once those are pulled in to the next value. */
#define WINSORISED_VARIANCE 0.412

/* The least spread between runs: a part of the time itself, and a part of the whole run. The second
 * is for tiny tasks, which the layout of memory or the choice of core can change by half. */
#define LEAST_SPREAD 0.025
#define LEAST_SPREAD_OF_RUN 0.0005

/* How much of a change in the quickest samples the statistic must share. */
#define LEAST_FOLLOWING 0.25

#define MAX_FREEDOM 200   /* Beyond this, t hardly changes. */
#define MAX_LOG_MARGIN 14 /* A factor of a million: as good as no limit, but finite. */

static double square(double value)
{
    return value * value;
}

static double log_of_time(int64_t ns)
{
    return log((double)MAX(ns, 1));
}

static int64_t statistic_of(enum ittg_statistic statistic, const int64_t *samples_ns, size_t count)
{
    struct ittg_spread spread = ittg_spread_of(samples_ns, count);
    return statistic == ITTG_STATISTIC_MEAN ? spread.mean_ns : spread.p50_ns;
}

static double log_of_quickest(const int64_t *samples_ns, size_t count)
{
    g_autofree int64_t *sorted = g_memdup2(samples_ns, count * sizeof(*samples_ns));

    qsort(sorted, count, sizeof(*sorted), ittg_compare_times);
    return log_of_time(sorted[(count - 1) / QUICKEST_PART]);
}

static size_t untrimmed(size_t count)
{
    return count - 2 * (count / TRIMMED_PART);
}

/* Yuen's estimates: the trimmed mean and the winsorised variance. Sorts `logs`. */
static struct ittg_noise_level level_of(double *logs, size_t count)
{
    size_t trimmed = count / TRIMMED_PART, kept = untrimmed(count);
    double sum = 0, squares = 0;

    qsort(logs, count, sizeof(*logs), ittg_compare_doubles);
    for (size_t i = trimmed; i < trimmed + kept; i++)
        sum += logs[i];
    double low = logs[trimmed], high = logs[trimmed + kept - 1];
    double mean = (sum + (double)trimmed * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += square(CLAMP(logs[i], low, high) - mean);

    return (struct ittg_noise_level){.centre = sum / (double)kept,
                                     .variance =
                                         squares / (double)MAX(count - 1, 1) / WINSORISED_VARIANCE};
}

static double log_on(enum ittg_noise_basis basis, enum ittg_statistic statistic,
                     const int64_t *samples_ns, size_t count)
{
    return basis == ITTG_BASIS_QUICKEST ? log_of_quickest(samples_ns, count)
                                        : log_of_time(statistic_of(statistic, samples_ns, count));
}

struct ittg_run_figure ittg_noise_summarise_run(enum ittg_statistic statistic,
                                                const int64_t *samples_ns, size_t count,
                                                int64_t run_ns)
{
    size_t stretches = count < ITTG_MIN_SAMPLES ? 1 : MIN(count, STRETCHES);
    struct ittg_run_figure figure = {
        .samples = count,
        .value_ns = statistic_of(statistic, samples_ns, count),
        .freedom = (unsigned)untrimmed(stretches) - 1,
    };

    for (int basis = 0; basis < ITTG_BASES; basis++) {
        double logs[STRETCHES] = {0};
        size_t parts = basis == ITTG_BASIS_WHOLE_RUN ? 1 : stretches;
        for (size_t i = 0; i < parts; i++) {
            size_t first = count * i / parts, end = count * (i + 1) / parts;
            logs[i] = log_on(basis, statistic, samples_ns + first, end - first);
        }
        struct ittg_noise_level level = level_of(logs, parts);
        double total_ns = exp(level.centre) * (double)count;
        level.least_variance =
            square(LEAST_SPREAD) + square(log1p(LEAST_SPREAD_OF_RUN * (double)run_ns / total_ns));
        figure.levels[basis] = level;
    }
    return figure;
}

int64_t ittg_noise_value_ns(struct ittg_runs runs)
{
    double sum = 0;

    for (size_t i = 0; i < runs.count; i++)
        sum += (double)runs.figures[i].value_ns;
    return (int64_t)fmin(sum / (double)runs.count, 0x1p62);
}

struct side_sums {
    double centre;
    double between_squares; /* Of the runs' centres, about `centre`. */
    double within_squares;  /* Of their stretches, about each run's centre. */
    double within_freedom;
    double least_variance;
    double log_slowdown;
};

static struct side_sums describe_side(struct ittg_runs runs, enum ittg_noise_basis basis)
{
    struct side_sums side = {0};

    for (const struct ittg_run_figure *run = runs.figures; run < runs.figures + runs.count; run++) {
        side.centre += run->levels[basis].centre / (double)runs.count;
        side.log_slowdown += run->log_slowdown / (double)runs.count;
        side.within_squares += run->levels[basis].variance * run->freedom;
        side.within_freedom += run->freedom;
        side.least_variance += run->levels[basis].least_variance / (double)runs.count;
    }
    for (size_t i = 0; i < runs.count; i++)
        side.between_squares += square(runs.figures[i].levels[basis].centre - side.centre);
    return side;
}

static bool any_has_stretches(struct ittg_runs runs)
{
    return describe_side(runs, ITTG_BASIS_STATISTIC).within_freedom > 0;
}

static bool both_repeat(struct ittg_runs before, struct ittg_runs after)
{
    return before.count > 1 && after.count > 1;
}

bool ittg_noise_runs_suffice(struct ittg_runs before, struct ittg_runs after)
{
    return both_repeat(before, after) || (any_has_stretches(before) && any_has_stretches(after));
}

/* The chance that t is nearer zero than sqrt(freedom) * tan(angle): for whole degrees of freedom,
 * a finite series in the angle's cosine. */
static double student_within(double angle, unsigned freedom)
{
    bool odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;

    for (unsigned power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= square(cosine) * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double ittg_noise_student_limit(double risk, unsigned freedom)
{
    double low = 0, high = G_PI_2;

    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;
        if (1 - student_within(middle, freedom) > risk)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(high);
}

static struct ittg_shift shift_on(enum ittg_noise_basis basis, struct ittg_runs before,
                                  struct ittg_runs after, double risk)
{
    struct side_sums a = describe_side(before, basis), b = describe_side(after, basis);
    double within_freedom = fmax(a.within_freedom + b.within_freedom, 1);
    double between_freedom = fmax((double)(before.count + after.count - 2), 1);

    /* The variance of one run has three parts. The last is what the runs show beyond the others. */
    double least = (a.least_variance + b.least_variance) / 2;
    double within = (a.within_squares + b.within_squares) / within_freedom;
    double between = (a.between_squares + b.between_squares) / between_freedom;
    double excess = fmax(between - least - within, 0);
    double variance = least + within + excess;

    /* Satterthwaite's rule. The first part is given, not estimated. */
    double doubt = square(within) / within_freedom + square(excess) / between_freedom;
    double freedom = square(variance) / fmax(doubt, square(variance) / MAX_FREEDOM);
    /* Whole runs hold every outlier, and a few of them may agree by chance. */
    if (basis == ITTG_BASIS_WHOLE_RUN)
        freedom = fmin(freedom, between_freedom);
    double error = sqrt(variance * (1 / (double)before.count + 1 / (double)after.count));
    double margin =
        fmin(error * ittg_noise_student_limit(risk, (unsigned)fmax(freedom, 1)), MAX_LOG_MARGIN);

    /* A machine that was busier for one side may account for this much. The quickest escape it. */
    if (basis != ITTG_BASIS_QUICKEST)
        margin += fabs(b.log_slowdown - a.log_slowdown);

    double ratio = exp(b.centre - a.centre);
    return (struct ittg_shift){.ordinary = ratio,
                               .low = ratio * exp(-margin),
                               .high = ratio * exp(margin),
                               .basis = basis};
}

static bool stands_out(struct ittg_shift shift)
{
    return shift.low > 1 || shift.high < 1;
}

struct ittg_shift ittg_noise_estimate_shift(struct ittg_runs before, struct ittg_runs after,
                                            double risk)
{
    bool repeated = both_repeat(before, after);
    double each_risk = risk / (repeated ? ITTG_BASES : ITTG_BASES - 1);
    struct ittg_shift shift = shift_on(ITTG_BASIS_STATISTIC, before, after, each_risk);
    double plain =
        (double)MAX(ittg_noise_value_ns(after), 1) / (double)MAX(ittg_noise_value_ns(before), 1);

    if (repeated) {
        struct ittg_shift whole = shift_on(ITTG_BASIS_WHOLE_RUN, before, after, each_risk);
        if (stands_out(whole))
            shift = whole;
    }
    if (!stands_out(shift)) {
        /* The quickest samples speak for the statistic only if it has moved with them. */
        struct ittg_shift quickest = shift_on(ITTG_BASIS_QUICKEST, before, after, each_risk);
        if (stands_out(quickest) && log(plain) / log(quickest.ordinary) >= LEAST_FOLLOWING)
            shift = quickest;
    }
    shift.plain = plain;
    shift.low = fmin(shift.low, plain);
    shift.high = fmax(shift.high, plain);
    return shift;
}
