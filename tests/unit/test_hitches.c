/* Which frames are hitches, and what is named as the cause. */
#include "tests/unit/frame_events.h"

#define FRAMES 30
#define ODD_FRAME 12
#define CAUSE "index, cause, cause_ns, cause_kind, path, meanwhile"

static void add_durations(struct thread *thread, const int64_t *durations_ms, size_t count)
{
    int64_t ms = 0;

    present_at(thread, 0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        ms += durations_ms[i];
        present_at(thread, ms, ms, 0);
    }
}

static void a_hitch_is_twice_and_4_ms_above_its_neighbours(void **state)
{
    struct capture *capture = *state;
    int64_t durations_ms[80];

    for (size_t i = 0; i < G_N_ELEMENTS(durations_ms); i++)
        durations_ms[i] = i < 40 ? 10 : 3;
    durations_ms[0] = 900; /* Start-up. */
    durations_ms[1] = 20;
    durations_ms[20] = 17;
    durations_ms[25] = 18; /* Among frames that keep a beat, that is a missed one. */
    durations_ms[60] = 6;
    durations_ms[79] = 7;
    add_durations(capture->thread, durations_ms, G_N_ELEMENTS(durations_ms));

    assert_table_ms(capture, "hitches", "index, duration, typical", "1 20 10;25 18 10;79 7 3;");
    select_part(capture, NULL, "79");
    assert_table_ms(capture, "hitches", "index, duration, typical", "79 7 3;");
}

static void nine_slow_frames_are_hitches_and_ten_are_a_slower_scene(void **state)
{
    struct capture *capture = *state;
    int64_t durations_ms[90];

    for (size_t i = 0; i < G_N_ELEMENTS(durations_ms); i++)
        durations_ms[i] = (i >= 20 && i < 29) || (i >= 60 && i < 70) ? 50 : 10;
    add_durations(capture->thread, durations_ms, G_N_ELEMENTS(durations_ms));

    assert_table(capture, "hitches", "index", "20;21;22;23;24;25;26;27;28;");
}

static void frames_before_a_pause_are_not_neighbours_of_those_after(void **state)
{
    struct capture *capture = *state;

    for (int64_t ms = 0; ms <= 300; ms += 10)
        mark_frame(capture->thread, ms, ITTG_FRAME_BEGIN, 0);
    for (int64_t ms = 5000; ms <= 5200; ms += 50)
        mark_frame(capture->thread, ms, ITTG_FRAME_BEGIN, 1);

    assert_table(capture, "verdicts", "frames, hitches, fps", "34 0 68.0;");
}

/* A game whose frames take 16 ms, but for one. */
struct game {
    struct thread *thread;
    struct thread *worker;
    int64_t ms;
    int64_t running_ms;
    int64_t queued_ms;
    uint32_t frame;
};

/* Writes what happens in a frame that is `extra_ms` longer than usual, and what the thread ran. */
typedef void play_frame(struct game *game, int64_t extra_ms);

static void play(struct capture *capture, play_frame *frame)
{
    struct game game = {capture->thread, .worker = add_thread(capture->process)};

    present_at(game.thread, 0, 0, 0);
    for (; game.frame < FRAMES; game.frame++) {
        int64_t extra_ms = game.frame == ODD_FRAME ? 45 : 0;
        frame(&game, extra_ms);
        game.ms += 16 + extra_ms;
        present_at(game.thread, game.ms, game.running_ms, game.queued_ms);
    }
}

static void compile_in_a_task(struct game *game, int64_t extra_ms)
{
    int64_t ms = game->ms;

    begin_task(game->thread, ms * MS, "update");
    if (extra_ms) {
        begin_task(game->thread, (ms + 1) * MS, "load_level");
        for (int64_t begin_ms = ms + 2; begin_ms < ms + 44; begin_ms += 22) {
            begin_call(game->thread, begin_ms * MS, "vkCreateGraphicsPipelines");
            end_span(game->thread, (begin_ms + 21) * MS);
        }
        end_span(game->thread, (ms + 46) * MS);
    }
    end_span(game->thread, (ms + 15 + extra_ms) * MS);
    game->running_ms += 16 + extra_ms;
    /* Just as long, but the frame's thread was not waiting for it. */
    work_on(game->worker, ms, ms + 16 + extra_ms, "stream");
}

static void the_innermost_span_is_named_with_its_path(void **state)
{
    play(*state, compile_in_a_task);
    assert_table_ms(*state, "hitches", "duration, typical, " CAUSE,
                    "61 16 12 vkCreateGraphicsPipelines 42 call update > load_level > "
                    "vkCreateGraphicsPipelines -;");
}

static void two_tasks_grow(struct game *game, int64_t extra_ms)
{
    int64_t turn_ms = game->ms + (extra_ms ? 35 : 15);

    work_on(game->thread, game->ms, turn_ms, "physics");
    work_on(game->thread, turn_ms, game->ms + 16 + extra_ms, "audio");
    game->running_ms += 16 + extra_ms;
}

