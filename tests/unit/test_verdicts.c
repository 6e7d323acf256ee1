/* Each frame's figures and bound, and those of a whole run. Every value is worked out by hand. */
#include "analysis/answers/pacing.h"
#include "capture/format.h"
#include "tests/unit/frame_events.h"
#include "util/renderer.h"

#define PARTS "cpu_busy, gpu_wait, present_wait, lock_wait, asleep, preempted, bound"

static void the_parts_of_a_frame_add_up(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    present_at(thread, 0, 700, 30);
    wait_for_gpu(thread, 10, 30);
    wait_for_lock(thread, 31, 34, "cache");
    wait_in_acquire(thread, 40, 45);
    wait_in_present(thread, 93, 100);
    present_at(thread, 100, 725, 34);

    assert_table_ms(capture, "frames", PARTS, "29 20 12 3 36 4 idle;");
}

static void a_driver_that_spins_in_a_wait_is_not_busy(void **state)
{
    struct capture *capture = *state;

    present_at(capture->thread, 0, 0, 0);
    wait_in_present(capture->thread, 2, 16);
    present_at(capture->thread, 16, 15, 1);

    assert_table_ms(capture, "frames", PARTS, "2 0 14 0 0 0 present;");
}

static void context_switches_tell_spinning_from_work(void **state)
{
    static const struct {
        int64_t end_ms;
        enum ittg_thread_state state;
    } states[] = {{2, ITTG_STATE_RUNNING},  {3, ITTG_STATE_PREEMPTED},  {12, ITTG_STATE_BLOCKED},
                  {17, ITTG_STATE_RUNNING}, {19, ITTG_STATE_PREEMPTED}, {25, ITTG_STATE_RUNNING}};
    struct capture *capture = *state;
    struct process *command = add_process(capture, 7, "itt-trace");
    struct thread *stream = add_thread(command);
    struct ittg_sampled_thread_record sampled = {1, capture->process->pid,
                                                 capture->thread->writer.chunk->tid};

    put_record(command->definitions, (struct ittg_record){.kind = ITTG_RECORD_OBSERVER});
    put_record(command->definitions,
               (struct ittg_record){ITTG_RECORD_SAMPLED_THREAD,
                                    {{&sampled, sizeof(sampled)}, {"game\0main", 10}}});
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        struct ittg_thread_state_record record = {ORIGIN_NS + (i ? states[i - 1].end_ms : 0) * MS,
                                                  ORIGIN_NS + states[i].end_ms * MS, sampled.id,
                                                  states[i].state};
        put_record(stream,
                   (struct ittg_record){ITTG_RECORD_THREAD_STATE, {{&record, sizeof(record)}}});
    }
    /* Two frames alike, but the switches end within the second, which has only its readings. */
    present_at(capture->thread, 0, 0, 0);
    wait_in_present(capture->thread, 12, 20);
    present_at(capture->thread, 20, 8, 3);
    wait_in_present(capture->thread, 32, 40);
    present_at(capture->thread, 40, 16, 6);

    assert_table_ms(capture, "frames", PARTS, "3 0 8 0 9 1 idle;11 0 8 0 1 3 present;");
}

static void each_bound_begins_at_its_threshold(void **state)
{
    /* Frames of 100 ms, whose thread works, waits for the GPU, sleeps, and waits to present. The
     * GPU begins at that time in the frame. Each is stretched more than the last, so that they keep
     * no beat. */
    static const struct {
        int64_t cpu, gpu_wait, present_wait, gpu_begin, gpu;
    } frames[] = {
        {80, 0, 0, 0, 80},   {81, 0, 0, 0, 80},   {80, 0, 0, 0, 1},    {21, 60, 0, 21, 60},
        {20, 61, 0, 20, 61}, {61, 20, 0, 61, 20}, {39, 40, 0, 39, 40}, {9, 30, 31, 0, 9},
        {10, 0, 44, 0, 10},  {10, 0, 45, 0, 10},  {60, 0, 40, 0, 60},
    };
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    int64_t running_ms = 0;

    present_at(thread, 0, 0, 0);
    for (uint32_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        int64_t by = i + 1, ms = 50 * by * i, end_ms = ms + 100 * by;
        int64_t begin_ms = ms + by * frames[i].gpu_begin, worked_ms = ms + by * frames[i].cpu;
        submit_pass(thread, (struct submission){1, i + 1, begin_ms, begin_ms,
                                                begin_ms + by * frames[i].gpu, "sky"});
        wait_for_gpu(thread, worked_ms, worked_ms + by * frames[i].gpu_wait);
        wait_in_present(thread, end_ms - by * frames[i].present_wait, end_ms);
        present_at(thread, end_ms, running_ms += by * frames[i].cpu, 0);
    }

    /* In the last, the CPU and the GPU work side by side, which is not taking turns. */
    assert_table(capture, "frames", "bound",
                 "gpu;cpu;cpu;sync;gpu;cpu;idle;present;idle;present;present;");
}

