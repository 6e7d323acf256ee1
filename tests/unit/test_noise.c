/* The statistics behind `compare`, against published values and simulated runs. */
#include "analysis/noise.h"
#include "tests/unit/unit.h"

#include <glib.h>
#include <math.h>

#define SAMPLES 200
#define MAX_RUNS 8
#define TRIALS 400
#define RISK 0.05

static const struct ittg_noise_terms terms = {.risk = RISK};

static void student_limits_match_the_tables(void **state)
{
    static const struct {
        double risk;
        unsigned freedom;
        double limit;
    } published[] = {
        {0.05, 1, 12.706}, {0.05, 2, 4.303},  {0.05, 3, 3.182},   {0.05, 10, 2.228},
        {0.01, 5, 4.032},  {0.001, 7, 5.408}, {0.001, 30, 3.646}, {0.05, 120, 1.980},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(published); i++)
        assert_float_equal(ittg_noise_student_limit(published[i].risk, published[i].freedom),
                           published[i].limit, 0.001);
}

/* The logarithm of each sample is its run's own offset plus a drift that remembers itself. */
struct model {
    double run_spread;
    double sample_spread;
    double memory;    /* The correlation of neighbouring samples. */
    double disturbed; /* The share of the samples that the machine makes up to ten times longer. */
    size_t runs;      /* On each side. */
    double ratio;     /* The true change. */
};

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static struct ittg_run_figure simulate_run(GRand *random, const struct model *model, double ns)
{
    int64_t samples_ns[SAMPLES];
    double offset = model->run_spread * normal(random), drift = normal(random);

    for (size_t i = 0; i < SAMPLES; i++) {
        drift = model->memory * drift + sqrt(1 - model->memory * model->memory) * normal(random);
        double delay = g_rand_double(random) < model->disturbed ? 9 * g_rand_double(random) : 0;
        samples_ns[i] = llround(ns * (exp(offset + model->sample_spread * drift) + delay));
    }
    return ittg_noise_summarise_run(ITTG_STATISTIC_MEAN, samples_ns, SAMPLES, SAMPLES * 16000000LL);
}

/* The share of trials in which the interval leaves out "no change". */
static double alarm_rate(struct model model)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct ittg_run_figure before[MAX_RUNS], after[MAX_RUNS];
        for (size_t i = 0; i < model.runs; i++) {
            before[i] = simulate_run(random, &model, 4e6);
            after[i] = simulate_run(random, &model, 4e6 * model.ratio);
        }
        struct ittg_shift shift = ittg_noise_estimate_shift(
            (struct ittg_runs){before, model.runs}, (struct ittg_runs){after, model.runs}, terms);
        alarms += shift.low > 1 || shift.high < 1;
    }
    return (double)alarms / TRIALS;
}

static void correlated_samples_raise_few_false_alarms(void **state)
{
    (void)state;
    assert_true(alarm_rate((struct model){0.02, 0.2, 0.95, 0, 1, 1}) <= RISK);
}

static void runs_that_differ_more_than_their_samples_raise_few_false_alarms(void **state)
{
    (void)state;
    for (size_t runs = 3; runs <= MAX_RUNS; runs += 5)
        assert_true(alarm_rate((struct model){0.15, 0.01, 0, 0, runs, 1}) <= RISK);
}

static void disturbed_samples_raise_few_false_alarms(void **state)
{
    (void)state;
    assert_true(alarm_rate((struct model){0.02, 0.05, 0.5, 0.1, 1, 1}) <= RISK);
}

static void outliers_in_several_runs_raise_few_false_alarms(void **state)
{
    (void)state;
    for (size_t runs = 2; runs <= MAX_RUNS; runs += 2) {
        assert_true(alarm_rate((struct model){0.02, 0.05, 0.5, 0.01, runs, 1}) <= RISK);
        assert_true(alarm_rate((struct model){0.02, 0.05, 0.5, 0.1, runs, 1}) <= RISK);
    }
}

static void a_fifth_more_is_found_in_one_run_a_side(void **state)
{
    (void)state;
    assert_true(alarm_rate((struct model){0.01, 0.05, 0.5, 0, 1, 1.2}) >= 0.99);
}

static void a_fifth_more_is_found_among_disturbed_samples(void **state)
{
    (void)state;
    assert_true(alarm_rate((struct model){0.01, 0.02, 0.5, 0.03, 1, 1.2}) >= 0.8);
}

static void more_runs_find_a_smaller_change(void **state)
{
    (void)state;
    assert_true(alarm_rate((struct model){0.01, 0.02, 0.5, 0, 1, 1.05}) <= 0.1);
    assert_true(alarm_rate((struct model){0.01, 0.02, 0.5, 0, MAX_RUNS, 1.05}) >= 0.95);
}

static void a_busier_machine_accounts_for_a_slower_mean(void **state)
{
    int64_t alone_ns[SAMPLES], crowded_ns[SAMPLES];

    (void)state;
    for (size_t i = 0; i < SAMPLES; i++) {
        alone_ns[i] = 4000000;
        crowded_ns[i] = i % 2 ? 4000000 : 8000000;
    }
    struct ittg_run_figure alone =
        ittg_noise_summarise_run(ITTG_STATISTIC_MEAN, alone_ns, SAMPLES, 0);
    struct ittg_run_figure crowded =
        ittg_noise_summarise_run(ITTG_STATISTIC_MEAN, crowded_ns, SAMPLES, 0);
    struct ittg_runs before = {&alone, 1}, after = {&crowded, 1};

    assert_true(ittg_noise_estimate_shift(before, after, terms).low > 1);
    crowded.slowdown = log(1.5);
    assert_true(ittg_noise_estimate_shift(before, after, terms).low < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_limits_match_the_tables),
        cmocka_unit_test(correlated_samples_raise_few_false_alarms),
        cmocka_unit_test(runs_that_differ_more_than_their_samples_raise_few_false_alarms),
        cmocka_unit_test(disturbed_samples_raise_few_false_alarms),
        cmocka_unit_test(outliers_in_several_runs_raise_few_false_alarms),
        cmocka_unit_test(a_fifth_more_is_found_in_one_run_a_side),
        cmocka_unit_test(a_fifth_more_is_found_among_disturbed_samples),
        cmocka_unit_test(a_busier_machine_accounts_for_a_slower_mean),
        cmocka_unit_test(more_runs_find_a_smaller_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