static void growth_counts_and_not_size(void **state)
{
    play(*state, two_tasks_grow);
    assert_table_ms(*state, "hitches", CAUSE, "12 audio 25 task audio -;");
}

/* Each frame waits for the work of the one before, and submits its own to follow that. */
static void render_a_frame_behind(struct game *game, int64_t extra_ms)
{
    int64_t end_ms = game->ms + 16 + extra_ms;
    int64_t next_ms = game->frame + 1 == ODD_FRAME ? 61 : 16;

    submit_pass(game->thread, (struct submission){1, game->frame + 1, game->ms, end_ms - 1,
                                                  end_ms - 1 + next_ms, "shadows"});
    wait_for_gpu(game->thread, game->ms + 1, end_ms);
    game->running_ms++;
}

static void a_long_pass_is_named_in_the_frame_that_waits_for_it(void **state)
{
    play(*state, render_a_frame_behind);
    assert_table_ms(*state, "hitches", CAUSE ", track",
                    "12 shadows 45 pass scene > shadows - queue1;");
}

static void think_between_gl_commands(struct game *game, int64_t extra_ms)
{
    int64_t swap_ms = game->ms + 14 + extra_ms;

    submit_gl_pass(game->thread, (struct submission){1, game->frame + 1, swap_ms, game->ms + 1,
                                                     swap_ms + 1, "window"});
    game->running_ms += 16 + extra_ms;
}

static void a_pass_that_only_waited_for_commands_is_not_named(void **state)
{
    play(*state, think_between_gl_commands);
    assert_table_ms(*state, "hitches", "cause, cause_ns", "(untraced code) 45;");
}

static void throw_out_of_a_call(struct game *game, int64_t extra_ms)
{
    if (game->frame == 3)
        begin_call(game->thread, (game->ms + 1) * MS, "vkQueueSubmit");
    game->running_ms += 16 + extra_ms;
}

static void a_call_that_never_returned_is_not_blamed_for_later_frames(void **state)
{
    play(*state, throw_out_of_a_call);
    assert_table_ms(*state, "hitches", "cause, cause_ns", "(untraced code) 45;");
}

static void wait_for_the_display(struct game *game, int64_t extra_ms)
{
    submit_pass(game->thread, (struct submission){1, game->frame + 1, game->ms, game->ms + 1,
                                                  game->ms + (extra_ms ? 5 : 3), "shadows"});
    wait_in_present(game->thread, game->ms + 1, game->ms + 16 + extra_ms);
    game->running_ms++;
}

static void a_wait_that_the_gpu_does_not_explain_is_named_itself(void **state)
{
    play(*state, wait_for_the_display);
    /* The other 2 ms are its pass. */
    assert_table_ms(*state, "hitches", CAUSE, "12 vkQueuePresentKHR 43 wait vkQueuePresentKHR -;");
}

static void contend_for_a_lock(struct game *game, int64_t extra_ms)
{
    work_on(game->thread, game->ms, game->ms + 16 + extra_ms, "update");
    wait_for_lock(game->thread, game->ms + 2, game->ms + 3 + extra_ms, "cache");
    work_on(game->worker, game->ms, game->ms + 3 + extra_ms, "evict");
    game->running_ms += 15;
}

static void a_lock_is_named_with_what_ran_meanwhile(void **state)
{
    play(*state, contend_for_a_lock);
    assert_table_ms(*state, "hitches", CAUSE, "12 cache 45 wait update > cache evict;");
}

static void sleep_until_a_worker_is_done(struct game *game, int64_t extra_ms)
{
    work_on(game->worker, game->ms, game->ms + 10 + extra_ms, "simulate");
    game->running_ms += 6;
}

static void another_thread_is_named_if_the_frame_thread_only_slept(void **state)
{
    play(*state, sleep_until_a_worker_is_done);
    assert_table_ms(*state, "hitches", CAUSE ", track",
                    "12 simulate 45 task simulate - thread 102;");
}

static void sleep_beside_an_endless_task(struct game *game, int64_t extra_ms)
{
    (void)extra_ms;
    if (game->frame == 0)
        work_on(game->worker, 0, 9000, "serve");
    game->running_ms += 6;
}

static void sleep_is_named_if_nothing_else_ended(void **state)
{
    play(*state, sleep_beside_an_endless_task);
    assert_table_ms(*state, "hitches", CAUSE, "12 (asleep) 45 sleep (asleep) -;");
}

static void work_outside_any_task(struct game *game, int64_t extra_ms)
{
    work_on(game->thread, game->ms, game->ms + 5, "update");
    work_on(game->worker, game->ms, game->ms + 10 + extra_ms, "stream");
    game->running_ms += 16 + extra_ms;
}

static void untraced_work_is_not_put_on_a_task(void **state)
{
    play(*state, work_outside_any_task);
    assert_table_ms(*state, "hitches", CAUSE, "12 (untraced code) 45 untraced (untraced code) -;");
}

static void begin_function(struct thread *thread, int64_t ms, const char *name)
{
    begin_named(thread, ms * MS, name_id(thread->process, ITTG_CATEGORY_FUNCTION, "game", name));
}

