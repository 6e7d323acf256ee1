/*
 * Neighbouring frames are alike, and two runs differ by more than the frames of one suggest. So a
 * run counts as one observation however many samples it has, and the spread between its stretches
 * stands in for the spread between runs until there are enough runs to measure that.
 */
#include "analysis/noise.h"

#include "analysis/percentiles.h"
#include "util/order.h"

#include <math.h>

#define QUICKEST_PERCENT 10
#define TRIMMED_PART 5 /* A fifth of the stretches, at each end. */
/* The variance of a normal sample, once those are pulled in to the next value. */
#define WINSORISED_VARIANCE 0.412

/* The least spread between runs: a part of the time itself, and a part of the whole run. The second
 * is for tiny tasks, which the layout of memory or the choice of core can change by half. */
#define LEAST_SPREAD 0.025
#define LEAST_SPREAD_OF_RUN 0.0005

/* Ten stretches can show this much more variance than sampling gives them, by chance alone. */
#define CHANCE_HEADROOM 1.5

/* Runs follow one course if taking it out leaves less than this part of their variance. */
#define COURSE_PART 4

/* How much of a change in the quickest samples the statistic must share. */
#define LEAST_FOLLOWING 0.25

/* A figure that is noisier than this by itself says nothing of the noise between runs. */
#define STEADY_SPREAD 0.1
/* With one run a side the peers' changes are all there is, and some of those may be real. */
#define LEAST_PEERS_OF_A_PAIR 8
#define MOST_PEERS_OF_A_PAIR 256
/* Rousseeuw and Croux: the lower quartile of the distances between normal values is this part of
 * their deviation, and tells nearly as much of it as a sum of squares does. */
#define QUARTILE_DISTANCE 0.4506
#define QUARTILE_EFFICIENCY 0.6

#define MAX_FREEDOM 200   /* Beyond this, t hardly changes. */
#define MAX_LOG_MARGIN 14 /* A factor of a million: as good as no limit, but finite. */

/* ---- One run ---- */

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
    uint64_t sum_ns = 0;

    if (statistic == ITTG_STATISTIC_MEDIAN)
        return ittg_percentile_of(samples_ns, count, 50);
    for (size_t i = 0; i < count; i++)
        sum_ns += (uint64_t)samples_ns[i];
    return (int64_t)(sum_ns / MAX(count, 1));
}

static size_t untrimmed(size_t count)
{
    return count - 2 * (count / TRIMMED_PART);
}

struct estimate {
    double centre;
    double variance;
};

/* Yuen's estimates: the trimmed mean and the winsorised variance. Sorts `values`. */
static struct estimate estimate_of(double *values, size_t count)
{
    size_t trimmed = count / TRIMMED_PART, kept = untrimmed(count);
    double sum = 0, squares = 0;

    qsort(values, count, sizeof(*values), ittg_compare_doubles);
    for (size_t i = trimmed; i < trimmed + kept; i++)
        sum += values[i];
    double low = values[trimmed], high = values[trimmed + kept - 1];
    double mean = (sum + (double)trimmed * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += square(CLAMP(values[i], low, high) - mean);

    return (struct estimate){sum / (double)kept,
                             squares / (double)MAX(count - 1, 1) / WINSORISED_VARIANCE};
}

static double log_on(enum ittg_noise_basis basis, enum ittg_statistic statistic,
                     const int64_t *samples_ns, size_t count)
{
    return log_of_time(basis == ITTG_BASIS_QUICKEST
                           ? ittg_percentile_of(samples_ns, count, QUICKEST_PERCENT)
                           : statistic_of(statistic, samples_ns, count));
}

static struct ittg_run_figure new_figure(uint64_t samples, size_t parts)
{
    return (struct ittg_run_figure){.samples = samples,
                                    .stretch_count =
                                        parts < ITTG_MIN_SAMPLES ? 1 : MIN(parts, ITTG_STRETCHES)};
}

struct ittg_run_figure ittg_noise_summarise_run(enum ittg_statistic statistic,
                                                const int64_t *samples_ns, size_t count,
                                                int64_t run_ns)
{
    struct ittg_run_figure figure = new_figure(count, count);

    figure.value_ns = statistic_of(statistic, samples_ns, count);
    for (int basis = 0; basis < ITTG_STRETCH_BASES; basis++) {
        for (size_t i = 0, parts = figure.stretch_count; i < parts; i++) {
            size_t first = count * i / parts, end = count * (i + 1) / parts;
            figure.stretches[basis][i] =
                (float)log_on(basis, statistic, samples_ns + first, end - first);
        }
    }
    figure.least_ns = LEAST_SPREAD_OF_RUN * (double)run_ns / (double)count;
    return figure;
}

struct ittg_run_figure ittg_noise_summarise_amount(const struct ittg_amount *amount)
{
    struct ittg_run_figure figure = new_figure(amount->events, amount->slice_count);
    double total_ns = 0, frames = 0;

