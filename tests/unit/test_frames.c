/* Frames, their series, and what --series and --frames select. */
#include "analysis/stats.h"
#include "tests/unit/capture_fixture.h"

#define TIMES "index, start, duration"

/* The series is created at time 0, and then presents every 100 ns. */
static void add_frames(struct thread *thread, const char *source, const char *series, int count)
{
    for (int64_t i = 0; i <= count; i++)
        add_present(thread, i * 100, source, series);
}

static void each_present_ends_one_frame(void **state)
{
    struct capture *capture = *state;

    add_present(capture->thread, 10, "vulkan", "window");
    add_present(capture->thread, 50, "vulkan", "window");
    add_present(add_thread(capture->process), 66, "vulkan", "window");
    add_present(capture->thread, 99, "vulkan", "window");
    add_present(capture->thread, 20, "vulkan", "never presented");

    assert_table(capture, "frames", TIMES, "0 10 40;1 50 16;2 66 33;");
}

static void series_are_numbered_apart(void **state)
{
    struct capture *capture = *state;

    add_frames(capture->thread, "vulkan", "map", 1);
    add_frames(capture->thread, "vulkan", "window", 3);
    add_frames(add_thread(add_process(capture, 200, "child")), "vulkan", "window", 2);

    assert_table(capture, "frames", "series, pid, index",
                 "window 100 0;window 100 1;window 100 2;window 200 0;window 200 1;map 100 0;");
}

static void primary_series_has_most_frames_then_gl_vulkan_itt(void **state)
{
    struct capture *capture = *state;

    add_frames(capture->thread, "gl", "short", 1);
    add_frames(capture->thread, "itt", "a", 2);
    add_frames(capture->thread, "vulkan", "b", 2);
    add_frames(capture->thread, "gl", "c", 2);

    assert_table(capture, "frames", "series", "c;c;b;b;a;a;short;");
    assert_string_equal(capture->selection.series->name, "c");
}

static void itt_frames_may_have_time_between_them(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_itt_edge(thread, 5, ITTG_FRAME_END, 0);
    add_itt_edge(thread, 10, ITTG_FRAME_BEGIN, 0);
    add_itt_edge(thread, 30, ITTG_FRAME_END, 0);
    add_itt_edge(thread, 35, ITTG_FRAME_END, 0);
    add_itt_edge(thread, 50, ITTG_FRAME_BEGIN, 0);
    add_itt_edge(thread, 60, ITTG_FRAME_BEGIN, 0); /* Ends the one before. */
    add_itt_edge(thread, 90, ITTG_FRAME_END, 0);
    add_itt_edge(thread, 90, ITTG_FRAME_BEGIN, 0);

    assert_table(capture, "frames", "source, " TIMES, "itt 0 10 20;itt 1 50 10;itt 2 60 30;");
}

static void itt_frames_with_keys_may_overlap_and_change_thread(void **state)
{
    struct capture *capture = *state;
    struct thread *game = capture->thread, *render = add_thread(capture->process);

    add_itt_edge(game, 10, ITTG_FRAME_BEGIN, 9);
    add_itt_edge(game, 20, ITTG_FRAME_BEGIN, 8);
    add_itt_edge(render, 25, ITTG_FRAME_END, 7);
    add_itt_edge(render, 26, ITTG_FRAME_END, 0);
    add_itt_edge(render, 40, ITTG_FRAME_END, 8);
    add_itt_edge(render, 70, ITTG_FRAME_END, 9);
    add_itt_edge(game, 80, ITTG_FRAME_BEGIN, 9);
    add_itt_edge(render, 85, ITTG_FRAME_END, 9);
    add_submit(game, 30, 1, 1);
    add_submit(game, 50, 1, 2);
    add_submit(game, 75, 1, 3);
    add_queue(capture->process, 1, 1, 64);

    assert_table(capture, "frames", TIMES, "0 10 60;1 20 20;2 80 5;");
    assert_table(capture, "submits", "submit, frame", "30 1;50 0;75 -;");
}

static void frame_reported_afterwards_takes_its_place_in_time(void **state)
{
    struct capture *capture = *state;
    uint32_t series = name_id(capture->process, ITTG_CATEGORY_SERIES, "itt", "engine");
    struct ittg_whole_frame_record early = {ORIGIN_NS + 5, ORIGIN_NS + 9, series, 0};

    add_itt_edge(capture->thread, 10, ITTG_FRAME_BEGIN, 0);
    add_itt_edge(capture->thread, 30, ITTG_FRAME_END, 0);
    put_record(capture->thread,
               (struct ittg_record){ITTG_RECORD_WHOLE_FRAME, {{&early, sizeof(early)}}});

    assert_table(capture, "frames", TIMES, "0 5 4;1 10 20;");
}

static void gap_is_not_taken_for_a_long_frame(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    make_ring(capture);
    for (int64_t i = 0; i < 6; i++) {
        add_task(thread, i * 100, i * 100, "tick");
        add_present(thread, i * 100, "vulkan", "window");
        if (i == 1)
            next_chunk(thread);
        if (i == 3)
            erase_chunk(capture, next_chunk(thread));
    }
    assert_table(capture, "frames", "start, duration", "0 100;400 100;");
}

static void range_selects_what_began_in_its_frames(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_frames(thread, "vulkan", "window", 4);
    add_task(thread, 90, 100, "before");
    add_task(thread, 100, 110, "first");
    add_task(thread, 299, 350, "last");
    add_task(thread, 350, 360, "after");
    add_marker(thread, 100, "in");
    add_marker(thread, 300, "out");
    load(capture);

    select_part(capture, NULL, "1-2");
    assert_table(capture, "frames", "index", "1;2;");
    assert_table(capture, "tasks", "name, total", "last 51;first 10;");
    assert_table(capture, "markers", "name, time", "in 100;");
    select_part(capture, NULL, "3-999");
    assert_table(capture, "frames", "index", "3;");
}

