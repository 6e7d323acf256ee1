/* GPU work: its place on the CPU's clock, its link to a submit call, and its figures. */
#include "analysis/query.h"
#include "tests/unit/capture_fixture.h"

#define SUBMIT ITTG_CATEGORY_GPU_SUBMIT
#define COMMANDS ITTG_CATEGORY_GPU_COMMAND_BUFFER
#define LABEL ITTG_CATEGORY_GPU_LABEL
#define PASS ITTG_CATEGORY_GPU_PASS

#define LINKS "submit, gpu_start, gpu_end"
#define LAP_36 (UINT64_C(1) << 36)

/* Its ticks are the capture's nanoseconds. */
static void add_plain_queue(struct process *process, uint32_t id)
{
    add_queue(process, id, 1, 64);
    add_clock_pair(process, id, 0, 0);
}

/* A submit call, and work with nothing in it. */
static void submit_work(struct thread *thread, uint32_t queue, uint32_t number, int64_t submit_ns,
                        int64_t seen_ns, uint64_t begin_ticks, uint64_t end_ticks)
{
    add_submit(thread, submit_ns, queue, number);
    add_work(thread,
             (struct gpu_work){
                 queue, number, submit_ns, seen_ns, {{begin_ticks, end_ticks, SUBMIT, "s"}}});
}

static void work_finds_its_call_across_threads_and_queues(void **state)
{
    struct capture *capture = *state;
    struct thread *first = capture->thread, *second = add_thread(capture->process);

    add_plain_queue(capture->process, 1);
    add_plain_queue(capture->process, 2);
    add_submit(second, 10, 1, 1);
    add_submit(first, 20, 2, 1);
    add_submit(first, 30, 1, 2);
    add_submit(second, 40, 1, 3);
    add_work(first, (struct gpu_work){1, 2, 30, 900, {{200, 260, SUBMIT, "s"}}});
    add_work(second, (struct gpu_work){2, 1, 20, 900, {{50, 500, SUBMIT, "s"}}});
    add_work(second, (struct gpu_work){1, 1, 10, 900, {{100, 200, SUBMIT, "s"}}});

    assert_table(capture, "submits", "tid, queue, " LINKS,
                 "102 queue1 10 100 200;101 queue2 20 50 500;101 queue1 30 200 260;"
                 "102 queue1 40 - -;");

    const struct ittg_timeline *timeline = capture->timeline;
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        const struct ittg_lane *calls = timeline->tracks[submit->thread].lanes;
        assert_int_equal(calls->spans[ittg_lane_find_span(calls, 0, submit->submit_ns)].submit, i);
        assert_int_equal(timeline->submits[i].gpu_lane, i < 3 ? 0 : ITTG_NO_INDEX);
    }
}

static void processes_number_their_queues_and_frames_apart(void **state)
{
    struct capture *capture = *state;
    struct thread *child = add_thread(add_process(capture, 200, "child"));

    add_plain_queue(capture->process, 1);
    add_plain_queue(child->process, 1);
    add_present(capture->thread, 0, "vulkan", "window");
    submit_work(capture->thread, 1, 1, 20, 900, 30, 40);
    submit_work(child, 1, 1, 10, 900, 50, 90);
    add_present(capture->thread, 100, "vulkan", "window");

    assert_table(capture, "submits", "pid, frame, " LINKS, "200 - 10 50 90;100 0 20 30 40;");
    assert_table(capture, "frames", "gpu_busy", "10;");
}

static void frame_is_charged_the_union_of_what_it_submitted(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_plain_queue(capture->process, 1);
    add_plain_queue(capture->process, 2);
    for (int64_t ns = 0; ns <= 300; ns += 100)
        add_present(thread, ns, "vulkan", "window");
    submit_work(thread, 1, 1, 10, 900, 20, 60);
    submit_work(thread, 2, 1, 20, 900, 40, 70);
    submit_work(thread, 1, 2, 99, 900, 150, 180);
    submit_work(thread, 1, 3, 100, 900, 180, 185);
    add_submit(thread, 250, 1, 4);

    assert_table(capture, "frames", "gpu_busy", "80;5;-;");
    select_part(capture, NULL, "0");
    assert_table(capture, "gpu", "calls, total", "3 100;");
}

