/* The summary table, and the warnings that say why a capture is not complete. */
#include "tests/unit/script.h"

#include <errno.h>
#include <signal.h>

static void assert_complete(struct script *script)
{
    assert_true(load(script)->complete);
    assert_null(script->timeline->warnings[0]);
}

static void assert_incomplete(struct script *script, const char *reason)
{
    assert_false(load(script)->complete);
    assert_false(script->timeline->damaged);
    assert_warned(script, reason);
}

static void summary_counts_what_was_recorded(void **state)
{
    struct script *script = *state;
    struct thread *child = add_thread(add_process(script, 200, "child"));

    add_task(script->thread, 100, 200, "finished");
    begin_task(script->thread, 300, "unfinished");
    add_marker(add_thread(script->process), 40, "mark");
    add_itt_edge(child, 500, ITTG_FRAME_BEGIN, 0);
    add_itt_edge(child, 640, ITTG_FRAME_END, 0);

    assert_table(script, "summary", "processes, threads, events, lost_events, duration, complete",
                 "2 3 6 0 600 1;");
}

static void capture_with_no_chunk_is_empty(void **state)
{
    struct script *script = *state;

    finish(script);
    script->header->chunks = 0;
    script->size = script->header->allocated = ITTG_BLOCK_SIZE;
    assert_table(script, "summary", "processes, threads, events, duration", "0 0 0 0;");
}

static void writer_with_no_end_mark_makes_it_incomplete(void **state)
{
    struct script *script = *state;

    kill_process(add_process(script, 200, "child"));
    assert_incomplete(script, "child (pid 200) left no end mark");
}

static void exec_needs_no_end_mark_and_stays_one_process(void **state)
{
    struct script *script = *state;

    add_task(script->thread, 0, 10, "work");
    kill_process(script->process);
    add_task(add_thread(add_process(script, script->process->pid, "successor")), 20, 50, "work");

    assert_complete(script);
    assert_table(script, "tasks", "calls, total", "2 40;");
    assert_int_equal(script->timeline->process_count, 1);
    assert_string_equal(script->timeline->processes->name, "successor");
}

static void supervised_run_is_judged_by_its_exit(void **state)
{
    struct script *script = *state;

    kill_process(script->process);
    make_supervised(script, ITTG_EXIT_STATUS, 3);
    assert_complete(script);
    make_supervised(script, ITTG_EXIT_SIGNAL, SIGKILL);
    assert_incomplete(script, "ended by signal 9");
    make_supervised(script, ITTG_EXIT_UNKNOWN, 0);
    assert_incomplete(script, "still running");
}

static void recording_that_stopped_makes_it_incomplete(void **state)
{
    struct script *script = *state;

    script->header->stop_reason = ITTG_STOP_SIZE_LIMIT;
    assert_incomplete(script, "size limit of 1.0");
    script->header->stop_reason = ITTG_STOP_ERROR;
    script->header->stop_errno = ENOSPC;
    assert_incomplete(script, "No space left on device");
}

static void cut_makes_it_incomplete_even_between_chunks(void **state)
{
    struct script *script = *state;

    add_task(script->thread, 0, 10, "kept");
    begin_task(script->thread, 20, "cut");
    size_t kept = next_chunk(script->thread) + ITTG_BLOCK_SIZE;
    end_span(script->thread, 30);
    finish(script);
    script->size = kept;

    assert_incomplete(script, "cut off at byte 12288");
    assert_table(script, "tasks", "name, calls, open", "kept 1 0;cut 0 1;");
}

static void dropped_events_are_summed_and_shown(void **state)
{
    struct script *script = *state;

    script->header->lost[0].events = 5;
    script->header->lost[ITTG_LOSS_COUNTERS - 1].events = 7;
    assert_table(script, "summary", "lost_events", "12;");
    assert_warned(script, "had to drop: 12.");
}

static void note_from_many_processes_is_shown_once(void **state)
{
    struct script *script = *state;
    const char text[] = "A queue has no timestamps.";
    struct ittg_record note = {ITTG_RECORD_NOTE, {{text, sizeof(text)}, {"", 1}}};

    put_record(script->process->definitions, note);
    put_record(add_process(script, 200, "child")->definitions, note);

    assert_true(load(script)->complete);
    assert_string_equal(script->timeline->warnings[0], text);
    assert_null(script->timeline->warnings[1]);
}

static void undefined_name_is_damage_once_its_writer_has_ended(void **state)
{
    struct script *script = *state;

    begin_named(script->thread, 0, UINT32_MAX);
    end_span(script->thread, 10);
    assert_true(load(script)->damaged);
    assert_table(script, "tasks", "name, calls", "(unknown) 1;");
}

static void undefined_name_is_no_damage_while_its_writer_may_run(void **state)
{
    struct script *script = *state;

    begin_named(script->thread, 0, 1);
    kill_process(script->process);
    assert_incomplete(script, "Some names are not in the file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(summary_counts_what_was_recorded),
        SCRIPTED_TEST(capture_with_no_chunk_is_empty),
        SCRIPTED_TEST(writer_with_no_end_mark_makes_it_incomplete),
        SCRIPTED_TEST(exec_needs_no_end_mark_and_stays_one_process),
        SCRIPTED_TEST(supervised_run_is_judged_by_its_exit),
        SCRIPTED_TEST(recording_that_stopped_makes_it_incomplete),
        SCRIPTED_TEST(cut_makes_it_incomplete_even_between_chunks),
        SCRIPTED_TEST(dropped_events_are_summed_and_shown),
        SCRIPTED_TEST(note_from_many_processes_is_shown_once),
        SCRIPTED_TEST(undefined_name_is_damage_once_its_writer_has_ended),
        SCRIPTED_TEST(undefined_name_is_no_damage_while_its_writer_may_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
