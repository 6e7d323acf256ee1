/* Scenarios that leave a call without its returning, or the process without cleaning up. */
#include "tests/support/gl/scenarios.h"
#include "util/libc_dlsym.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Leaving a call ---- */

static jmp_buf after_error;
static void (*throw_exception)(void);

static void leave_on_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                           const GLchar *text, const void *data)
{
    (void)source, (void)id, (void)severity, (void)length, (void)text, (void)data;
    if (type != GL_DEBUG_TYPE_ERROR)
        return;
    if (throw_exception)
        throw_exception();
    longjmp(after_error, 1);
}

static void make_error(int frame)
{
    if (frame % 3 == 0)
        CALL(glBufferData, GL_ARRAY_BUFFER, -1, NULL, GL_STATIC_DRAW);
    else if (frame % 3 == 1)
        CALL(glDrawArrays, GL_TRIANGLES, 0, -1);
    else
        CALL(glBegin, GL_INVALID_ENUM);
    require(false, "a message for an error");
}

static void catch_jump(void (*function)(int), int argument)
{
    if (setjmp(after_error) == 0)
        function(argument);
}

/* Unless it wipes its room, the frame of the call that was left lies there untouched. */
__attribute__((noinline)) static void draw_deeper(const struct rig *rig, bool wipes)
{
    char room[4096];
    if (wipes)
        memset(room, 0, sizeof(room));
    __asm__ volatile("" : : "r"(room) : "memory");
    draw_frame(rig);
    CALL(glFinish);
    CALL(glGetError);
}

static void leave_calls(const struct rig *rig, void (*attempt)(void (*)(int), int))
{
    CALL(glEnable, GL_DEBUG_OUTPUT);
    CALL_EXTENSION(glDebugMessageCallback, leave_on_error, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_draw(rig, LIGHT);
        attempt(make_error, frame);
        draw_deeper(rig, attempt == catch_jump);
    }
}

void play_deep_jumps(struct rig *rig)
{
    leave_calls(rig, catch_jump);
}

/* The test builds the library from catching.cpp. */
void play_exceptions(struct rig *rig)
{
    void *library = dlopen("./catching.so", RTLD_NOW);
    require(library, "catching.so");
    throw_exception = dlsym(library, "throw_exception");
    leave_calls(rig, dlsym(library, "catch_exception"));
}

/* ---- Leaving the process ---- */

/* Time would do the same, but not surely on a busy machine. */
static void draw_and_finish_unseen(const struct rig *rig)
{
    __typeof__(&dlsym) find = dlvsym(dlopen("libc.so.6", RTLD_LAZY), "dlsym", ITTG_FIRST_GLIBC);
    void *(*look_up)(const char *) =
        rig->on_glx ? find(dlopen("libGL.so.1", RTLD_LAZY), "glXGetProcAddressARB")
                    : find(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");

    for (int frame = 0; frame < FRAMES; frame++)
        draw_frame(rig);
    ((void (*)(void))look_up("glFinish"))();
}

static void exit_well(int signal_number)
{
    (void)signal_number;
    exit(0); // NOLINT(bugprone-signal-handler): games do this.
}

static void close_display(const struct rig *rig)
{
    ((__typeof__(&XCloseDisplay))dlsym(dlopen("libX11.so.6", RTLD_LAZY), "XCloseDisplay"))(
        rig->x_display);
}

void play_plain_exit(struct rig *rig)
{
    draw_and_finish_unseen(rig);
    exit(0);
}

void play_exit_after_closing(struct rig *rig)
{
    draw_and_finish_unseen(rig);
    close_display(rig);
    exit(0);
}

void play_exit_in_handler(struct rig *rig)
{
    draw_and_finish_unseen(rig);
    signal(SIGINT, exit_well);
    raise(SIGINT);
}

/* Its driver may have handlers that wait for threads which a child lacks. */
static void end_child(void)
{
    _exit(0);
}

void play_exit_of_child(struct rig *rig)
{
    draw_and_finish_unseen(rig);
    fflush(stdout);
    if (fork() == 0) {
        atexit(end_child);
        exit(0);
    }
    wait(NULL);
    exit(0);
}

static void *draw_and_end(void *pointer)
{
    const struct rig *rig = pointer;
    rig_make_current(rig, rig->context, rig->surface);
    draw_and_finish_unseen(rig);
    return NULL;
}

void play_exit_of_thread(struct rig *rig)
{
    pthread_t thread;
    rig_make_current(rig, NULL, 0);
    pthread_create(&thread, NULL, draw_and_end, rig);
    pthread_join(thread, NULL);
    exit(0);
}

static pthread_barrier_t is_drawing;

static void *draw_for_ever(void *pointer)
{
    const struct rig *rig = pointer;
    uintptr_t surface = rig_create_surface(rig);
    rig_make_current(rig, rig_create_context(rig), surface);
    pthread_barrier_wait(&is_drawing);
    for (;;) {
        scene_clear();
        rig_swap(rig, surface);
    }
    return NULL;
}

/* For the null driver, since a real one need not outlive this even untraced. */
void play_exit_beside_drawing(struct rig *rig)
{
    pthread_t thread;
    pthread_barrier_init(&is_drawing, NULL, 2);
    pthread_create(&thread, NULL, draw_for_ever, rig);
    pthread_barrier_wait(&is_drawing);
    play_plain_exit(rig);
}
