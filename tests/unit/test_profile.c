/* Call trees, samples and threads' states, on captures with exact times. */
#include "analysis/inspect/destination.h"
#include "analysis/inspect/histogram.h"
#include "analysis/inspect/search.h"
#include "analysis/profile.h"
#include "analysis/tables/call_tree.h"
#include "tests/unit/sample_events.h"

#include <string.h>

static void add_two_frames(struct thread *thread)
{
    for (int64_t ns = 0; ns <= 200; ns += 100)
        add_itt_edge(thread, ns, ITTG_FRAME_BEGIN, 0);
}

static void test_task_trees(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_two_frames(thread);
    begin_task(thread, 0, "loop");
    add_task(thread, 10, 20, "copy");
    begin_task(thread, 30, "load");
    begin_call(thread, 35, "vkAllocateMemory"); /* Not a task, so its child is load's. */
    add_task(thread, 40, 45, "copy");
    end_span(thread, 50);
    end_span(thread, 90);
    add_task(thread, 110, 140, "copy");
    end_span(thread, 200);
    add_task(add_thread(capture->process), 0, 7, "copy");

    assert_table(capture, "tasks-top-down", "depth,path,calls,total_ns,self_ns",
                 "0 loop 1 200 100;1 loop;load 1 60 55;2 loop;load;copy 1 5 5;"
                 "1 loop;copy 2 40 40;0 copy 1 7 7;");
    assert_table(capture, "tasks-bottom-up", "path,calls,self_ns",
                 "loop 1 100;load 1 55;load;loop 1 55;copy 4 52;copy;loop 2 40;copy;load 1 5;"
                 "copy;load;loop 1 5;");
    select_part(capture, NULL, "1");
    assert_table(capture, "tasks-top-down", "path,calls,total_ns,self_ns",
                 "loop 0 30 0;loop;copy 1 30 30;");
}

static void test_a_deep_tree_keeps_its_time(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    for (int i = 0; i < 100; i++)
        begin_task(thread, i, "again");
    for (int i = 0; i < 100; i++)
        end_span(thread, 100 + i);

    g_autoptr(GArray) down =
        ittg_call_tree_top_down(load(capture), &capture->selection, ITTG_STACKS_OF_TASKS);
    g_autoptr(GArray) up = ittg_call_tree_bottom_up(down);
    assert_int_equal(down->len, 100);
    assert_int_equal(g_array_index(down, struct ittg_call_node, 99).parent, 98);
    assert_int_equal(g_array_index(down, struct ittg_call_node, 0).total_ns, 199);
    assert_int_equal(g_array_index(up, struct ittg_call_node, 0).total_ns, 199);
    assert_int_equal(g_array_index(up, struct ittg_call_node, 0).count, 100);
}

static void test_hotspots(void **state)
{
    struct capture *capture = *state;
    struct thread *stream = add_command(capture);

    add_two_frames(capture->thread);
    add_sample(stream, 10, 1000, WALK_LOOP, WALK, MAIN);
    add_sample(stream, 20, 4000, WALK_LOOP, MAIN);
    add_sample(stream, 30, 2000, DRAW, WALK, MAIN);
    add_sample(stream, 110, 500, WALK, MAIN);
    add_sample(stream, 120, 100, STRIPPED, DRAW, MAIN);

    assert_table(capture, "hotspots", "name,module,samples,self_ns,total_ns,line",
                 "walk game 3 5500 7500 10;draw game 1 2000 2100 10;(no symbol) game 1 100 100 -;"
                 "main game 0 0 7600 10;");
    assert_table(capture, "lines", "name,file,line,samples,self_ns",
                 "walk game.c 22 2 5000;draw game.c 31 1 2000;walk game.c 21 1 500;"
                 "(no symbol) - - 1 100;");
    assert_table(capture, "samples-top-down", "path,samples,total_ns,self_ns",
                 "main 5 7600 0;main;walk 4 7500 4500;main;walk;draw 1 2000 2000;"
                 "main;walk;walk 1 1000 1000;main;draw 1 100 0;main;draw;(no symbol) 1 100 100;");
    assert_table(capture, "summary", "processes,threads,complete", "1 1 1;");
    assert_int_equal(capture->timeline->process_count, 1);
    select_part(capture, NULL, "1");
    assert_table(capture, "samples-bottom-up", "path,samples,self_ns",
                 "walk 1 500;walk;main 1 500;(no symbol) 1 100;(no symbol);draw 1 100;"
                 "(no symbol);draw;main 1 100;");
}

