/* Compiles, draws and the order of passes, on written captures. Every value is worked out by hand.
 */
#include "tests/unit/frame_events.h"
#include "tests/unit/pipeline_events.h"

static void a_shaders_time_goes_to_the_first_pipeline_that_has_it(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread, *loader = add_thread(capture->process);

    present_at(thread, 0, 0, 0);
    compile_in(loader, 1, 3, (struct compiled){1, "shader", .parts = {0}});
    compile_in(loader, 3, 8, (struct compiled){2, "unused", .parts = {0}});
    present_at(thread, 10, 0, 0);
    compile_in(thread, 11, 14, (struct compiled){4, "second", .parts = {1}});
    compile_in(loader, 11, 21, (struct compiled){3, "library", .parts = {1}});
    present_at(thread, 30, 0, 0);
    compile_in(thread, 31, 32, (struct compiled){5, "first", .parts = {3, 5, 99}});
    present_at(thread, 40, 0, 0);
    compile_in(thread, 41, 61, (struct compiled){5, "first", .flags = ITTG_COMPILE_AT_FIRST_USE});
    present_at(thread, 70, 0, 0);

    const char *columns = "name, compile, made, first_frame, first_draw_frame, draws, gpu";
    assert_table_ms(capture, "pipelines", columns,
                    "first 33 1 2 3 - -;unused 5 1 0 - - -;second 3 1 1 - - -;");
    select_part(capture, NULL, "3");
    assert_table_ms(capture, "pipelines", columns, "first 20 0 3 3 - -;");
}

static void one_call_shares_its_time_and_the_last_label_wins(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread, *earlier = add_thread(capture->process);

    begin_call(thread, MS, "compile");
    for (uint32_t object = 1; object <= 3; object++)
        mark_compile(thread, (struct compiled){object, "same code", .parts = {0}});
    end_span(thread, 13 * MS);
    rename_object(thread, 30 * MS, 2, "final");
    rename_object(earlier, 20 * MS, 2, "draft");

    assert_table_ms(capture, "pipelines", "name, compile, made", "same code 8 2;final 4 1;");
}

static void a_hitch_names_the_longest_compile(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    for (int64_t frame = 0, ms = 0; frame < 20; frame++, ms += 10) {
        present_at(thread, ms, ms, 0);
        if (frame != 12)
            continue;
        compile_in(thread, ms + 1, ms + 6, (struct compiled){1, "small", .parts = {0}});
        compile_in(thread, ms + 6, ms + 51, (struct compiled){2, "large", .parts = {0}});
        ms += 50;
    }
    assert_table_ms(capture, "hitches", "index, cause, cause_ns, cause_kind, object",
                    "12 compile 50 compile large;");
}

static void passes_are_numbered_up_to_a_limit_and_anew_outside_frames(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    struct ittg_name_facts facts = {ITTG_CATEGORY_GPU_PASS, .flags = ITTG_NAME_NUMBERED_BY_ORDER};
    uint32_t name = name_with_facts(thread->process, facts, "", "atlas");
    struct ittg_work_span spans[70];

    add_queue(thread->process, 1, 1, 64);
    for (uint32_t submit = 1; submit <= 2; submit++) {
        for (uint64_t i = 0; i < G_N_ELEMENTS(spans); i++)
            spans[i] =
                (struct ittg_work_span){submit * MS + 9 * i, submit * MS + 9 * i + 5, name, 0};
        add_submit(thread, submit * MS, 1, submit);
        add_work_spans(thread, 1, submit, submit * MS, 3 * MS, spans, G_N_ELEMENTS(spans));
    }
    g_autofree char *rows = table_text(capture, "gpu", "name, calls");
    assert_contains(rows, "atlas #64 and later 14;atlas 2;atlas #2 2;");
    assert_contains(rows, ";atlas #63 2;");
}

/* Each frame takes 20 ms, of which its thread waits that long for the GPU. It has 1,000 draws. */
static void add_frames(struct capture *capture, int64_t wait_ms, int64_t draw_ns, int64_t stamps_ms)
{
    struct thread *thread = capture->thread;

    add_queue(thread->process, 1, 1, 64);
    add_clock_pair(thread->process, 1, 0, 0);
    for (int64_t frame = 0; frame < 12; frame++) {
        present_at(thread, 20 * frame, frame * (20 - wait_ms), 0);
        submit_draws(thread, (struct timed_draws){(uint32_t)frame + 1, 20 * frame * MS + 1000, 1000,
                                                  draw_ns, stamps_ms * MS});
        if (wait_ms)
            wait_for_gpu(thread, 20 * frame + 20 - wait_ms, 20 * frame + 20);
    }
}

#define STAMP_TEST(name, wait_ms, draw_ns, stamps_ms, expected)                \
    static void name(void **state)                                             \
    {                                                                          \
        add_frames(*state, wait_ms, draw_ns, stamps_ms);                       \
        assert_table(*state, "verdicts", "bound, skewed_by_stamps", expected); \
    }

STAMP_TEST(stamps_may_hide_a_gpu_bound, 0, 12000, 10, "cpu 1;")
STAMP_TEST(stamps_leave_a_cpu_bound_that_is_clear, 0, 8000, 10, "cpu 0;")
STAMP_TEST(cheap_stamps_are_not_blamed_for_a_close_call, 0, 19500, 1, "cpu 0;")
STAMP_TEST(stamps_may_hide_a_cpu_bound, 7, 19900, 0, "gpu 1;")
STAMP_TEST(stamps_leave_a_gpu_bound_that_is_clear, 16, 19900, 0, "gpu 0;")

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_shaders_time_goes_to_the_first_pipeline_that_has_it),
        CAPTURE_TEST(one_call_shares_its_time_and_the_last_label_wins),
        CAPTURE_TEST(a_hitch_names_the_longest_compile),
        CAPTURE_TEST(passes_are_numbered_up_to_a_limit_and_anew_outside_frames),
        CAPTURE_TEST(stamps_may_hide_a_gpu_bound),
        CAPTURE_TEST(stamps_leave_a_cpu_bound_that_is_clear),
        CAPTURE_TEST(cheap_stamps_are_not_blamed_for_a_close_call),
        CAPTURE_TEST(stamps_may_hide_a_cpu_bound),
        CAPTURE_TEST(stamps_leave_a_gpu_bound_that_is_clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
