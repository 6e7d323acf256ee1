/* What `itt-trace causal` makes of typed names, and of written-out samples and readings. */
#include "causal/host/advice.h"
#include "causal/host/coz_latency_bias.h"
#include "causal/host/point_reader.h"
#include "causal/host/target_name.h"
#include "tests/unit/capture_fixture.h"

static void test_names_are_matched_as_people_type_them(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name, *typed;
        enum ittg_name_match match;
    } functions[] = {
        {"void eng::blend<int>(int)", "eng::blend", ITTG_MATCH_WHOLE},
        {"void eng::blend<int>(int)", "eng::blend<int>", ITTG_MATCH_WHOLE},
        {"void eng::blend<int>(int)", "void eng::blend<int>( int )", ITTG_MATCH_WHOLE},
        {"void eng::blend<int>(int)", "blend", ITTG_MATCH_END},
        {"void eng::blend<int>(int)", "blend<float>", ITTG_MATCH_NONE},
        {"void eng::blend<int>(int)", "void", ITTG_MATCH_NONE},
        {"eng::World::step(int) const", "world::Step", ITTG_MATCH_END},
        {"eng::World::step(int) const", "step(int)", ITTG_MATCH_END},
        {"eng::World::step(int) const", "step(float)", ITTG_MATCH_NONE},
        {"eng::World::step(int) const", "::step", ITTG_MATCH_NONE},
        {"eng::World::step(int) const", "tep", ITTG_MATCH_NONE},
        {"eng::World::step(int) const", "eng::World", ITTG_MATCH_NONE},
        {"Pool<a::b, 4>::take[abi:cxx11]() [clone .cold]", "Pool::take", ITTG_MATCH_WHOLE},
        {"std::pair<int, int> const* find<a::b>()", "find", ITTG_MATCH_WHOLE},
        {"decltype (f({parm#1})) apply<int>(int)", "apply", ITTG_MATCH_WHOLE},
        {"(anonymous namespace)::cull(int)", "cull", ITTG_MATCH_END},
        {"main::{lambda(int)#1}::operator()(int) const", "operator()", ITTG_MATCH_END},
        {"run(int)::{lambda()#1}::operator()() const", "run", ITTG_MATCH_NONE},
        {"bool operator< <int>(Key<int>, Key<int>)", "operator<", ITTG_MATCH_WHOLE},
        {"Arena::operator new(unsigned long)", "operator new", ITTG_MATCH_END},
        {"parse.constprop.0", "parse", ITTG_MATCH_WHOLE},
        {"parse_all", "parse", ITTG_MATCH_NONE},
        {"parse", "(", ITTG_MATCH_NONE},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (ittg_target_name_match(ITTG_RECORDED_FUNCTION, functions[i].name, functions[i].typed) !=
            functions[i].match)
            fail_msg("%s as %s", functions[i].name, functions[i].typed);
    }
    assert_false(ittg_target_name_match(ITTG_RECORDED_TASK, "World::step", "step"));
}

