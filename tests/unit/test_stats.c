/* The figures of the tasks and api tables, as docs/reports.md defines them. */
#include "analysis/stats.h"
#include "tests/unit/capture_fixture.h"
#include "util/order.h"

#define SUMS "name, calls, total, self, open"
#define SPREAD "mean, min, p50, p99, max"

static void self_time_leaves_out_direct_children(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "frame");
    begin_task(thread, 10, "update");
    add_task(thread, 20, 45, "physics");
    end_span(thread, 50);
    add_task(thread, 50, 80, "draw");
    end_span(thread, 100);

    assert_table(capture, "tasks", SUMS,
                 "frame 1 100 30 0;update 1 40 15 0;draw 1 30 30 0;physics 1 25 25 0;");
}

static void recursion_is_not_counted_twice(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "walk");
    begin_task(thread, 10, "visit");
    begin_task(thread, 20, "walk");
    add_task(thread, 30, 40, "walk");
    end_span(thread, 60);
    end_span(thread, 70);
    end_span(thread, 100);
    add_task(thread, 100, 110, "walk");

    assert_table(capture, "tasks", SUMS, "walk 4 110 90 0;visit 1 60 20 0;");
    assert_table(capture, "tasks", SPREAD, "40 10 10 100 100;60 60 60 60 60;");
}

static void threads_and_processes_add_up_by_name(void **state)
{
    struct capture *capture = *state;
    struct thread *child = add_thread(add_process(capture, 200, "child"));

    add_task(capture->thread, 0, 100, "work");
    add_task(add_thread(capture->process), 10, 60, "work");
    add_task(child, 0, 5, "start"); /* Takes the id that "work" has in the parent. */
    add_task(child, 20, 50, "work");

    assert_table(capture, "tasks", SUMS, "work 3 180 180 0;start 1 5 5 0;");
}

static void one_name_in_two_domains_is_two_rows(void **state)
{
    struct capture *capture = *state;

    begin_named(capture->thread, 0,
                name_id(capture->process, ITTG_CATEGORY_TASK, "audio", "update"));
    add_task(capture->thread, 10, 30, "update");
    end_span(capture->thread, 50);

    assert_table(capture, "tasks", "domain, " SUMS,
                 "audio update 1 50 30 0;engine update 1 20 20 0;");
}

static void names_that_differ_in_invalid_bytes_stay_apart(void **state)
{
    struct capture *capture = *state;

    add_task(capture->thread, 0, 20, "caf\xe9");
    add_task(capture->thread, 20, 30, "caf\xe8");

    assert_table(capture, "tasks", "name, total", "caf\ufffd 20;caf\ufffd 10;");
}

static void only_children_of_the_same_table_are_left_out(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "load");
    begin_call(thread, 10, "vkCreateGraphicsPipelines");
    add_task(thread, 20, 50, "allocate");
    end_span(thread, 90);
    end_span(thread, 100);

    assert_table(capture, "tasks", SUMS, "load 1 100 70 0;allocate 1 30 30 0;");
    assert_table(capture, "api", SUMS, "vkCreateGraphicsPipelines 1 80 80 0;");
}

static void percentiles_are_by_nearest_rank(void **state)
{
    struct capture *capture = *state;

    /* The durations 10, 20 ... 2010, shuffled. The ranks are ceil(100.5) and ceil(198.99). */
    for (int64_t i = 0; i < 201; i++)
        add_task(capture->thread, i * MS, i * MS + (i * 37 % 201 + 1) * 10, "a");

    assert_table(capture, "tasks", SPREAD, "1010 10 1010 1990 2010;");
}