static void without_gpu_times_the_waits_stand_in(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    present_at(thread, 0, 0, -1);
    wait_for_gpu(thread, 2, 10);
    present_at(thread, 10, 2, -1);
    wait_for_gpu(thread, 15, 20);
    present_at(thread, 20, 7, -1);

    assert_table_ms(capture, "frames", "gpu_busy, gpu_latency, " PARTS,
                    "- - 2 8 0 0 0 - gpu;- - 5 5 0 0 0 - sync;");
}

static void gpu_time_goes_to_the_frame_that_submitted_it(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    present_at(thread, 0, 0, 0);
    submit_pass(thread, (struct submission){1, 1, 1, 21, 27, "sky"});
    submit_pass(thread, (struct submission){2, 1, 2, 18, 24, "waves"});
    present_at(thread, 10, 3, 0);
    submit_pass(thread, (struct submission){1, 2, 13, 27, 30, "sky"});
    present_at(thread, 20, 6, 0);

    assert_table_ms(capture, "frames", "gpu_busy, gpu_latency, bound", "9 20 gpu;3 14 idle;");
    const struct ittg_frame *first = capture->timeline->series->frames;
    assert_int_equal(first->gpu_begin_ns, ORIGIN_NS + 18 * MS);
    assert_int_equal(first->gpu_end_ns, ORIGIN_NS + 27 * MS);
}

static void a_present_that_blocks_on_rendering_waits_for_the_gpu(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    present_at(thread, 0, 0, 0);
    submit_pass(thread, (struct submission){1, 1, 8, 9, 19, "sky"});
    wait_in_present(thread, 9, 20);
    present_at(thread, 20, 9, 0);
    /* Under vsync: the call outlasts the rendering by 7 ms. */
    submit_pass(thread, (struct submission){1, 2, 21, 22, 33, "sky"});
    wait_in_present(thread, 22, 40);
    present_at(thread, 40, 11, 0);
    /* This one returns before the work ends, so it did not wait for it. */
    submit_pass(thread, (struct submission){1, 3, 41, 42, 70, "sky"});
    wait_in_present(thread, 58, 60);
    present_at(thread, 60, 29, 0);

    assert_table_ms(capture, "frames", PARTS,
                    "9 10 1 0 0 0 sync;2 11 7 0 0 0 present;18 0 2 0 0 0 gpu;");
}

static void only_the_outermost_wait_of_the_frame_thread_counts(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    wait_for_gpu(add_thread(capture->process), 0, 20);
    present_at(thread, 0, 0, 0);
    wait_for_lock(thread, 2, 8, "queue");
    wait_for_gpu(thread, 3, 5);
    present_at(thread, 10, 4, 0);

    assert_table_ms(capture, "frames", PARTS, "4 0 0 6 0 0 idle;");
}

static void put_times_us(struct thread *thread, int64_t us, int64_t running_us)
{
    struct ittg_thread_times_record times = {cpu_ticks(us * US), (uint64_t)(running_us * US), 0};
    put_record(thread, (struct ittg_record){ITTG_RECORD_THREAD_TIMES, {{&times, sizeof(times)}}});
}

static void frames_between_readings_share_them(void **state)
{
    struct capture *capture = *state;

    for (int64_t us = 0; us <= 2500; us += 500)
        add_present(capture->thread, us * US, "vulkan", "window");
    put_times_us(capture->thread, 0, 0);
    put_times_us(capture->thread, 1000, 1000);
    put_times_us(capture->thread, 2000, 1500);

    assert_table(capture, "frames", "cpu_busy, bound",
                 "500000 cpu;500000 cpu;250000 idle;250000 idle;250000 idle;");
}

static void a_brief_frame_is_not_charged_with_the_sleep_after_it(void **state)
{
    struct capture *capture = *state;

    add_itt_edge(capture->thread, 0, ITTG_FRAME_BEGIN, 0);
    put_times_us(capture->thread, 0, 0);
    add_itt_edge(capture->thread, 400 * US, ITTG_FRAME_END, 0);
    put_times_us(capture->thread, 16000, 450);

    assert_table(capture, "frames", "cpu_busy, asleep, bound", "400000 0 cpu;");
}

