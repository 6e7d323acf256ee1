/*
 * A libEGL.so.1 that draws nothing and has timer queries. LD_LIBRARY_PATH selects it.
 *
 * It takes no lock and orders no thread after another, so ThreadSanitizer sees only the program and
 * the preload. The handle of a destroyed context or surface goes at once to whoever asks next.
 */
#include "tests/support/gl/functions.h"
#include "tests/support/gl/timed_driver.h"
#include "util/time.h"

#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(misc-unused-parameters): EGL and GL fix the signatures.

#define MAX_HANDLES 256
#define MAX_NAMES (1u << 20)

static bool handles_in_use[MAX_HANDLES];
static GLuint name_count;
static uint64_t stamps_ns[MAX_NAMES];

/* This and the next two stand in for many functions, whose parameters they ignore. */
static uintptr_t succeed(void)
{
    return 1;
}

/* The preload's own locks order its threads most of the time. A race shows only if another thread
 * runs between two of them, so the calls in between take a while. */
static uintptr_t let_others_run(void)
{
    usleep(200);
    return 1;
}

static uintptr_t create_handle(void)
{
    for (uintptr_t handle = 1; handle < MAX_HANDLES; handle++) {
        if (!__atomic_exchange_n(&handles_in_use[handle], true, __ATOMIC_RELAXED))
            return handle;
    }
    return 0;
}

static EGLBoolean destroy_handle(EGLDisplay display, uintptr_t handle)
{
    __atomic_store_n(&handles_in_use[handle], false, __ATOMIC_RELAXED);
    return EGL_TRUE;
}

static EGLBoolean choose_config(EGLDisplay display, const EGLint *wanted, EGLConfig *configs,
                                EGLint room, EGLint *count)
{
    *count = 1;
    return EGL_TRUE;
}

static GLenum get_error(void)
{
    return GL_NO_ERROR;
}

static const char *get_string(GLenum name)
{
    let_others_run();
    return name == GL_VERSION ? "4.3" : "null";
}

static void get_integer(GLenum name, GLint *value)
{
    *value = 0;
}

/* Every program is linked, every query has its result, and a stamp has 64 bits. */
static void get_property(GLuint object, GLenum name, GLint *value)
{
    *value = name == GL_QUERY_COUNTER_BITS ? 64 : GL_TRUE;
}

static void generate_names(GLsizei count, GLuint *names)
{
    for (GLsizei i = 0; i < count; i++)
        names[i] = __atomic_add_fetch(&name_count, 1, __ATOMIC_RELAXED);
}

static GLuint create_name(void)
{
    GLuint name;
    generate_names(1, &name);
    return name;
}

static void get_time(GLenum name, uint64_t *ns)
{
    *ns = ittg_monotonic_ns();
}

static void take_stamp(GLuint query, GLenum target)
{
    stamps_ns[query % MAX_NAMES] = ittg_monotonic_ns();
}

static void get_stamp(GLuint query, GLenum name, uint64_t *ns)
{
    *ns = stamps_ns[query % MAX_NAMES];
}

static GLenum wait_for_fence(void)
{
    return GL_ALREADY_SIGNALED;
}

// NOLINTEND(misc-unused-parameters)

__attribute__((visibility("default"))) void (*eglGetProcAddress(const char *procname))(void)
{
    static const struct {
        const char *prefix;
        void *function;
    } functions[] = {
        {"eglChooseConfig", choose_config},
        {"eglCreate", create_handle},
        {"eglDestroy", destroy_handle},
        {"eglMakeCurrent", let_others_run},
        {"glClientWaitSync", wait_for_fence},
        {"glCreateProgram", create_name},
        {"glCreateShader", create_name},
        {"glGen", generate_names},
        {"glGetError", get_error},
        {"glGetInteger64v", get_time},
        {"glGetIntegerv", get_integer},
        {"glGetProgramiv", get_property},
        {"glGetQueryObjectui64v", get_stamp},
        {"glGetQuery", get_property},
        {"glGetString", get_string},
        {"glQueryCounter", take_stamp},
    };
    void *timed = timed_driver_function(procname);
    if (timed)
        return timed;
    for (size_t i = 0; i < sizeof(functions) / sizeof(functions[0]); i++) {
        if (strncmp(procname, functions[i].prefix, strlen(functions[i].prefix)) == 0)
            return functions[i].function;
    }
    return (void *)succeed;
}
