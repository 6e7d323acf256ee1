/* Which of the time between GL stamps is GPU work. */
#include "tests/unit/frame_events.h"

#define FIGURES "gpu_busy, gpu_sure, bound"
#define MOST_STAMPS 4

struct stamp {
    enum ittg_stamp_kind kind;
    int64_t issued_ms, taken_ms;
    const char *pass; /* It ends here, and began at the stamp before. NULL for none. */
};

/* One frame of 20 ms, whose submission's first stamp is issued and taken at 1. */
struct gl_frame {
    int64_t running_ms, submit_ms;
    struct stamp stamps[MOST_STAMPS];
    int64_t upload_ms[2];
};

static void add_upload(struct thread *thread, const int64_t ms[2])
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, .flags = ITTG_NAME_MAY_STALL};

    begin_named(thread, ms[0] * MS, name_with_facts(thread->process, facts, "gl", "glBufferData"));
    end_span(thread, ms[1] * MS);
}

static void write_gl_frame(struct capture *capture, struct gl_frame frame)
{
    struct thread *thread = capture->thread;
    struct ittg_work_span spans[MOST_STAMPS + 1];
    uint64_t before = MS;
    uint32_t count = 0;

    add_gpu_track(capture->process, 1, 1, 64, ITTG_QUEUE_CONTEXT);
    add_clock_pair(capture->process, 1, 0, 0);
    present_at(thread, 0, 0, 0);
    if (frame.upload_ms[1])
        add_upload(thread, frame.upload_ms);
    add_submit(thread, frame.submit_ms * MS, 1, 1);
    for (; count < MOST_STAMPS && frame.stamps[count].taken_ms; count++) {
        const struct stamp *stamp = &frame.stamps[count];
        uint64_t ticks = cpu_ticks(stamp->issued_ms * MS) - cpu_ticks(MS);
        spans[count] = (struct ittg_work_span){
            before, (uint64_t)stamp->taken_ms * MS,
            stamp->pass ? name_id(capture->process, ITTG_CATEGORY_GPU_PASS, "", stamp->pass) : 0,
            stamp->kind ? ittg_issue_of(stamp->kind, ticks) : 0};
        before = spans[count].end_ticks;
    }
    spans[count] = spans[count - 1];
    spans[count].begin_ticks = MS;
    spans[count].name = name_id(capture->process, ITTG_CATEGORY_GPU_SUBMIT, "", "swap");
    add_work_spans(thread, 1, 1, MS, 40 * MS, spans, count + 1);
    present_at(thread, 20, frame.running_ms, 0);
}

/* An issue's time is rounded down to a unit, which adds under a microsecond to what follows it. */
static void assert_ms(struct capture *capture, const char *table, const char *columns,
                      const char *expected)
{
    g_autofree char *text = table_text(capture, table, columns);
    g_autoptr(GRegex) millions = g_regex_new("(?<=[0-9])000[0-9]{3}\\b", 0, 0, NULL);
    g_autofree char *actual = g_regex_replace_literal(millions, text, -1, 0, "", 0, NULL);

    assert_string_equal(actual, expected);
}

static void a_limiters_sleep_is_no_part_of_work_that_was_held(void **state)
{
    write_gl_frame(*state, (struct gl_frame){2, 17, .stamps = {{ITTG_STAMP_HELD, 17, 19, "pass"}}});
    assert_ms(*state, "frames", FIGURES, "2 2 idle;");
    assert_ms(*state, "submits", "gpu_start, gpu_duration", "17 2;");
}

static void the_threads_own_work_is_no_part_of_it_either(void **state)
{
    write_gl_frame(*state,
                   (struct gl_frame){18, 18, .stamps = {{ITTG_STAMP_HELD, 18, 19, "pass"}}});
    assert_ms(*state, "frames", FIGURES, "1 1 cpu;");
}

