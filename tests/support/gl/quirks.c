/*
 * A preload that goes below the tracer, and fakes what llvmpipe hides. It replaces only what comes
 * from GetProcAddress. GL_QUIRKS lists any of:
 *
 *   offset, fast, wrap   the GPU's clock is an hour ahead; gains 0.1%; wraps at 30 bits
 *   no-bits              the timer has no bits
 *   stuck                no result is available until the program calls glFinish
 *   late                 a poll of the program's fails until they have gone on for 20 ms
 *   disjoint             the flag is raised by the third draw and the sixth
 *   vsync                GLX says that it swaps at every second refresh of a display at 59.94 Hz
 *
 * It supplies every variant of swap. At exit it prints how many stamps, polls and clock readings
 * it saw, and it complains of a result that is read before it is available.
 */
#include "tests/support/gl/functions.h"
#include "util/time.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define EXPORT __attribute__((visibility("default")))
#define WRAP_BITS 30
#define LATE_NS 20000000
#define HOUR_NS UINT64_C(3600000000000)

static void *(*next_get_proc_address)(const char *name);
#define NEXT(name) ((__typeof__(name) *)next_get_proc_address(#name))

static __typeof__(eglSwapBuffers) *egl_swap;
static __typeof__(glXSwapBuffers) *glx_swap;

static unsigned stamps, embedded_stamps, clock_readings, draws;
static unsigned polls, polls_of_newest;
static GLuint newest_query;
static bool finished, disjoint;

static bool has(const char *quirk)
{
    return strstr(getenv("GL_QUIRKS") ?: "", quirk);
}

static uint64_t gpu_ticks(uint64_t ns)
{
    uint64_t ticks = ns + (has("offset") ? HOUR_NS : 0) + (has("fast") ? ns / 1000 : 0);
    return has("wrap") ? ticks % (UINT64_C(1) << WRAP_BITS) : ticks;
}

static void get_integer64(GLenum name, GLint64 *value)
{
    NEXT(glGetInteger64v)(name, value);
    if (name == GL_TIMESTAMP) {
        *value = gpu_ticks(*value);
        clock_readings++;
    }
}

static void get_query(GLenum target, GLenum name, GLint *value)
{
    NEXT(glGetQueryiv)(target, name, value);
    if (name == GL_QUERY_COUNTER_BITS && (has("wrap") || has("no-bits")))
        *value = has("wrap") ? WRAP_BITS : 0;
}

static void get_result(GLuint query, GLenum name, GLuint64 *value)
{
    if (has("stuck") && !finished)
        puts("complaint a wait for the GPU");
    NEXT(glGetQueryObjectui64v)(query, name, value);
    *value = gpu_ticks(*value);
}

static void get_availability(GLuint query, GLenum name, GLuint *value)
{
    polls++;
    polls_of_newest += query == newest_query;
    NEXT(glGetQueryObjectuiv)(query, name, value);
    if (has("stuck") && !finished)
        *value = 0;
}

/* Once it is no longer so, the work is really finished. */
static bool is_late(void)
{
    static uint64_t last_ns, polled_ns;
    if (!has("late"))
        return false;
    /* Time that other programs take from the thread counts for little. */
    uint64_t now_ns = ittg_monotonic_ns();
    polled_ns += MIN(now_ns - last_ns, LATE_NS / 20);
    last_ns = now_ns;
    if (polled_ns < LATE_NS)
        return true;
    NEXT(glFinish)();
    return false;
}

static GLenum wait_for_fence(GLsync fence, GLbitfield flags, GLuint64 timeout_ns)
{
    return is_late() ? GL_TIMEOUT_EXPIRED : NEXT(glClientWaitSync)(fence, flags, timeout_ns);
}

static void get_fence_status(GLsync fence, GLenum name, GLsizei room, GLsizei *count, GLint *value)
{
    if (is_late())
        *value = GL_UNSIGNALED;
    else
        NEXT(glGetSynciv)(fence, name, room, count, value);
}

static EGLBoolean get_egl_status(EGLDisplay display, EGLSync fence, EGLint name, EGLAttrib *value)
{
    *value = EGL_UNSIGNALED;
    return is_late() || NEXT(eglGetSyncAttrib)(display, fence, name, value);
}

