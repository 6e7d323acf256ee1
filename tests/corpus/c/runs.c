/* Runs that are hard to sum up. Their frames are slow, so that a busy machine still keeps their
 * pace, and the test drivers' settings give the GPU's time. Each frame has two draws. */
#include "tests/corpus/c/game.h"
#include "util/time.h"

#include <time.h>

#define PERIOD_NS 50000000
#define FRAMES_IN_FLIGHT 2

static void heavy_update(int frame)
{
    update_physics(9);
}

static void plain_frame(int frame)
{
    heavy_update(frame);
    renderer_draw();
}

/* Vsync holds nothing up until the queue of images is full, which a busy GPU is slow to bring
 * about. */
static void frame_with_full_queue(int frame)
{
    for (int i = 0; frame == 0 && i < 4; i++)
        renderer_draw_heavy(0, GPU_TWO_IN_FLIGHT);
    plain_frame(frame);
}

static void light_frame(int frame)
{
    update_physics(1);
    renderer_draw();
}

/* ---- Limiters ---- */

static uint64_t next_deadline_ns(void)
{
    static uint64_t deadline_ns;
    uint64_t now_ns = ittg_monotonic_ns();
    deadline_ns = deadline_ns + PERIOD_NS < now_ns ? now_ns : deadline_ns + PERIOD_NS;
    return deadline_ns;
}

static void nap(uint64_t ns)
{
    CHECK(nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL) == 0);
}

static void frame_with_fixed_sleep(int frame)
{
    plain_frame(frame);
    nap(40000000);
}

static void frame_with_deadline(int frame)
{
    plain_frame(frame);
    uint64_t deadline_ns = next_deadline_ns(), now_ns = ittg_monotonic_ns();
    nap(deadline_ns > now_ns ? deadline_ns - now_ns : 0);
}

static void frame_with_spin(int frame)
{
    plain_frame(frame);
    for (uint64_t deadline_ns = next_deadline_ns(); ittg_monotonic_ns() < deadline_ns;)
        continue;
}

/* ---- A thread that waits for each present to be shown, as DXVK has ---- */

static struct gate presented, shown;

static void *watch_display(void *unused)
{
    for (int frame = 0; frame < work_frames() - FRAMES_IN_FLIGHT; frame++) {
        gate_wait(&presented);
        renderer_wait_until_shown(frame);
        gate_post(&shown);
    }
    return NULL;
}

static void start_watching_display(void)
{
    gate_open(&presented, GATE_CONDITION);
    gate_open(&shown, GATE_CONDITION);
    renderer_allow_present_waits();
    pthread_detach(start_thread("Display", watch_display, NULL));
}

static void update_once_shown(int frame)
{
    if (frame >= FRAMES_IN_FLIGHT)
        gate_wait(&shown);
    heavy_update(frame);
}

static void draw_and_tell(int frame)
{
    renderer_draw();
    gate_post(&presented);
}

/* ---- Runs that are not the same throughout ---- */

static void present_twice(int frame)
{
    update_physics(20);
    renderer_draw();
    renderer_draw();
}

NAMED static void pretend_to_work(void)
{
    for (uint64_t end_ns = ittg_monotonic_ns() + 23300000; ittg_monotonic_ns() < end_ns;)
        continue;
}

static void frame_of_timed_work(int frame)
{
    pretend_to_work();
    renderer_draw();
}

static void present_timed_work_twice(int frame)
{
    frame_of_timed_work(frame);
    renderer_draw();
}

static void timed_update(int frame)
{
    pretend_to_work();
    update_physics(0.05);
}

static void spin_with_no_work(int frame)
{
    renderer_draw();
    for (uint64_t deadline_ns = next_deadline_ns(); ittg_monotonic_ns() < deadline_ns;)
        continue;
}

static void poll_until_drawn(int frame)
{
    update_physics(0.5);
    renderer_draw_heavy(1, GPU_POLL_FENCE);
}

NAMED static void reload_textures(void)
{
    WORK(300);
}

static void restart_video(int frame)
{
    if (frame == work_frames() / 2) {
        renderer_replace_window();
        reload_textures();
    }
    plain_frame(frame);
}

/* The splash screen has more frames than the game, and a window of its own. */
static void splash_then_play(int frame)
{
    for (int i = 0; frame == 0 && i < 10 * work_frames(); i++) {
        renderer_draw();
        nap(200000);
    }
    if (frame == 0)
        renderer_replace_window();
    plain_frame(frame);
}

static void menu_then_play(int frame)
{
    if (frame >= work_frames() / 2) {
        renderer_draw_heavy(400, GPU_TWO_IN_FLIGHT);
        return;
    }
    renderer_draw();
    nap(40000000);
}

/* The queue of images hides the first refreshes that the stall lasts for. */
static void miss_a_refresh(int frame)
{
    if (frame == work_frames() / 2)
        nap(2 * PERIOD_NS);
    renderer_draw();
}

const struct scene run_scenes[] = {
    {"plain", {{NULL, plain_frame}}},
    {"full-queue", {{NULL, frame_with_full_queue}}},
    {"light", {{NULL, light_frame}}},
    {"plain-stages", {{"Game", heavy_update}, {NULL, only_draw}}, GATE_CONDITION},
    {"timed-work", {{NULL, frame_of_timed_work}}},
    {"timed-work-stages", {{"Game", timed_update}, {NULL, only_draw}}, GATE_CONDITION},
    {"timed-work-twice", {{NULL, present_timed_work_twice}}},
    {"only-spin", {{NULL, spin_with_no_work}}},
    {"fixed-sleep", {{NULL, frame_with_fixed_sleep}}},
    {"deadline-sleep", {{NULL, frame_with_deadline}}},
    {"deadline-spin", {{NULL, frame_with_spin}}},
    {"present-wait",
     {{NULL, update_once_shown}, {"Submit", draw_and_tell}},
     GATE_CONDITION,
     start_watching_display},
    {"double-present", {{NULL, present_twice}}},
    {"polling", {{NULL, poll_until_drawn}}},
    {"video-restart", {{NULL, restart_video}}},
    {"splash", {{NULL, splash_then_play}}},
    {"menu-then-play", {{NULL, menu_then_play}}},
    {"missed-refresh", {{NULL, miss_a_refresh}}},
    {0},
};
