/* What the viewer's panels show, on captures with exact times. */
#include "analysis/answers/largest_parts.h"
#include "analysis/inspect/destination.h"
#include "analysis/inspect/histogram.h"
#include "analysis/inspect/search.h"
#include "analysis/tables/call_tree.h"
#include "tests/unit/annotation_events.h"
#include "tests/unit/frame_events.h"
#include "tests/unit/pipeline_events.h"
#include "tests/unit/sample_events.h"
#include "util/order.h"

#include <math.h>

static int64_t since_origin(struct ittg_name_instance instance)
{
    return instance.begin_ns - ORIGIN_NS;
}

static struct ittg_place longest_named(struct capture *capture, const char *typed)
{
    g_autofree bool *names = ittg_search_names(capture->timeline, typed);
    return ittg_instances_longest(capture->timeline, &capture->selection, names, false).place;
}

static void select_ms(struct capture *capture, int64_t begin_ms, int64_t end_ms)
{
    capture->selection = ittg_selection_of_time(capture->timeline->series,
                                                ORIGIN_NS + begin_ms * MS, ORIGIN_NS + end_ms * MS);
}

/* Three frames from 10 ms to 40 ms, with work before and after them. */
static void write_game(struct capture *capture)
{
    struct thread *thread = capture->thread;

    work_on(thread, 0, 9, "step");
    for (uint32_t frame = 1; frame <= 3; frame++) {
        int64_t ms = 10 * frame;
        mark_frame(thread, ms, ITTG_FRAME_BEGIN, 0);
        work_on(thread, ms, ms + (frame == 2 ? 4 : frame), "step");
        add_marker(thread, (ms + 4) * MS, "tick");
        add_value(thread, (ms + 4) * MS, "load", frame == 2 ? 7.5 : -1);
        submit_pass(thread, (struct submission){1, frame, ms + 5, ms + 6, ms + 6 + frame, "step"});
        wait_for_lock(thread, ms + 6, ms + 10 - frame, "mutex");
        mark_frame(thread, ms + 10, ITTG_FRAME_END, 0);
    }
    work_on(thread, 50, 51, "step");
    load(capture);
}

static void test_a_range_selects_the_frames_that_it_touches(void **state)
{
    struct capture *capture = *state;

    write_game(capture);
    select_ms(capture, 15, 30);
    assert_table(capture, "frames", "index", "0;1;");
    assert_table_ms(capture, "tasks", "calls,total_ns", "1 4;");
    select_ms(capture, 22, 23);
    assert_table(capture, "frames", "index", "1;");
    select_ms(capture, 0, 11);
    assert_table(capture, "frames", "index", "0;");

    /* Every table takes a range with no frame in it. */
    select_ms(capture, 45, 60);
    assert_table(capture, "frames", "index", "");
    assert_table_ms(capture, "tasks", "calls,total_ns", "1 1;");
    for (size_t i = 0; ittg_report_at(i); i++)
        ittg_table_free(
            ittg_report_table(ittg_report_at(i), capture->timeline, &capture->selection));
}

static void test_sorting_in_reverse_keeps_nulls_last(void **state G_GNUC_UNUSED)
{
    static const struct ittg_column column = {"calls", ITTG_COLUMN_COUNT};
    static const int64_t given[] = {2, ITTG_NO_NUMBER, 3, 1}, rising[] = {1, 2, 3, ITTG_NO_NUMBER};
    struct ittg_table *table = ittg_table_new(&column, 1);

    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        ittg_table_add_row(table, &(union ittg_cell){.number = given[i]});
    ittg_table_sort_reversed(table, 0);
    assert_memory_equal(table->rows->data, rising, sizeof(rising));
    ittg_table_free(table);
}

static struct ittg_destination subject_of(struct capture *capture, const char *name, size_t row)
{
    const struct ittg_report *report = ittg_report_find(name, NULL);
    struct ittg_table *table =
        ittg_report_table_with_subjects(report, capture->timeline, &capture->selection);

    assert_in_range(row, 0, (int)table->rows->len - 1);
    struct ittg_destination subject =
        ittg_destination_of(capture->timeline, &capture->selection, ittg_table_subject(table, row));
    ittg_table_free(table);
    return subject;
}