static int compare_durations(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* The least value that `percent` of them do not exceed. */
static int64_t percentile_by_counting(const int64_t *sorted, size_t count, size_t percent)
{
    size_t taken = 1;

    while (taken * 100 < count * percent)
        taken++;
    return sorted[taken - 1];
}

static void spread_agrees_with_sorting(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t values[300];

    for (size_t count = 1; count <= G_N_ELEMENTS(values); count++) {
        int64_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += values[i] =
                (int64_t)(g_rand_double(random) * (double)(INT64_C(2) << count % 50));
        struct ittg_spread spread = ittg_spread_of(values, count);

        qsort(values, count, sizeof(*values), compare_durations);
        assert_int_equal(spread.mean_ns, sum / (int64_t)count);
        assert_int_equal(spread.min_ns, values[0]);
        assert_int_equal(spread.p50_ns, percentile_by_counting(values, count, 50));
        assert_int_equal(spread.p99_ns, percentile_by_counting(values, count, 99));
        assert_int_equal(spread.max_ns, values[count - 1]);
    }
}

static void unfinished_task_is_open_and_has_no_times(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 0, "main");
    add_task(capture->thread, 10, 30, "step");
    begin_task(capture->thread, 40, "step");

    assert_table(capture, "tasks", SUMS, "step 1 20 20 1;main 0 - - 1;");
    assert_table(capture, "tasks", SPREAD, "20 20 20 20 20;- - - - -;");
}

static void unfinished_task_hides_no_inner_one_from_the_total(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 0, "walk");
    add_task(capture->thread, 10, 30, "walk");

    assert_table(capture, "tasks", SUMS, "walk 1 20 20 1;");
}

static void end_with_no_begin_is_ignored(void **state)
{
    struct capture *capture = *state;

    end_span(capture->thread, 5);
    add_task(capture->thread, 10, 30, "a");
    end_span(capture->thread, 40);
    add_task(capture->thread, 50, 55, "a");

    assert_table(capture, "tasks", SUMS, "a 2 25 25 0;");
    assert_table(capture, "summary", "events, complete", "4 1;");
    assert_warned(capture, "begin was not recorded: 2.");
}

static void span_may_cross_many_chunks_and_hours(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 0, "main");
    for (int64_t i = 0; i < 3600; i++)
        add_task(capture->thread, i * SECONDS, i * SECONDS + 7, "tick");
    end_span(capture->thread, 7200 * SECONDS);

    assert_true(capture->thread->sequence > 10);
    assert_table(capture, "tasks", SUMS,
                 "main 1 7200000000000 7199999974800 0;tick 3600 25200 25200 0;");
}

static void counter_that_steps_back_gives_no_negative_time(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 100, "outer");
    add_task(capture->thread, 150, 140, "moved");
    end_span(capture->thread, 200);

    assert_table(capture, "tasks", SUMS, "outer 1 100 100 0;moved 1 0 0 0;");
}

static void ring_that_lost_the_oldest_chunk_keeps_the_spans_open_then(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    make_ring(capture);
    begin_task(thread, 10, "main");
    add_task(thread, 20, 30, "lost");
    begin_task(thread, 40, "load");
    erase_chunk(capture, next_chunk(thread));
    end_span(thread, 60);
    end_span(thread, 100);

    assert_table(capture, "tasks", SUMS, "main 1 90 - 0;load 1 20 - 0;");
    assert_true(capture->timeline->complete);
    assert_null(capture->timeline->warnings[0]);
}

static void gap_never_joins_one_task_to_the_end_of_another(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    make_ring(capture);
    begin_task(thread, 0, "main");
    begin_task(thread, 10, "step");
    next_chunk(thread);
    end_span(thread, 20);
    begin_task(thread, 500, "step");
    erase_chunk(capture, next_chunk(thread));
    end_span(thread, 530);
    end_span(thread, 1000);

    assert_table(capture, "tasks", "name, calls, total, open", "main 1 1000 0;step 1 30 1;");
}

static void nest_deeply(struct capture *capture, bool lose_the_begins)
{
    for (int64_t i = 0; i < 200; i++)
        begin_task(capture->thread, i, "deep");
    size_t begins = next_chunk(capture->thread);
    if (lose_the_begins)
        erase_chunk(capture, begins);
    add_task(capture->thread, 500, 510, "leaf");
    for (int64_t i = 200; i-- > 0;)
        end_span(capture->thread, 1000 - i);
}

