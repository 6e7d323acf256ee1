/*
 * Locks, conditions, semaphores and barriers, of POSIX and of C11.
 *
 * A hook looks at the object, and passes the call straight on if it will not block or wakes nobody.
 * Trying the lock instead would cost more, and would hide its order from ThreadSanitizer. The look
 * can be wrong only if another thread takes the lock within the next few instructions.
 *
 * The fields that are read here have been the same since glibc 2.25. Those of a condition have not,
 * so its waiters are counted here.
 *
 * To hook another function, add a line to the list at the end, and a pair of threads to
 * tests/support/waits/pairs.c.
 */
#include "cpu_perf/guest/waits/waits.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

#define MUTEX_HOLDS_TID (16 | 32) /* It is robust, or inherits priority. */
#define MUTEX_IS_SHARED 128
#define RWLOCK_HAS_WRITER 2u
#define RWLOCK_READERS (~7u)

#define WAITER_SLOTS 4096u

/* By a hash of the object's address. A collision, or a waiter that was cancelled, costs only a wake
 * that the command throws away. */
static uint32_t waiters[WAITER_SLOTS];

static uint32_t *private_waiters(const volatile void *object)
{
    return &waiters[((uint32_t)(uintptr_t)object * 0x9e3779b1u) / (UINT32_MAX / WAITER_SLOTS + 1)];
}

static uint32_t *shared_waiters(const volatile void *object)
{
    return &ittg_wait_shm->waiters[(uintptr_t)object / 8 % ITTG_SHARED_WAITER_SLOTS];
}

static bool has_waiters(const volatile void *object, bool is_shared)
{
    return PEEK(*(is_shared ? shared_waiters(object) : private_waiters(object)));
}

/* ---- What each kind of object says of itself ---- */

static bool mutex_is_shared(const void *mutex)
{
    return PEEK(((const pthread_mutex_t *)mutex)->__data.__kind) & MUTEX_IS_SHARED;
}

static bool mutex_is_taken(const void *pointer)
{
    const pthread_mutex_t *mutex = pointer;
    return __builtin_expect(PEEK(mutex->__data.__lock), 0) &&
           (!ittg_ring_tid || (uint32_t)PEEK(mutex->__data.__owner) != ittg_ring_tid);
}

static bool mutex_is_awaited(const void *pointer)
{
    const pthread_mutex_t *mutex = pointer;
    uint32_t word = (uint32_t)PEEK(mutex->__data.__lock);

    return __builtin_expect(word > 1, 0) &&
           (!(PEEK(mutex->__data.__kind) & MUTEX_HOLDS_TID) || word & FUTEX_WAITERS);
}

static bool rwlock_is_shared(const pthread_rwlock_t *lock)
{
    return PEEK(lock->__data.__shared);
}

static bool rwlock_has(const pthread_rwlock_t *lock, uint32_t holders)
{
    return PEEK(lock->__data.__readers) & holders;
}

static bool spin_lock_is_taken(const pthread_spinlock_t *lock)
{
#if defined(__x86_64__) || defined(__i386__)
    return PEEK(*lock) <= 0;
#else
    return PEEK(*lock) != 0;
#endif
}

/* With 32-bit words the value is above a flag. Otherwise a count of waiters follows it. */
static bool semaphore_is_empty(const sem_t *semaphore)
{
    return PEEK(*(const uint32_t *)semaphore) >> (sizeof(long) == 4) == 0;
}

static bool semaphore_is_shared(const sem_t *semaphore)
{
    return PEEK(((const uint32_t *)semaphore)[sizeof(long) / 4]);
}

static bool barrier_is_shared(const pthread_barrier_t *barrier)
{
    return PEEK(((const uint32_t *)barrier)[3]);
}

/* ---- Waits ---- */

struct blocking_call {
    struct ittg_timed_call wait;
    uint32_t *waiters; /* Where it is counted; or NULL. */
};

static void begin_wait(struct blocking_call *call, enum ittg_wait_kind kind,
                       const volatile void *object, bool is_shared)
{
    call->wait = ittg_wait_begin(call->wait.site, kind);
    call->wait.object = (uintptr_t)object;
    call->wait.flags = is_shared ? ITTG_ENTRY_SHAREABLE : 0;
}

static void begin_counted_wait(struct blocking_call *call, enum ittg_wait_kind kind,
                               const volatile void *object, bool is_shared)
{
    call->waiters = is_shared ? shared_waiters(object) : private_waiters(object);
    __atomic_fetch_add(call->waiters, 1, __ATOMIC_SEQ_CST);
    begin_wait(call, kind, object, is_shared);
}

static void record_wake(const volatile void *object, bool is_shared, uint16_t flags)
{
    ittg_wake_record((uintptr_t)object, flags | (is_shared ? ITTG_ENTRY_SHAREABLE : 0));
}