#define assert_leads_to(capture, table, row, begin_ms, length_ns)                   \
    do {                                                                            \
        struct ittg_name_instance found = subject_of(capture, table, row).instance; \
        assert_int_equal(since_origin(found), MS *(begin_ms));                      \
        assert_int_equal(found.end_ns - found.begin_ns, length_ns);                 \
    } while (0)

static void test_rows_lead_to_what_they_stand_for(void **state)
{
    struct capture *capture = *state;

    write_game(capture);
    assert_leads_to(capture, "tasks", 0, 0, 9 * MS);
    assert_leads_to(capture, "tasks-bottom-up", 0, 0, 9 * MS);
    assert_leads_to(capture, "frames", 1, 20, 10 * MS);
    assert_ptr_equal(subject_of(capture, "frames", 1).series, capture->timeline->series);
    assert_leads_to(capture, "submits", 2, 35, 1);
    assert_leads_to(capture, "markers", 1, 24, 0);
    assert_int_equal(subject_of(capture, "markers", 1).instance.place.lane, ITTG_INSTANTS_LANE);
    assert_leads_to(capture, "sync", 0, 16, 3 * MS);
    assert_leads_to(capture, "counters", 0, 24, 10 * MS);
    assert_int_equal(subject_of(capture, "summary", 0).instance.end_ns, capture->timeline->end_ns);

    /* The pass is not mistaken for the longer task of its name. */
    for (size_t row = 0; row < 3; row++)
        assert_leads_to(capture, "gpu", row, 36, 3 * MS);

    select_ms(capture, 25, 40);
    assert_leads_to(capture, "tasks", 0, 30, 3 * MS);
    assert_leads_to(capture, "sync", 0, 26, 2 * MS);
    assert_leads_to(capture, "verdicts", 0, 20, 10 * MS);
    assert_contains(ittg_report_find("hotspots", NULL)->advice, "--sample");
    assert_true(ittg_call_tree_has_stacks(capture->timeline, ITTG_STACKS_OF_TASKS));
    assert_false(ittg_call_tree_has_stacks(capture->timeline, ITTG_STACKS_OF_FUNCTIONS));
    assert_false(ittg_call_tree_has_stacks(capture->timeline, ITTG_STACKS_OF_SAMPLES));
}

/* A capture with something for every report. The frame at 200 ms is a hitch. */
static void write_everything(struct capture *capture)
{
    struct thread *thread = capture->thread, *other = add_thread(capture->process);
    struct thread *stream = add_command(capture);
    struct ittg_name_facts of_gpu = {ITTG_CATEGORY_COUNTER, .flags = ITTG_NAME_WHOLE_DEVICE};
    struct ittg_code_record code = {cpu_ticks(3 * MS), 0x1000, 16, .action = ITTG_CODE_LOAD};

    for (int64_t i = 0; i < 40; i++) {
        int64_t ms = 10 * i + (i > 20 ? 30 : 0);
        present_at(thread, ms, ms, 0);
        submit_pass(thread, (struct submission){1, (uint32_t)i + 1, ms + 1, ms + 2, ms + 3, "sky"});
        if (i == 1)
            describe_draw(thread, 2);
        work_on(thread, ms + 2, ms + (i == 7 ? 9 : 8), "step");
    }
    put_record(other,
               (struct ittg_record){ITTG_RECORD_CODE, {{&code, sizeof(code)}, {"f\0m\0s", 6}}});
    add_marker(other, 4 * MS, "tick");
    add_value(other, 5 * MS, "load", 1);
    wait_for_lock(other, 6, 7, "mutex");
    add_edge(other, 8 * MS, EDGE(REGION, BEGIN, 1, .name = "level"));
    add_edge(other, 9 * MS, EDGE(REGION, END, 1, .name = "level"));
    begin_task(other, 11 * MS, "described");
    give_id(other, 11 * MS, ITTG_SUBJECT_SPAN, 5);
    describe_id(other, 12 * MS, 5, "text");
    end_span(other, 13 * MS);
    begin_task(other, 14 * MS, "related");
    relate_span(other, 15 * MS, 5);
    end_span(other, 16 * MS);
    begin_named(other, 17 * MS, function_id(other->process, 0x20, "ab"));
    end_span(other, 18 * MS);
    add_sample(stream, 22 * MS, MS, WALK);
    for (int64_t ms = 23; ms <= 25; ms += 2) {
        struct ittg_counter_record record = {
            .time = (uint64_t)(ORIGIN_NS + ms * MS),
            .name = name_with_facts(stream->process, of_gpu, "whole GPU", "zeal"),
            .type = ITTG_VALUE_UNSIGNED,
            .monotonic = true,
        };
        put(stream, ITTG_RECORD_COUNTER, &record, sizeof(record), NULL, NULL);
    }
    load(capture);
}

