/* What replay makes of samples and context switches. tests/e2e has the rest of its tests. */
#include "tests/unit/frame_events.h"
#include "tests/unit/sample_events.h"

/* Of each 10 ms, the frame thread walks for 3 beside a worker's task of 7, waits, and draws for 3.
 * No record shows the wait, as in a capture made with --sample and --causes off. */
static void test_sampled_functions_around_a_wait_for_a_worker(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread, *worker = add_thread(capture->process);
    struct thread *stream = add_command(capture);

    for (int64_t ms = 0; ms < 200; ms += 10) {
        mark_frame(thread, ms, ITTG_FRAME_BEGIN, 0);
        note_times(thread, ms, ms / 10 * 6, 0);
        work_on(worker, ms, ms + 7, "ai");
        work_on(thread, ms + 7, ms + 10, "record");
        for (int64_t i = 0; i < 3; i++) {
            add_sample(stream, (ms + i) * MS + MS / 2, MS, WALK, MAIN);
            add_sample(stream, (ms + 7 + i) * MS + MS / 2, MS, DRAW, MAIN);
        }
        add_state(stream, ms * MS, (ms + 3) * MS, ITTG_STATE_RUNNING);
        add_state(stream, (ms + 3) * MS, (ms + 7) * MS, ITTG_STATE_BLOCKED);
        add_state(stream, (ms + 7) * MS, (ms + 10) * MS, ITTG_STATE_RUNNING);
    }
    mark_frame(thread, 200, ITTG_FRAME_END, 0);
    note_times(thread, 200, 120, 0);

    g_autofree char *rows = table_text(capture, "causal", "kind, name, speedup_pct, gain_pct");
    assert_contains(rows, "task ai 50.0 35.0;");
    assert_contains(rows, "task ai 100.0 40.0;");
    assert_contains(rows, "function draw 50.0 15.0;");
    assert_contains(rows, "function walk 100.0 0.0;");
    assert_null(strstr(rows, "main"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(test_sampled_functions_around_a_wait_for_a_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
