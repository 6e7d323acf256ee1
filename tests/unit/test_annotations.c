/* Counters, spans that are not on a stack, waits, and ids. */
#include "analysis/query.h"
#include "tests/unit/annotation_events.h"

#include <math.h>

static const struct ittg_track *last_track(struct capture *capture)
{
    const struct ittg_timeline *timeline = capture->timeline ?: load(capture);
    return &timeline->tracks[timeline->track_count - 1];
}

static void a_counter_merges_threads_and_leaves_out_gaps(void **state)
{
    struct capture *capture = *state;

    add_value(capture->thread, 300, "busy", 0.1);
    add_value(capture->thread, 200, "busy", NAN);
    add_value(add_thread(capture->process), 100, "busy", 2.9);
    assert_table(capture, "counters", "name, unit, samples, min, mean, max, last, description",
                 "busy % 2 0.1 1.5 2.9 0.1 How busy;");
}

static void threads_that_take_turns_over_many_blocks_are_merged(void **state)
{
    struct capture *capture = *state;
    struct thread *threads[] = {capture->thread, add_thread(capture->process)};
    const size_t count = 5 * ITTG_SAMPLE_BLOCK + 3;

    for (size_t i = 0; i < count; i++)
        add_value(threads[i % 2], (int64_t)i, "level", (double)i);
    const struct ittg_counter_track *counter = last_track(capture)->counter;

    assert_int_equal(counter->samples.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(ittg_counter_sample_ns(counter, i), ORIGIN_NS + (int64_t)i);
        assert_true(ittg_packed_sample_at(&counter->samples, i).value.real == (double)i);
    }
}

static void the_extremes_of_any_run_are_exact(void **state)
{
    enum {
        COUNT = 333
    };
    struct capture *capture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double values[COUNT];

    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 50 == 7 ? NAN : g_rand_double_range(random, -1, 1);
        add_value(capture->thread, i, "noise", values[i]);
    }
    const struct ittg_counter_track *counter = last_track(capture)->counter;
    for (size_t first = 0; first < COUNT; first++) {
        struct ittg_extremes expected = {INFINITY, -INFINITY};
        for (size_t end = first + 1; end <= COUNT; end++) {
            struct ittg_extremes found = ittg_counter_extremes(counter, first, end);
            expected.min = values[end - 1] < expected.min ? values[end - 1] : expected.min;
            expected.max = values[end - 1] > expected.max ? values[end - 1] : expected.max;
            assert_true(found.min == expected.min && found.max == expected.max);
        }
    }
}

static void a_pause_ends_a_value_and_cuts_a_span(void **state)
{
    struct capture *capture = *state;

    capture->header->paused_ns = ORIGIN_NS + 150;
    add_value(capture->thread, 100, "busy", 1);
    add_edge(capture->thread, 100, EDGE(OVERLAPPED, BEGIN, 1, .name = "cut"));
    add_edge(capture->thread, 900, EDGE(OVERLAPPED, END, 1, .pauses = 1));
    add_value(capture->thread, 900, "busy", 2);

    const struct ittg_track *track = last_track(capture);
    assert_int_equal(ittg_packed_sample_at(&track->counter->samples, 1).type, ITTG_VALUE_NONE);
    assert_int_equal(ittg_counter_sample_ns(track->counter, 1), ORIGIN_NS + 150);
    assert_true(track[-1].lanes->spans->cut);
    assert_int_equal(track[-1].lanes->spans->end_ns, ORIGIN_NS + 150);
    assert_table(capture, "tasks", "name, calls, open", "cut 0 1;");
}

static void edges_are_not_paired_across_what_a_ring_overwrote(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    make_ring(capture);
    add_edge(thread, 100, EDGE(OVERLAPPED, BEGIN, 1, .name = "first"));
    next_chunk(thread);
    add_edge(thread, 200, EDGE(OVERLAPPED, END, 1));
    add_edge(thread, 300, EDGE(OVERLAPPED, BEGIN, 1, .name = "second"));
    add_task(thread, 310, 320, "lost");
    size_t lost = next_chunk(thread);
    add_edge(thread, 400, EDGE(OVERLAPPED, END, 1));
    erase_chunk(capture, lost);
    assert_table(capture, "tasks", "name, calls, open", "first 0 1;");
    assert_int_equal(last_track(capture)->lanes->spans->end_ns, ORIGIN_NS + 100);
}

static void nesting_follows_the_calls_and_not_the_times(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_edge(thread, 1, EDGE(NESTED, BEGIN, 2, 0, "walk", 1000));
    add_edge(thread, 2, EDGE(NESTED, BEGIN, 2, 1, "walk", 1100));
    add_edge(thread, 3, EDGE(NESTED, END, 2, 1, NULL, 1140));
    add_edge(thread, 4, EDGE(NESTED, END, 2, 0, NULL, 1200));
    add_edge(thread, 5, EDGE(NESTED, BEGIN, 2, 0, "sibling", 1010));
    add_edge(thread, 6, EDGE(NESTED, END, 2, 0, NULL, 1060));
    add_edge(thread, 10, EDGE(OVERLAPPED, BEGIN, 1, .name = "request"));
    add_edge(thread, 15, EDGE(OVERLAPPED, BEGIN, 2, .name = "request"));
    add_edge(thread, 20, EDGE(OVERLAPPED, END, 1));
    add_edge(thread, 25, EDGE(OVERLAPPED, END, 2));
    assert_table(capture, "tasks", "name, calls, total, self, max",
                 "walk 2 200 200 200;sibling 1 50 50 50;request 2 20 20 10;");
}