static void nesting_may_be_deeper_than_a_chunk_lists(void **state)
{
    nest_deeply(*state, false);
    assert_table(*state, "tasks", SUMS ", min", "deep 200 1000 990 0 602;leaf 1 10 10 0 10;");
}

static void unlisted_spans_are_dropped_after_a_gap(void **state)
{
    struct capture *capture = *state;

    make_ring(capture);
    nest_deeply(capture, true);
    assert_table(capture, "tasks", SUMS ", min", "deep 128 1000 - 0 746;leaf 1 10 10 0 10;");
    assert_warned(capture, "begin was not recorded: 72.");
}

#define NAMES 5

/* Follows a thread a nanosecond at a time, so it shares no method with the code under test. */
struct stopwatch {
    int stack[MAX_REMEMBERED_DEPTH];
    int depth;
    int64_t calls[NAMES], total_ns[NAMES], self_ns[NAMES];
};

static void tick(struct stopwatch *watch)
{
    bool running[NAMES] = {0};

    for (int i = 0; i < watch->depth; i++)
        running[watch->stack[i]] = true;
    for (int name = 0; name < NAMES; name++)
        watch->total_ns[name] += running[name];
    if (watch->depth)
        watch->self_ns[watch->stack[watch->depth - 1]]++;
}

static void random_trees_agree_with_a_stopwatch(void **state)
{
    struct capture *capture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct stopwatch watch = {0};
    int64_t ns = 0;

    for (int step = 0; step < 50000 || watch.depth; step++) {
        for (int wait = g_rand_int_range(random, 0, 3); wait > 0; wait--, ns++)
            tick(&watch);
        if (step < 50000 && g_rand_int_range(random, 0, 10) >= watch.depth) {
            int name = watch.stack[watch.depth++] = g_rand_int_range(random, 0, NAMES);
            watch.calls[name]++;
            begin_task(capture->thread, ns, (char[]){(char)('0' + name), 0});
        } else {
            watch.depth--;
            end_span(capture->thread, ns);
        }
    }

    const struct ittg_timeline *timeline = load(capture);
    g_autoptr(GArray) rows = ittg_stats_by_name(timeline, &capture->selection, ITTG_FAMILY_TASKS);
    assert_int_equal(rows->len, NAMES);
    for (guint i = 0; i < rows->len; i++) {
        const struct ittg_stats *row = &g_array_index(rows, struct ittg_stats, i);
        int name = timeline->names[row->name].text[0] - '0';
        assert_int_equal(row->calls, watch.calls[name]);
        assert_int_equal(row->total_ns, watch.total_ns[name]);
        assert_int_equal(row->self_ns, watch.self_ns[name]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(self_time_leaves_out_direct_children),
        CAPTURE_TEST(recursion_is_not_counted_twice),
        CAPTURE_TEST(threads_and_processes_add_up_by_name),
        CAPTURE_TEST(one_name_in_two_domains_is_two_rows),
        CAPTURE_TEST(names_that_differ_in_invalid_bytes_stay_apart),
        CAPTURE_TEST(only_children_of_the_same_table_are_left_out),
        CAPTURE_TEST(percentiles_are_by_nearest_rank),
        cmocka_unit_test(spread_agrees_with_sorting),
        CAPTURE_TEST(unfinished_task_is_open_and_has_no_times),
        CAPTURE_TEST(unfinished_task_hides_no_inner_one_from_the_total),
        CAPTURE_TEST(end_with_no_begin_is_ignored),
        CAPTURE_TEST(span_may_cross_many_chunks_and_hours),
        CAPTURE_TEST(counter_that_steps_back_gives_no_negative_time),
        CAPTURE_TEST(ring_that_lost_the_oldest_chunk_keeps_the_spans_open_then),
        CAPTURE_TEST(gap_never_joins_one_task_to_the_end_of_another),
        CAPTURE_TEST(nesting_may_be_deeper_than_a_chunk_lists),
        CAPTURE_TEST(unlisted_spans_are_dropped_after_a_gap),
        CAPTURE_TEST(random_trees_agree_with_a_stopwatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
