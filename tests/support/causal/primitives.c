#include "tests/support/causal/primitives.h"

#include <dlfcn.h>
#include <ittnotify.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

static const struct timespec never = {.tv_sec = INT_MAX}, past = {0};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t plain_mutex;
static int is_open, pipe_ends[2];

#define STEP(name, ...)    \
    static void name(void) \
    {                      \
        __VA_ARGS__;       \
    }

#define IS_OPEN __atomic_load_n(&is_open, __ATOMIC_ACQUIRE)
#define OPEN __atomic_store_n(&is_open, 1, __ATOMIC_RELEASE)
#define WHILE_SHUT(call) \
    lock();              \
    while (!IS_OPEN)     \
        (call);          \
    unlock()

/* The preload does not see this wait. */
static void block_unseen(void)
{
    while (!IS_OPEN)
        poll(NULL, 0, 1);
}

/* As coz.h finds them. Without the preload there are none. */
static void block_for_coz(int was_woken)
{
    void (*before)(void) = dlsym(RTLD_DEFAULT, "_coz_pre_block");
    void (*after)(int) = dlsym(RTLD_DEFAULT, "_coz_post_block");

    if (before)
        before();
    block_unseen();
    if (after)
        after(was_woken);
}

static void catch_up_for_coz(void)
{
    void (*catch_up)(void) = dlsym(RTLD_DEFAULT, "_coz_add_delays");

    if (catch_up)
        catch_up();
}

// clang-format off
STEP(shut, is_open = 0)
STEP(open_unseen, OPEN)
STEP(lock, pthread_mutex_lock(&mutex))
STEP(unlock, pthread_mutex_unlock(&mutex))
STEP(pass_mutex, lock(); unlock())
STEP(pass_timed_mutex, pthread_mutex_timedlock(&mutex, &never); unlock())
STEP(pass_clock_mutex, pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &never); unlock())
STEP(lock_c11, (void)mtx_init(&plain_mutex, mtx_plain); (void)mtx_lock(&plain_mutex))
STEP(unlock_c11, (void)mtx_unlock(&plain_mutex))
STEP(pass_c11, (void)mtx_lock(&plain_mutex); unlock_c11())
STEP(lock_to_write, pthread_rwlock_wrlock(&rwlock))
STEP(lock_to_read, pthread_rwlock_rdlock(&rwlock))
STEP(unlock_rwlock, pthread_rwlock_unlock(&rwlock))
STEP(pass_as_reader, lock_to_read(); unlock_rwlock())
STEP(pass_as_writer, lock_to_write(); unlock_rwlock())
STEP(await, WHILE_SHUT(pthread_cond_wait(&condition, &mutex)))
STEP(await_timed, WHILE_SHUT(pthread_cond_timedwait(&condition, &mutex, &never)))
STEP(await_clock, WHILE_SHUT(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &never)))
STEP(signal_one, lock(); OPEN; unlock(); pthread_cond_signal(&condition))
STEP(signal_all, lock(); OPEN; pthread_cond_broadcast(&condition); unlock())
STEP(make_barrier, pthread_barrier_init(&barrier, NULL, 2))
STEP(meet, pthread_barrier_wait(&barrier))
STEP(make_semaphore, sem_init(&semaphore, 0, 0))
STEP(take, sem_wait(&semaphore))
STEP(take_timed, sem_timedwait(&semaphore, &never))
STEP(post, sem_post(&semaphore))
STEP(wait_on_futex, while (!IS_OPEN) syscall(SYS_futex, &is_open, FUTEX_WAIT_PRIVATE, 0, NULL))
STEP(wake_futex, OPEN; syscall(SYS_futex, &is_open, FUTEX_WAKE_PRIVATE, 1))
STEP(acquire, __itt_sync_prepare(&is_open); block_unseen(); __itt_sync_acquired(&is_open))
STEP(give_up, __itt_sync_prepare(&is_open); block_unseen(); __itt_sync_cancel(&is_open))
STEP(release, __itt_sync_releasing(&is_open); OPEN)
STEP(block_until_woken, block_for_coz(1))
STEP(block_in_vain, block_for_coz(0))
STEP(catch_up_and_open, catch_up_for_coz(); OPEN)
STEP(doze, while (!IS_OPEN) usleep(1000))
STEP(time_out, block_unseen(); make_semaphore(); sem_timedwait(&semaphore, &past))
STEP(make_pipe, if (!pipe_ends[1] && pipe(pipe_ends) != 0) abort())
STEP(read_pipe, if (read(pipe_ends[0], &(char){0}, 1) != 1) abort())
STEP(write_pipe, if (write(pipe_ends[1], "", 1) != 1) abort())
// clang-format on

const struct primitive primitives[] = {
    {"mutex", lock, pass_mutex, unlock},
    {"timed mutex", lock, pass_timed_mutex, unlock},
    {"clock mutex", lock, pass_clock_mutex, unlock},
    {"C11 mutex", lock_c11, pass_c11, unlock_c11},
    {"reader", lock_to_write, pass_as_reader, unlock_rwlock},
    {"writer", lock_to_read, pass_as_writer, unlock_rwlock},
    {"condition", shut, await, signal_one},
    {"timed condition", shut, await_timed, signal_all},
    {"clock condition", shut, await_clock, signal_one},
    {"barrier", make_barrier, meet, meet},
    {"semaphore", make_semaphore, take, post},
    {"timed semaphore", make_semaphore, take_timed, post},
    {"futex", shut, wait_on_futex, wake_futex},
    {"ITT sync", shut, acquire, release},
    {"cancelled ITT sync", shut, give_up, release},
    {"Coz block", shut, block_until_woken, catch_up_and_open},
    {"failed Coz block", shut, block_in_vain, catch_up_and_open},
    {"sleep", shut, doze, open_unseen},
    {"time-out", shut, time_out, open_unseen},
    {"pipe", make_pipe, read_pipe, write_pipe},
    {0},
};
