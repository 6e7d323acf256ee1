/*
 * Hooks on libc's waits and wakes. A thread pays before either, so that they happen in the order of
 * virtual time, and owes nothing for a wait that another thread has ended.
 *
 * To hook another function, add a line to the list below, with the macro that fits it. One that
 * fits none calls delays.h by hand, as `syscall` does. Then add it to the table under "Delays" in
 * docs/causal.md, and to tests/support/causal/primitives.c.
 */
#include "causal/guest/delays.h"
#include "runtime/runtime.h"
#include "util/next_symbol.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

/* On x86 the first version of a condition variable has another layout. versions.map keeps its
 * callers away from these, which call the second. */
#define NEXT_ANY(name) ITTG_DEFINE_NEXT(name)
#define NEXT_COND(name) \
    ITTG_DEFINE_NEXT_AS(name, dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2") ?: ITTG_FIND_NEXT(#name))

#define WAKE(version, name, parameters, arguments)       \
    NEXT_##version(name) ITTG_EXPORT int name parameters \
    {                                                    \
        ittg_delays_before_wake(ITTG_CALL_SITE);         \
        return next_##name() arguments;                  \
    }

#define BLOCK(version, type, name, parameters, arguments, also_wakes, end) \
    NEXT_##version(name) ITTG_EXPORT type name parameters                  \
    {                                                                      \
        ittg_delays_before_wait(also_wakes);                               \
        type result = next_##name() arguments;                             \
        ittg_delays_after_wait(end, ITTG_CALL_SITE);                       \
        return result;                                                     \
    }

/* A WAIT returns zero if another thread ended it. An UNLOCK_AND_WAIT may also wake one first. */
#define WAIT(name, parameters, arguments) \
    BLOCK(ANY, int, name, parameters, arguments, false, end_of(result))
#define UNLOCK_AND_WAIT(version, name, parameters, arguments) \
    BLOCK(version, int, name, parameters, arguments, true, end_of(result))
#define JOIN(name, parameters, arguments) \
    BLOCK(ANY, int, name, parameters, arguments, false, end_of_join(result))
#define SLEEP(type, name, parameters, arguments) \
    BLOCK(ANY, type, name, parameters, arguments, false, ITTG_WAIT_NOT_WOKEN)

typedef const struct timespec *time_limit;

static enum ittg_wait_end end_of(long result)
{
    return result == 0 ? ITTG_WAIT_WOKEN : ITTG_WAIT_NOT_WOKEN;
}

static enum ittg_wait_end end_of_join(int result)
{
    if (result == 0)
        ittg_delays_after_join();
    return end_of(result);
}

// clang-format off
WAIT(pthread_mutex_lock, (pthread_mutex_t *m), (m))
WAIT(pthread_mutex_trylock, (pthread_mutex_t *m), (m))
WAIT(pthread_mutex_timedlock, (pthread_mutex_t *m, time_limit t), (m, t))
WAIT(pthread_mutex_clocklock, (pthread_mutex_t *m, clockid_t c, time_limit t), (m, c, t))
WAKE(ANY, pthread_mutex_unlock, (pthread_mutex_t *m), (m))

WAIT(pthread_rwlock_rdlock, (pthread_rwlock_t *l), (l))
WAIT(pthread_rwlock_wrlock, (pthread_rwlock_t *l), (l))
WAIT(pthread_rwlock_timedrdlock, (pthread_rwlock_t *l, time_limit t), (l, t))
WAIT(pthread_rwlock_timedwrlock, (pthread_rwlock_t *l, time_limit t), (l, t))
WAIT(pthread_rwlock_clockrdlock, (pthread_rwlock_t *l, clockid_t c, time_limit t), (l, c, t))
WAIT(pthread_rwlock_clockwrlock, (pthread_rwlock_t *l, clockid_t c, time_limit t), (l, c, t))
WAKE(ANY, pthread_rwlock_unlock, (pthread_rwlock_t *l), (l))

WAIT(pthread_spin_lock, (pthread_spinlock_t *l), (l))
WAKE(ANY, pthread_spin_unlock, (pthread_spinlock_t *l), (l))

UNLOCK_AND_WAIT(COND, pthread_cond_wait, (pthread_cond_t *v, pthread_mutex_t *m), (v, m))
UNLOCK_AND_WAIT(COND, pthread_cond_timedwait,
                (pthread_cond_t *v, pthread_mutex_t *m, time_limit t), (v, m, t))
UNLOCK_AND_WAIT(ANY, pthread_cond_clockwait,
                (pthread_cond_t *v, pthread_mutex_t *m, clockid_t c, time_limit t), (v, m, c, t))
WAKE(COND, pthread_cond_signal, (pthread_cond_t *v), (v))
WAKE(COND, pthread_cond_broadcast, (pthread_cond_t *v), (v))

BLOCK(ANY, int, pthread_barrier_wait, (pthread_barrier_t *b), (b), true, ITTG_WAIT_WOKEN)

WAIT(sem_wait, (sem_t *s), (s))
WAIT(sem_timedwait, (sem_t *s, time_limit t), (s, t))
WAIT(sem_clockwait, (sem_t *s, clockid_t c, time_limit t), (s, c, t))
WAKE(ANY, sem_post, (sem_t *s), (s))

JOIN(pthread_join, (pthread_t p, void **r), (p, r))
JOIN(pthread_timedjoin_np, (pthread_t p, void **r, time_limit t), (p, r, t))
JOIN(pthread_clockjoin_np, (pthread_t p, void **r, clockid_t c, time_limit t), (p, r, c, t))

WAIT(mtx_lock, (mtx_t *m), (m))
WAIT(mtx_timedlock, (mtx_t *m, time_limit t), (m, t))
WAKE(ANY, mtx_unlock, (mtx_t *m), (m))
UNLOCK_AND_WAIT(ANY, cnd_wait, (cnd_t *v, mtx_t *m), (v, m))
UNLOCK_AND_WAIT(ANY, cnd_timedwait, (cnd_t *v, mtx_t *m, time_limit t), (v, m, t))
WAKE(ANY, cnd_signal, (cnd_t *v), (v))
WAKE(ANY, cnd_broadcast, (cnd_t *v), (v))

SLEEP(int, nanosleep, (time_limit t, struct timespec *r), (t, r))
SLEEP(int, clock_nanosleep, (clockid_t c, int f, time_limit t, struct timespec *r), (c, f, t, r))
SLEEP(int, thrd_sleep, (time_limit t, struct timespec *r), (t, r))
SLEEP(int, usleep, (useconds_t t), (t))
SLEEP(unsigned, sleep, (unsigned t), (t))
// clang-format on

ITTG_DEFINE_NEXT(syscall)

/* Rust, GLib, TBB and C++ atomics wait through this. Like libc, it always reads six arguments. */
ITTG_EXPORT long syscall(long number, ...)
{
    long a[6];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < sizeof(a) / sizeof(*a); i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);

    int operation = number == SYS_futex ? (int)a[1] & FUTEX_CMD_MASK : -1;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    if (waits)
        ittg_delays_before_wait(false);
    else if (number == SYS_futex)
        ittg_delays_before_wake(ITTG_CALL_SITE);
    long result = next_syscall()(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (waits)
        ittg_delays_after_wait(end_of(result), ITTG_CALL_SITE);
    return result;
}

// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
