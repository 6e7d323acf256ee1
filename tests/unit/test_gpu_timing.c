/* The GPU timing core, with this file in place of the recorder and of a driver. */
#include "runtime/gpu_timing.h"
#include "runtime/runtime.h"
#include "tests/unit/unit.h"

#define MAX_SPANS 1024
#define MISSING 999999u /* The slot whose timestamp cannot be read. Any other reads as itself. */

#define STAMP ITTG_GPU_STAMP
#define UNASKED ITTG_GPU_STAMP(ITTG_GPU_NO_SLOT)
#define GAP ((struct ittg_gpu_mark){.kind = ITTG_GPU_MARK_GAP})
#define BEGIN(kind, name) ITTG_GPU_BEGIN(ITTG_GPU_SPAN_##kind, name)
#define END(kind) ITTG_GPU_END(ITTG_GPU_SPAN_##kind, 0)

static struct {
    struct ittg_gpu_timing timing;
    uint64_t first_tick;
    uint32_t submissions, reads, records, count;
    uint64_t lost;
    struct ittg_work_span spans[MAX_SPANS];
    struct ittg_work_record works[MAX_SPANS];
    uint32_t first_of_record;
    struct ittg_draw_facts draws[MAX_SPANS]; /* Beside the spans. */
} seen;

void ittg_emit_work(const struct ittg_work_record *work, const struct ittg_work_span *spans,
                    size_t span_count)
{
    assert_in_range(span_count, 1, 64);
    seen.records++;
    seen.first_of_record = seen.count;
    for (size_t i = 0; i < span_count; i++) {
        seen.works[seen.count] = *work;
        seen.spans[seen.count++] = spans[i];
    }
}

void ittg_emit_draws(const struct ittg_work_record *work, const struct ittg_draw_facts *draws,
                     size_t count)
{
    assert_int_equal(work->number, seen.works[seen.count - 1].number);
    for (size_t i = 0; i < count; i++)
        seen.draws[seen.first_of_record + draws[i].span] = draws[i];
}

void ittg_emit_lost(uint64_t events)
{
    seen.lost += events;
}

static bool read_stamp(void *source, uint32_t slot, uint64_t *ticks)
{
    assert_ptr_equal(source, &seen);
    seen.reads++;
    *ticks = seen.first_tick + slot;
    return slot != MISSING;
}

static void submit(const struct ittg_gpu_mark *marks, uint32_t count)
{
    const struct ittg_work_record work = {1000, 2000, .track = 7, .number = ++seen.submissions};
    ittg_gpu_timing_add_submission(&seen.timing, &work, marks, count, read_stamp, &seen);
}

#define SUBMIT(...)                                          \
    do {                                                     \
        const struct ittg_gpu_mark listed[] = {__VA_ARGS__}; \
        submit(listed, sizeof(listed) / sizeof(listed[0]));  \
    } while (0)

#define assert_span(index, its_name, begin, end)                \
    do {                                                        \
        assert_int_equal(seen.spans[index].name, its_name);     \
        assert_int_equal(seen.spans[index].begin_ticks, begin); \
        assert_int_equal(seen.spans[index].end_ticks, end);     \
    } while (0)

#define assert_totals(span_count, lost_events)    \
    do {                                          \
        assert_int_equal(seen.count, span_count); \
        assert_int_equal(seen.lost, lost_events); \
    } while (0)

static int reset(void **state)
{
    (void)state;
    memset(&seen, 0, sizeof(seen));
    return 0;
}

static void a_mark_takes_the_next_stamp_or_else_the_last(void **state)
{
    (void)state;
    SUBMIT(BEGIN(SUBMIT, 1), STAMP(10), BEGIN(PASS, 2), ITTG_GPU_POINT(3), STAMP(20), END(PASS),
           STAMP(30), STAMP(40), END(SUBMIT));
    assert_totals(3, 0);
    assert_span(0, 3, 20, 20);
    assert_span(1, 2, 20, 30);
    assert_span(2, 1, 10, 40);
    assert_int_equal(seen.reads, 4);
    assert_int_equal(seen.records, 1);
    assert_memory_equal(&seen.works[0], (&(struct ittg_work_record){1000, 2000, 7, 1}),
                        sizeof(seen.works[0]));
}