    for (size_t i = 0, parts = figure.stretch_count; i < parts; i++) {
        double part_ns = 0, part_frames = 0;
        for (size_t slice = amount->slice_count * i / parts;
             slice < amount->slice_count * (i + 1) / parts; slice++) {
            part_ns += amount->slices_ns[slice];
            part_frames += (double)amount->slice_frames[slice];
        }
        figure.stretches[ITTG_BASIS_STATISTIC][i] = (float)(part_ns / part_frames);
        total_ns += part_ns;
        frames += part_frames;
    }
    figure.form = amount->is_rare ? ITTG_FORM_RARE_AMOUNT : ITTG_FORM_AMOUNT;
    figure.value_ns = llround(fmin(fmax(total_ns / frames, 0), (double)ITTG_MAX_NS));
    figure.least_ns = amount->least_ns;
    figure.chance_variance = amount->squares / square(frames);
    return figure;
}

/* ---- Two sides ---- */

int64_t ittg_noise_value_ns(struct ittg_runs runs)
{
    double sum = 0;

    for (size_t i = 0; i < runs.count; i++)
        sum += (double)runs.figures[i].value_ns;
    return (int64_t)fmin(sum / (double)runs.count, 0x1p62);
}

static bool any_has_stretches(struct ittg_runs runs)
{
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.figures[i].stretch_count > 1)
            return true;
    }
    return false;
}

static bool both_repeat(struct ittg_runs before, struct ittg_runs after)
{
    return before.count > 1 && after.count > 1;
}

bool ittg_noise_runs_suffice(struct ittg_runs before, struct ittg_runs after)
{
    return both_repeat(before, after) || (any_has_stretches(before) && any_has_stretches(after));
}

/* `course` is taken from each stretch, unless it is NULL. */
static struct estimate level_of(const struct ittg_run_figure *run, enum ittg_noise_basis basis,
                                const double *course)
{
    double values[ITTG_STRETCHES] = {0};

    /* Trimming would take away all of something rare. */
    if (basis == ITTG_BASIS_WHOLE_RUN || run->form == ITTG_FORM_RARE_AMOUNT)
        return (struct estimate){run->form ? (double)run->value_ns : log_of_time(run->value_ns), 0};
    for (size_t i = 0; i < run->stretch_count; i++)
        values[i] = run->stretches[basis][i] - (course ? course[i] : 0);
    return estimate_of(values, run->stretch_count);
}

static double least_variance_of(const struct ittg_run_figure *run, double centre)
{
    return run->form ? square(LEAST_SPREAD * centre) + square(run->least_ns)
                     : square(LEAST_SPREAD) + square(log1p(run->least_ns / exp(centre)));
}

/* The two sides, on one basis. Each variance is that of one run's level. */
struct model {
    double centres[2];
    double slowdown; /* How far the sides differ in it. */
    double steady_slowdown;
    double least;   /* What any two runs are taken to have, however steady each one is. */
    double chance;  /* From sampling. */
    double within;  /* Between stretches, beyond what sampling gives them. */
    double between; /* What the runs of a side show. */
    double within_freedom, between_freedom;
    double runs_share; /* Turns a run's variance into that of the difference. */
};

