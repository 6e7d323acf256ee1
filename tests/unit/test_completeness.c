/* The summary table, and the warnings that say why a capture is not complete. */
#include "tests/unit/capture_fixture.h"

#include <errno.h>
#include <signal.h>

static void assert_complete(struct capture *capture)
{
    assert_true(load(capture)->complete);
    assert_null(capture->timeline->warnings[0]);
}

static void assert_incomplete(struct capture *capture, const char *reason)
{
    assert_false(load(capture)->complete);
    assert_false(capture->timeline->damaged);
    assert_warned(capture, reason);
}

static void summary_counts_what_was_recorded(void **state)
{
    struct capture *capture = *state;
    struct thread *child = add_thread(add_process(capture, 200, "child"));

    add_task(capture->thread, 100, 200, "finished");
    begin_task(capture->thread, 300, "unfinished");
    add_marker(add_thread(capture->process), 40, "mark");
    add_itt_edge(child, 500, ITTG_FRAME_BEGIN, 0);
    add_itt_edge(child, 640, ITTG_FRAME_END, 0);

    assert_table(capture, "summary", "processes, threads, events, lost_events, duration, complete",
                 "2 3 6 0 600 1;");
}

static void capture_with_no_chunk_is_empty(void **state)
{
    struct capture *capture = *state;

    finish(capture);
    capture->header->chunks = 0;
    capture->size = capture->header->allocated = ITTG_BLOCK_SIZE;
    assert_table(capture, "summary", "processes, threads, events, duration", "0 0 0 0;");
}

static void writer_with_no_end_mark_makes_it_incomplete(void **state)
{
    struct capture *capture = *state;

    kill_process(add_process(capture, 200, "child"));
    assert_incomplete(capture, "child (pid 200) left no end mark");
}

static void exec_needs_no_end_mark_and_stays_one_process(void **state)
{
    struct capture *capture = *state;

    add_task(capture->thread, 0, 10, "work");
    kill_process(capture->process);
    add_task(add_thread(add_process(capture, capture->process->pid, "successor")), 20, 50, "work");

    assert_complete(capture);
    assert_table(capture, "tasks", "calls, total", "2 40;");
    assert_int_equal(capture->timeline->process_count, 1);
    assert_string_equal(capture->timeline->processes->name, "successor");
}

static void supervised_run_is_judged_by_its_exit(void **state)
{
    struct capture *capture = *state;

    kill_process(capture->process);
    make_supervised(capture, ITTG_EXIT_STATUS, 3);
    assert_complete(capture);
    make_supervised(capture, ITTG_EXIT_SIGNAL, SIGKILL);
    assert_incomplete(capture, "ended by signal 9");
    make_supervised(capture, ITTG_EXIT_UNKNOWN, 0);
    assert_incomplete(capture, "still running");
}

static void recording_that_stopped_makes_it_incomplete(void **state)
{
    struct capture *capture = *state;

    capture->header->stop_reason = ITTG_STOP_SIZE_LIMIT;
    assert_incomplete(capture, "size limit of 1.0");
    capture->header->stop_reason = ITTG_STOP_ERROR;
    capture->header->stop_errno = ENOSPC;
    assert_incomplete(capture, "No space left on device");
}

static void cut_makes_it_incomplete_even_between_chunks(void **state)
{
    struct capture *capture = *state;

    add_task(capture->thread, 0, 10, "kept");
    begin_task(capture->thread, 20, "cut");
    size_t kept = next_chunk(capture->thread) + ITTG_BLOCK_SIZE;
    end_span(capture->thread, 30);
    finish(capture);
    capture->size = kept;

    assert_incomplete(capture, "cut off at byte 12288");
    assert_table(capture, "tasks", "name, calls, open", "kept 1 0;cut 0 1;");
}

static void dropped_events_are_summed_and_shown(void **state)
{
    struct capture *capture = *state;

    capture->header->lost[0].events = 5;
    capture->header->lost[ITTG_LOSS_COUNTERS - 1].events = 7;
    assert_table(capture, "summary", "lost_events", "12;");
    assert_warned(capture, "had to drop: 12.");
}

static void note_from_many_processes_is_shown_once(void **state)
{
    struct capture *capture = *state;
    const char text[] = "A queue has no timestamps.";
    struct ittg_record note = {ITTG_RECORD_NOTE, {{text, sizeof(text)}, {"", 1}}};

    put_record(capture->process->definitions, note);
    put_record(add_process(capture, 200, "child")->definitions, note);

    assert_true(load(capture)->complete);
    assert_string_equal(capture->timeline->warnings[0], text);
    assert_null(capture->timeline->warnings[1]);
}

static void undefined_name_is_damage_once_its_writer_has_ended(void **state)
{
    struct capture *capture = *state;

    begin_named(capture->thread, 0, UINT32_MAX);
    end_span(capture->thread, 10);
    assert_true(load(capture)->damaged);
    assert_table(capture, "tasks", "name, calls", "(unknown) 1;");
}

static void undefined_name_is_no_damage_while_its_writer_may_run(void **state)
{
    struct capture *capture = *state;

    begin_named(capture->thread, 0, 1);
    kill_process(capture->process);
    assert_incomplete(capture, "Some names are not in the file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(summary_counts_what_was_recorded),
        CAPTURE_TEST(capture_with_no_chunk_is_empty),
        CAPTURE_TEST(writer_with_no_end_mark_makes_it_incomplete),
        CAPTURE_TEST(exec_needs_no_end_mark_and_stays_one_process),
        CAPTURE_TEST(supervised_run_is_judged_by_its_exit),
        CAPTURE_TEST(recording_that_stopped_makes_it_incomplete),
        CAPTURE_TEST(cut_makes_it_incomplete_even_between_chunks),
        CAPTURE_TEST(dropped_events_are_summed_and_shown),
        CAPTURE_TEST(note_from_many_processes_is_shown_once),
        CAPTURE_TEST(undefined_name_is_damage_once_its_writer_has_ended),
        CAPTURE_TEST(undefined_name_is_no_damage_while_its_writer_may_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
