/* Written-out experiments, with gains and intervals worked out by hand. */
#include "analysis/causal/experiments.h"
#include "analysis/causal/wording.h"
#include "analysis/experiments.h"
#include "capture/format.h"
#include "tests/unit/capture_fixture.h"

#include <string.h>

struct trial {
    uint64_t plain_visits, plain_ms, sped_up_visits, sped_up_ms;
};

static void define(struct capture *capture, enum ittg_record_kind kind, const void *fields,
                   size_t size, const char *first, const char *second)
{
    put_record(capture->process->definitions,
               (struct ittg_record){kind,
                                    {{fields, size},
                                     {first, first ? strlen(first) + 1 : 0},
                                     {second, second ? strlen(second) + 1 : 0}}});
}

/* The target runs for half of each plain stretch. */
static void add_trial(struct capture *capture, enum ittg_recorded_point point, const char *target,
                      uint32_t speedup_pct, struct trial trial)
{
    struct ittg_experiment_record record = {
        .end_ns = ORIGIN_NS,
        .plain = {trial.plain_visits, trial.plain_ms * MS},
        .sped_up = {trial.sped_up_visits, trial.sped_up_ms * MS},
        .presence = {50 * MS, 100 * MS},
        .point_kind = point,
        .target_kind = ITTG_RECORDED_FUNCTION,
        .speedup_pct = speedup_pct};
    define(capture, ITTG_RECORD_EXPERIMENT, &record, sizeof(record),
           point == ITTG_RECORDED_LATENCY ? "request" : "round", target);
}

/* Ten visits take 100 ms, and `ms` with the speed-up. */
static void add_steady(struct capture *capture, enum ittg_recorded_point point, const char *target,
                       uint32_t speedup_pct, uint64_t ms)
{
    for (int i = 0; i < 3; i++)
        add_trial(capture, point, target, speedup_pct, (struct trial){10, 100, 10, ms});
}

static struct ittg_causal *estimate(struct capture *capture)
{
    struct ittg_causal *causal = ittg_causal_new();
    const struct ittg_timeline *timeline = load(capture);

    ittg_causal_add_experiments(causal, timeline, &capture->selection);
    return causal;
}

static void assert_gain(struct capture *capture, double gain_pct, double error_pct)
{
    struct ittg_causal *causal = estimate(capture);

    assert_int_equal(causal->curves->len, 1);
    struct ittg_estimate found = ittg_curve_headline(causal->curves->pdata[0]);
    assert_float_equal(found.gain_pct, gain_pct, 0.001);
    assert_float_equal(found.error_pct, error_pct, 0.01);
    ittg_causal_free(causal);
}

static void curves_are_ranked_for_each_point(void **state)
{
    struct capture *capture = *state;

    add_steady(capture, ITTG_RECORDED_THROUGHPUT, "contended", 50, 105);
    add_steady(capture, ITTG_RECORDED_LATENCY, "hot", 50, 60);
    add_steady(capture, ITTG_RECORDED_THROUGHPUT, "hot", 100, 70);
    add_steady(capture, ITTG_RECORDED_THROUGHPUT, "hot", 50, 80);
    assert_table(capture, "causal",
                 "point,point_kind,kind,name,speedup_pct,gain_pct,visits,baseline_ns",
                 "round throughput function hot 0.0 0.0 60 10000000;"
                 "round throughput function hot 50.0 20.0 30 10000000;"
                 "round throughput function hot 100.0 30.0 30 10000000;"
                 "round throughput function contended 0.0 0.0 30 10000000;"
                 "round throughput function contended 50.0 -5.0 30 10000000;"
                 "request latency function hot 0.0 0.0 30 10000000;"
                 "request latency function hot 50.0 40.0 30 10000000;");
}

/* 400 ms for 50 visits against 300 ms for 30: a gain of 20%. Those sped-up stretches are off 8 ms a
 * visit by 20, 0 and -20 ms, which are 4%, 0 and -4% of 50 plain visits. So the variance is
 * (16 + 16) * 3/2, and Student's limit for three is 4.303. */
