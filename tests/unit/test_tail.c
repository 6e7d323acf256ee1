/* A capture that is followed while it grows. */
#include "analysis/load/tail.h"
#include "tests/unit/capture_fixture.h"

#include <fcntl.h>
#include <unistd.h>

#define FRAME_NS (10 * MS)

struct run {
    struct capture *capture;
    struct thread *worker;
    struct ittg_tail *tail;
    int64_t ns;
    size_t visits; /* Of blocks and chunks, in the last read. */
};

static bool count_visit(void *data, G_GNUC_UNUSED double share)
{
    ((struct run *)data)->visits++;
    return true;
}

static void hold(struct capture *capture, short type)
{
    struct flock lock = {.l_type = type, .l_start = ITTG_LIVE_BYTE, .l_len = 1};
    assert_int_equal(fcntl(capture->fd, F_OFD_SETLK, &lock), 0);
}

static void start_run(struct run *run, struct capture *capture)
{
    *run = (struct run){
        capture, add_thread(capture->process),
        ittg_tail_new(capture->path, (struct ittg_reader_watcher){count_visit, run}), 0, 0};
    make_supervised(capture, ITTG_EXIT_UNKNOWN, 0);
    hold(capture, F_RDLCK);
    begin_task(capture->thread, 0, "main loop");
    add_present(capture->thread, 0, "vulkan", "window");
}

static void play(struct run *run, int frames, int jobs)
{
    for (; frames > 0; frames--) {
        for (int i = 0; i < jobs; i++)
            add_task(run->worker, run->ns + i * US, run->ns + i * US + 1, "job");
        run->ns += FRAME_NS;
        add_present(run->capture->thread, run->ns, "vulkan", "window");
        add_clock_pair(run->capture->process, ITTG_CPU_CLOCK, cpu_ticks(run->ns), run->ns);
        run->capture->thread->ticks = run->capture->process->definitions->ticks =
            cpu_ticks(run->ns);
    }
}

static const struct ittg_timeline *look(struct run *run)
{
    struct capture *capture = run->capture;
    g_autoptr(GError) error = NULL;

    assert_int_equal(pwrite(capture->fd, capture->bytes, capture->size, 0), capture->size);
    run->visits = 0;
    ittg_timeline_free(capture->timeline);
    capture->timeline = ittg_tail_read(run->tail, false, &error);
    assert_null(error);
    return capture->timeline;
}

/* Every frame that is shown has all its jobs, and the last is the newest. */
static void check_newest_part(const struct run *run, int jobs)
{
    const struct ittg_timeline *timeline = run->capture->timeline;
    const struct ittg_series *series = timeline->series;
    const struct ittg_lane *lane = timeline->tracks[1].lanes;
    size_t shown_jobs = 0;

    assert_true(timeline->live);
    assert_null(timeline->warnings[0]);
    assert_int_equal(series->frames[series->frame_count - 1].end_ns, ORIGIN_NS + run->ns);
    assert_true(series->frames->begin_ns >= timeline->begin_ns);
    for (size_t i = 0; i < lane->span_count; i++)
        shown_jobs += lane->spans[i].begin_ns >= series->frames->begin_ns;
    assert_int_equal(shown_jobs, series->frame_count * jobs);
    assert_string_equal(timeline->names[timeline->tracks->lanes->spans->name].text, "main loop");
}

static void check_cost_is_flat(struct capture *capture, int frames_per_step, int jobs)
{
    struct run run;
    size_t early_visits = 0;

    start_run(&run, capture);
    for (int step = 1; step <= 12; step++) {
        play(&run, frames_per_step, jobs);
        look(&run);
        check_newest_part(&run, jobs);
        if (step == 4)
            early_visits = run.visits;
    }
    assert_in_range(run.visits, early_visits * 9 / 10, early_visits * 11 / 10);
    ittg_tail_free(run.tail);
}