static struct model fit_about(const double *course, enum ittg_noise_basis basis,
                              const struct ittg_runs sides[2])
{
    struct model model = {.between_freedom = (double)(sides[0].count + sides[1].count - 2)};

    for (int side = 0; side < 2; side++) {
        const struct ittg_run_figure *runs = sides[side].figures;
        double count = (double)sides[side].count;
        for (size_t i = 0; i < sides[side].count; i++) {
            struct estimate level = level_of(&runs[i], basis, course);
            double freedom = (double)untrimmed(runs[i].stretch_count) - 1;
            double step = level.centre - model.centres[side];
            model.centres[side] += step / (double)(i + 1);
            model.between += step * (level.centre - model.centres[side]);
            model.within += freedom * level.variance;
            model.within_freedom += freedom;
            model.least += least_variance_of(&runs[i], level.centre) / count / 2;
            model.chance += runs[i].chance_variance / count / 2;
            model.slowdown += (side ? runs[i].slowdown : -runs[i].slowdown) / count;
            model.steady_slowdown += (side ? 1 : -1) * runs[i].steady_slowdown / count;
        }
        model.runs_share += 1 / count;
    }
    model.within /= fmax(model.within_freedom, 1);
    model.between /= fmax(model.between_freedom, 1);
    return model;
}

/* Finds how the figure rises and falls over a run, on average. False unless all have every stretch.
 */
static bool find_course(enum ittg_noise_basis basis, const struct ittg_runs sides[2],
                        double course[ITTG_STRETCHES])
{
    double runs = (double)(sides[0].count + sides[1].count), mean = 0;

    for (int side = 0; side < 2; side++) {
        for (size_t run = 0; run < sides[side].count; run++) {
            if (sides[side].figures[run].stretch_count < ITTG_STRETCHES)
                return false;
            for (int i = 0; i < ITTG_STRETCHES; i++)
                course[i] += sides[side].figures[run].stretches[basis][i] / runs;
        }
    }
    for (int i = 0; i < ITTG_STRETCHES; i++)
        mean += course[i] / ITTG_STRETCHES;
    for (int i = 0; i < ITTG_STRETCHES; i++)
        course[i] -= mean;
    return true;
}

/* Scenes that every run goes through alike are no noise, so they are taken out. */
static struct model fit(enum ittg_noise_basis basis, struct ittg_runs before,
                        struct ittg_runs after)
{
    const struct ittg_runs sides[] = {before, after};
    struct model model = fit_about(NULL, basis, sides);
    double course[ITTG_STRETCHES] = {0};

    if (basis != ITTG_BASIS_WHOLE_RUN && find_course(basis, sides, course)) {
        struct model paired = fit_about(course, basis, sides);
        double left = 1 - 1 / (double)(before.count + after.count); /* The course took the rest. */
        paired.within /= left;
        paired.within_freedom *= left;
        if (paired.within < model.within / COURSE_PART)
            model = paired;
    }
    model.within =
        fmax(model.within - CHANCE_HEADROOM * model.chance * before.figures->stretch_count, 0);
    return model;
}

/* What a change of one in a level's own scale is, as a part of the figure. */
static double relative_unit(const struct model *model, enum ittg_figure_form form)
{
    return form ? 1 / fmax((model->centres[0] + model->centres[1]) / 2, 1) : 1;
}

/* ---- Peers ---- */

struct peer {
    double change; /* This and the three variances are relative. */
    double between;
    double expected; /* From the figure's own runs, taken one at a time. */
    double error;    /* Of one run's level, even if all runs were alike. */
    double freedom;
};

GArray *ittg_noise_peers_new(void)
{
    return g_array_new(false, false, sizeof(struct peer));
}

void ittg_noise_peers_add(GArray *peers, struct ittg_runs before, struct ittg_runs after)
{
    struct model model = fit(ITTG_BASIS_STATISTIC, before, after);
    double unit = relative_unit(&model, before.figures->form);
    struct peer peer = {
        unit * (model.centres[1] - model.centres[0]),
        square(unit) * model.between,
        square(unit) * (model.least + model.chance + model.within),
        square(unit) * (model.chance + model.within / ITTG_STRETCHES),
        model.between_freedom,
    };

    if (peer.expected < square(STEADY_SPREAD))
        g_array_append_val(peers, peer);
}