static void times_and_visits_are_summed_before_they_are_divided(void **state)
{
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){10, 100, 10, 100});
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){10, 100, 15, 120});
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){10, 100, 25, 180});
    assert_gain(*state, 20, 29.81);
}

static void a_slow_spell_that_both_halves_share_adds_no_error(void **state)
{
    for (uint64_t slowness = 1; slowness <= 4; slowness++)
        add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50,
                  (struct trial){10, 100 * slowness, 10, 75 * slowness});
    assert_gain(*state, 25, 0);
}

/* It ran half the time in its own experiments, and an eighth of all the time: a quarter of the 40%.
 * That share is known to 5%, which makes 1.96 * 0.5 points. */
static void a_target_of_one_phase_gains_only_in_that_phase(void **state)
{
    struct ittg_target_record whole = {{1 * SECONDS, 8 * SECONDS}, ITTG_RECORDED_FUNCTION, 50000};
    struct ittg_target_record namesake = {{8 * SECONDS, 8 * SECONDS}, ITTG_RECORDED_TASK, 0};

    add_steady(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, 60);
    define(*state, ITTG_RECORD_TARGET, &namesake, sizeof(namesake), "hot", NULL);
    define(*state, ITTG_RECORD_TARGET, &whole, sizeof(whole), "hot", NULL);
    assert_gain(*state, 10, 0.98);
}

/* 47.5% of all the time against 50%: a twentieth of the 40% is in doubt. */
static void a_slight_phase_only_widens_the_error(void **state)
{
    struct ittg_target_record whole = {{475 * MS, 1 * SECONDS}, ITTG_RECORDED_FUNCTION, 0};

    add_steady(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, 60);
    define(*state, ITTG_RECORD_TARGET, &whole, sizeof(whole), "hot", NULL);
    assert_gain(*state, 40, 2);
}

