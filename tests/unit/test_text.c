/* Figures and names as people read them, and ranges as people type them. */
#include "analysis/function_name.h"
#include "analysis/text.h"
#include "tests/unit/capture_fixture.h"

static void durations_have_three_digits(G_GNUC_UNUSED void **state)
{
    const struct {
        int64_t ns;
        const char *text;
    } cases[] = {
        {0, "0 ns"},           {999, "999 ns"},     {1000, "1.00 µs"},
        {9996, "10.0 µs"},     {99960, "100 µs"},   {999600, "1.00 ms"},
        {16666667, "16.7 ms"}, {ITTG_NO_TIME, "-"}, {7200 * SECONDS, "7200 s"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(ittg_format_duration(cases[i].ns).text, cases[i].text);
}

static void counts_are_grouped_in_threes(G_GNUC_UNUSED void **state)
{
    assert_string_equal(ittg_format_count(999).text, "999");
    assert_string_equal(ittg_format_count(1000).text, "1,000");
    assert_string_equal(ittg_format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void safe_text_spells_out_controls(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"影 é 🎮", "影 é 🎮"},   {"\x1b[2J\n\t\x7f", "\\x1b[2J\\x0a\\x09\\x7f"},
        {"\xc2\x9b", "\\x9b"},  {"\xe2\x80\xa8", "\\u2028"},
        {"a\xffz", "a\ufffdz"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *safe = ittg_text_escape(cases[i][0]);
        assert_string_equal(safe, cases[i][1]);
    }
}

static void shortening_counts_terminal_columns(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("e\xcc\x81影影影");

    assert_int_equal(ittg_text_width(text->str), 7);
    ittg_text_shorten(text, 7);
    assert_string_equal(text->str, "e\xcc\x81影影影");
    ittg_text_shorten(text, 5);
    assert_string_equal(text->str, "e\xcc\x81影…");
}

static void ranges_are_read_as_typed(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *text;
        struct ittg_frame_range range;
    } cases[] = {
        {"3-10", {3, 10}}, {" 3 - 10 ", {3, 10}}, {"3..10", {3, 10}},    {"3:10", {3, 10}},
        {"3–10", {3, 10}}, {"010", {10, 10}},     {"3-", {3, SIZE_MAX}}, {"3 ", {3, 3}},
    };
    const char *const refused[] = {"", "-3", "a-b", "10-3", "1-2-3", "1.5", "1 2", "\xff"};
    struct ittg_frame_range range;

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(ittg_frame_range_parse(cases[i].text, &range, NULL));
        assert_memory_equal(&range, &cases[i].range, sizeof(range));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(ittg_frame_range_parse(refused[i], &range, NULL));
}

static void a_brief_function_name_keeps_its_end(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"World::step(float) const", "World::step"},
        {"sort<int>(int*, bool (*)(int, int))", "sort<int>"},
        {"(no symbol) in (jit)", "(no symbol) in (jit)"},
        {"tick()::Job::run", "tick()::Job::run"},
        {"video::Driver::createImageFromFile(File*)", "…::createImageFromFile"},
        {"core::heapsink<Cache::Entry<int>, Less>(int)", "core::heapsink<…>"},
        {"math::Vector<float, 4>::operator<(int)", "…::operator<"},
        {"<w::Grid<u32> as w::Step>::step", "w::Grid<u32>::step"},
        {"<w::Grid<fn(u8) -> long::Result> as Step>::step", "w::Grid<…>::step"},
        {"core::ptr::drop_in_place<(u32, u64)>", "…::drop_in_place<…>"},
        {"main::{lambda}::operator()", "…::{lambda}::operator()"},
        {"bool operator< <long::Name, long::Other>(int)", "operator< <…>"},
        {"std::vector<int> game::make<float>(int)", "game::make<…>"},
        {"a_name_that_is_long_and_has_no_scope", "a_name_that_is_long_and_has_no_scope"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *brief = ittg_function_name_brief(cases[i][0], 24);
        assert_string_equal(brief, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_three_digits),
        cmocka_unit_test(counts_are_grouped_in_threes),
        cmocka_unit_test(safe_text_spells_out_controls),
        cmocka_unit_test(shortening_counts_terminal_columns),
        cmocka_unit_test(a_brief_function_name_keeps_its_end),
        cmocka_unit_test(ranges_are_read_as_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