/* The preload itself asks with glGetQueryObjectuiv. */
static void get_program_availability(GLuint query, GLenum name, GLint *value)
{
    if (is_late())
        *value = GL_FALSE;
    else
        NEXT(glGetQueryObjectiv)(query, name, value);
}

static void stamp(GLuint query, GLenum target)
{
    stamps++;
    newest_query = query;
    NEXT(glQueryCounter)(query, target);
}

static void embedded_stamp(GLuint query, GLenum target)
{
    embedded_stamps++;
    NEXT(glQueryCounter)(query, target);
}

static void finish(void)
{
    NEXT(glFinish)();
    finished = true;
}

static void draw(GLenum mode, GLint first, GLsizei count)
{
    NEXT(glDrawArrays)(mode, first, count);
    draws++;
    disjoint |= has("disjoint") && (draws == 3 || draws == 6);
}

static bool take_disjoint(void)
{
    bool was = disjoint;
    disjoint = false;
    return was;
}

static void get_integer(GLenum name, GLint *value)
{
    NEXT(glGetIntegerv)(name, value);
    if (name == GPU_DISJOINT)
        *value = take_disjoint();
}

static void get_boolean(GLenum name, GLboolean *value)
{
    NEXT(glGetBooleanv)(name, value);
    if (name == GPU_DISJOINT)
        *value = take_disjoint();
}

/* These two ignore the arguments that the variants add. */
static EGLBoolean swap_on_egl(EGLDisplay display, EGLSurface surface)
{
    return egl_swap(display, surface);
}

static int64_t swap_on_glx(Display *display, GLXDrawable drawable)
{
    glx_swap(display, drawable);
    return 0;
}

static int get_interval(void)
{
    return 2;
}

static Bool get_rate(Display *display, GLXDrawable drawable, int32_t *refreshes, int32_t *seconds)
{
    *refreshes = 60000;
    *seconds = 1001;
    return display && drawable;
}

EXPORT const char *glXQueryExtensionsString(Display *dpy, int screen)
{
    __typeof__(glXQueryExtensionsString) *next = dlsym(RTLD_NEXT, "glXQueryExtensionsString");
    return has("vsync") ? "GLX_MESA_swap_control GLX_OML_sync_control" : next(dpy, screen);
}

static void *look_up(const char *getter, const char *name)
{
    static const struct {
        const char *prefix;
        void *function;
    } fakes[] = {
        {"glGetInteger64v", get_integer64},
        {"glGetQueryiv", get_query},
        {"glGetQueryObjectui64v", get_result},
        {"glGetQueryObjectuiv", get_availability},
        {"glGetQueryObjectiv", get_program_availability},
        {"glClientWaitSync", wait_for_fence},
        {"glGetSynciv", get_fence_status},
        {"eglGetSyncAttrib", get_egl_status},
        {"glQueryCounterEXT", embedded_stamp},
        {"glQueryCounter", stamp},
        {"glFinish", finish},
        {"glDrawArrays", draw},
        {"glGetIntegerv", get_integer},
        {"glGetBooleanv", get_boolean},
        {"eglSwapBuffers", swap_on_egl},
        {"eglPostSubBuffer", swap_on_egl},
        {"glXSwapBuffersMsc", swap_on_glx},
        {"glXGetSwapIntervalMESA", get_interval},
        {"glXGetMscRateOML", get_rate},
        {"glXCopySubBuffer", swap_on_glx},
    };

    next_get_proc_address = dlsym(RTLD_NEXT, getter);
    egl_swap = dlsym(RTLD_NEXT, "eglSwapBuffers");
    glx_swap = dlsym(RTLD_NEXT, "glXSwapBuffers");
    for (size_t i = 0; i < sizeof(fakes) / sizeof(fakes[0]); i++) {
        if (strncmp(name, fakes[i].prefix, strlen(fakes[i].prefix)) == 0)
            return fakes[i].function;
    }
    return next_get_proc_address(name);
}

EXPORT __eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *procname)
{
    return look_up("eglGetProcAddress", procname);
}

EXPORT __GLXextFuncPtr glXGetProcAddressARB(const GLubyte *name)
{
    return look_up("glXGetProcAddressARB", (const char *)name);
}

__attribute__((destructor)) static void print_counts(void)
{
    printf("stamps %u\nembedded-stamps %u\nclock-readings %u\n", stamps, embedded_stamps,
           clock_readings);
    printf("polls %u\npolls-of-newest %u\n", polls, polls_of_newest);
}
