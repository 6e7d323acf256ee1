/* The GPU is only a schedule, so its times are exact however late a thread wakes. */
#include "tests/support/gl/timed_driver.h"

#include "tests/support/gl/functions.h"
#include "util/time.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// NOLINTBEGIN(misc-unused-parameters): EGL and GL fix the signatures.

#define SECOND_NS UINT64_C(1000000000)
#define MAX_NAMES 65536
#define MAX_BATCH 1024
#define BUFFERS 3
#define NOT_FLUSHED UINT64_MAX

static uint64_t draw_ns, refresh_ns, thread_ns, compile_ns, stamp_ns;
static bool waits_late, stamps_lazily;

static uint64_t stamps_ns[MAX_NAMES];
static GLuint batch[MAX_BATCH]; /* Each is a query, or zero for a draw. */
static size_t batch_length;
static uint64_t gpu_free_ns;

static GLuint program_in_use;
static bool is_compiled[MAX_NAMES];

static EGLint interval = 1;
static uint64_t shown_ns[BUFFERS], swaps;
static bool has_buffer;

static sem_t given, finished;
static unsigned commands_given;
static uint64_t compile_owed_ns;

/* It blocks as a driver does for an event, since a sleep in a swap is a limiter's. */
static void sleep_until(uint64_t ns)
{
    const struct timespec until = {(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
    sem_t never;

    sem_init(&never, 0, 0);
    while (ittg_monotonic_ns() < ns)
        sem_clockwait(&never, CLOCK_MONOTONIC, &until);
    sem_destroy(&never);
}

static void work_for(uint64_t ns)
{
    uint64_t until_ns = ns ? ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns : 0;
    while (ns && ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
        continue;
}

/* ---- The driver's thread ---- */

static void compile_if_owed(void)
{
    uint64_t ns = __atomic_exchange_n(&compile_owed_ns, 0, __ATOMIC_RELAXED);
    if (ns)
        sleep_until(ittg_monotonic_ns() + ns);
}

static void *run_commands(void *unused)
{
    pthread_setname_np(pthread_self(), "driver:gl0");
    for (;;) {
        while (sem_wait(&given))
            continue;
        work_for(thread_ns);
        compile_if_owed();
        if (__atomic_sub_fetch(&commands_given, 1, __ATOMIC_ACQ_REL) == 0)
            sem_post(&finished);
    }
    return NULL;
}

static void give_command(void)
{
    static bool started;
    pthread_t thread;

    if (!started) {
        started = true;
        sem_init(&given, 0, 0);
        sem_init(&finished, 0, 0);
        pthread_create(&thread, NULL, run_commands, NULL);
    }
    __atomic_add_fetch(&commands_given, 1, __ATOMIC_ACQ_REL);
    sem_post(&given);
}

static void wait_for_thread(void)
{
    while (__atomic_load_n(&commands_given, __ATOMIC_ACQUIRE))
        sem_wait(&finished);
}

/* ---- The GPU ---- */

static void flush(void)
{
    gpu_free_ns = MAX(gpu_free_ns, ittg_monotonic_ns());
    for (size_t i = 0; i < batch_length; i++) {
        if (batch[i])
            stamps_ns[batch[i] % MAX_NAMES] = gpu_free_ns;
        else
            gpu_free_ns += draw_ns;
    }
    for (size_t i = 1; i < batch_length && stamps_lazily; i++)
        stamps_ns[batch[i] % MAX_NAMES] = gpu_free_ns;
    batch_length = 0;
}

static void add_to_batch(GLuint query)
{
    if (batch_length == MAX_BATCH)
        flush();
    batch[batch_length++] = query;
}

static void finish(void)
{
    wait_for_thread();
    flush();
    sleep_until(gpu_free_ns);
}

static void take_stamp(GLuint query, GLenum target)
{
    work_for(stamp_ns);
    stamps_ns[query % MAX_NAMES] = NOT_FLUSHED;
    add_to_batch(query);
}

static void get_availability(GLuint query, GLenum name, GLuint *value)
{
    *value = stamps_ns[query % MAX_NAMES] <= ittg_monotonic_ns();
}

static void get_stamp(GLuint query, GLenum name, uint64_t *ns)
{
    *ns = stamps_ns[query % MAX_NAMES];
}

static GLsync create_fence(void)
{
    uint64_t *done_ns = malloc(sizeof(*done_ns));

    flush();
    *done_ns = gpu_free_ns;
    return (GLsync)done_ns;
}

static GLenum wait_for_fence(GLsync fence, GLbitfield flags, GLuint64 timeout_ns)
{
    uint64_t done_ns = *(uint64_t *)fence, now_ns = ittg_monotonic_ns();

    if (done_ns <= now_ns)
        return GL_ALREADY_SIGNALED;
    sleep_until(now_ns + MIN(done_ns - now_ns, timeout_ns));
    return done_ns - now_ns <= timeout_ns ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

/* ---- The window ---- */

/* A buffer is free once the one after it is on the screen. */
static void wait_for_buffer(void)
{
    if (!has_buffer)
        sleep_until(shown_ns[(swaps + 1) % BUFFERS]);
    has_buffer = true;
}

static void clear(void)
{
    wait_for_buffer();
    if (thread_ns)
        give_command();
}

static void use_program(GLuint program)
{
    program_in_use = program % MAX_NAMES;
}

static void draw(void)
{
    if (!is_compiled[program_in_use])
        __atomic_add_fetch(&compile_owed_ns, compile_ns, __ATOMIC_RELAXED);
    if (!thread_ns)
        compile_if_owed();
    is_compiled[program_in_use] = true;
    clear();
    add_to_batch(0);
}

static EGLBoolean set_interval(EGLDisplay display, EGLint wanted)
{
    interval = wanted;
    return EGL_TRUE;
}

static EGLBoolean swap(void)
{
    uint64_t last_ns = shown_ns[(swaps + BUFFERS - 1) % BUFFERS];

    wait_for_thread();
    flush();
    shown_ns[swaps++ % BUFFERS] =
        refresh_ns && interval > 0
            ? MAX(gpu_free_ns / refresh_ns + 1, last_ns / refresh_ns + (uint64_t)interval) *
                  refresh_ns
            : gpu_free_ns;
    has_buffer = false;
    if (!waits_late)
        wait_for_buffer();
    return EGL_TRUE;
}

// NOLINTEND(misc-unused-parameters)

static uint64_t setting(const char *prefix)
{
    const char *found = strstr(getenv("GL_TEST_DRIVER") ?: "", prefix);
    return found ? strtoull(found + strlen(prefix), NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    uint64_t hz = setting("refresh-hz=");

    draw_ns = 1000 * setting("draw-us=");
    thread_ns = 1000 * setting("thread-us=");
    compile_ns = 1000 * setting("compile-us=");
    stamp_ns = 1000 * setting("stamp-us=");
    refresh_ns = hz ? SECOND_NS / hz : 0;
    stamps_lazily = setting("lazy-stamps=");
    waits_late = setting("late-wait=");
}

void *timed_driver_function(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"eglSwapBuffers", swap},
        {"eglSwapInterval", set_interval},
        {"glClear", clear},
        {"glClientWaitSync", wait_for_fence},
        {"glDeleteSync", free},
        {"glDrawArrays", draw},
        {"glFenceSync", create_fence},
        {"glFinish", finish},
        {"glFlush", flush},
        {"glGetQueryObjectui64v", get_stamp},
        {"glGetQueryObjectuiv", get_availability},
        {"glQueryCounter", take_stamp},
        {"glUseProgram", use_program},
    };

    for (size_t i = 0; i < sizeof(functions) / sizeof(functions[0]); i++) {
        if (*(getenv("GL_TEST_DRIVER") ?: "") && strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    }
    return NULL;
}