static void nested_work_has_total_and_self_times(void **state)
{
    struct capture *capture = *state;

    add_plain_queue(capture->process, 1);
    add_submit(capture->thread, 10, 1, 1);
    add_work(
        capture->thread,
        (struct gpu_work){1, 1, 10, 900, {{130, 150, PASS, "light"}, {150, 450, PASS, "heavy"}}});
    add_work(capture->thread, (struct gpu_work){1,
                                                1,
                                                10,
                                                901,
                                                {{120, 460, LABEL, "scene"},
                                                 {110, 480, COMMANDS, "draw"},
                                                 {100, 500, SUBMIT, "s"}}});

    assert_table(capture, "gpu", "kind, name, calls, total, self",
                 "submit s 1 400 30;command_buffer draw 1 370 30;label scene 1 340 20;"
                 "pass heavy 1 300 300;pass light 1 20 20;");
    assert_table(capture, "summary", "events", "12;");
}

static void spans_with_equal_bounds_charge_the_innermost(void **state)
{
    struct capture *capture = *state;

    add_plain_queue(capture->process, 1);
    add_work(capture->thread, (struct gpu_work){1,
                                                1,
                                                10,
                                                900,
                                                {{100, 200, PASS, "a"},
                                                 {100, 200, LABEL, "b"},
                                                 {100, 200, LABEL, "c"},
                                                 {100, 200, COMMANDS, "secondary"},
                                                 {100, 200, COMMANDS, "primary"},
                                                 {100, 200, SUBMIT, "s"}}});

    assert_table(capture, "gpu", "name, total, self",
                 "a 100 100;b 100 0;c 100 0;secondary 100 0;primary 100 0;s 100 0;");
}

static void label_belongs_to_the_submission_in_which_it_began(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    add_plain_queue(capture->process, 1);
    for (int64_t ns = 0; ns <= 200; ns += 100)
        add_present(thread, ns, "vulkan", "window");
    submit_work(thread, 1, 1, 10, 900, 20, 60);
    add_submit(thread, 110, 1, 2);
    add_work(thread, (struct gpu_work){
                         1, 2, 110, 900, {{30, 140, LABEL, "long"}, {120, 150, SUBMIT, "s"}}});

    assert_table(capture, "submits", LINKS, "10 20 60;110 120 150;");
    select_part(capture, NULL, "0");
    assert_table(capture, "gpu", "name, total", "long 110;s 40;");
    select_part(capture, NULL, "1");
    assert_table(capture, "gpu", "name, total", "s 30;");
}

/* Work that lasts 2000 ticks of 50 ns, and starts as it is submitted. The first straddles a wrap,
 * and the counter laps twice more, unseen, before the second. */
static void submit_across_wraps(struct capture *capture)
{
    uint64_t later_ticks = 2 * LAP_36 + 5000;
    int64_t later_ns = (int64_t)(later_ticks + 1000) * 50;

    add_queue(capture->process, 1, 50, 36);
    submit_work(capture->thread, 1, 1, 0, MS, LAP_36 - 1000, 1000);
    submit_work(capture->thread, 1, 2, later_ns, later_ns + MS, 5000, 7000);
    assert_int_equal(later_ns, 6871947973600);
}

#define ACROSS_WRAPS "0 0 100000;6871947973600 6871947973600 6871948073600;"

static void calibrated_counter_may_wrap_at_36_bits(void **state)
{
    struct capture *capture = *state;

    submit_across_wraps(capture);
    add_clock_pair(capture->process, 1, LAP_36 - 3000, -100 * US);
    assert_table(capture, "submits", LINKS, ACROSS_WRAPS);
    assert_null(capture->timeline->warnings[0]);
}

static void uncalibrated_counter_may_wrap_at_36_bits(void **state)
{
    submit_across_wraps(*state);
    assert_table(*state, "submits", LINKS, ACROSS_WRAPS);
}