static void test_states(void **state)
{
    struct capture *capture = *state;
    struct thread *stream = add_command(capture);

    add_two_frames(capture->thread);
    add_state(stream, 0, 40, ITTG_STATE_RUNNING);
    add_state(stream, 40, 130, ITTG_STATE_BLOCKED);
    add_state(stream, 120, 150, ITTG_STATE_RUNNING); /* An overlap goes to the earlier one. */
    add_state(stream, 180, 200, ITTG_STATE_PREEMPTED);

    assert_table(capture, "threads", "running_ns,preempted_ns,blocked_ns,preemptions,blocks",
                 "60 20 90 1 1;");
    select_part(capture, NULL, "1");
    assert_table(capture, "threads", "running_ns,preempted_ns,blocked_ns,preemptions,blocks",
                 "20 20 30 1 0;");

    const struct ittg_sampled_thread *thread = ittg_profile_thread_of(capture->timeline, 0);
    assert_int_equal(ittg_profile_state_times(thread, ORIGIN_NS + 140, ORIGIN_NS + 190).known_ns,
                     20);
    assert_int_equal(ittg_profile_state_times(thread, ORIGIN_NS + 150, ORIGIN_NS + 180).known_ns,
                     0);
}

static void test_functions_get_symbols_from_another_writer(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_command(capture);
    begin_named(thread, 0, function_id(capture->process, 0x10, "ab"));
    begin_named(thread, 10, function_id(capture->process, 0x20, "cd")); /* Another build. */
    end_span(thread, 40);
    end_span(thread, 100);

    assert_table(capture, "functions", "name,module,calls,total_ns,self_ns,file",
                 "main game 1 100 70 game.c;0x20 game 1 30 30 -;");
    assert_table(capture, "tasks", "name", "");
}

static void test_undefined_places_and_bad_states_are_damage(void **state)
{
    struct capture *capture = *state;
    struct thread *stream = add_command(capture);

    add_sample(stream, 10, 1000, 99, 0, MAIN);
    add_state(stream, 0, 40, ITTG_STATE_COUNT);

    assert_table(capture, "hotspots", "name,samples,total_ns", "(unknown) 1 1000;main 0 1000;");
    assert_table(capture, "threads", "samples,running_ns", "1 -;");
    assert_true(capture->timeline->damaged);
}

static void test_runs_of_samples_and_states_have_a_histogram(void **state)
{
    struct capture *capture = *state;
    struct thread *stream = add_command(capture);

    /* Runs of `walk` of 10, 30 and, after a sleep, 20. */
    add_task(capture->thread, 0, 300, "all");
    add_sample(stream, 10, 10, WALK, MAIN);
    add_sample(stream, 20, 10, DRAW, MAIN);
    add_sample(stream, 30, 10, WALK, MAIN);
    add_sample(stream, 40, 10, DRAW, WALK, MAIN);
    add_sample(stream, 50, 10, WALK_LOOP, MAIN);
    add_sample(stream, 200, 10, WALK, MAIN);
    add_sample(stream, 210, 10, WALK, MAIN);
    add_state(stream, 0, 50, ITTG_STATE_RUNNING);
    add_state(stream, 50, 190, ITTG_STATE_BLOCKED);
    add_state(stream, 190, 210, ITTG_STATE_RUNNING);
    const struct ittg_timeline *timeline = load(capture);

    g_autofree bool *names = ittg_search_names(timeline, "walk");
    struct ittg_destination longest =
        ittg_destination_of_names(timeline, &capture->selection, names, false);
    assert_true(longest.instance.sampled);
    assert_int_equal(longest.instance.begin_ns - ORIGIN_NS, 20);
    assert_int_equal(longest.instance.end_ns - ORIGIN_NS, 50);
    assert_int_equal(longest.instance.place.lane, 1);

    struct ittg_histogram histogram =
        ittg_histogram_of_stack(timeline, (struct ittg_place){0, 1, 3});
    assert_true(histogram.count == 3 && histogram.own == 30 && histogram.median == 20);
    histogram = ittg_histogram_of_state(timeline, 0, 2);
    assert_true(histogram.count == 2 && histogram.own == 20 && histogram.max == 50);

    /* main; its walk, with a draw below that; and its own draw. */
    g_autoptr(GArray) tree =
        ittg_call_tree_top_down(timeline, &capture->selection, ITTG_STACKS_OF_SAMPLES);
    g_autofree uint32_t *ends = ittg_call_tree_subtree_ends(tree);
    assert_memory_equal(ends, ((uint32_t[]){4, 3, 3, 4}), 4 * sizeof(*ends));
    assert_int_equal(ittg_call_tree_total_ns(tree), 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(test_task_trees),
        CAPTURE_TEST(test_a_deep_tree_keeps_its_time),
        CAPTURE_TEST(test_hotspots),
        CAPTURE_TEST(test_states),
        CAPTURE_TEST(test_runs_of_samples_and_states_have_a_histogram),
        CAPTURE_TEST(test_functions_get_symbols_from_another_writer),
        CAPTURE_TEST(test_undefined_places_and_bad_states_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