static void spans_of_one_kind_nest_and_those_of_two_overlap(void **state)
{
    (void)state;
    SUBMIT(BEGIN(LABEL, 1), STAMP(10), BEGIN(LABEL, 2), STAMP(20), BEGIN(PASS, 3), STAMP(30),
           END(LABEL), STAMP(40), END(LABEL), STAMP(50), END(PASS), STAMP(60));
    assert_totals(3, 0);
    assert_span(0, 2, 20, 40);
    assert_span(1, 1, 10, 50);
    assert_span(2, 3, 30, 60);
}

static void an_end_may_name_its_span(void **state)
{
    (void)state;
    SUBMIT(BEGIN(PASS, 1), STAMP(10), ITTG_GPU_END(ITTG_GPU_SPAN_PASS, 2), STAMP(20));
    assert_span(0, 2, 10, 20);
}

static void a_label_belongs_to_the_submission_in_which_it_ends(void **state)
{
    (void)state;
    SUBMIT(BEGIN(LABEL, 1), BEGIN(LABEL, 2), STAMP(10));
    assert_int_equal(seen.records, 0);
    SUBMIT(STAMP(20), END(LABEL), STAMP(30));
    SUBMIT(STAMP(40));
    ittg_gpu_timing_add_late_mark(&seen.timing, END(LABEL));
    assert_totals(2, 0);
    assert_span(0, 2, 10, 30);
    assert_span(1, 1, 10, 40);
    assert_int_equal(seen.works[0].number, 2);
    assert_int_equal(seen.works[1].number, 3);
}

static void facts_stay_with_their_draws_across_records_and_losses(void **state)
{
    (void)state;
    static struct ittg_gpu_mark room[200 * (ITTG_GPU_DRAW_END_MARKS + 4)];
    ittg_gpu_marks marks = {room, 0, sizeof(room) / sizeof(room[0])};
    for (uint32_t i = 1; i <= 200; i++) {
        room[marks.count++] = ITTG_GPU_POINT(1000);
        room[marks.count++] = BEGIN(COMMAND, 0);
        room[marks.count++] = STAMP(2 * i);
        ittg_gpu_marks_end_draw(&marks, i,
                                &(struct ittg_draw_facts){i + 1, i + 2, i + 3, i + 4, i % 5, 0});
        room[marks.count++] = STAMP(i % 10 ? 2 * i + 1 : MISSING);
    }
    submit(room, marks.count);
    assert_totals(200 + 180, 2 * 20);
    for (uint32_t s = 0; s < seen.count; s++) {
        uint32_t i = seen.spans[s].name;
        struct ittg_draw_facts wanted = {i + 1, i + 2, i + 3, i + 4, i % 5, s % 64};
        assert_memory_equal(&seen.draws[s], i == 1000 ? &(struct ittg_draw_facts){0} : &wanted,
                            sizeof(wanted));
    }
}

static void many_spans_take_several_records(void **state)
{
    static const uint32_t counts[] = {63, 64, 65, 128, 200};
    static struct ittg_gpu_mark marks[4 * 200];
    for (size_t c = 0; c < sizeof(counts) / sizeof(counts[0]); c++) {
        reset(state);
        struct ittg_gpu_mark *mark = marks;
        for (uint32_t i = 0; i < counts[c]; i++) {
            *mark++ = BEGIN(COMMAND, i + 1);
            *mark++ = STAMP(2 * i);
            *mark++ = END(COMMAND);
            *mark++ = STAMP(2 * i + 1);
        }
        submit(marks, 4 * counts[c]);
        assert_totals(counts[c], 0);
        assert_int_equal(seen.records, (counts[c] + 63) / 64);
        for (uint32_t i = 0; i < counts[c]; i++)
            assert_span(i, i + 1, 2 * i, 2 * i + 1);
    }
}

static void a_missing_timestamp_loses_only_the_spans_that_need_it(void **state)
{
    (void)state;
    SUBMIT(BEGIN(SUBMIT, 1), BEGIN(PASS, 2), STAMP(10), END(PASS), BEGIN(PASS, 3), STAMP(MISSING),
           END(PASS), END(SUBMIT), STAMP(30));
    assert_totals(1, 4);
    assert_span(0, 1, 10, 30);
}

static void what_was_never_asked_for_is_not_lost(void **state)
{
    (void)state;
    SUBMIT(BEGIN(LABEL, 1), UNASKED, END(LABEL), BEGIN(LABEL, 2), STAMP(10), END(LABEL),
           ITTG_GPU_POINT(3), UNASKED);
    SUBMIT(BEGIN(LABEL, 4), UNASKED, END(LABEL), BEGIN(LABEL, 5), STAMP(MISSING), END(LABEL),
           UNASKED);
    assert_totals(0, 0);
    assert_int_equal(seen.reads, 2);
}