/* The GPU is busy for 7 ms of each 10, but for the frames that were delayed. */
static void no_gain_takes_frames_below_the_gpus_time(void **state)
{
    struct capture *capture = *state;
    struct ittg_delays_record delays = {ORIGIN_NS + 41 * MS, ORIGIN_NS + 100 * MS};

    add_queue(capture->process, 1, 1, 64);
    add_clock_pair(capture->process, 1, 0, 0);
    add_clock_pair(capture->process, 1, 1 * SECONDS, 1 * SECONDS);
    for (uint32_t frame = 0; frame < 8; frame++) {
        int64_t ns = frame * (10 * MS), end_ns = ns + (frame < 4 ? 9 : 3) * MS;
        add_submit(capture->thread, ns + MS, 1, frame + 1);
        add_work(capture->thread,
                 (struct gpu_work){1,
                                   frame + 1,
                                   ns + MS,
                                   end_ns + 1,
                                   {{ns + 2 * MS, end_ns, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});
        add_present(capture->thread, ns + 10 * MS, "vulkan", "window");
    }
    define(capture, ITTG_RECORD_DELAYS, &delays, sizeof(delays), NULL, NULL);
    add_steady(capture, ITTG_RECORDED_THROUGHPUT, "hot", 50, 50);
    assert_gain(capture, 30, 0);
    assert_int_equal(ittg_experiment_delays(capture->timeline)->len, 1);
}

static void a_long_path_keeps_its_file_and_line_in_the_list(void **state)
{
    add_steady(*state, ITTG_RECORDED_THROUGHPUT,
               "/home/someone/projects/an-engine/source/runtime/physics/broad_phase.c:120", 50, 80);

    struct ittg_causal *causal = estimate(*state);
    g_autofree char *sentence = ittg_curve_sentence(causal->curves->pdata[0]);
    assert_contains(sentence,
                    "halving …/an-engine/source/runtime/physics/broad_phase.c:120 shortens");
    ittg_causal_free(causal);
}

static void assert_ranking(struct capture *capture, const char *expected)
{
    struct ittg_causal *causal = estimate(capture);
    g_autoptr(GString) list = g_string_new(NULL);

    ittg_causal_rank(causal);
    for (guint c = 0; c < causal->curves->len; c++) {
        g_autofree char *sentence = ittg_curve_sentence(causal->curves->pdata[c]);
        g_string_append_printf(list, "%s;", sentence);
    }
    assert_string_equal(list->str, expected);
    ittg_causal_free(causal);
}

static void a_headline_is_of_a_speed_up_that_was_tried(void **state)
{
    add_steady(*state, ITTG_RECORDED_LATENCY, "hot", 100, 70);
    add_steady(*state, ITTG_RECORDED_THROUGHPUT, "hot", 30, 80);
    add_steady(*state, ITTG_RECORDED_THROUGHPUT, "hot", 90, 70);
    assert_ranking(*state, "taking 30% off hot shortens the time per visit by 20%;"
                           "taking 100% off hot shortens the latency by 30%;");
}

static void curves_are_compared_where_none_stops_short(void **state)
{
    add_steady(*state, ITTG_RECORDED_LATENCY, "light", 10, 98);
    add_steady(*state, ITTG_RECORDED_LATENCY, "light", 50, 90);
    add_steady(*state, ITTG_RECORDED_LATENCY, "heavy", 10, 92);
    add_steady(*state, ITTG_RECORDED_LATENCY, "middling", 50, 80);
    assert_ranking(*state, "taking 10% off heavy shortens the latency by 8%;"
                           "halving middling shortens the latency by 20%;"
                           "taking 10% off light shortens the latency by 2%;");
}

static void two_experiments_give_a_reason_and_no_figure(void **state)
{
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){10, 100, 10, 50});
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){10, 100, 10, 50});
    define(*state, ITTG_RECORD_ADVICE, NULL, 0, "Recorded advice.", NULL);

    struct ittg_causal *causal = estimate(*state);
    assert_int_equal(causal->curves->len, 0);
    assert_string_equal(causal->reasons->pdata[0], "Recorded advice.");
    assert_contains(causal->reasons->pdata[1], "--repeat");
    ittg_causal_free(causal);
}

static void a_malformed_experiment_is_damage_and_spoils_no_other(void **state)
{
    add_steady(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, 80);
    add_trial(*state, ITTG_RECORDED_THROUGHPUT, "hot", 50, (struct trial){0, 100, 10, 50});
    assert_gain(*state, 20, 0);
    assert_true(((struct capture *)*state)->timeline->damaged);
}

static void an_ordinary_capture_has_none(void **state)
{
    struct capture *capture = *state;
    struct ittg_causal *causal = estimate(capture);

    assert_int_equal(causal->curves->len + causal->reasons->len, 0);
    assert_null(ittg_experiment_delays(capture->timeline));
    ittg_causal_free(causal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(curves_are_ranked_for_each_point),
        CAPTURE_TEST(times_and_visits_are_summed_before_they_are_divided),
        CAPTURE_TEST(a_slow_spell_that_both_halves_share_adds_no_error),
        CAPTURE_TEST(a_target_of_one_phase_gains_only_in_that_phase),
        CAPTURE_TEST(a_slight_phase_only_widens_the_error),
        CAPTURE_TEST(no_gain_takes_frames_below_the_gpus_time),
        CAPTURE_TEST(a_long_path_keeps_its_file_and_line_in_the_list),
        CAPTURE_TEST(a_headline_is_of_a_speed_up_that_was_tried),
        CAPTURE_TEST(curves_are_compared_where_none_stops_short),
        CAPTURE_TEST(two_experiments_give_a_reason_and_no_figure),
        CAPTURE_TEST(a_malformed_experiment_is_damage_and_spoils_no_other),
        CAPTURE_TEST(an_ordinary_capture_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
