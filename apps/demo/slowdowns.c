#include "apps/demo/slowdowns.h"

#include "apps/demo/trace.h"

#include <pthread.h>
#include <time.h>

#define HITCH_DRAWS 100
#define STEPS_BETWEEN_LOOKS 20000

struct asset_cache {
    pthread_mutex_t lock;
    pthread_barrier_t taken;
};

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* A loop that did nothing but read the clock would be a wait. This is a macro so that samples fall
 * in the function that uses it. */
#define COMPUTE(clock, duration_ms)                                                     \
    for (double end_ms = clock_ms(clock) + (duration_ms); clock_ms(clock) <= end_ms;) { \
        for (volatile int step = 0; step < STEPS_BETWEEN_LOOKS; step++)                 \
            continue;                                                                   \
    }

/* Hitches go by the thread's own clock, so that they are real work on a busy machine too. */
static void load_level(void)
{
    DEMO_TASK(demo_domain, DEMO_HITCH_TASK);
    COMPUTE(CLOCK_THREAD_CPUTIME_ID, DEMO_HITCH_MS);
}

static void load_materials(const struct demo_renderer *renderer)
{
    DEMO_TASK(demo_domain, "Load materials");
    double end_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) + DEMO_HITCH_MS;
    while (clock_ms(CLOCK_THREAD_CPUTIME_ID) <= end_ms)
        demo_renderer_compile_unused(renderer);
}

static void lock_cache(struct asset_cache *cache)
{
    __itt_sync_prepare(&cache->lock);
    pthread_mutex_lock(&cache->lock);
    __itt_sync_acquired(&cache->lock);
}

static void unlock_cache(struct asset_cache *cache)
{
    __itt_sync_releasing(&cache->lock);
    pthread_mutex_unlock(&cache->lock);
}

static void *evict_assets(void *data)
{
    struct asset_cache *cache = data;

    __itt_thread_set_name("Streamer");
    lock_cache(cache);
    pthread_barrier_wait(&cache->taken);
    {
        DEMO_TASK(demo_domain, "Evict assets");
        COMPUTE(CLOCK_THREAD_CPUTIME_ID, DEMO_HITCH_MS);
    }
    unlock_cache(cache);
    return NULL;
}

static void look_up_asset(void)
{
    struct asset_cache cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

    DEMO_TASK(demo_domain, "Look up asset");
    __itt_sync_create(&cache.lock, "mutex", DEMO_HITCH_LOCK, 0);
    pthread_barrier_init(&cache.taken, NULL, 2);
    GThread *streamer = g_thread_new("streamer", evict_assets, &cache);
    pthread_barrier_wait(&cache.taken);
    lock_cache(&cache);
    unlock_cache(&cache);
    g_thread_join(streamer);
    pthread_barrier_destroy(&cache.taken);
    __itt_sync_destroy(&cache.lock);
}

static void hitch(enum demo_hitch_kind kind, struct demo_renderer *renderer)
{
    switch (kind) {
    case DEMO_HITCH_IN_TASK:
        load_level();
        break;
    case DEMO_HITCH_IN_PIPELINE:
        load_materials(renderer);
        break;
    case DEMO_HITCH_IN_PASS:
        demo_renderer_repeat_mist(renderer, HITCH_DRAWS);
        break;
    case DEMO_HITCH_IN_LOCK:
        look_up_asset();
        break;
    }
}

/* No task marks it, so only samples can name it. */
static __attribute__((noinline)) void collect_garbage(void)
{
    COMPUTE(CLOCK_THREAD_CPUTIME_ID, DEMO_HITCH_MS / 2.0);
}

void demo_slowdowns_run_scripts(const struct demo_options *options, uint64_t frame)
{
    if (frame == options->collect_frame)
        collect_garbage();
}

void demo_slowdowns_apply(const struct demo_options *options, uint64_t frame,
                          struct demo_renderer *renderer)
{
    if (options->cpu_load_ms > 0) {
        DEMO_TASK(demo_domain, DEMO_CPU_LOAD_TASK);
        COMPUTE(CLOCK_MONOTONIC, options->cpu_load_ms);
    }
    if (options->sleep_ms > 0) {
        DEMO_TASK(demo_domain, DEMO_SLEEP_TASK);
        g_usleep((gulong)(options->sleep_ms * 1000));
    }
    demo_renderer_repeat_mist(renderer, options->mist_draws - 1);
    if (frame == options->hitch_frame)
        hitch(options->hitch_kind, renderer);
}