static void a_long_run_costs_what_a_short_one_does(void **state)
{
    struct capture *capture = *state;

    check_cost_is_flat(capture, 2000, 2);
    assert_near(capture->timeline->end_ns - capture->timeline->begin_ns, 30 * SECONDS, 3 * SECONDS);
}

static void a_busy_run_is_bounded_by_its_size(void **state)
{
    struct capture *capture = *state;

    check_cost_is_flat(capture, 200, 1000);
    assert_near(capture->timeline->events, (4 << 20) / sizeof(uint32_t), 100000);
}

static void the_end_gives_the_whole_capture(void **state)
{
    struct capture *capture = *state;
    struct run run;

    start_run(&run, capture);
    play(&run, 6000, 1);
    assert_in_range(look(&run)->series->frame_count, 2500, 3500);
    finish(capture);
    make_supervised(capture, ITTG_EXIT_STATUS, 0);
    assert_true(look(&run)->live);
    hold(capture, F_UNLCK);
    assert_false(look(&run)->live);
    assert_true(capture->timeline->complete);
    assert_int_equal(capture->timeline->series->frame_count, 6000);
    ittg_tail_free(run.tail);
}

static void a_moment_with_no_writer_is_not_the_end(void **state)
{
    struct run run;

    start_run(&run, *state);
    hold(*state, F_UNLCK);
    assert_null(look(&run));
    hold(*state, F_RDLCK);
    assert_true(look(&run)->live);
    hold(*state, F_UNLCK);
    assert_null(look(&run));
    assert_false(look(&run)->live);
    ittg_tail_free(run.tail);
}

static void a_chunk_is_found_in_space_that_was_passed(void **state)
{
    struct capture *capture = *state;
    struct run run;

    start_run(&run, capture);
    size_t spare = capture->size;
    capture->size += ITTG_BLOCK_SIZE;
    play(&run, 6000, 1);
    assert_int_equal(look(&run)->thread_count, 2);

    size_t size = capture->size;
    capture->size = spare;
    add_task(add_thread(capture->process), run.ns, run.ns + 1, "late");
    capture->size = size;
    assert_int_equal(look(&run)->thread_count, 3);
    ittg_tail_free(run.tail);
}

static void a_process_that_ended_long_ago_is_forgotten(void **state)
{
    struct capture *capture = *state;
    struct process *helper = add_process(capture, 200, "helper");
    struct run run;

    start_run(&run, capture);
    add_task(add_thread(helper), 0, 1, "help");
    play(&run, 2000, 1);
    look(&run);
    end_process(helper);
    play(&run, 2000, 1);
    assert_int_equal(look(&run)->process_count, 2);
    play(&run, 2000, 1);
    assert_int_equal(look(&run)->process_count, 1);
    ittg_tail_free(run.tail);
}

static void it_waits_for_a_capture_but_refuses_another_file(void **state)
{
    struct capture *capture = *state;
    struct ittg_tail *tail = ittg_tail_new(capture->path, (struct ittg_reader_watcher){0});
    g_autoptr(GError) error = NULL;

    assert_null(ittg_tail_read(tail, false, &error));
    assert_int_equal(ftruncate(capture->fd, ITTG_BLOCK_SIZE), 0);
    assert_null(ittg_tail_read(tail, false, &error));
    assert_null(error);
    assert_int_equal(pwrite(capture->fd, "text", 4, 0), 4);
    assert_null(ittg_tail_read(tail, false, &error));
    assert_contains(error->message, "not an itt-trace capture");
    ittg_tail_free(tail);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_long_run_costs_what_a_short_one_does),
        CAPTURE_TEST(a_busy_run_is_bounded_by_its_size),
        CAPTURE_TEST(the_end_gives_the_whole_capture),
        CAPTURE_TEST(a_moment_with_no_writer_is_not_the_end),
        CAPTURE_TEST(a_chunk_is_found_in_space_that_was_passed),
        CAPTURE_TEST(a_process_that_ended_long_ago_is_forgotten),
        CAPTURE_TEST(it_waits_for_a_capture_but_refuses_another_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
