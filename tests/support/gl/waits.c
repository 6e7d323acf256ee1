/*
 * Scenarios of waits and polls. They count their submissions from 0, and print the truth:
 *     waited CALL call|polls AWAITED   a submission, or "nothing"
 *     queued SUBMISSION AWAITED
 */
#include "tests/support/gl/scenarios.h"

#include "util/time.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOREVER_NS (UINT64_MAX / 2)
#define MANY_FENCES 40
#define WORK_NS 1000000
#define SLEEP_US 500
#define NOTHING (-1)

static int submission_count;

/* Returns the number that its submission gets, provided that nothing else is drawn into that. */
static int draw(const struct rig *rig)
{
    scene_draw(rig, LIGHT);
    return submission_count++;
}

static void tell(const char *call, const char *form, int awaited)
{
    if (awaited == NOTHING)
        printf("waited %s %s nothing\n", call, form);
    else
        printf("waited %s %s %d\n", call, form, awaited);
}

static GLsync make_fence(void)
{
    return CALL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

static void wait_for(GLsync fence, int awaited)
{
    GLenum result = CALL(glClientWaitSync, fence, GL_SYNC_FLUSH_COMMANDS_BIT, FOREVER_NS);
    require(result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED, "the fence");
    tell("glClientWaitSync", "call", awaited);
}

static void finish(int awaited)
{
    CALL(glFinish);
    tell("glFinish", "call", awaited);
}

/* The program's main function ends every scenario with a glFinish. */
static void tell_last_finish(int awaited)
{
    scene_check_errors();
    tell("glFinish", "call", awaited);
}

void play_awaited_fences(struct rig *rig)
{
    GLsync fences[MANY_FENCES];
    wait_for(make_fence(), NOTHING);
    for (int i = 0; i < MANY_FENCES; i++) {
        draw(rig);
        fences[i] = make_fence();
    }
    wait_for(fences[0], 0);
    wait_for(fences[MANY_FENCES / 2], MANY_FENCES / 2);
    wait_for(make_fence(), MANY_FENCES - 1);

    /* A new fence may get the handle of one that is gone. */
    CALL(glDeleteSync, fences[0]);
    int last = draw(rig);
    wait_for(make_fence(), last);

    int before = draw(rig);
    EGLSync fence = CALL(eglCreateSync, rig->egl_display, EGL_SYNC_FENCE, NULL);
    last = draw(rig);
    finish(last);
    CALL(eglClientWaitSync, rig->egl_display, fence, 0, EGL_FOREVER);
    tell("eglClientWaitSync", "call", before);
    rig_swap(rig, rig->surface);
    tell("eglSwapBuffers", "call", last);
    tell_last_finish(last);
}

/* A second context shares the first one's objects. */
void play_awaited_contexts(struct rig *rig)
{
    EGLContext other =
        CALL(eglCreateContext, rig->egl_display, rig->config, rig->context, (EGLint[]){EGL_NONE});
    require(other, "a context that shares objects");
    int first = draw(rig);
    GLsync fence = make_fence();
    int second = draw(rig);
    EGLSync egl_fence = CALL(eglCreateSync, rig->egl_display, EGL_SYNC_FENCE, NULL);
    CALL(glWaitSync, fence, 0, GL_TIMEOUT_IGNORED); /* A context does not wait for itself. */
    int third = draw(rig);

    rig_make_current(rig, other, rig->surface);
    scene_clear(); /* This goes ahead of the wait, and so is a submission of its own. */
    submission_count++;
    CALL(glWaitSync, fence, 0, GL_TIMEOUT_IGNORED);
    scene_clear();
    printf("queued %d %d\n", submission_count++, first);
    CALL(eglWaitSync, rig->egl_display, egl_fence, 0);
    scene_clear();
    printf("queued %d %d\n", submission_count, second);
    finish(submission_count);
    wait_for(fence, first);

    rig_make_current(rig, NULL, 0);
    CALL(eglClientWaitSync, rig->egl_display, egl_fence, 0, EGL_FOREVER);
    tell("eglClientWaitSync", "call", second);
    rig_make_current(rig, rig->context, rig->surface);
    rig_destroy_context(rig, other);
    tell_last_finish(third);
}

static int count_samples(const struct rig *rig, GLuint query)
{
    CALL(glBeginQuery, GL_SAMPLES_PASSED, query);
    draw(rig);
    CALL(glFlush);
    int last = draw(rig);
    CALL(glEndQuery, GL_SAMPLES_PASSED);
    return last;
}

static void wait_for_query(GLuint query, int awaited)
{
    GLuint result;
    CALL(glGetQueryObjectuiv, query, GL_QUERY_RESULT, &result);
    tell("glGetQueryObjectuiv", "call", awaited);
}

static void bind_new_buffer(GLenum target)
{
    GLuint buffer;
    CALL(glGenBuffers, 1, &buffer);
    CALL(glBindBuffer, target, buffer);
    CALL(glBufferData, target, 64, NULL, GL_STREAM_READ);
}

void play_awaited_queries(struct rig *rig)
{
    GLuint queries[3];
    CALL(glGenQueries, 3, queries);
    int first = count_samples(rig, queries[0]);
    CALL(glFlush);
    int stamped = draw(rig);
    CALL_EXTENSION(glQueryCounter, queries[1], GL_TIMESTAMP);
    CALL(glFlush);

    /* This one is still open, and the wait for it ends it. */
    int open = count_samples(rig, queries[2]);
    wait_for_query(queries[0], first);
    wait_for_query(queries[2], open);
    int last = draw(rig);
    wait_for_query(queries[1], stamped);

    /* An answer that goes into a buffer is not waited for, and its offset is no pointer. */
    bind_new_buffer(GL_QUERY_BUFFER);
    CALL(glGetQueryObjectuiv, queries[2], GL_QUERY_RESULT_AVAILABLE, (GLuint *)8);
    CALL(glGetQueryObjectuiv, queries[2], GL_QUERY_RESULT, (GLuint *)8);
    tell("glGetQueryObjectuiv", "call", NOTHING);
    tell("glGetQueryObjectuiv", "call", NOTHING);
    tell_last_finish(last);
}

void play_awaited_pixels(struct rig *rig)
{
    uint8_t pixel[4];
    int last = draw(rig);
    CALL(glReadPixels, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    tell("glReadPixels", "call", last);

    bind_new_buffer(GL_PIXEL_PACK_BUFFER);
    int copied = draw(rig);
    CALL(glReadPixels, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (void *)4);
    tell("glReadPixels", "call", NOTHING);
    finish(copied);
    CALL(glMapBufferRange, GL_PIXEL_PACK_BUFFER, 0, 4, GL_MAP_READ_BIT);
    tell("glMapBufferRange", "call", copied);
    CALL(glUnmapBuffer, GL_PIXEL_PACK_BUFFER);
    CALL(glGetBufferSubData, GL_PIXEL_PACK_BUFFER, 0, 4, pixel);
    tell("glGetBufferSubData", "call", copied);
    tell_last_finish(copied);
}

/* With the quirk `stuck`, the newest work is not finished when the buffer is mapped. */
void play_mapped_early(struct rig *rig)
{
    bind_new_buffer(GL_PIXEL_PACK_BUFFER);
    int last = draw(rig);
    CALL(glMapBufferRange, GL_PIXEL_PACK_BUFFER, 0, 4, GL_MAP_READ_BIT);
    tell("glMapBufferRange", "call", NOTHING);
    CALL(glUnmapBuffer, GL_PIXEL_PACK_BUFFER);
    tell_last_finish(last);
}

static bool poll_once(const struct rig *rig, const char *call, void *fence, GLuint query)
{
    GLint status = 0;
    EGLAttrib attribute = 0;
    if (strcmp(call, "glClientWaitSync") == 0)
        return CALL(glClientWaitSync, fence, 0, 0) != GL_TIMEOUT_EXPIRED;
    if (strcmp(call, "glGetSynciv") == 0)
        CALL(glGetSynciv, fence, GL_SYNC_STATUS, 1, NULL, &status);
    else if (strcmp(call, "eglGetSyncAttrib") == 0)
        CALL(eglGetSyncAttrib, rig->egl_display, fence, EGL_SYNC_STATUS, &attribute);
    else
        CALL(glGetQueryObjectiv, query, GL_QUERY_RESULT_AVAILABLE, &status);
    return status == GL_SIGNALED || status == GL_TRUE || attribute == EGL_SIGNALED;
}

static void pass_time(const char *how)
{
    uint64_t work_ns = strcmp(how, "work") == 0 ? WORK_NS : 0;
    uint64_t end_ns = work_ns ? ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + work_ns : 0;
    while (end_ns && ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
    if (strcmp(how, "sleep") == 0)
        usleep(SLEEP_US);
    if (strcmp(how, "draw") == 0)
        CALL(glDrawArrays, GL_TRIANGLES, 0, 0);
}

/* Polls submission 1 with the call in POLL_WITH. POLL_BETWEEN is nothing, sleep, work or draw. */
void play_polls(struct rig *rig)
{
    const char *call = getenv("POLL_WITH") ?: "", *between = getenv("POLL_BETWEEN") ?: "";
    require(*call && *between, "POLL_WITH and POLL_BETWEEN");
    GLuint query;
    CALL(glGenQueries, 1, &query);
    count_samples(rig, query);

    void *fence = NULL;
    if (strcmp(call, "glGetQueryObjectiv") != 0) {
        fence = call[0] == 'e' ? CALL(eglCreateSync, rig->egl_display, EGL_SYNC_FENCE, NULL)
                               : make_fence();
        draw(rig);
        CALL(glFlush);
    }
    while (!poll_once(rig, call, fence, query))
        pass_time(between);
}