/* That far up in their order. It sorts them. */
static double rank_of(GArray *values, double share)
{
    g_array_sort(values, ittg_compare_doubles);
    return g_array_index(values, double, (guint)(share * (values->len - 1)));
}

/* Most figures did not change, so how far their changes lie apart shows how they drift. What they
 * share cannot be seen, and is taken to be the least spread. */
static struct ittg_peer_noise noise_of_pair(const struct peer *peers, size_t count)
{
    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) errors = g_array_new(false, false, sizeof(double));
    size_t used = MIN(count, MOST_PEERS_OF_A_PAIR);

    for (size_t i = 0; i < used; i++) {
        const struct peer *peer = &peers[i * count / used];
        g_array_append_val(errors, peer->error);
        for (size_t other = 0; other < i; other++) {
            double distance = fabs(peer->change - peers[other * count / used].change);
            g_array_append_val(distances, distance);
        }
    }
    double own = square(rank_of(distances, 0.25) / QUARTILE_DISTANCE) / 2 - rank_of(errors, 0.5);
    return (struct ittg_peer_noise){fmax(own - square(LEAST_SPREAD), 0),
                                    QUARTILE_EFFICIENCY * (double)used};
}

/* The median of a sample's variance, as a part of the true one. By Wilson and Hilferty. */
static double median_share(double freedom)
{
    return pow(1 - 2 / (9 * freedom), 3);
}

struct ittg_peer_noise ittg_noise_of_peers(const GArray *peers)
{
    const struct peer *all = (const struct peer *)peers->data;
    g_autoptr(GArray) excesses = g_array_new(false, false, sizeof(double));
    double freedom = 0;

    for (guint i = 0; i < peers->len; i++) {
        if (all[i].freedom > 0) {
            double excess = all[i].between / median_share(all[i].freedom) - all[i].expected;
            g_array_append_val(excesses, excess);
            freedom = fmax(freedom, all[i].freedom);
        }
    }
    if (excesses->len)
        return (struct ittg_peer_noise){fmax(rank_of(excesses, 0.5), 0), freedom};
    return peers->len < LEAST_PEERS_OF_A_PAIR ? (struct ittg_peer_noise){0}
                                              : noise_of_pair(all, peers->len);
}

/* ---- The interval ---- */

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

static double margin_of(const struct model *model, enum ittg_noise_basis basis,
                        enum ittg_figure_form form, struct ittg_noise_terms terms)
{
    /* Several runs show for themselves how often something rare comes. */
    bool counts_chance = basis != ITTG_BASIS_WHOLE_RUN || form != ITTG_FORM_RARE_AMOUNT;
    double expected = model->least + (counts_chance ? model->chance : 0) + model->within;

    /* What the runs show beyond that. A few of them may agree by chance, where their peers do not.
     */
    double excess = fmax(model->between - expected, 0), excess_freedom = model->between_freedom;
    double peers_excess = terms.peers.excess_variance / square(relative_unit(model, form));
    if (peers_excess > excess) {
        excess = peers_excess;
        excess_freedom = terms.peers.freedom;
    }

    /* Satterthwaite's rule. The other parts are given, not estimated. */
    double variance = expected + excess;
    double doubt = square(model->within) / fmax(model->within_freedom, 1) +
                   square(excess) / fmax(excess_freedom, 1);
    double freedom = doubt > 0 ? fmin(square(variance) / doubt, MAX_FREEDOM) : MAX_FREEDOM;
    /* Whole runs hold every outlier. */
    if (basis == ITTG_BASIS_WHOLE_RUN)
        freedom = fmin(freedom, model->between_freedom);
    double margin = sqrt(variance * model->runs_share) *
                    ittg_noise_student_limit(terms.risk, (unsigned)fmax(freedom, 1));

