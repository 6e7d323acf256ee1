/* What the Vulkan layer plans to run around a program's command buffers. It needs no driver. */
#include "layer/submit_plan.h"
#include "tests/unit/unit.h"

#include <stdio.h>

static bool out_of_memory;
static struct ittg_vk_submit_plan plan;

void *__real_reallocarray(void *items, size_t count, size_t size);
void *__wrap_reallocarray(void *items, size_t count, size_t size);
void *__wrap_reallocarray(void *items, size_t count, size_t size)
{
    return out_of_memory ? NULL : __real_reallocarray(items, count, size);
}

static int reset(void **state)
{
    (void)state;
    ittg_vk_submit_plan_free(&plan);
    plan = (struct ittg_vk_submit_plan){0};
    out_of_memory = false;
    return 0;
}

/* Spells out the steps. A range is FIRST+COUNT, and "|" ends one of the layer's buffers. */
static void assert_steps(const char *expected)
{
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");
    for (uint32_t i = 0; i < plan.steps.count; i++) {
        const struct ittg_vk_step *step = &plan.steps.items[i];
        if (step->action == ITTG_VK_STEP_RESET)
            fprintf(out, "reset %u+%u ", step->slot, step->count);
        else if (step->action == ITTG_VK_STEP_RESET_OWN)
            fprintf(out, "reset own %u+%u ", step->own, step->count);
        else if (step->action == ITTG_VK_STEP_STAMP_OWN)
            fprintf(out, "stamp %u ", step->own);
        else if (step->action == ITTG_VK_STEP_COPY)
            fprintf(out, "copy %u+%u to %u ", step->slot, step->count, step->own);
        else if (step->action == ITTG_VK_STEP_COPY_OWN)
            fprintf(out, "copy own %u+%u ", step->own, step->count);
        else
            fputs("| ", out);
    }
    fclose(out);
    assert_string_equal(text, expected);
}

/* Spells out the marks: brackets for a span, and a stamp's slot, or "?" if it has none. */
static void assert_marks(const char *expected)
{
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof(text), "w");
    for (uint32_t i = 0; i < plan.marks.count; i++) {
        const struct ittg_gpu_mark *mark = &plan.marks.items[i];
        if (mark->kind != ITTG_GPU_MARK_STAMP)
            fputc(mark->kind == ITTG_GPU_MARK_BEGIN ? '(' : ')', out);
        else if (mark->slot == ITTG_GPU_NO_SLOT)
            fputc('?', out);
        else
            fprintf(out, "%u", mark->slot);
    }
    fclose(out);
    assert_string_equal(text, expected);
}

/* A buffer that holds one pass, which is stamped in the two slots. `marks` has room for four. */
static struct ittg_vk_cmd_buffer with_pass(struct ittg_gpu_mark *marks, uint32_t begin,
                                           uint32_t end)
{
    marks[0] = ITTG_GPU_BEGIN(ITTG_GPU_SPAN_PASS, 1);
    marks[1] = ITTG_GPU_STAMP(begin);
    marks[2] = ITTG_GPU_END(ITTG_GPU_SPAN_PASS, 0);
    marks[3] = ITTG_GPU_STAMP(end);
    return (struct ittg_vk_cmd_buffer){.recording = {ITTG_VK_PASS_OUTSIDE, .has_stamps = true},
                                       .marks = {marks, 4, 4}};
}

static void each_buffer_is_stamped_and_all_results_are_copied_at_the_end(void **state)
{
    (void)state;
    struct ittg_gpu_mark marks[2][4];
    struct ittg_vk_cmd_buffer a = with_pass(marks[0], 64, 65), b = with_pass(marks[1], 96, 97);
    struct ittg_vk_planned_buffer buffers[] = {{.state = &a}, {.state = &b}};
    ittg_vk_submit_plan_add_batch(&plan, buffers, 2, true);
    assert_steps("reset own 0+3 reset 64+2 reset 96+2 stamp 0 | stamp 1 | "
                 "stamp 2 copy own 0+3 copy 64+2 to 3 copy 96+2 to 5 | ");
    assert_marks("(0(3)4)(1(5)6)2");
    assert_int_equal(plan.own_count, 7);
    assert_true(buffers[0].insert_before && !buffers[0].insert_after);
    assert_true(buffers[1].insert_before && buffers[1].insert_after);
}

