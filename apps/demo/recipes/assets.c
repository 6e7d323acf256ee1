/* Lock contention: the streamer decodes while it holds the cache's lock, which the frame needs too.
 * The fix takes the lock only to store the result. */
#include "apps/demo/recipes/recipe.h"

#define FRAMES_PER_REQUEST 20

static GMutex cache_lock;
static int cached_assets;
static GThreadPool *streamer;

/* The tracer sees a lock only through these calls. */
static void lock_cache(void)
{
    __itt_sync_prepare(&cache_lock);
    g_mutex_lock(&cache_lock);
    __itt_sync_acquired(&cache_lock);
}

static void unlock_cache(void)
{
    __itt_sync_releasing(&cache_lock);
    g_mutex_unlock(&cache_lock);
}

static void decode(void)
{
    RECIPE_TASK("Decode texture");
    recipe_compute(25000);
}

static void stream(G_GNUC_UNUSED void *request, G_GNUC_UNUSED void *data)
{
    __itt_thread_set_name("Streamer");
    if (recipe_fixed)
        decode();
    lock_cache();
    if (!recipe_fixed)
        decode();
    cached_assets++;
    unlock_cache();
}

static void start(void)
{
    __itt_sync_create(&cache_lock, "mutex", "Asset cache", __itt_attr_mutex);
    streamer = g_thread_pool_new(stream, NULL, 1, true, NULL);
}

static void frame(int index)
{
    RECIPE_TASK("Update");
    if (index % FRAMES_PER_REQUEST == FRAMES_PER_REQUEST / 2)
        g_thread_pool_push(streamer, GINT_TO_POINTER(index), NULL);
    recipe_compute(3000);
    lock_cache();
    glClearColor(0, 0, (float)cached_assets / 8, 1);
    unlock_cache();
    glClear(GL_COLOR_BUFFER_BIT);
}

static void stop(void)
{
    g_thread_pool_free(streamer, false, true);
}

const struct recipe recipe_assets = {"assets", 160, start, frame, stop};