    /* A machine that was busier for one side may account for this much. The quickest escape it. */
    return margin + fabs(model->steady_slowdown) +
           (basis == ITTG_BASIS_QUICKEST ? 0 : fabs(model->slowdown));
}

static struct ittg_shift shift_on(enum ittg_noise_basis basis, struct ittg_runs before,
                                  struct ittg_runs after, struct ittg_noise_terms terms)
{
    struct model model = fit(basis, before, after);
    double margin = margin_of(&model, basis, before.figures->form, terms);
    double change = model.centres[1] - model.centres[0];

    if (!before.figures->form) {
        margin = fmin(margin, MAX_LOG_MARGIN);
        return (struct ittg_shift){.ordinary = exp(change),
                                   .low = exp(change - margin),
                                   .high = exp(change + margin),
                                   .basis = basis};
    }
    double before_ns = (double)MAX(ittg_noise_value_ns(before), 1);
    return (struct ittg_shift){.ordinary = fmax(1 + change / before_ns, 0),
                               .low = fmax(1 + (change - margin) / before_ns, 0),
                               .high = fmax(1 + (change + margin) / before_ns, 0),
                               .basis = basis};
}

double ittg_noise_least_margin_ns(struct ittg_runs before, struct ittg_runs after, double risk)
{
    struct model model = fit(ITTG_BASIS_WHOLE_RUN, before, after);
    double margin = sqrt((model.least + model.chance) * model.runs_share) *
                    ittg_noise_student_limit(risk, MAX_FREEDOM);

    return before.figures->form ? margin
                                : expm1(margin) * (double)MIN(ittg_noise_value_ns(before),
                                                              ittg_noise_value_ns(after));
}

/* Waits for a core do not fall evenly: one short task may take them all. The quickest then stay. */
static bool may_be_preemption(struct ittg_shift shift, struct ittg_runs before,
                              struct ittg_runs after, struct ittg_noise_terms terms)
{
    struct ittg_runs slower = shift.low > 1 ? after : before;
    double exposed_ns = 0;

    for (size_t i = 0; i < slower.count; i++)
        exposed_ns += slower.figures[i].exposed_ns / (double)slower.count;
    if (!ittg_shift_stands_out(shift) ||
        exposed_ns < fabs((double)ittg_noise_value_ns(after) - (double)ittg_noise_value_ns(before)))
        return false;
    return log(shift_on(ITTG_BASIS_QUICKEST, before, after, terms).ordinary) / log(shift.ordinary) <
           LEAST_FOLLOWING;
}

struct ittg_shift ittg_noise_estimate_shift(struct ittg_runs before, struct ittg_runs after,
                                            struct ittg_noise_terms terms)
{
    bool repeated = both_repeat(before, after), has_quickest = !before.figures->form;

    terms.risk /= 1 + repeated + has_quickest;
    struct ittg_shift shift = shift_on(ITTG_BASIS_STATISTIC, before, after, terms);
    double plain =
        (double)MAX(ittg_noise_value_ns(after), 1) / (double)MAX(ittg_noise_value_ns(before), 1);

    if (has_quickest && may_be_preemption(shift, before, after, terms)) {
        shift.low = fmin(shift.low, 1);
        shift.high = fmax(shift.high, 1);
    }
    if (repeated) {
        struct ittg_shift whole = shift_on(ITTG_BASIS_WHOLE_RUN, before, after, terms);
        if (ittg_shift_stands_out(whole))
            shift = whole;
    }
    if (has_quickest && !ittg_shift_stands_out(shift)) {
        /* The quickest samples speak for the statistic only if it has moved with them. */
        struct ittg_shift quickest = shift_on(ITTG_BASIS_QUICKEST, before, after, terms);
        if (ittg_shift_stands_out(quickest) &&
            log(plain) / log(quickest.ordinary) >= LEAST_FOLLOWING)
            shift = quickest;
    }
    shift.plain = plain;
    shift.low = fmin(shift.low, plain);
    shift.high = fmax(shift.high, plain);
    return shift;
}