static void test_every_report_gives_its_rows_their_subjects(void **state)
{
    static const struct {
        const char *report;
        size_t row;
        int64_t begin_ms, length_ns;
    } expected[] = {
        {"summary", 0, 0, 428 * MS},
        {"verdicts", 0, 200, 40 * MS},
        {"phases", 0, 10, 10 * MS},
        {"frames", 3, 30, 10 * MS},
        {"hitches", 0, 200, 40 * MS},
        {"freeze", 0, 0, 0}, /* It has no rows here. test_panels.py follows a real one's. */
        {"path", 0, 72, 7 * MS},
        {"waits", 1, 6, MS},
        {"submits", 2, 21, 1},
        {"gpu", 0, 2, MS},
        {"api", 0, 1, 1},
        {"tasks", 0, 72, 7 * MS},
        {"markers", 0, 4, 0},
        {"pipelines", 0, 12, MS},
        {"draws", 0, 12, MS},
        {"regions", 0, 8, MS},
        {"counters", 1, 23, 2 * MS},
        {"frame_counters", 3, 30, 10 * MS},
        {"pass_counters", 0, 2, MS},
        {"gpu_samples", 0, 23, 2 * MS},
        {"sync", 0, 6, MS},
        {"metadata", 0, 11, 2 * MS},
        {"relations", 0, 14, 2 * MS},
        {"jit", 0, 3, 0},
        {"functions", 0, 17, MS},
        {"hotspots", 0, 21, MS},
        {"lines", 0, 21, MS},
        {"threads", 0, 0, 428 * MS},
        {"causal", 0, 72, 7 * MS},
        {"tasks-top-down", 0, 72, 7 * MS},
        {"tasks-bottom-up", 0, 72, 7 * MS},
        {"functions-top-down", 0, 17, MS},
        {"functions-bottom-up", 0, 17, MS},
        {"samples-top-down", 0, 21, MS},
        {"samples-bottom-up", 0, 21, MS},
    };
    struct capture *capture = *state;

    write_everything(capture);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_string_equal(ittg_report_at(i)->name, expected[i].report);
        if (expected[i].begin_ms || expected[i].length_ns)
            assert_leads_to(capture, expected[i].report, expected[i].row, expected[i].begin_ms,
                            expected[i].length_ns);
    }
    assert_null(ittg_report_at(G_N_ELEMENTS(expected)));
}

static void test_rows_that_print_alike_keep_their_own_subjects(void **state)
{
    struct capture *capture = *state;
    struct ittg_name_facts twin = {ITTG_CATEGORY_API, .role = ITTG_ROLE_GPU_WAIT};

    add_marker(capture->thread, MS, "tick");
    add_marker(capture->thread, MS, "tick");
    add_marker(capture->thread, 2 * MS, "a later one");
    begin_call(capture->thread, 3 * MS, "call");
    end_span(capture->thread, 4 * MS);
    begin_named(capture->thread, 5 * MS, name_with_facts(capture->process, twin, "gl", "call"));
    end_span(capture->thread, 6 * MS);
    assert_table_ms(capture, "api", "name,calls,total_ns", "call 1 1;call 1 1;");
    assert_leads_to(capture, "api", 0, 3, MS);
    assert_leads_to(capture, "api", 1, 5, MS);

    struct ittg_table *table = ittg_report_table_with_subjects(
        ittg_report_find("markers", NULL), capture->timeline, &capture->selection);
    ittg_table_sort(table,
                    (size_t)ittg_column_find(table->columns, table->column_count, "name", NULL));
    for (size_t row = 0; row < 3; row++)
        assert_int_equal(ittg_table_subject(table, row).index, (row + 2) % 3);
    ittg_table_free(table);
}