static void marks_after_a_gap_have_no_time(void **state)
{
    (void)state;
    SUBMIT(BEGIN(QUEUE_LABEL, 1), BEGIN(QUEUE_LABEL, 2), STAMP(10), STAMP(20), END(QUEUE_LABEL),
           GAP, END(QUEUE_LABEL));
    ittg_gpu_timing_add_late_mark(&seen.timing, BEGIN(QUEUE_LABEL, 3));
    SUBMIT(STAMP(30), END(QUEUE_LABEL));
    assert_totals(1, 0);
    assert_span(0, 2, 10, 20);
}

static void a_stray_end_disturbs_nothing(void **state)
{
    (void)state;
    SUBMIT(BEGIN(PASS, 1), END(LABEL), BEGIN(LABEL, 2), STAMP(10), END(LABEL), END(LABEL),
           STAMP(20));
    assert_totals(1, 0);
    assert_span(0, 2, 10, 20);
}

static void past_the_greatest_depth_the_outermost_spans_are_lost(void **state)
{
    (void)state;
    const uint32_t depth = ITTG_GPU_MAX_OPEN_SPANS + 3;
    for (uint32_t i = 1; i <= depth; i++)
        SUBMIT(BEGIN(LABEL, i), STAMP(i));
    for (uint32_t i = 0; i < depth + 1; i++)
        SUBMIT(END(LABEL), STAMP(500));
    assert_totals(ITTG_GPU_MAX_OPEN_SPANS, 2 * 3);
    for (uint32_t i = 0; i < ITTG_GPU_MAX_OPEN_SPANS; i++)
        assert_span(i, depth - i, depth - i, 500);
}

static void the_depth_and_the_ticks_may_wrap(void **state)
{
    (void)state;
    seen.timing.open[ITTG_GPU_SPAN_LABEL].depth = UINT32_MAX;
    seen.first_tick = UINT64_MAX;
    SUBMIT(BEGIN(LABEL, 1), STAMP(0), BEGIN(LABEL, 2), STAMP(1), END(LABEL), END(LABEL), STAMP(6));
    assert_totals(2, 0);
    assert_span(0, 2, 0, 5);
    assert_span(1, 1, UINT64_MAX, 5);
}

static void a_jump_of_the_clock_loses_the_open_spans(void **state)
{
    (void)state;
    SUBMIT(BEGIN(LABEL, 1), BEGIN(COMMAND, 2), BEGIN(SUBMIT, 3), STAMP(10));
    ittg_gpu_timing_lose_open_spans(&seen.timing);
    SUBMIT(BEGIN(LABEL, 4), STAMP(20), END(LABEL), END(LABEL), END(COMMAND), END(SUBMIT),
           STAMP(30));
    assert_totals(1, 6);
    assert_span(0, 4, 20, 30);
}

static void a_mark_can_share_the_latest_stamp(void **state)
{
    (void)state;
    struct ittg_gpu_mark items[5] = {STAMP(10)};
    ittg_gpu_marks marks = {items, 1, 5};
    ittg_gpu_marks_share_stamp(&marks, BEGIN(PASS, 1));
    items[marks.count++] = STAMP(20);
    ittg_gpu_marks_share_stamp(&marks, END(PASS));
    items[marks.count++] = STAMP(30);
    submit(marks.items, marks.count);
    assert_totals(1, 0);
    assert_span(0, 1, 10, 20);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_mark_takes_the_next_stamp_or_else_the_last),
        TEST(spans_of_one_kind_nest_and_those_of_two_overlap),
        TEST(an_end_may_name_its_span),
        TEST(a_label_belongs_to_the_submission_in_which_it_ends),
        TEST(facts_stay_with_their_draws_across_records_and_losses),
        TEST(many_spans_take_several_records),
        TEST(a_missing_timestamp_loses_only_the_spans_that_need_it),
        TEST(what_was_never_asked_for_is_not_lost),
        TEST(marks_after_a_gap_have_no_time),
        TEST(a_stray_end_disturbs_nothing),
        TEST(past_the_greatest_depth_the_outermost_spans_are_lost),
        TEST(the_depth_and_the_ticks_may_wrap),
        TEST(a_jump_of_the_clock_loses_the_open_spans),
        TEST(a_mark_can_share_the_latest_stamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