/* libc unlocks and locks the mutex by itself, where no hook sees it. */
static void begin_condition_wait(struct blocking_call *call, void *condition, void *mutex)
{
    if (mutex_is_awaited(mutex))
        record_wake(mutex, mutex_is_shared(mutex), 0);
    begin_counted_wait(call, ITTG_WAIT_CONDITION, condition, mutex_is_shared(mutex));
    call->wait.relocked = (uintptr_t)mutex;
}

/* Nobody knows which arrival is the last, so each is a wake. */
static void begin_barrier_wait(struct blocking_call *call, pthread_barrier_t *barrier)
{
    record_wake(barrier, barrier_is_shared(barrier), ITTG_WAKE_ENDS_ALL);
    begin_wait(call, ITTG_WAIT_BARRIER, barrier, barrier_is_shared(barrier));
}

/* The object may be gone by now. */
static void end_wait(struct blocking_call *call, bool was_woken)
{
    if (call->waiters)
        __atomic_fetch_sub(call->waiters, 1, __ATOMIC_RELAXED);
    if (ittg_wait_end(&call->wait)) {
        call->wait.flags |= was_woken ? 0 : ITTG_WAIT_TIMED_OUT;
        ittg_wait_record(&call->wait);
    }
    ittg_client_after_wait(was_woken, call->wait.site);
}

/* The slow path is a function of its own, so that the hook needs no frame. */
#define HOOK_WITH_FAST_PATH(name, parameters, arguments, is_slow)                              \
    ITTG_DECLARE_HOOK(int, name, parameters)                                                   \
    __attribute__((noinline)) static int hooked_##name(ITTG_UNPACK parameters,                 \
                                                       struct ittg_call_site site);            \
    int hook_##name parameters                                                                 \
    {                                                                                          \
        if (__builtin_expect(PEEK(ittg_hook_duties) == ITTG_HOOKS_RECORD && !(is_slow), true)) \
            return ITTG_KNOWN_NEXT(name) arguments;                                            \
        return hooked_##name(ITTG_UNPACK arguments, ITTG_HOOK_SITE);                           \
    }                                                                                          \
    static int hooked_##name(ITTG_UNPACK parameters, struct ittg_call_site site)

#define WAIT(name, parameters, arguments, may_block, begin, also_wakes, was_woken) \
    HOOK_WITH_FAST_PATH(name, parameters, arguments, may_block)                    \
    {                                                                              \
        struct blocking_call call = {.wait.site = site};                           \
        ittg_client_before_wait(also_wakes);                                       \
        if (ittg_hooks_record() && (may_block))                                    \
            (begin);                                                               \
        int result = ITTG_NEXT(name) arguments;                                    \
        end_wait(&call, was_woken);                                                \
        return result;                                                             \
    }

#define WAKE(name, parameters, arguments, is_awaited, record)    \
    HOOK_WITH_FAST_PATH(name, parameters, arguments, is_awaited) \
    {                                                            \
        ittg_client_before_wake(site);                           \
        if (ittg_hooks_record() && (is_awaited))                 \
            (record);                                            \
        return ITTG_NEXT(name) arguments;                        \
    }

#define LOCK(name, parameters, arguments)                                 \
    WAIT(name, parameters, arguments, mutex_is_taken(m),                  \
         begin_wait(&call, ITTG_WAIT_LOCK, m, mutex_is_shared(m)), false, \
         result == 0 || result == EOWNERDEAD)
#define UNLOCK(name) \
    WAKE(name, (void *m), (m), mutex_is_awaited(m), record_wake(m, mutex_is_shared(m), 0))

#define RWLOCK(name, parameters, arguments, holders)          \
    WAIT(name, parameters, arguments, rwlock_has(l, holders), \
         begin_counted_wait(&call, ITTG_WAIT_LOCK, l, rwlock_is_shared(l)), false, result == 0)
#define READ_LOCK(name, parameters, arguments) \
    RWLOCK(name, parameters, arguments, RWLOCK_HAS_WRITER)
#define WRITE_LOCK(name, parameters, arguments) \
    RWLOCK(name, parameters, arguments, RWLOCK_HAS_WRITER | RWLOCK_READERS)

#define CONDITION(name, parameters, arguments) \
    WAIT(name, parameters, arguments, true, begin_condition_wait(&call, v, m), true, result == 0)
#define SIGNAL(name, flags)                                                   \
    WAKE(name, (void *v), (v), has_waiters(v, false) || has_waiters(v, true), \
         record_wake(v, has_waiters(v, true), flags))

#define SEMAPHORE(name, parameters, arguments)                                             \
    WAIT(name, parameters, arguments, semaphore_is_empty(s),                               \
         begin_counted_wait(&call, ITTG_WAIT_SEMAPHORE, s, semaphore_is_shared(s)), false, \
         result == 0)