static void series_is_found_by_name_source_or_process(void **state)
{
    struct capture *capture = *state;
    const char *const cases[][2] = {
        {"Main Window", "vulkan 100;"},
        {"main window", "itt 100;"},
        {"ITT", "itt 100;"},
        {"vulkan:MAIN_WINDOW", "vulkan 100;"},
        {"map@200", "gl 200;"},
        {" gl : map @ 100 ", "gl 100;"},
    };
    struct ittg_selection selection;
    g_autoptr(GError) error = NULL;

    add_frames(capture->thread, "vulkan", "Main Window", 1);
    add_frames(capture->thread, "itt", "main window", 1);
    add_frames(capture->thread, "gl", "map", 1);
    add_frames(add_thread(add_process(capture, 200, "child")), "gl", "map", 1);
    load(capture);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        select_part(capture, cases[i][0], NULL);
        assert_table(capture, "frames", "source, pid", cases[i][1]);
    }
    assert_false(ittg_selection_init(&selection, capture->timeline, "map", NULL, &error));
    assert_string_equal(error->message,
                        "more than one series 'map'; choose from: 'gl:map@100', 'gl:map@200'");
}

static void frame_times_leave_out_the_start_up_before_the_first_present(void **state)
{
    struct capture *capture = *state;
    const int64_t edges[] = {0, 900, 910, 940};

    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++) {
        add_present(capture->thread, edges[i], "vulkan", "window");
        add_itt_edge(capture->thread, edges[i], ITTG_FRAME_BEGIN, 0);
    }
    load(capture);

    struct ittg_frame_times times = ittg_stats_frame_times(&capture->selection);
    assert_int_equal(times.first, 1);
    assert_int_equal(times.longest, 2);
    assert_int_equal(times.duration.mean_ns, 20);

    select_part(capture, NULL, "0");
    assert_int_equal(ittg_stats_frame_times(&capture->selection).duration.mean_ns, 900);
    select_part(capture, "itt", NULL);
    assert_int_equal(ittg_stats_frame_times(&capture->selection).duration.max_ns, 900);
}

static void add_counted_submit(struct thread *thread, int64_t ns, const char *api, uint32_t draws)
{
    struct ittg_submit_record submit = {1, (uint32_t)ns};
    struct ittg_command_counts_record counts = {draws, 1};

    begin_named(thread, ns, name_id(thread->process, ITTG_CATEGORY_API, api, "submit"));
    put_record(thread, (struct ittg_record){ITTG_RECORD_SUBMIT, {{&submit, sizeof(submit)}}});
    put_record(thread,
               (struct ittg_record){ITTG_RECORD_COMMAND_COUNTS, {{&counts, sizeof(counts)}}});
    end_span(thread, ns + 1);
}

static void one_api_on_another_does_not_double_the_draws(void **state)
{
    struct capture *capture = *state;
    struct thread *driver = add_thread(capture->process);

    add_queue(capture->process, 1, 1, 64);
    add_present(capture->thread, 0, "gl", "window");
    add_present(driver, 0, "vulkan", "swapchain");
    add_counted_submit(capture->thread, 10, "gl", 3);
    add_counted_submit(capture->thread, 20, "gl", 4);
    add_counted_submit(driver, 30, "vulkan", 8);
    add_present(capture->thread, 100, "gl", "window");
    add_present(driver, 100, "vulkan", "swapchain");
    add_present(capture->thread, 200, "gl", "window");

    assert_table(capture, "frames", "source,draws,dispatches", "gl 7 2;gl 0 0;vulkan 8 1;");
}

static void first_frame_after_a_pause_is_no_start_up(void **state)
{
    struct capture *capture = *state;
    uint32_t series = name_id(capture->process, ITTG_CATEGORY_SERIES, "gl", "resumed");

    for (int64_t ns = 0; ns < 300; ns += 100) {
        struct ittg_frame_edge_record edge = {cpu_ticks(ns), series, ITTG_FRAME_NEXT, 1};
        put_record(capture->thread,
                   (struct ittg_record){ITTG_RECORD_FRAME_EDGE, {{&edge, sizeof(edge)}}});
        add_present(capture->thread, ns, "vulkan", "from the start");
    }

    const struct ittg_timeline *timeline = load(capture);
    assert_false(timeline->series[0].starts_up);
    assert_true(timeline->series[1].starts_up);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(first_frame_after_a_pause_is_no_start_up),
        CAPTURE_TEST(one_api_on_another_does_not_double_the_draws),
        CAPTURE_TEST(each_present_ends_one_frame),
        CAPTURE_TEST(series_are_numbered_apart),
        CAPTURE_TEST(primary_series_has_most_frames_then_gl_vulkan_itt),
        CAPTURE_TEST(itt_frames_may_have_time_between_them),
        CAPTURE_TEST(itt_frames_with_keys_may_overlap_and_change_thread),
        CAPTURE_TEST(frame_reported_afterwards_takes_its_place_in_time),
        CAPTURE_TEST(gap_is_not_taken_for_a_long_frame),
        CAPTURE_TEST(range_selects_what_began_in_its_frames),
        CAPTURE_TEST(series_is_found_by_name_source_or_process),
        CAPTURE_TEST(frame_times_leave_out_the_start_up_before_the_first_present),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
