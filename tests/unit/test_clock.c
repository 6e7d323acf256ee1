/* Ticks to CLOCK_MONOTONIC. */
#include "analysis/load/clock.h"
#include "tests/unit/capture_fixture.h"

#define LAP_36 (UINT64_C(1) << 36)

typedef struct ittg_clock cleared_clock;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cleared_clock, ittg_clock_clear)

static void with_no_pairs_a_tick_is_a_nanosecond(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};

    ittg_clock_fit(&clock);
    assert_int_equal(ittg_clock_ns(&clock, 12345), 12345);
    assert_int_equal(ittg_clock_ns(&clock, UINT64_MAX), ITTG_MAX_NS);
}

static void one_pair_gives_an_offset(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};

    ittg_clock_add_pair(&clock, 1000, 5 * SECONDS, 0);
    ittg_clock_fit(&clock);
    assert_int_equal(ittg_clock_ns(&clock, 1300), 5 * SECONDS + 300);
    assert_int_equal(ittg_clock_ns(&clock, 700), 5 * SECONDS - 300);
}

static void rate_is_local_between_pairs_and_overall_outside(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};

    /* 2 ticks a nanosecond, then 4: 3 overall. Threads report their pairs in any order. */
    ittg_clock_add_pair(&clock, 16 * SECONDS, 3 * SECONDS, 0);
    ittg_clock_add_pair(&clock, 10 * SECONDS, 1 * SECONDS, 0);
    ittg_clock_add_pair(&clock, 12 * SECONDS, 2 * SECONDS, 0);
    ittg_clock_fit(&clock);

    assert_int_equal(ittg_clock_ns(&clock, 11 * SECONDS), 1500 * MS);
    assert_int_equal(ittg_clock_ns(&clock, 12 * SECONDS), 2000 * MS);
    assert_int_equal(ittg_clock_ns(&clock, 13 * SECONDS), 2250 * MS);
    assert_int_equal(ittg_clock_ns(&clock, 19 * SECONDS), 4000 * MS);
    assert_int_equal(ittg_clock_ns(&clock, 8500 * MS), 500 * MS);
    assert_int_equal(ittg_clock_ns(&clock, 10 * SECONDS + 2), SECONDS + 1);
}

static void counter_keeps_its_precision_across_64_bits(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};
    uint64_t start = UINT64_MAX - SECONDS;

    ittg_clock_add_pair(&clock, start, ORIGIN_NS, 0);
    ittg_clock_add_pair(&clock, start + 3 * SECONDS, ORIGIN_NS + SECONDS, 0);
    ittg_clock_fit(&clock);
    assert_int_equal(ittg_clock_ns(&clock, start + 3), ORIGIN_NS + 1);
    assert_int_equal(ittg_clock_ns(&clock, start + 1500 * MS + 3), ORIGIN_NS + 500 * MS + 1);
}

/* A counter of nominally 80 ns a tick, that runs 100 ppm fast. */
static uint64_t drifting_ticks(int64_t ns)
{
    return (uint64_t)(ns + ns / 10000) / 80;
}

static void pairs_correct_a_drifting_counter(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};

    for (int64_t ns = 0; ns <= 600 * SECONDS; ns += SECONDS)
        ittg_clock_add_pair(&clock, drifting_ticks(ns), ns, 0);
    ittg_clock_fit_nominal(&clock, 80, 64);

    /* The nominal rate alone would be 60 ms out at the end. */
    for (int64_t ns = 0; ns < 600 * SECONDS; ns += 777 * MS + 13)
        assert_near(ittg_clock_ns(&clock, drifting_ticks(ns)), ns, 80);
}

static void drift_goes_on_after_the_last_pair_but_a_standstill_does_not(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};
    const int64_t stood_ns = 500 * MS;

    for (int64_t ns = 0; ns <= 3 * SECONDS; ns += SECONDS)
        ittg_clock_add_pair(&clock, drifting_ticks(ns), ns < 2 * SECONDS ? ns : ns + stood_ns, 0);
    ittg_clock_fit_nominal(&clock, 80, 64);

    /* The nominal rate would be 100 microseconds out. */
    assert_near(ittg_clock_ns(&clock, drifting_ticks(4 * SECONDS)), 4 * SECONDS + stood_ns, 80);
}

