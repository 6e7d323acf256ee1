/*
 * A preload that goes below the tracer, and puts a GPU with the habits of Mesa's iris in the place
 * of llvmpipe. It replaces only what comes from eglGetProcAddress, and serves one context.
 *
 * Draws and stamps go into one batch, and dispatches into another. A batch runs once it is flushed.
 * The two are not ordered, unless the context waits for a fence that it has flushed. A draw takes a
 * microsecond for each round, and a dispatch for each group. Stamps follow that schedule exactly.
 *
 *   GL_RENDERER_NAME   what it calls itself, if not an Intel GPU
 *   GL_BATCH_DRAWS     a batch is full after this many draws, and is then flushed unasked
 */
#include "tests/support/gl/functions.h"
#include "util/time.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

// NOLINTBEGIN(misc-unused-parameters): EGL and GL fix the signatures.

#define MAX_QUERIES 4096

static void *(*next_get_proc_address)(const char *name);

static struct batch {
    uint64_t work_ns; /* Of what has not been flushed. */
    uint64_t free_ns; /* The GPU is done then with what has been. */
} render, compute;

static struct stamp {
    bool pending;
    uint64_t ns; /* From the start of its batch while it is pending. */
} stamps[MAX_QUERIES];

struct fence {
    bool flushed;
    uint64_t signalled_ns;
};

static uint64_t rounds;
static long draws_in_batch;

static uint64_t start_batch(struct batch *batch)
{
    uint64_t start_ns = MAX(batch->free_ns, ittg_monotonic_ns());
    *batch = (struct batch){.free_ns = start_ns + batch->work_ns};
    return start_ns;
}

static void flush(void)
{
    uint64_t start_ns = start_batch(&render);
    for (struct stamp *stamp = stamps; stamp < stamps + MAX_QUERIES; stamp++) {
        if (stamp->pending)
            *stamp = (struct stamp){.ns = start_ns + stamp->ns};
    }
    draws_in_batch = 0;
    /* Both run on one engine, and so the second starts when the first is done. */
    if (compute.work_ns)
        compute = (struct batch){.free_ns = MAX(compute.free_ns, render.free_ns) + compute.work_ns};
}

static void finish(void)
{
    flush();
    while (ittg_monotonic_ns() <= MAX(render.free_ns, compute.free_ns))
        usleep(100);
}

static EGLBoolean swap(EGLDisplay display, EGLSurface surface)
{
    flush();
    return EGL_TRUE;
}

static void set_rounds(GLuint attribute, GLfloat value)
{
    rounds = (uint64_t)value;
}

static void draw(GLenum mode, GLint first, GLsizei count)
{
    render.work_ns += rounds * 1000;
    if (++draws_in_batch == strtol(getenv("GL_BATCH_DRAWS") ?: "0", NULL, 10))
        flush();
}

static void dispatch(GLuint x, GLuint y, GLuint z)
{
    compute.work_ns += (uint64_t)x * y * z * 1000;
}

static void take_stamp(GLuint query, GLenum target)
{
    stamps[query % MAX_QUERIES] = (struct stamp){true, render.work_ns};
}

static void get_availability(GLuint query, GLenum name, GLuint *value)
{
    const struct stamp *stamp = &stamps[query % MAX_QUERIES];
    *value = !stamp->pending && stamp->ns <= ittg_monotonic_ns();
}

static void get_stamp(GLuint query, GLenum name, GLuint64 *value)
{
    *value = stamps[query % MAX_QUERIES].ns;
}

static void get_time(GLenum name, GLint64 *value)
{
    *value = (GLint64)ittg_monotonic_ns();
}

static struct fence *make_fence(GLenum condition, GLbitfield flags)
{
    return calloc(1, sizeof(struct fence));
}

/* It takes the fence to be the newest command, and the timeout to be zero. */
static GLenum look_at_fence(struct fence *fence, GLbitfield flags, GLuint64 timeout_ns)
{
    if (!fence->flushed && flags & GL_SYNC_FLUSH_COMMANDS_BIT) {
        flush();
        *fence = (struct fence){true, MAX(render.free_ns, compute.free_ns)};
    }
    return GL_TIMEOUT_EXPIRED;
}

static void queue_wait(struct fence *fence, GLbitfield flags, GLuint64 timeout_ns)
{
    if (fence->flushed)
        render.free_ns = MAX(render.free_ns, fence->signalled_ns);
}

static const GLubyte *get_string(GLenum name)
{
    if (name == GL_RENDERER)
        return (const GLubyte *)(getenv("GL_RENDERER_NAME") ?: "Mesa Intel(R) Simulated Graphics");
    return ((__typeof__(glGetString) *)next_get_proc_address("glGetString"))(name);
}

// NOLINTEND(misc-unused-parameters)

__attribute__((visibility("default"))) void (*eglGetProcAddress(const char *procname))(void)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"eglSwapBuffers", swap},
        {"glClientWaitSync", look_at_fence},
        {"glDeleteSync", free},
        {"glDispatchCompute", dispatch},
        {"glDrawArrays", draw},
        {"glFenceSync", make_fence},
        {"glFinish", finish},
        {"glFlush", flush},
        {"glGetInteger64v", get_time},
        {"glGetQueryObjectui64v", get_stamp},
        {"glGetQueryObjectuiv", get_availability},
        {"glGetString", get_string},
        {"glQueryCounter", take_stamp},
        {"glVertexAttrib1f", set_rounds},
        {"glWaitSync", queue_wait},
    };

    next_get_proc_address = dlsym(RTLD_NEXT, "eglGetProcAddress");
    for (size_t i = 0; i < sizeof(functions) / sizeof(functions[0]); i++) {
        if (strcmp(procname, functions[i].name) == 0)
            return functions[i].function;
    }
    return next_get_proc_address(procname);
}
