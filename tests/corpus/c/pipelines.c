/* One to four stages, one of which is the slowest or has a hitch. */
#include "tests/corpus/c/game.h"

#include <stdlib.h>
#include <string.h>

#define HEAP_BYTES (8 << 20)
#define HEAP_MOVES 400

static void whole_frame(int frame)
{
    heavy_game(frame);
    light_render(frame);
}

static void heavy_render(int frame)
{
    build_draw_lists(10);
    renderer_draw();
}

NAMED static void cull_objects(int frame)
{
    WORK(10);
}

NAMED static void sort_draws(int frame)
{
    WORK(1.5);
}

NAMED static void poll_input(int frame)
{
    WORK(0.5);
}

/* It takes over as the limit once the game is a third faster. */
static void close_render(int frame)
{
    build_draw_lists(7);
    renderer_draw();
}

NAMED static void collect_garbage(void)
{
    WORK(80);
}

NAMED static void run_scripts(int frame)
{
    if (frame == HITCH_FRAME)
        collect_garbage();
    WORK(2);
}

NAMED static void tick(int frame)
{
    run_scripts(frame);
    update_physics(6);
}

NAMED static void rebuild_navmesh(void)
{
    WORK(25);
}

static void frame_with_short_hitch(int frame)
{
    if (frame == HITCH_FRAME)
        rebuild_navmesh();
    update_physics(6);
    light_render(frame);
}

static char *heap;

static void fill_heap(void)
{
    heap = malloc(HEAP_BYTES);
    CHECK(heap);
    memset(heap, 1, HEAP_BYTES);
}

/* All its time is in libc. */
NAMED static void compact_heap(void)
{
    for (int gap = 1; gap <= HEAP_MOVES; gap++)
        memmove(heap, heap + 64 * gap, HEAP_BYTES - 64 * gap);
}

static void sort_and_compact(int frame)
{
    if (frame == HITCH_FRAME)
        compact_heap();
    sort_draws(frame);
}

const struct scene pipeline_scenes[] = {
    {"one-thread", {{NULL, whole_frame}}},
    {"two-stages-condition", {{"Game", heavy_game}, {NULL, light_render}}, GATE_CONDITION},
    {"two-stages-close", {{NULL, heavy_game}, {"Render", close_render}}, GATE_CONDITION},
    {"two-stages-semaphore", {{NULL, light_game}, {"Render", heavy_render}}, GATE_SEMAPHORE},
    {"two-stages-socket", {{"Game", heavy_game}, {NULL, light_render}}, GATE_SOCKET},
    {"three-stages-futex",
     {{NULL, light_game}, {"Render", cull_objects}, {"RHI", only_draw}},
     GATE_FUTEX},
    {"three-stages-eventfd",
     {{"Game", heavy_game}, {"Render", sort_draws}, {NULL, only_draw}},
     GATE_EVENTFD},
    {"four-stages-pipe",
     {{NULL, poll_input}, {"Game", heavy_game}, {"Render", sort_draws}, {"RHI", only_draw}},
     GATE_PIPE},
    {"spin-pause", {{"Game", heavy_game}, {NULL, light_render}}, GATE_PAUSE},
    {"spin-yield", {{"Game", heavy_game}, {NULL, light_render}}, GATE_YIELD},
    {"poll-and-nap", {{"Game", heavy_game}, {NULL, light_render}}, GATE_NAP},
    {"hitch-garbage", {{"Game", tick}, {NULL, light_render}}, GATE_CONDITION},
    {"hitch-behind-spin", {{"Game", tick}, {NULL, light_render}}, GATE_PAUSE},
    {"hitch-short", {{NULL, frame_with_short_hitch}}},
    {"hitch-in-libc",
     {{NULL, heavy_game}, {"Render", sort_and_compact}, {"RHI", only_draw}},
     GATE_SEMAPHORE,
     fill_heap},
    {0},
};