static void counter_of_36_bits_may_lap_between_pairs(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) clock = {0};
    const int64_t hours[] = {1, 2, 7, 8}; /* A lap takes 92 minutes. */

    for (size_t i = 0; i < G_N_ELEMENTS(hours); i++) {
        int64_t ns = hours[i] * 3600 * SECONDS;
        ittg_clock_add_pair(&clock, drifting_ticks(ns) % LAP_36, ns, 0);
    }
    ittg_clock_fit_nominal(&clock, 80, 36);

    for (int64_t ns = 3600 * SECONDS; ns < 3600 * SECONDS * 8; ns += 601 * SECONDS) {
        uint64_t near = ittg_clock_ticks_near(&clock, ns);
        uint64_t ticks = ittg_clock_widen_near(drifting_ticks(ns) % LAP_36, 36, near);
        assert_near(ittg_clock_ns(&clock, ticks), ns, 80);
    }
}

static void widening_picks_the_right_lap(G_GNUC_UNUSED void **state)
{
    assert_int_equal(ittg_clock_widen_near(5, 36, 3 * LAP_36 - 9), 3 * LAP_36 + 5);
    assert_int_equal(ittg_clock_widen_near(LAP_36 - 5, 36, 3 * LAP_36 + 9), 3 * LAP_36 - 5);
    assert_int_equal(ittg_clock_widen_near(LAP_36 / 4 * 3, 36, LAP_36), LAP_36 / 4 * 3);
    assert_int_equal(ittg_clock_widen_after(LAP_36 / 4 * 3, 36, LAP_36), LAP_36 / 4 * 7);
    assert_int_equal(ittg_clock_widen_after(LAP_36 - 5, 36, LAP_36), LAP_36 - 5);
    assert_int_equal(ittg_clock_widen_near(42, 64, UINT64_MAX / 2), 42);
}

/* Pairs on the line ticks = ns, but for the third. */
static void assert_third_pair_ignored(uint64_t ticks, int64_t ns, uint32_t deviation_ns)
{
    g_auto(cleared_clock) clock = {0};

    for (int64_t i = 1; i <= 5; i++) {
        if (i == 3)
            ittg_clock_add_pair(&clock, ticks, ns, deviation_ns);
        else
            ittg_clock_add_pair(&clock, i * SECONDS, i * SECONDS, 500);
    }
    ittg_clock_fit(&clock);
    for (int64_t at = SECONDS; at < 6 * SECONDS; at += 100 * MS)
        assert_int_equal(ittg_clock_ns(&clock, at), at);
}

static void pairs_that_cannot_be_trusted_are_ignored(G_GNUC_UNUSED void **state)
{
    assert_third_pair_ignored(3 * SECONDS - 2 * MS, 3 * SECONDS, 4 * MS); /* Descheduled. */
    assert_third_pair_ignored(0, 3 * SECONDS, 500);                       /* Steps back. */
    assert_third_pair_ignored(900 * SECONDS, 3 * SECONDS, 500);           /* Leaps ahead. */
    assert_third_pair_ignored(2 * SECONDS + 50, 2 * SECONDS + 100, 500);  /* All noise. */
}

static void young_clock_borrows_only_from_the_same_counter(G_GNUC_UNUSED void **state)
{
    g_auto(cleared_clock) parent = {0}, child = {0}, stranger = {0};

    ittg_clock_add_pair(&parent, 3 * SECONDS, SECONDS, 0);
    ittg_clock_add_pair(&parent, 9 * SECONDS, 3 * SECONDS, 0);
    ittg_clock_add_pair(&child, 6 * SECONDS, 2 * SECONDS, 0);
    ittg_clock_add_pair(&stranger, 2 * SECONDS, 2 * SECONDS, 0);
    ittg_clock_fit(&parent);
    ittg_clock_fit(&child);
    ittg_clock_fit(&stranger);
    ittg_clock_borrow_rate(&child, &parent);
    ittg_clock_borrow_rate(&stranger, &parent);

    assert_int_equal(ittg_clock_ns(&child, 6 * SECONDS + 300), 2 * SECONDS + 100);
    assert_int_equal(ittg_clock_ns(&stranger, 2 * SECONDS + 300), 2 * SECONDS + 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_pairs_a_tick_is_a_nanosecond),
        cmocka_unit_test(one_pair_gives_an_offset),
        cmocka_unit_test(rate_is_local_between_pairs_and_overall_outside),
        cmocka_unit_test(counter_keeps_its_precision_across_64_bits),
        cmocka_unit_test(pairs_correct_a_drifting_counter),
        cmocka_unit_test(drift_goes_on_after_the_last_pair_but_a_standstill_does_not),
        cmocka_unit_test(counter_of_36_bits_may_lap_between_pairs),
        cmocka_unit_test(widening_picks_the_right_lap),
        cmocka_unit_test(pairs_that_cannot_be_trusted_are_ignored),
        cmocka_unit_test(young_clock_borrows_only_from_the_same_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
