/* Frames whose pace the GPU, the display or a limiter sets. A draw takes the GPU 0.5 ms. */
#include "tests/corpus/c/game.h"
#include "util/time.h"

#include <time.h>

#define PERIOD_NS (1000000000 / 60)

static void wait_on_fences(int frame)
{
    light_game(frame);
    renderer_draw_heavy(20, GPU_TWO_IN_FLIGHT);
}

static void poll_fences(int frame)
{
    light_game(frame);
    renderer_draw_heavy(20, GPU_POLL_FENCE);
}

static void render_on_timeline(int frame)
{
    build_draw_lists(2);
    renderer_draw_heavy(20, GPU_WAIT_TIMELINE);
}

static void take_turns(int frame)
{
    update_physics(4);
    renderer_draw_heavy(16, GPU_TAKE_TURNS);
}

static void light_frame(int frame)
{
    light_game(frame);
    renderer_draw();
}

static void frame_with_explosion(int frame)
{
    update_physics(8);
    renderer_draw_heavy(frame == HITCH_FRAME ? 160 : 2, GPU_TWO_IN_FLIGHT);
}

/* A late frame starts the schedule anew, so that none has to catch up. */
static uint64_t next_deadline_ns(void)
{
    static uint64_t deadline_ns;
    uint64_t now_ns = ittg_monotonic_ns();
    deadline_ns += PERIOD_NS;
    if (deadline_ns < now_ns)
        deadline_ns = now_ns;
    return deadline_ns;
}

NAMED static void sleep_until_due(void)
{
    uint64_t deadline_ns = next_deadline_ns();
    const struct timespec deadline = {deadline_ns / 1000000000, deadline_ns % 1000000000};
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
}

NAMED static void spin_until_due(void)
{
    for (uint64_t deadline_ns = next_deadline_ns(); ittg_monotonic_ns() < deadline_ns;)
        continue;
}

static void game_with_limiter(int frame)
{
    light_game(frame);
    sleep_until_due();
}

static void frame_with_spinning_limiter(int frame)
{
    light_frame(frame);
    spin_until_due();
}

const struct scene pacing_scenes[] = {
    {"gpu-bound", {{NULL, wait_on_fences}}},
    {"gpu-fence-polling", {{NULL, poll_fences}}},
    {"gpu-timeline", {{NULL, light_game}, {"Render", render_on_timeline}}, GATE_CONDITION},
    {"gpu-take-turns", {{NULL, take_turns}}},
    {"vsync", {{NULL, light_frame}}},
    {"limiter-sleep", {{"Game", game_with_limiter}, {NULL, light_render}}, GATE_CONDITION},
    {"limiter-spin", {{NULL, frame_with_spinning_limiter}}},
    {"hitch-gpu", {{NULL, frame_with_explosion}}},
    {0},
};
