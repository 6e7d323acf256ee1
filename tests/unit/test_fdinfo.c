#include "gpu_perf/fdinfo.h"
#include "tests/unit/unit.h"

#include <string.h>

#define NO_LEVEL (-1)

static struct ittg_fdinfo parsed(const char *text)
{
    struct ittg_fdinfo info;
    struct ittg_problem problem;

    assert_true(ittg_fdinfo_parse(&info, text, &problem));
    return info;
}

/* Of the first use, over 1000 ns. */
static int level_of(struct ittg_fdinfo *after, const struct ittg_fdinfo *before)
{
    double level;
    return ittg_fdinfo_level(after->uses, before, 1000, &level) ? (int)(level + 0.5) : NO_LEVEL;
}

static int level_between(const char *before_text, const char *after_text)
{
    struct ittg_fdinfo before = parsed(before_text), after = parsed(after_text);
    return level_of(&after, &before);
}

static void test_a_client_is_read_with_tabs_or_spaces(void **state)
{
    (void)state;
    struct ittg_fdinfo info = parsed("pos:\t0\nnot a key\ndrm-driver:   xe\ndrm-client-id: \t41\n"
                                     "drm-pdev:\t0000:07:00.0\ndrm-shared-gtt:\t4 KiB\n"
                                     "drm-engine-capacity-vcs:\t2\ndrm-total-cycles-vcs:\t9\n");

    assert_string_equal(info.driver, "xe");
    assert_string_equal(info.address, "0000:07:00.0");
    assert_true(info.is_client);
    assert_int_equal(info.client_id, 41);
    assert_int_equal(info.use_count, 1);
    assert_non_null(ittg_fdinfo_find(&info, ITTG_USE_ENGINE, "vcs"));
    assert_false(parsed("pos:\t0\n").is_client);
}

static void test_load_is_by_time_or_cycles_and_by_capacity(void **state)
{
    (void)state;
    assert_int_equal(level_between("drm-engine-a: 100 ns\n", "drm-engine-a: 350 ns\n"), 25);
    assert_int_equal(
        level_between("drm-engine-a: 0 ns\n", "drm-engine-a: 1200 ns\ndrm-engine-capacity-a: 4\n"),
        30);
    assert_int_equal(level_between("drm-cycles-a: 10\ndrm-total-cycles-a: 500\n",
                                   "drm-cycles-a: 50\ndrm-total-cycles-a: 700\n"),
                     20);
    assert_int_equal(level_between("", "drm-engine-new: 70 ns\n"), 7);
    assert_int_equal(level_between("drm-engine-a: 0 ns\n", "drm-engine-a: 5000 ns\n"), 100);
}

static void test_a_load_that_cannot_be_told_is_not_invented(void **state)
{
    (void)state;
    const char *cycles = "drm-cycles-a: 50\ndrm-total-cycles-a: 700\n";

    assert_int_equal(level_between("", cycles), NO_LEVEL);
    assert_int_equal(level_between(cycles, cycles), NO_LEVEL);
    assert_int_equal(level_between("drm-cycles-a: 1\n", "drm-cycles-a: 9\n"), NO_LEVEL);
    assert_int_equal(level_between("", "drm-engine-capacity-a: 2\n"), NO_LEVEL);
}

static void test_a_count_that_steps_back_is_held_until_it_catches_up(void **state)
{
    (void)state;
    struct ittg_fdinfo first = parsed("drm-engine-a: 900 ns\n");
    struct ittg_fdinfo second = parsed("drm-engine-a: 400 ns\n");
    struct ittg_fdinfo third = parsed("drm-engine-a: 1000 ns\n");

    assert_int_equal(level_of(&second, &first), 0);
    assert_int_equal(level_of(&third, &second), 10);
}

static void test_memory_is_what_is_resident_or_else_the_total(void **state)
{
    (void)state;
    assert_int_equal(level_between("", "drm-total-a: 3 MiB\ndrm-resident-a: 2 KiB\n"), 2048);
    assert_int_equal(level_between("", "drm-total-a: 3 MiB\n"), 3 << 20);
    assert_int_equal(level_between("", "drm-memory-a: 77\n"), 77);
}

static void test_an_odd_line_is_quoted_and_the_others_are_read(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "drm-engine-a:",
        "drm-engine-a: 5",
        "drm-engine-a: 5 ms",
        "drm-engine-a: -5 ns",
        "drm-engine-a: 99999999999999999999 ns",
        "drm-engine-: 5 ns",
        "drm-engine-a 5 ns",
        "drm-engine-capacity-a: 0",
        "drm-total-a: 18446744073709551615 MiB",
        "drm-total-a-region-whose-name-is-longer-than-any: 1",
        "drm-client-id: seven",
    };
    struct ittg_fdinfo info;
    struct ittg_problem problem;
    char text[256];

    for (size_t i = 0; i < sizeof(lines) / sizeof(lines[0]); i++) {
        snprintf(text, sizeof(text), "%s\ndrm-total-good: 5\n", lines[i]);
        assert_false(ittg_fdinfo_parse(&info, text, &problem));
        assert_contains(problem.text, lines[i]);
        assert_int_equal(info.use_count, 1);
        assert_string_equal(info.uses[0].name, "good");
    }
    assert_false(ittg_fdinfo_parse(&info, "drm-total-cut: 12", &problem));
}

static void test_too_many_engines_are_refused(void **state)
{
    (void)state;
    struct ittg_fdinfo info;
    struct ittg_problem problem;
    char text[4096];

    for (int i = 0, length = 0; i <= ITTG_MAX_USES; i++)
        length += snprintf(text + length, sizeof(text) - length, "drm-engine-e%d: 1 ns\n", i);
    assert_false(ittg_fdinfo_parse(&info, text, &problem));
    assert_int_equal(info.use_count, ITTG_MAX_USES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_client_is_read_with_tabs_or_spaces),
        cmocka_unit_test(test_load_is_by_time_or_cycles_and_by_capacity),
        cmocka_unit_test(test_a_load_that_cannot_be_told_is_not_invented),
        cmocka_unit_test(test_a_count_that_steps_back_is_held_until_it_catches_up),
        cmocka_unit_test(test_memory_is_what_is_resident_or_else_the_total),
        cmocka_unit_test(test_an_odd_line_is_quoted_and_the_others_are_read),
        cmocka_unit_test(test_too_many_engines_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