typedef const void *time_limit;

// clang-format off
LOCK(pthread_mutex_lock, (void *m), (m))
LOCK(pthread_mutex_timedlock, (void *m, time_limit t), (m, t))
LOCK(pthread_mutex_clocklock, (void *m, clockid_t c, time_limit t), (m, c, t))
WAIT(pthread_mutex_trylock, (void *m), (m), false, (void)0, false, result == 0)
UNLOCK(pthread_mutex_unlock)
LOCK(mtx_lock, (void *m), (m))
LOCK(mtx_timedlock, (void *m, time_limit t), (m, t))
UNLOCK(mtx_unlock)

READ_LOCK(pthread_rwlock_rdlock, (void *l), (l))
READ_LOCK(pthread_rwlock_timedrdlock, (void *l, time_limit t), (l, t))
READ_LOCK(pthread_rwlock_clockrdlock, (void *l, clockid_t c, time_limit t), (l, c, t))
WRITE_LOCK(pthread_rwlock_wrlock, (void *l), (l))
WRITE_LOCK(pthread_rwlock_timedwrlock, (void *l, time_limit t), (l, t))
WRITE_LOCK(pthread_rwlock_clockwrlock, (void *l, clockid_t c, time_limit t), (l, c, t))
WAKE(pthread_rwlock_unlock, (void *l), (l), has_waiters(l, rwlock_is_shared(l)),
     record_wake(l, rwlock_is_shared(l), ITTG_WAKE_ENDS_ALL))

WAIT(pthread_spin_lock, (pthread_spinlock_t *l), (l), spin_lock_is_taken(l),
     begin_counted_wait(&call, ITTG_WAIT_LOCK, l, false), false, result == 0)
WAKE(pthread_spin_unlock, (pthread_spinlock_t *l), (l), has_waiters(l, false),
     record_wake(l, false, 0))

CONDITION(pthread_cond_wait, (void *v, void *m), (v, m))
CONDITION(pthread_cond_timedwait, (void *v, void *m, time_limit t), (v, m, t))
CONDITION(pthread_cond_clockwait, (void *v, void *m, clockid_t c, time_limit t), (v, m, c, t))
SIGNAL(pthread_cond_signal, 0)
SIGNAL(pthread_cond_broadcast, ITTG_WAKE_ENDS_ALL)
CONDITION(cnd_wait, (void *v, void *m), (v, m))
CONDITION(cnd_timedwait, (void *v, void *m, time_limit t), (v, m, t))
SIGNAL(cnd_signal, 0)
SIGNAL(cnd_broadcast, ITTG_WAKE_ENDS_ALL)

SEMAPHORE(sem_wait, (sem_t *s), (s))
SEMAPHORE(sem_timedwait, (sem_t *s, time_limit t), (s, t))
SEMAPHORE(sem_clockwait, (sem_t *s, clockid_t c, time_limit t), (s, c, t))
WAKE(sem_post, (sem_t *s), (s), has_waiters(s, semaphore_is_shared(s)),
     record_wake(s, semaphore_is_shared(s), 0))

WAIT(pthread_barrier_wait, (pthread_barrier_t *b), (b), true, begin_barrier_wait(&call, b), true,
     true)

#ifdef ITTG_HAS_TIME64_NAMES
LOCK(__pthread_mutex_timedlock64, (void *m, time_limit t), (m, t))
LOCK(__pthread_mutex_clocklock64, (void *m, clockid_t c, time_limit t), (m, c, t))
LOCK(__mtx_timedlock64, (void *m, time_limit t), (m, t))
READ_LOCK(__pthread_rwlock_timedrdlock64, (void *l, time_limit t), (l, t))
READ_LOCK(__pthread_rwlock_clockrdlock64, (void *l, clockid_t c, time_limit t), (l, c, t))
WRITE_LOCK(__pthread_rwlock_timedwrlock64, (void *l, time_limit t), (l, t))
WRITE_LOCK(__pthread_rwlock_clockwrlock64, (void *l, clockid_t c, time_limit t), (l, c, t))
CONDITION(__pthread_cond_timedwait64, (void *v, void *m, time_limit t), (v, m, t))
CONDITION(__pthread_cond_clockwait64, (void *v, void *m, clockid_t c, time_limit t), (v, m, c, t))
CONDITION(__cnd_timedwait64, (void *v, void *m, time_limit t), (v, m, t))
SEMAPHORE(__sem_timedwait64, (sem_t *s, time_limit t), (s, t))
SEMAPHORE(__sem_clockwait64, (sem_t *s, clockid_t c, time_limit t), (s, c, t))
#endif
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)