static void idle_time_between_passes_is_in_no_total(void **state)
{
    write_gl_frame(*state, (struct gl_frame){3, 17,
                                             .stamps = {{ITTG_STAMP_HELD, 2, 5, "scene"},
                                                        {ITTG_STAMP_AFTER_NOTHING, 14, 15, NULL},
                                                        {ITTG_STAMP_HELD, 17, 19, "post"}}});
    assert_ms(*state, "frames", FIGURES, "5 5 idle;");
    assert_ms(*state, "gpu", "name, total, self, max", "swap 5 0 5;scene 3 3 3;post 2 2 2;");
}

/* The thread sleeps in the draw of a light pass until the heavy one before it is done. */
static void work_that_was_handed_over_counts_while_the_thread_sleeps(void **state)
{
    write_gl_frame(*state, (struct gl_frame){2, 18,
                                             .stamps = {{ITTG_STAMP_HELD, 2, 18, "scene"},
                                                        {ITTG_STAMP_HELD, 18, 19, "post"}}});
    assert_ms(*state, "frames", FIGURES, "17 17 gpu;");
}

/* A full batch goes to the GPU early. The last stamp but one is issued at 3, and held until 17. */
static void a_time_that_is_mostly_in_doubt_is_null(void **state)
{
    write_gl_frame(*state, (struct gl_frame){3, 17,
                                             .stamps = {{ITTG_STAMP_ISSUED, 1, 2, "shadow"},
                                                        {ITTG_STAMP_ISSUED, 3, 18, "scene"},
                                                        {ITTG_STAMP_ISSUED, 17, 19, "post"}}});
    assert_ms(*state, "frames", FIGURES, "- 3 idle;");
}

static void a_driver_that_starts_at_once_has_only_its_lead_in_doubt(void **state)
{
    write_gl_frame(*state, (struct gl_frame){3, 12,
                                             .stamps = {{ITTG_STAMP_ISSUED, 3, 11, "scene"},
                                                        {ITTG_STAMP_ISSUED, 12, 20, "post"}}});
    assert_ms(*state, "frames", FIGURES, "19 16 gpu;");
}

static void work_that_was_flushed_is_sure_however_late_the_call(void **state)
{
    write_gl_frame(*state, (struct gl_frame){2, 10,
                                             .stamps = {{ITTG_STAMP_FLUSHED, 1, 18, "compute"},
                                                        {ITTG_STAMP_ISSUED, 10, 19, "post"}}});
    assert_ms(*state, "frames", FIGURES, "18 18 gpu;");
}

static void a_thread_that_blocks_in_an_upload_shows_the_gpu_at_work(void **state)
{
    write_gl_frame(*state,
                   (struct gl_frame){1, 18, {{ITTG_STAMP_ISSUED, 18, 19, "pass"}}, {2, 18}});
    assert_ms(*state, "frames", FIGURES, "18 17 gpu;");
}

static void one_that_runs_in_it_does_not(void **state)
{
    write_gl_frame(*state,
                   (struct gl_frame){20, 18, {{ITTG_STAMP_ISSUED, 18, 19, "pass"}}, {2, 18}});
    assert_ms(*state, "frames", FIGURES, "- 1 cpu;");
}

static void with_no_issues_only_the_time_after_the_call_is_sure(void **state)
{
    write_gl_frame(*state,
                   (struct gl_frame){18, 18, .stamps = {{ITTG_STAMP_UNKNOWN, 0, 19, "pass"}}});
    assert_ms(*state, "frames", FIGURES, "- 1 cpu;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_limiters_sleep_is_no_part_of_work_that_was_held),
        CAPTURE_TEST(the_threads_own_work_is_no_part_of_it_either),
        CAPTURE_TEST(idle_time_between_passes_is_in_no_total),
        CAPTURE_TEST(work_that_was_handed_over_counts_while_the_thread_sleeps),
        CAPTURE_TEST(a_time_that_is_mostly_in_doubt_is_null),
        CAPTURE_TEST(a_driver_that_starts_at_once_has_only_its_lead_in_doubt),
        CAPTURE_TEST(work_that_was_flushed_is_sure_however_late_the_call),
        CAPTURE_TEST(a_thread_that_blocks_in_an_upload_shows_the_gpu_at_work),
        CAPTURE_TEST(one_that_runs_in_it_does_not),
        CAPTURE_TEST(with_no_issues_only_the_time_after_the_call_is_sure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