static void noise_never_puts_work_before_its_call(void **state)
{
    struct capture *capture = *state;

    add_plain_queue(capture->process, 1);
    submit_work(capture->thread, 1, 1, 100, 900, 70, 170);
    submit_work(capture->thread, 1, 2, 110, 900, 180, 200);

    assert_table(capture, "submits", LINKS, "100 100 200;110 200 220;");
}

/* In each group of four, the first finds the GPU idle and starts 20 µs after its call. The others
 * wait for up to 6 ms behind it. The GPU's counter runs 50 ppm slow. */
static int64_t true_submit_ns(int64_t i)
{
    return i / 4 * 16 * MS + i % 4 * MS;
}

static int64_t true_begin_ns(int64_t i)
{
    return i / 4 * 16 * MS + i % 4 * 3 * MS + 20 * US;
}

static void assert_placed_by_submissions(struct capture *capture, const char *reason)
{
    const int64_t count = 4000;

    add_queue(capture->process, 1, 1, 64);
    for (int64_t i = 0; i < count; i++) {
        uint64_t ticks = (uint64_t)(77 * SECONDS + true_begin_ns(i) - true_begin_ns(i) / 20000);
        submit_work(capture->thread, 1, (uint32_t)i + 1, true_submit_ns(i),
                    true_submit_ns(i) + 16 * MS, ticks, ticks + 2 * MS);
    }

    const struct ittg_timeline *timeline = load(capture);
    assert_warned(capture, reason);
    assert_true(timeline->complete);
    assert_int_equal(timeline->submit_count, count);
    for (int64_t i = 0; i < count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        assert_true(timeline->tracks[submit->queue].approximate);
        assert_true(submit->gpu_begin_ns >= submit->submit_ns);
        assert_near(submit->gpu_begin_ns - ORIGIN_NS, true_begin_ns(i), 25 * US);
        assert_int_equal(submit->gpu_end_ns - submit->gpu_begin_ns, 2 * MS);
    }
}

static void clock_with_no_pairs_is_placed_by_its_submissions(void **state)
{
    assert_placed_by_submissions(*state, "offers no clock calibration");
}

static void clock_with_false_pairs_is_placed_by_its_submissions(void **state)
{
    struct capture *capture = *state;

    add_clock_pair(capture->process, 1, 0, 0);
    assert_placed_by_submissions(capture, "contradicts its timestamps");
}

static void work_whose_call_was_lost_still_counts(void **state)
{
    struct capture *capture = *state;

    make_ring(capture);
    add_plain_queue(capture->process, 1);
    add_submit(capture->thread, 10, 1, 1);
    erase_chunk(capture, next_chunk(capture->thread));
    add_work(capture->thread, (struct gpu_work){1, 1, 10, 900, {{100, 200, SUBMIT, "s"}}});
    submit_work(capture->thread, 1, 2, 20, 900, 200, 230);

    assert_table(capture, "submits", LINKS, "20 200 230;");
    assert_table(capture, "gpu", "calls, total", "2 130;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(work_finds_its_call_across_threads_and_queues),
        CAPTURE_TEST(processes_number_their_queues_and_frames_apart),
        CAPTURE_TEST(frame_is_charged_the_union_of_what_it_submitted),
        CAPTURE_TEST(nested_work_has_total_and_self_times),
        CAPTURE_TEST(spans_with_equal_bounds_charge_the_innermost),
        CAPTURE_TEST(label_belongs_to_the_submission_in_which_it_began),
        CAPTURE_TEST(calibrated_counter_may_wrap_at_36_bits),
        CAPTURE_TEST(uncalibrated_counter_may_wrap_at_36_bits),
        CAPTURE_TEST(noise_never_puts_work_before_its_call),
        CAPTURE_TEST(clock_with_no_pairs_is_placed_by_its_submissions),
        CAPTURE_TEST(clock_with_false_pairs_is_placed_by_its_submissions),
        CAPTURE_TEST(work_whose_call_was_lost_still_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