static void nothing_goes_where_a_pass_may_be_suspended(void **state)
{
    (void)state;
    struct ittg_vk_cmd_buffer suspends = {.recording.place = ITTG_VK_PASS_SUSPENDED}, empty = {0},
                              ends = {.recording.place = ITTG_VK_PASS_OUTSIDE};
    struct ittg_vk_planned_buffer buffers[] = {{.state = &suspends},
                                               {.state = &empty},
                                               {.state = &ends},
                                               {.state = NULL},
                                               {.state = &ends}};
    ittg_vk_submit_plan_add_batch(&plan, buffers, 5, true);
    for (int i = 0; i < 5; i++)
        assert_int_equal(buffers[i].insert_before, i == 0 || i == 3);
}

static void a_buffer_that_runs_twice_is_copied_and_reset_in_between(void **state)
{
    (void)state;
    struct ittg_gpu_mark marks[4];
    struct ittg_vk_cmd_buffer twice = with_pass(marks, 64, 65);
    twice.recording.simultaneous = true;
    struct ittg_vk_planned_buffer buffers[] = {{.state = &twice}, {.state = &twice}};
    ittg_vk_submit_plan_add_batch(&plan, buffers, 2, true);
    assert_steps("reset own 0+2 reset 64+2 stamp 0 | stamp 1 copy own 0+2 copy 64+2 to 2 | "
                 "reset own 4+2 reset 64+2 stamp 4 | stamp 5 copy own 4+2 copy 64+2 to 6 | ");
}

static void a_range_stays_within_a_page_and_a_block(void **state)
{
    (void)state;
    struct ittg_gpu_mark marks[4];
    struct ittg_vk_cmd_buffer buffer = with_pass(marks, ITTG_VK_PAGE_SLOTS - 1, ITTG_VK_PAGE_SLOTS);
    plan.own_count = ITTG_VK_BLOCK_SLOTS - 1;
    ittg_vk_submit_plan_add_batch(&plan, &(struct ittg_vk_planned_buffer){.state = &buffer}, 1,
                                  true);
    assert_steps("reset own 31+1 reset own 32+1 reset 4095+1 reset 4096+1 stamp 31 | stamp 32 "
                 "copy own 31+1 copy own 32+1 copy 4095+1 to 33 copy 4096+1 to 34 | ");
}

static void all_views_of_a_stamp_are_reset_and_the_first_is_copied(void **state)
{
    (void)state;
    struct ittg_gpu_mark marks[4];
    struct ittg_vk_cmd_buffer buffer = with_pass(marks, 64, ITTG_GPU_NO_SLOT);
    marks[1].slot_count = 3;
    ittg_vk_submit_plan_add_batch(&plan, &(struct ittg_vk_planned_buffer){.state = &buffer}, 1,
                                  true);
    assert_steps("reset own 0+2 reset 64+3 stamp 0 | stamp 1 copy own 0+2 copy 64+1 to 2 | ");
    assert_marks("(0(2)?)1");
}

static void an_untimed_batch_is_only_reset(void **state)
{
    (void)state;
    struct ittg_gpu_mark marks[4];
    struct ittg_vk_cmd_buffer buffer = with_pass(marks, 64, 65);
    struct ittg_vk_planned_buffer planned = {.state = &buffer};
    ittg_vk_submit_plan_begin(&plan, true);
    ittg_vk_submit_plan_add_batch(&plan, &planned, 1, true);
    assert_steps("reset 64+2 | ");
    assert_marks("(?)??");
    assert_int_equal(plan.own_count, 0);
    assert_true(planned.insert_before && !planned.insert_after);
}

static void a_plan_says_when_memory_ran_out_and_can_begin_again(void **state)
{
    (void)state;
    struct ittg_vk_planned_buffer unknown = {0};
    out_of_memory = true;
    ittg_vk_submit_plan_add_mark(&plan, ITTG_GPU_POINT(1));
    assert_true(plan.out_of_memory);
    assert_int_equal(plan.marks.count, 0);

    ittg_vk_submit_plan_begin(&plan, false);
    out_of_memory = false;
    ittg_vk_submit_plan_add_batch(&plan, &unknown, 1, false);
    assert_false(plan.out_of_memory);
    assert_marks("01");

    /* Now the marks still fit, and the steps do not. */
    out_of_memory = true;
    ittg_vk_submit_plan_add_batch(&plan, &unknown, 1, false);
    assert_true(plan.out_of_memory);
    assert_marks("0123");
}

#define TEST(name) cmocka_unit_test_teardown(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_buffer_is_stamped_and_all_results_are_copied_at_the_end),
        TEST(nothing_goes_where_a_pass_may_be_suspended),
        TEST(a_buffer_that_runs_twice_is_copied_and_reset_in_between),
        TEST(a_range_stays_within_a_page_and_a_block),
        TEST(all_views_of_a_stamp_are_reset_and_the_first_is_copied),
        TEST(an_untimed_batch_is_only_reset),
        TEST(a_plan_says_when_memory_ran_out_and_can_begin_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