static void test_lines_are_matched_by_the_end_of_their_path(G_GNUC_UNUSED void **state)
{
    static const char *const right[] = {"ex.cpp:9", "./ex.cpp:9", "../src/EX.cpp:9",
                                        "/game/src//ex.cpp:9"};
    static const char *const wrong[] = {"x.cpp:9", "ex.cpp:90", "lib/ex.cpp:9", "ex.cpp", "."};

    for (size_t i = 0; i < G_N_ELEMENTS(right); i++)
        assert_true(
            ittg_target_name_match(ITTG_RECORDED_LINE, "/game/build/../src/ex.cpp:9", right[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(ittg_target_name_match(ITTG_RECORDED_LINE, "/game/src/ex.cpp:9", wrong[i]));
    assert_true(ittg_target_name_match(ITTG_RECORDED_LINE, "./src/ex.cpp:9", "/game/src/ex.cpp:9"));
}

static void assert_explained(const char *typed, const char *expected)
{
    struct ittg_causal_target targets[] = {
        {"eng::World::step(int)", .kind = ITTG_RECORDED_FUNCTION},
        {"/src/ex.cpp:30", .kind = ITTG_RECORDED_LINE},
        {"/src/ex.cpp:9", .kind = ITTG_RECORDED_LINE},
        {"/src/other.cpp:8", .kind = ITTG_RECORDED_LINE}};
    g_autoptr(GPtrArray) seen = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        g_ptr_array_add(seen, &targets[i]);
    g_autofree char *sentence = ittg_advice_on_unknown_name(typed, seen);
    assert_contains(sentence, expected);
}

static void test_an_unknown_name_gets_its_cause_or_the_nearest(G_GNUC_UNUSED void **state)
{
    assert_explained("Wrld::stap", "were: \"eng::World::step(int)\".");
    assert_explained("ex.cpp:8", "were: \"/src/ex.cpp:9\", \"/src/ex.cpp:30\".");
    assert_explained("step", "is a function, which --select rules out");
    assert_explained("render", "misspelt, inlined");
}

/* ---- Coz's latency points ---- */

#define POINT 5

/* A letter for each sample in one context. Capitals are within a request. */
static struct ittg_coz_bias bias_of(const char *samples, char target, guint first, bool others_ran)
{
    g_autoptr(GArray) tags = g_array_new(false, false, sizeof(union ittg_sample_tag));
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(guint));

    for (guint i = 0; samples[i]; i++) {
        union ittg_sample_tag tag = {.others_ran = others_ran,
                                     .has_point = true,
                                     .point = samples[i] == '?' ? POINT + 1 : POINT,
                                     .requests = g_ascii_isupper(samples[i])};
        g_array_append_val(tags, tag);
        if (g_ascii_tolower(samples[i]) == target || samples[i] == '?')
            g_array_append_val(hits, i);
    }
    return ittg_coz_bias_measure(tags, hits, first, POINT);
}

/* Of the six other samples, three or four are within a request. */
static void test_bias_tells_whether_a_target_is_in_the_request(G_GNUC_UNUSED void **state)
{
    assert_float_equal(bias_of("PPPAlll", 'p', 0, false).requests, 0.5, 1e-6);
    assert_float_equal(bias_of("PPPAlll", 'l', 0, false).requests, -4.0 / 6, 1e-6);
    assert_float_equal(bias_of("PPPAAAA", 'p', 0, false).requests, 0, 1e-6);
    assert_float_equal(bias_of("pppPPP??Alll", 'p', 3, false).requests, 0.5, 1e-6);
    assert_int_equal(bias_of("PPPAlll", 'p', 3, false).samples, 0);
}

static void test_bias_is_doubted_only_beside_other_threads(G_GNUC_UNUSED void **state)
{
    assert_float_equal(bias_of("PPPAlll", 'p', 0, false).doubted, 0, 1e-6);
    assert_float_equal(bias_of("PPPAlll", 'p', 0, true).doubted, 0.5, 1e-6);
}

/* Requests were in flight for 60 ms, and for three quarters of the earning of a delay of 20 ms. */
static void test_a_delay_is_taken_off_the_requests_that_ticks_saw(G_GNUC_UNUSED void **state)
{
    static struct ittg_experiment_shm shm = {.polled_latencies = 1 << POINT};
    const struct ittg_point_reader before = {.shm = &shm};
    struct ittg_point_reader after = {
        .shm = &shm,
        .polled_ns = 100 * MS,
        .tick_rates = 400,
        .points[POINT] = {
            {10, 60 * MS}, .area_ns = 60 * MS, .delay_ns = 20 * MS, .tick_requests = 300}};
    struct ittg_visits visits[ITTG_SHM_POINTS];

    ittg_point_reader_visits(&before, &after, visits);
    assert_int_equal(visits[POINT].total_ns, 45 * MS);
    assert_int_equal(ittg_point_reader_judge(&before, &after, POINT), ITTG_READING_SOUND);
    after.tick_rates = 0;
    assert_int_equal(ittg_point_reader_judge(&before, &after, POINT), ITTG_READING_UNTICKED);

    /* Late readings miss nothing in particular if they find their share of the departures. */
    after.tick_rates = 400;
    after.late_ns = 40 * MS;
    after.points[POINT].late_visits = 4;
    assert_int_equal(ittg_point_reader_judge(&before, &after, POINT), ITTG_READING_SOUND);
    after.points[POINT].late_visits = 9;
    assert_int_equal(ittg_point_reader_judge(&before, &after, POINT), ITTG_READING_LATE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_are_matched_as_people_type_them),
        cmocka_unit_test(test_lines_are_matched_by_the_end_of_their_path),
        cmocka_unit_test(test_an_unknown_name_gets_its_cause_or_the_nearest),
        cmocka_unit_test(test_bias_tells_whether_a_target_is_in_the_request),
        cmocka_unit_test(test_bias_is_doubted_only_beside_other_threads),
        cmocka_unit_test(test_a_delay_is_taken_off_the_requests_that_ticks_saw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
