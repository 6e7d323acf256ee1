/* Scenarios of frames, surfaces and contexts. */
#include "tests/support/gl/scenarios.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#define THREADS 3
#define IDLE_US 30000

void draw_frame(const struct rig *rig)
{
    scene_clear();
    scene_draw(rig, LIGHT);
    rig_swap(rig, rig->surface);
}

void control_recording(const char *function)
{
    void (*control)(void) = dlsym(RTLD_DEFAULT, function);
    require(control, "the runtime");
    control();
}

/* Frame N has N + 1 draws. */
void play_frames(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_clear();
        for (int draw = 0; draw <= frame; draw++)
            scene_draw(rig, draw);
        if (frame == FRAMES - 1)
            scene_print_pixels();
        rig_swap(rig, rig->surface);
    }
}

/* Never swaps. It idles before each piece of work, and waits for it in one of three ways. */
void play_waits(struct rig *rig)
{
    for (int i = 0; i < FRAMES; i++) {
        CALL(glEnable, GL_DITHER);
        usleep(IDLE_US);
        uint64_t from_ns = now_ns();
        scene_draw(rig, LIGHT);
        if (i % 3 == 0) {
            CALL(glFinish);
        } else if (i % 3 == 1) {
            GLsync fence = CALL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
            CALL(glClientWaitSync, fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX / 2);
            CALL(glDeleteSync, fence);
        } else {
            scene_print_pixels();
        }
        print_window(from_ns);
    }
}

void play_swap_variants(struct rig *rig)
{
    EGLint box[] = {0, 0, RIG_SIZE, RIG_SIZE};
    EGLDisplay display = rig->egl_display;
    EGLSurface surface = (void *)rig->surface;
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_frame(rig);
        if (rig->on_glx) {
            CALL_EXTENSION(glXSwapBuffersMscOML, rig->x_display, rig->surface, 0, 0, 0);
            CALL_EXTENSION(glXCopySubBufferMESA, rig->x_display, rig->surface, 0, 0, 1, 1);
        } else {
            CALL_EXTENSION(eglSwapBuffersWithDamageKHR, display, surface, box, 1);
            CALL_EXTENSION(eglSwapBuffersWithDamageEXT, display, surface, box, 1);
            CALL_EXTENSION(eglSwapBuffersRegionNOK, display, surface, 1, box);
            CALL_EXTENSION(eglSwapBuffersRegion2NOK, display, surface, 1, box);
            CALL_EXTENSION(eglPostSubBufferNV, display, surface, 0, 0, 1, 1);
        }
    }
}

/* One context draws to two surfaces, and to the second half as often. */
void play_windows(struct rig *rig)
{
    struct rig second = *rig;
    second.surface = rig_create_surface(rig);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % 2) {
            rig_make_current(rig, rig->context, second.surface);
            draw_frame(&second);
        }
        rig_make_current(rig, rig->context, rig->surface);
        draw_frame(rig);
    }
}

static void count_samples(const struct rig *rig, GLuint query)
{
    GLuint samples = 0;
    CALL(glBeginQuery, GL_SAMPLES_PASSED, query);
    scene_draw(rig, LIGHT);
    CALL(glEndQuery, GL_SAMPLES_PASSED);
    CALL(glFinish);
    CALL(glGetQueryObjectuiv, query, GL_QUERY_RESULT, &samples);
    require(samples == RIG_SIZE * RIG_SIZE, "the count of samples");
    scene_check_errors();
}

/* The rig's context takes turns with short-lived ones, and all have queries of their own. */
void play_contexts(struct rig *rig)
{
    GLuint lasting_query, query;
    CALL(glGenQueries, 1, &lasting_query);
    for (int i = 0; i < FRAMES; i++) {
        void *context = rig_create_context(rig);
        rig_make_current(rig, context, rig->surface);
        scene_prepare(rig);
        CALL(glGenQueries, 1, &query);
        if (i % 2) /* It stays usable until it is released. */
            rig_destroy_context(rig, context);
        count_samples(rig, query);
        rig_make_current(rig, rig->context, rig->surface);
        if (i % 2 == 0)
            rig_destroy_context(rig, context);
        count_samples(rig, lasting_query);
    }
}

/* Ends with its context still current. */
static void *draw_on_own_surface(void *shared)
{
    struct rig rig = *(struct rig *)shared;
    rig.context = rig_create_context(&rig);
    rig.surface = rig_create_surface(&rig);
    rig_make_current(&rig, rig.context, rig.surface);
    scene_prepare(&rig);
    for (int frame = 0; frame < FRAMES; frame++)
        draw_frame(&rig);
    CALL(glFinish);
    scene_check_errors();
    return NULL;
}

void play_threads(struct rig *rig)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, draw_on_own_surface, rig) == 0, "a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Three stretches of frames, the second of them paused. A group is open across each change. */
void play_pausing(struct rig *rig)
{
    for (int stretch = 0; stretch < 3; stretch++) {
        for (int frame = 0; frame < FRAMES; frame++) {
            draw_frame(rig);
            if (frame == 0 && stretch > 0)
                CALL_EXTENSION(glPopDebugGroup);
            if (frame == FRAMES - 2)
                CALL_EXTENSION(glPushDebugGroup, GL_DEBUG_SOURCE_APPLICATION, 0, -1, "across");
        }
        control_recording(stretch == 0 ? "ittg_run_pause" : "ittg_run_resume");
    }
}

/* The thread works between two light draws. */
void play_slow_thread(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_draw(rig, LIGHT);
        for (uint64_t until_ns = now_ns() + IDLE_US * UINT64_C(1000); now_ns() < until_ns;)
            continue;
        draw_frame(rig);
    }
}
