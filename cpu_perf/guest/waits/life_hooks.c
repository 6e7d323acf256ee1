/* The start and end of threads and processes, and the calls that wait for their end. */
#include "cpu_perf/guest/preload.h"
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/waits/modules.h"
#include "cpu_perf/guest/waits/waits.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

#define OUR_THREAD UINT64_MAX

static pthread_key_t exit_key;

/* ---- Threads ---- */

/* The program's own destructors may work for long, so this asks to be called again after them. The
 * very last round is left to the sanitizers. */
static void end_thread(void *rounds)
{
    if ((uintptr_t)rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, (char *)rounds + 1);
        return;
    }
    ittg_wake_record((uintptr_t)pthread_self(), ITTG_WAKE_ENDS_ALL);
    ittg_ring_end();
}

static bool start_preload(void)
{
    if (&ittg_wait_client)
        ittg_hook_duties = ITTG_HOOKS_TELL_CLIENT;
    if (!secure_getenv(ITTG_WAIT_SHM_VARIABLE) || pthread_key_create(&exit_key, end_thread) != 0)
        return false;
    ittg_modules_start();
    ittg_rings_start();
    pthread_setspecific(exit_key, (void *)1);
    return ittg_hooks_record();
}

static void before_thread_create(struct ittg_new_thread *thread, void *routine)
{
    thread->state = ittg_address_is_ours((uintptr_t)routine) ? OUR_THREAD : ittg_wait_clock();
    if (thread->state != OUR_THREAD)
        ittg_wake_record((uintptr_t)thread, 0);
}

static void on_thread_start(const struct ittg_new_thread *thread)
{
    struct ittg_timed_call wait = {.begin_ns = thread->state,
                                   .object = (uintptr_t)thread,
                                   .kind = ITTG_WAIT_EVENT,
                                   .flags = ITTG_WAIT_STARTS_THREAD};

    if (thread->state == OUR_THREAD) {
        ittg_ring_end();
        return;
    }
    pthread_setspecific(exit_key, (void *)1);
    ittg_wait_end(&wait);
    ittg_wait_record(&wait);
}

static void before_sandbox(uint32_t losses, bool had_lost_calls)
{
    (void)had_lost_calls;
    if (losses && ittg_hooks_record())
        ittg_rings_tell_of(ITTG_OBSTACLE_SANDBOX);
    if (losses & ITTG_LOSES_CLOCK)
        ittg_rings_stop();
}

const struct ittg_preload ittg_preload = {start_preload, before_thread_create, on_thread_start,
                                          before_sandbox};

static void end_join(struct ittg_timed_call *wait, pthread_t thread, bool has_joined)
{
    if (ittg_wait_end(wait)) {
        wait->object = (uintptr_t)thread;
        wait->flags = has_joined ? 0 : ITTG_WAIT_TIMED_OUT;
        ittg_wait_record(wait);
    }
    if (has_joined && &ittg_wait_client)
        ittg_wait_client.after_join();
    ittg_client_after_wait(has_joined, wait->site);
}

#define JOIN(name, parameters, arguments)                                              \
    ITTG_HOOK(int, name, parameters)                                                   \
    {                                                                                  \
        ittg_client_before_wait(false);                                                \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_JOIN); \
        int result = ITTG_NEXT(name) arguments;                                        \
        end_join(&wait, p, result == 0);                                               \
        return result;                                                                 \
    }

// clang-format off
JOIN(pthread_join, (pthread_t p, void **r), (p, r))
JOIN(pthread_timedjoin_np, (pthread_t p, void **r, const void *t), (p, r, t))
JOIN(pthread_clockjoin_np, (pthread_t p, void **r, clockid_t c, const void *t), (p, r, c, t))
JOIN(thrd_join, (thrd_t p, int *r), (p, r))
#ifdef ITTG_HAS_TIME64_NAMES
JOIN(__pthread_timedjoin_np64, (pthread_t p, void **r, const void *t), (p, r, t))
JOIN(__pthread_clockjoin_np64, (pthread_t p, void **r, clockid_t c, const void *t), (p, r, c, t))
#endif
// clang-format on

/* ---- Processes ---- */

/* A child of vfork has its parent's memory, and so its ring. The command frees the ring of a
 * process that has gone, so the destructors that run after this one are still recorded. */
__attribute__((destructor)) static void end_process(void)
{
    if (!ittg_hooks_record())
        return;

    ITTG_OWN_CALLS(calls);
    uint32_t pid = calls.are_allowed ? (uint32_t)getpid() : 0;
    if (pid && (pid == ittg_rings_pid() || !ittg_rings_pid()))
        ittg_wake_record(ittg_key_mix(ITTG_KEY_PROCESS, pid),
                         ITTG_OBJECT_IS_SHARED | ITTG_WAKE_ENDS_ALL);
}

#define EXIT(name)                      \
    ITTG_HOOK(void, name, (int status)) \
    {                                   \
        end_process();                  \
        ITTG_NEXT(name)(status);        \
    }

EXIT(_exit)
EXIT(_Exit)

static void end_wait_for_child(struct ittg_timed_call *wait, pid_t child)
{
    if (!ittg_wait_end(wait))
        return;
    wait->object = child > 0 ? ittg_key_mix(ITTG_KEY_PROCESS, (uint32_t)child) : 0;
    wait->flags = child > 0 ? ITTG_OBJECT_IS_SHARED : ITTG_WAIT_TIMED_OUT;
    ittg_wait_record(wait);
}

#define REAP(name, parameters, arguments, options, child)                              \
    ITTG_HOOK(int, name, parameters)                                                   \
    {                                                                                  \
        if ((options)&WNOHANG)                                                         \
            return ITTG_NEXT(name) arguments;                                          \
        struct ittg_timed_call call = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_JOIN); \
        int result = ITTG_NEXT(name) arguments;                                        \
        end_wait_for_child(&call, child);                                              \
        return result;                                                                 \
    }

// clang-format off
REAP(wait, (int *s), (s), 0, result)
REAP(waitpid, (pid_t p, int *s, int o), (p, s, o), o, result)
REAP(wait3, (int *s, int o, void *u), (s, o, u), o, result)
REAP(wait4, (pid_t p, int *s, int o, void *u), (p, s, o, u), o, result)
REAP(waitid, (idtype_t t, id_t p, siginfo_t *i, int o), (t, p, i, o), o,
     result == 0 && i ? i->si_pid : 0)
REAP(system, (const char *command), (command), 0, 0)
#ifdef ITTG_HAS_TIME64_NAMES
REAP(__wait3_time64, (int *s, int o, void *u), (s, o, u), o, result)
REAP(__wait4_time64, (pid_t p, int *s, int o, void *u), (p, s, o, u), o, result)
#endif
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)