static void test_self_time_leaves_out_children_of_the_same_table(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "outer");
    add_task(thread, 10, 30, "child");
    begin_call(thread, 40, "vkCall");
    add_task(thread, 45, 50, "callback");
    end_span(thread, 60);
    end_span(thread, 100);

    /* The two passes overlap from 240 to 290. */
    add_queue(capture->process, 1, 1, 64);
    add_clock_pair(capture->process, 1, 0, 0);
    add_submit(thread, 150, 1, 1);
    add_work(thread, (struct gpu_work){1,
                                       1,
                                       150,
                                       400,
                                       {{220, 290, ITTG_CATEGORY_GPU_PASS, "sky"},
                                        {240, 300, ITTG_CATEGORY_GPU_PASS, "fog"},
                                        {210, 310, ITTG_CATEGORY_GPU_SUBMIT, "batch"}}});
    begin_task(thread, 6 * MS, "unfinished");
    load(capture);

    assert_int_equal(ittg_span_self_ns(capture->timeline, longest_named(capture, "outer")), 75);
    assert_int_equal(ittg_span_self_ns(capture->timeline, longest_named(capture, "vkCall")), 20);
    assert_int_equal(ittg_span_self_ns(capture->timeline, longest_named(capture, "batch")), 20);
    assert_int_equal(ittg_span_self_ns(capture->timeline, longest_named(capture, "sky")), 20);
    assert_table(capture, "gpu", "name,self_ns", "batch 20;sky 20;fog 60;");

    /* Its parts are of every kind: 60 of its own, the child, the call, and the callback. */
    struct ittg_parts parts =
        ittg_parts_of_span(capture->timeline, longest_named(capture, "outer"));
    assert_int_equal(parts.count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(parts.parts[i].self_ns, ((int[]){60, 20, 15, 5})[i]);
    assert_int_equal(ittg_parts_of_span(capture->timeline, longest_named(capture, "child")).count,
                     0);
    assert_true(ittg_span_self_ns(capture->timeline, longest_named(capture, "unfinished")) ==
                ITTG_NO_TIME);
}

static void test_a_span_is_compared_with_those_of_its_name_on_every_thread(void **state)
{
    struct capture *capture = *state;
    struct thread *other = add_thread(capture->process);

    /* Ninety of a microsecond, nine of ten, and one of a hundred. */
    for (int64_t i = 0; i < 99; i++)
        add_task(capture->thread, i * MS, i * MS + (i < 90 ? US : 10 * US), "job");
    add_task(other, 0, 100 * US, "job");
    add_task(other, MS, 2 * MS, "other");
    begin_task(other, 3 * MS, "job");
    const struct ittg_timeline *timeline = load(capture);

    struct ittg_place longest = longest_named(capture, "job");
    struct ittg_histogram histogram =
        ittg_histogram_of_place(timeline, (struct ittg_place){!longest.track, 0, 95});
    assert_int_equal(histogram.count, 100);
    assert_true(histogram.min == US && histogram.median == US && histogram.max == 100 * US);
    assert_true(histogram.own == 10 * US);
    assert_int_equal(ittg_histogram_percentile(&histogram), 99);
    assert_near(1000 * ittg_histogram_axis(&histogram, histogram.own), 500, 1);
    assert_int_equal(histogram.tallest, 90);
    assert_int_equal(histogram.bins[0].count, 90);
    assert_int_equal(histogram.bins[ittg_histogram_find_bin(&histogram, histogram.own)].count, 9);
    assert_int_equal(histogram.bins[ITTG_HISTOGRAM_BINS - 1].place.track, longest.track);

    histogram = ittg_histogram_of_place(timeline, (struct ittg_place){longest.track, 0, 2});
    assert_true(isnan(histogram.own) && histogram.count == 100);
    histogram = ittg_histogram_of_place(timeline, longest_named(capture, "other"));
    assert_true(histogram.count == 1 && histogram.median == MS);
    assert_int_equal(histogram.bins[ITTG_HISTOGRAM_BINS / 2].count, 1);
}

static void test_the_median_is_exact(void **state)
{
    struct capture *capture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int64_t durations[300];

    for (int64_t i = 0; i < 300; i++) {
        durations[i] = i % 10 ? 900 * MS + g_rand_int_range(random, 0, i % 3 ? 50 : 9000000) : 0;
        add_task(capture->thread, i * SECONDS, i * SECONDS + durations[i], "job");
    }
    qsort(durations, 300, sizeof(*durations), ittg_compare_times);
    load(capture);
    assert_int_equal(
        ittg_histogram_of_place(capture->timeline, longest_named(capture, "job")).median,
        durations[149]);
}