static void a_wait_is_linked_to_the_last_release_during_it(void **state)
{
    struct capture *capture = *state;
    struct thread *holder = capture->thread, *waiter = add_thread(capture->process);

    add_edge(holder, 50, EDGE(WAIT, RELEASE, 8, .name = "lock"));
    add_edge(waiter, 60, EDGE(WAIT, BEGIN, 8, .name = "lock"));
    add_edge(waiter, 70, EDGE(WAIT, END, 8, .name = "lock"));
    add_edge(waiter, 100, EDGE(WAIT, BEGIN, 8, .name = "lock"));
    add_edge(waiter, 101, EDGE(WAIT, BEGIN, 8, .name = "lock"));
    add_edge(holder, 150, EDGE(WAIT, RELEASE, 8, .name = "lock"));
    add_edge(holder, 180, EDGE(WAIT, RELEASE, 8, .name = "lock"));
    add_edge(holder, 190, EDGE(WAIT, RELEASE, 16, .name = "lock"));
    add_edge(waiter, 200, EDGE(WAIT, END, 8, .name = "lock"));
    add_edge(holder, 210, EDGE(WAIT, RELEASE, 8, .name = "lock"));
    assert_table(capture, "sync", "address, waits, wait, max_wait", "0x8 2 110 100;0x10 0 0 -;");

    const struct ittg_link *link = capture->timeline->links;
    assert_int_equal(capture->timeline->link_count, 1);
    assert_int_equal(link->from_ns, ORIGIN_NS + 180);
    assert_int_equal(link->to_ns, ORIGIN_NS + 200);
    assert_int_equal(link->from.track, 0);
    assert_int_equal(link->to.index, 1);
}

static void an_id_means_what_had_it_at_the_time(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread, *other = add_thread(capture->process);
    const char *names[] = {"first", "second"};

    for (int64_t i = 0, ns = 100; i < 2; i++, ns += 100) {
        give_id(thread, ns, ITTG_SUBJECT_NOTHING, 1);
        describe_id(other, ns + 5, 1, "before");
        begin_task(thread, ns + 10, names[i]);
        give_id(thread, ns + 10, ITTG_SUBJECT_SPAN, 1);
        end_span(thread, ns + 20);
        begin_task(other, ns + 30, "follower");
        relate_span(other, ns + 30, 1);
        end_span(other, ns + 35);
        give_id(thread, ns + 40, ITTG_SUBJECT_NOTHING, 1);
    }
    describe_id(other, 300, 1, "too late");

    assert_table(capture, "metadata", "name, value", "first before;second before;- too late;");
    assert_table(capture, "relations", "name, to", "follower first;follower second;");
    assert_warned(capture, "nothing in the capture has: 1.");
    size_t first;
    assert_int_equal(
        ittg_timeline_find_arguments(capture->timeline, (struct ittg_place){0, 0, 1}, &first), 1);
    assert_int_equal(capture->timeline->arguments[first].time_ns, ORIGIN_NS + 205);
}

static void a_sample_is_found_from_anywhere(void **state)
{
    struct capture *capture = *state;
    const size_t count = 3 * ITTG_SAMPLE_BLOCK + 5, repeats = 3;

    for (size_t i = 0; i < count; i++)
        add_value(capture->thread, (int64_t)(i / repeats), "level", 1);
    const struct ittg_timeline *timeline = load(capture);
    const struct ittg_counter_track *counter = timeline->tracks[timeline->track_count - 1].counter;

    for (size_t from = 0; from <= count + 1; from++) {
        for (size_t passed = 0; passed <= count / repeats + 1; passed++)
            assert_int_equal(
                ittg_counter_find_sample(counter, from, ORIGIN_NS + (int64_t)passed - 1),
                MIN(MAX(from, passed * repeats), count));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_sample_is_found_from_anywhere),
        CAPTURE_TEST(a_counter_merges_threads_and_leaves_out_gaps),
        CAPTURE_TEST(threads_that_take_turns_over_many_blocks_are_merged),
        CAPTURE_TEST(the_extremes_of_any_run_are_exact),
        CAPTURE_TEST(a_pause_ends_a_value_and_cuts_a_span),
        CAPTURE_TEST(edges_are_not_paired_across_what_a_ring_overwrote),
        CAPTURE_TEST(nesting_follows_the_calls_and_not_the_times),
        CAPTURE_TEST(a_wait_is_linked_to_the_last_release_during_it),
        CAPTURE_TEST(an_id_means_what_had_it_at_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
