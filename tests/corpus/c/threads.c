/* A main loop with threads beside it: those that it waits for, and those that it does not. */
#include "tests/corpus/c/game.h"

#include <unistd.h>

static pthread_barrier_t step_barrier;
static pthread_mutex_t texture_cache = PTHREAD_MUTEX_INITIALIZER;
static struct gate requests, accepted;

static void *step_physics(void *unused)
{
    for (int frame = 0; frame < work_frames(); frame++) {
        pthread_barrier_wait(&step_barrier);
        update_physics(9);
        pthread_barrier_wait(&step_barrier);
    }
    return NULL;
}

static void start_physics(void)
{
    pthread_barrier_init(&step_barrier, NULL, 2);
    start_thread("Physics", step_physics, NULL);
}

static void frame_in_lockstep(int frame)
{
    pthread_barrier_wait(&step_barrier);
    animate_characters(3);
    pthread_barrier_wait(&step_barrier);
    light_render(frame);
}

NAMED static void decode_png(double ms)
{
    WORK(ms);
}

static void *load_textures(void *ms)
{
    for (;;) {
        gate_wait(&requests);
        pthread_mutex_lock(&texture_cache);
        gate_post(&accepted);
        decode_png(*(const double *)ms);
        pthread_mutex_unlock(&texture_cache);
    }
    return NULL;
}

static void start_loader(double *decode_ms)
{
    gate_open(&requests, GATE_SEMAPHORE);
    gate_open(&accepted, GATE_SEMAPHORE);
    start_thread("Loader", load_textures, decode_ms);
}

static void start_loader_of_small_textures(void)
{
    static double decode_ms = 9;
    start_loader(&decode_ms);
}

static void start_loader_of_large_textures(void)
{
    static double decode_ms = 80;
    start_loader(&decode_ms);
}

static void request_texture(void)
{
    gate_post(&requests);
    gate_wait(&accepted);
}

NAMED static void bind_textures(void)
{
    pthread_mutex_lock(&texture_cache);
    WORK(0.2);
    pthread_mutex_unlock(&texture_cache);
}

static void frame_that_streams(int frame)
{
    request_texture();
    animate_characters(2);
    bind_textures();
    light_render(frame);
}

static void game_that_loads_once(int frame)
{
    if (frame == HITCH_FRAME)
        request_texture();
    update_physics(8);
}

static void render_with_textures(int frame)
{
    bind_textures();
    light_render(frame);
}

NAMED static void bake_lightmaps(double ms)
{
    WORK(ms);
}

static void *bake_for_ever(void *unused)
{
    for (;;)
        bake_lightmaps(50);
    return NULL;
}

NAMED static void mix_audio(void)
{
    WORK(0.2);
}

static void *play_audio(void *unused)
{
    for (;;) {
        mix_audio();
        usleep(5000);
    }
    return NULL;
}

static void start_bystanders(void)
{
    start_thread("Baker", bake_for_ever, NULL);
    start_thread("Audio", play_audio, NULL);
}

static void *bake_once(void *unused)
{
    bake_lightmaps(70);
    return NULL;
}

NAMED static void spawn_enemies(void)
{
    WORK(80);
}

/* The other thread starts with the hitch and ends just before it does, but nothing waits for it. */
static void frame_with_coincidence(int frame)
{
    if (frame == HITCH_FRAME) {
        pthread_detach(start_thread("Baker", bake_once, NULL));
        spawn_enemies();
    }
    update_physics(6);
    light_render(frame);
}

NAMED static void *generate_terrain(void *unused)
{
    WORK(80);
    return NULL;
}

static void frame_that_joins(int frame)
{
    if (frame == HITCH_FRAME)
        pthread_join(start_thread("Terrain", generate_terrain, NULL), NULL);
    update_physics(6);
    light_render(frame);
}

const struct scene thread_scenes[] = {
    {"lockstep-barrier", {{NULL, frame_in_lockstep}}, .prepare = start_physics},
    {"lock-holder", {{NULL, frame_that_streams}}, .prepare = start_loader_of_small_textures},
    {"busy-bystander", {{"Game", heavy_game}, {NULL, only_draw}}, GATE_CONDITION, start_bystanders},
    {"hitch-lock",
     {{NULL, game_that_loads_once}, {"Render", render_with_textures}},
     GATE_CONDITION,
     start_loader_of_large_textures},
    {"hitch-coincidence", {{NULL, frame_with_coincidence}}},
    {"hitch-join", {{NULL, frame_that_joins}}},
    {0},
};