static void test_markers_frames_and_samples_have_a_histogram(void **state)
{
    struct capture *capture = *state;

    write_game(capture);
    struct ittg_place marker = subject_of(capture, "markers", 1).instance.place;
    struct ittg_histogram histogram = ittg_histogram_of_place(capture->timeline, marker);
    assert_true(histogram.count == 2 && histogram.own == 10 * MS);

    histogram = ittg_histogram_of_frame(capture->timeline->series, 2);
    assert_true(histogram.count == 3 && histogram.median == 10 * MS);

    struct ittg_place sample = subject_of(capture, "counters", 0).instance.place;
    histogram = ittg_histogram_of_sample(capture->timeline, sample.track, 0);
    assert_true(histogram.own == -1 && histogram.median == -1 && histogram.max == 7.5);
    assert_int_equal(ittg_histogram_percentile(&histogram), 66);
    assert_int_equal(histogram.bins[ITTG_HISTOGRAM_BINS - 1].place.index, 1);
}

static uint64_t count_matches(const struct ittg_timeline *timeline, const char *typed)
{
    g_autofree bool *names = ittg_search_names(timeline, typed);
    return ittg_search_next(timeline, names, ITTG_NO_INSTANCE, false).count;
}

static void test_search_takes_names_as_they_are_typed(void **state)
{
    struct capture *capture = *state;
    const char *const names[] = {"Shadow pass", "Тени", "Straße", "Caf\u00e9", "影の描画", "a.*b"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        work_on(capture->thread, (int64_t)i, (int64_t)i + 1, names[i]);
    const struct ittg_timeline *timeline = load(capture);

    const char *const typed[] = {"  W PASS\t", "тЕН", "STRASSE", "CAFE\u0301",
                                 "\u3000描画", ".*",  "ｐａｓｓ"};
    for (size_t i = 0; i < G_N_ELEMENTS(typed); i++)
        assert_int_equal(count_matches(timeline, typed[i]), 1);
    assert_int_equal(count_matches(timeline, "a"), 4);
    assert_int_equal(count_matches(timeline, "light"), 0);
    assert_null(ittg_search_names(timeline, " \u00a0"));
}

static void test_search_goes_round_in_time_order_across_tracks(void **state)
{
    struct capture *capture = *state;
    struct thread *other = add_thread(capture->process);
    const int64_t begins_ns[] = {10, 10, 20, 30, 30, 40};

    begin_task(capture->thread, 10, "hit");
    add_task(capture->thread, 10, 15, "hit too");
    add_marker(capture->thread, 30, "Hit");
    end_span(capture->thread, 35);
    add_task(other, 20, 21, "hit");
    add_task(other, 25, 26, "miss");
    add_task(other, 30, 31, "hit");
    add_task(other, 40, 41, "hit");
    const struct ittg_timeline *timeline = load(capture);
    g_autofree bool *names = ittg_search_names(timeline, "hit");

    struct ittg_search_result matches = {.found = {ITTG_NOWHERE, .begin_ns = ORIGIN_NS + 20}};
    for (size_t step = 0; step < 16; step++) {
        size_t expected = (step < 8 ? 2 + step : 16 - step) % 6;
        matches = ittg_search_next(timeline, names, matches.found, step >= 8);
        assert_int_equal(matches.count, 6);
        assert_int_equal(matches.number, expected + 1);
        assert_int_equal(since_origin(matches.found), begins_ns[expected]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(test_a_range_selects_the_frames_that_it_touches),
        cmocka_unit_test(test_sorting_in_reverse_keeps_nulls_last),
        CAPTURE_TEST(test_rows_lead_to_what_they_stand_for),
        CAPTURE_TEST(test_every_report_gives_its_rows_their_subjects),
        CAPTURE_TEST(test_rows_that_print_alike_keep_their_own_subjects),
        CAPTURE_TEST(test_self_time_leaves_out_children_of_the_same_table),
        CAPTURE_TEST(test_a_span_is_compared_with_those_of_its_name_on_every_thread),
        CAPTURE_TEST(test_the_median_is_exact),
        CAPTURE_TEST(test_markers_frames_and_samples_have_a_histogram),
        CAPTURE_TEST(test_search_takes_names_as_they_are_typed),
        CAPTURE_TEST(test_search_goes_round_in_time_order_across_tracks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