static void call_from_main(struct game *game, int64_t extra_ms)
{
    if (game->frame == 0)
        begin_function(game->thread, 0, "main");
    begin_function(game->thread, game->ms + 1, "load");
    end_span(game->thread, (game->ms + 11 + extra_ms) * MS);
    /* Perhaps only waiting for its next job. */
    begin_function(game->worker, game->ms, "next_job");
    end_span(game->worker, (game->ms + 10 + extra_ms) * MS);
    game->running_ms += 16;
}

static void sleep_in_a_function_is_still_sleep(void **state)
{
    play(*state, call_from_main);
    assert_table_ms(*state, "hitches", CAUSE, "12 (asleep) 45 sleep main > load > (asleep) -;");
}

static void work_in_a_function(struct game *game, int64_t extra_ms)
{
    call_from_main(game, extra_ms);
    game->running_ms += extra_ms;
}

static void a_function_that_ran_is_named(void **state)
{
    play(*state, work_in_a_function);
    assert_table_ms(*state, "hitches", CAUSE, "12 load 45 function main > load -;");
}

static void poll_the_gpu_in_a_function(struct game *game, int64_t extra_ms)
{
    submit_pass(game->thread, (struct submission){1, game->frame + 1, game->ms, game->ms + 1,
                                                  game->ms + 10 + extra_ms, "shadows"});
    add_gpu_polls(game->thread, (game->ms + 2) * MS, (game->ms + 10 + extra_ms) * MS,
                  call_id(game->thread->process, ITTG_ROLE_NONE, "vkGetFenceStatus"), 1,
                  game->frame + 1);
    work_in_a_function(game, extra_ms);
}

static void a_function_does_not_hide_a_long_pass(void **state)
{
    play(*state, poll_the_gpu_in_a_function);
    assert_table_ms(*state, "hitches", CAUSE, "12 shadows 45 pass scene > shadows -;");
}

static void lose_the_core(struct game *game, int64_t extra_ms)
{
    work_on(game->thread, game->ms, game->ms + 16 + extra_ms, "update");
    game->running_ms += extra_ms ? 17 : 16;
    game->queued_ms += extra_ms ? 44 : 0;
}

static void preemption_is_named_if_the_work_did_not_grow(void **state)
{
    play(*state, lose_the_core);
    assert_table_ms(*state, "hitches", CAUSE, "12 (pre-empted) 44 preemption (pre-empted) -;");
}

static void share_the_core(struct game *game, int64_t extra_ms)
{
    work_on(game->thread, game->ms, game->ms + 16 + extra_ms, "update");
    game->running_ms += extra_ms ? 15 : 4;
    game->queued_ms += extra_ms ? 46 : 12;
}

static void work_that_grew_is_named_without_its_wait_for_a_core(void **state)
{
    play(*state, share_the_core);
    assert_table_ms(*state, "hitches", CAUSE, "12 update 11 task update -;");
}

static void itt_frames_alone_are_enough_and_the_first_one_counts(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 0, "main");
    for (int64_t i = 0; i < 5; i++) {
        mark_frame(capture->thread, 100 * i, ITTG_FRAME_BEGIN, 0);
        work_on(capture->thread, 100 * i, 100 * i + (i ? 2 : 50), "load");
        mark_frame(capture->thread, 100 * i + (i ? 5 : 53), ITTG_FRAME_END, 0);
    }

    assert_table_ms(capture, "hitches", "source, duration, typical, " CAUSE,
                    "itt 53 5 0 load 48 task main > load -;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_hitch_is_twice_and_4_ms_above_its_neighbours),
        CAPTURE_TEST(nine_slow_frames_are_hitches_and_ten_are_a_slower_scene),
        CAPTURE_TEST(frames_before_a_pause_are_not_neighbours_of_those_after),
        CAPTURE_TEST(the_innermost_span_is_named_with_its_path),
        CAPTURE_TEST(growth_counts_and_not_size),
        CAPTURE_TEST(a_long_pass_is_named_in_the_frame_that_waits_for_it),
        CAPTURE_TEST(a_pass_that_only_waited_for_commands_is_not_named),
        CAPTURE_TEST(a_call_that_never_returned_is_not_blamed_for_later_frames),
        CAPTURE_TEST(a_wait_that_the_gpu_does_not_explain_is_named_itself),
        CAPTURE_TEST(a_lock_is_named_with_what_ran_meanwhile),
        CAPTURE_TEST(another_thread_is_named_if_the_frame_thread_only_slept),
        CAPTURE_TEST(sleep_is_named_if_nothing_else_ended),
        CAPTURE_TEST(untraced_work_is_not_put_on_a_task),
        CAPTURE_TEST(sleep_in_a_function_is_still_sleep),
        CAPTURE_TEST(a_function_that_ran_is_named),
        CAPTURE_TEST(a_function_does_not_hide_a_long_pass),
        CAPTURE_TEST(preemption_is_named_if_the_work_did_not_grow),
        CAPTURE_TEST(work_that_grew_is_named_without_its_wait_for_a_core),
        CAPTURE_TEST(itt_frames_alone_are_enough_and_the_first_one_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
