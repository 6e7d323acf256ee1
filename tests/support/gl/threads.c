/* Contexts that move between threads. Only a hand-over orders one thread after another, since any
 * other lock would hide the preload's races from ThreadSanitizer. */
#include "tests/support/gl/scenarios.h"

#include <pthread.h>
#include <semaphore.h>

/* tests/e2e/gl/test_gl_threads.py has the same. */
#define WORKERS 4
#define CONTEXTS_EACH 20

struct worker {
    pthread_t thread;
    struct rig made[CONTEXTS_EACH];
    sem_t released; /* Counts the contexts that the next worker may take. */
    struct worker *previous;
    bool pauses; /* It pauses the recording for every other frame of its own. */
};

static void draw_frames(const struct rig *rig, bool pauses)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        if (pauses)
            control_recording(frame % 2 ? "ittg_run_resume" : "ittg_run_pause");
        CALL_EXTENSION(glPushDebugGroup, GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
        GLuint target = scene_create_target();
        CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, target, -1, "target");
        scene_draw(rig, LIGHT);
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, 0);
        CALL(glDeleteFramebuffers, 1, &target);
        CALL_EXTENSION(glPopDebugGroup);

        GLsync fence = CALL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        CALL(glClientWaitSync, fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX / 2);
        CALL(glDeleteSync, fence);
        draw_frame(rig);
    }
}

/* It makes a context and a surface, draws, and hands them on. Then it draws with those of the
 * previous worker and destroys them, the context in turn before and after its release. */
static void *work(void *argument)
{
    struct worker *worker = argument;

    for (int i = 0; i < CONTEXTS_EACH; i++) {
        struct rig *rig = &worker->made[i];
        rig->context = rig_create_context(rig);
        rig->surface = rig_create_surface(rig);
        rig_make_current(rig, rig->context, rig->surface);
        scene_prepare(rig);
        draw_frames(rig, worker->pauses);
        rig_make_current(rig, NULL, 0);
        sem_post(&worker->released);

        sem_wait(&worker->previous->released);
        rig = &worker->previous->made[i];
        rig_make_current(rig, rig->context, rig->surface);
        if (i % 2)
            rig_destroy_context(rig, rig->context);
        draw_frames(rig, worker->pauses);
        rig_make_current(rig, NULL, 0);
        if (i % 2 == 0)
            rig_destroy_context(rig, rig->context);
        CALL(eglDestroySurface, rig->egl_display, (void *)rig->surface);
    }
    return NULL;
}

static void run_workers(const struct rig *rig, bool pauses)
{
    static struct worker workers[WORKERS];

    workers[0].pauses = pauses;
    for (int w = 0; w < WORKERS; w++) {
        for (int i = 0; i < CONTEXTS_EACH; i++)
            workers[w].made[i] = *rig;
        sem_init(&workers[w].released, 0, 0);
        workers[(w + 1) % WORKERS].previous = &workers[w];
    }
    for (int w = 0; w < WORKERS; w++)
        require(pthread_create(&workers[w].thread, NULL, work, &workers[w]) == 0, "a thread");
    for (int w = 0; w < WORKERS; w++)
        pthread_join(workers[w].thread, NULL);
}

void play_moving_contexts(struct rig *rig)
{
    run_workers(rig, false);
}

void play_moving_contexts_with_pauses(struct rig *rig)
{
    run_workers(rig, true);
}