static void without_readings_only_a_certain_bound_is_given(void **state)
{
    struct capture *capture = *state;

    add_present(capture->thread, 0, "vulkan", "window");
    wait_for_gpu(capture->thread, 1, 10);
    add_present(capture->thread, 10 * MS, "vulkan", "window");
    add_present(capture->thread, 20 * MS, "vulkan", "window");

    assert_table_ms(capture, "frames", PARTS, "- 9 0 0 - - gpu;- 0 0 0 - - -;");
    assert_table(capture, "verdicts", "bound, bound_frames", "- -;");
}

static void rates_and_lows_follow_their_conventions(void **state)
{
    static const int64_t worst_ms[] = {250, 100, 50, 50, 50, 20, 20, 20, 20, 20,
                                       20,  20,  20, 20, 20, 20, 20, 20, 20, 16};
    struct capture *capture = *state;
    int64_t ms = 5000;

    present_at(capture->thread, 0, 0, 0);
    present_at(capture->thread, ms, 0, 0); /* Start-up. */
    for (int i = 0; i < 2000; i++) {
        ms += i % 100 == 50 ? worst_ms[i / 100] : 10;
        present_at(capture->thread, ms, ms - 5000, 0);
    }

    /* 2000 frames in 19,800 + 796 ms. The worst 20 take 796 ms, and the worst two 350. */
    assert_table_ms(capture, "verdicts", "frames, bound, bound_frames, hitches, fps",
                    "2000 cpu 2000 19 97.11;");
    assert_table_ms(capture, "verdicts", "p50, p90, p99, p999, max", "10 10 10 50 250;");
    assert_table(
        capture, "verdicts",
        "low_1_percentile_fps, low_1_average_fps, low_01_percentile_fps, low_01_average_fps",
        "62.5 25.13 10.0 5.71;");

    select_part(capture, NULL, "1-99");
    assert_table(capture, "verdicts", "frames, low_1_percentile_fps, low_1_average_fps", "99 - -;");
}

static void the_rate_counts_time_between_frames_but_not_a_pause_or_a_gap(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    static const int64_t starts_ms[] = {0, 1000, 2000, 3000};
    size_t lost = 0;

    for (size_t run = 0; run < G_N_ELEMENTS(starts_ms); run++) {
        for (int64_t ms = starts_ms[run]; ms <= starts_ms[run] + 40; ms += 20) {
            mark_frame(thread, ms, ITTG_FRAME_BEGIN, run > 0);
            work_on(thread, ms, ms + 10, "update");
            mark_frame(thread, ms + 10, ITTG_FRAME_END, run > 0);
        }
        size_t offset = next_chunk(thread);
        lost = run == 2 ? offset : lost;
    }
    make_ring(capture);
    erase_chunk(capture, lost);

    /* Three runs of three frames, each from a begin to an end 50 ms later. */
    assert_table(capture, "verdicts", "frames, fps, hitches", "9 60.0 0;");
}

static void software_renderers_are_known_by_name(void **state)
{
    (void)state;
    assert_true(ittg_renderer_is_software("llvmpipe (LLVM 15.0.6, 256 bits)"));
    assert_true(ittg_renderer_is_software("SwiftShader Device (Subzero)"));
    assert_false(ittg_renderer_is_software("AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(the_parts_of_a_frame_add_up),
        CAPTURE_TEST(a_driver_that_spins_in_a_wait_is_not_busy),
        CAPTURE_TEST(context_switches_tell_spinning_from_work),
        CAPTURE_TEST(each_bound_begins_at_its_threshold),
        CAPTURE_TEST(without_gpu_times_the_waits_stand_in),
        CAPTURE_TEST(gpu_time_goes_to_the_frame_that_submitted_it),
        CAPTURE_TEST(a_present_that_blocks_on_rendering_waits_for_the_gpu),
        CAPTURE_TEST(only_the_outermost_wait_of_the_frame_thread_counts),
        CAPTURE_TEST(frames_between_readings_share_them),
        CAPTURE_TEST(a_brief_frame_is_not_charged_with_the_sleep_after_it),
        CAPTURE_TEST(without_readings_only_a_certain_bound_is_given),
        CAPTURE_TEST(rates_and_lows_follow_their_conventions),
        CAPTURE_TEST(the_rate_counts_time_between_frames_but_not_a_pause_or_a_gap),
        cmocka_unit_test(software_renderers_are_known_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
