/*
 * One pair of threads for each way to wait, all at once, so that each waker is a decoy for the
 * other pairs. The thread NAME waits in the function wait_NAME, and the thread +NAME ends the wait.
 * Where the name starts with x, the waker is another process.
 */
#include "tests/support/waits/check.h"
#include "tests/support/waits/devices.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define WAIT_US 30000
#define LINGER_US 200000 /* So that every thread's name is read before it ends. */
#define FUTEX_WAITV 449

struct objects {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    pthread_rwlock_t rwlock;
    pthread_spinlock_t spin_lock;
    pthread_barrier_t barrier;
    sem_t semaphore;
    mtx_t c11_mutex;
    cnd_t c11_condition;
    atomic_uint words[2];
    int ends[2], idle;
    pthread_t waker;
    pid_t waker_process;
    atomic_int waiter_tid;
    atomic_bool is_held, is_done;
};

typedef void step(struct objects *o);

static char bytes[1 << 20];

#define STEP(name, ...)                           \
    OWN_FRAME static void name(struct objects *o) \
    {                                             \
        (void)o;                                  \
        __VA_ARGS__;                              \
    }

static const struct timespec *in_ms(struct timespec *time, long ms)
{
    clock_gettime(CLOCK_REALTIME, time);
    time->tv_sec += (time->tv_nsec + ms % 1000 * 1000000) / 1000000000 + ms / 1000;
    time->tv_nsec = (time->tv_nsec + ms % 1000 * 1000000) % 1000000000;
    return time;
}

#define IN_MS(ms) in_ms(&(struct timespec){0}, ms)

static void connect_ends(struct objects *o, void *address, socklen_t size)
{
    int family = ((struct sockaddr *)address)->sa_family, listener = socket(family, SOCK_STREAM, 0);

    CHECK(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, address, &size) == 0);
    o->ends[0] = socket(family, SOCK_STREAM, 0);
    CHECK(connect(o->ends[0], address, size) == 0);
    o->ends[1] = accept(listener, NULL, NULL);
}

static void swap_ends(struct objects *o)
{
    int first = o->ends[0];

    o->ends[0] = o->ends[1];
    o->ends[1] = first;
}

static void make_robust(struct objects *o)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&o->mutex, &attributes);
}

static long wait_for_either(struct objects *o)
{
    const uint64_t both[] = {0, (uintptr_t)&o->words[1], 2, 0, (uintptr_t)&o->words[0], 2};
    return syscall(FUTEX_WAITV, both, 2, 0, NULL, 0);
}

static int watch_both(struct objects *o)
{
    int epoll = epoll_create1(0);

    epoll_ctl(epoll, EPOLL_CTL_ADD, o->ends[0], &(struct epoll_event){EPOLLIN, {.ptr = o}});
    epoll_ctl(epoll, EPOLL_CTL_ADD, o->idle, &(struct epoll_event){EPOLLIN, {.ptr = NULL}});
    return epoll;
}

// clang-format off
STEP(make_pipe, CHECK(pipe(o->ends) == 0))
STEP(make_pair, CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, o->ends) == 0))
STEP(make_event, o->ends[0] = eventfd(0, 0); o->ends[1] = dup(o->ends[0]))
STEP(make_client, connect_ends(o, &(struct sockaddr_un){AF_UNIX, "a.socket"}, sizeof(struct sockaddr_un)))
STEP(make_server, connect_ends(o, &(struct sockaddr_un){AF_UNIX, "b.socket"}, sizeof(struct sockaddr_un));
     swap_ends(o))
STEP(make_tcp, connect_ends(o, &(struct sockaddr_in){.sin_family = AF_INET,
     .sin_addr = {htonl(INADDR_LOOPBACK)}}, sizeof(struct sockaddr_in)))
STEP(make_contended, o->words[0] = 2)

STEP(lock, pthread_mutex_lock(&o->mutex))
STEP(unlock, pthread_mutex_unlock(&o->mutex))
STEP(lock_c11, mtx_lock(&o->c11_mutex))
STEP(unlock_c11, mtx_unlock(&o->c11_mutex))
STEP(lock_to_read, pthread_rwlock_rdlock(&o->rwlock))
STEP(lock_to_write, pthread_rwlock_wrlock(&o->rwlock))
STEP(unlock_rwlock, pthread_rwlock_unlock(&o->rwlock))
STEP(lock_spin, pthread_spin_lock(&o->spin_lock))
STEP(unlock_spin, pthread_spin_unlock(&o->spin_lock))
STEP(signal_one, lock(o); pthread_cond_signal(&o->condition); unlock(o))
STEP(signal_all, pthread_cond_broadcast(&o->condition))
STEP(signal_c11, cnd_signal(&o->c11_condition))
STEP(unlock_by_waiting, pthread_cond_timedwait(&o->condition, &o->mutex, IN_MS(100)); unlock(o))
STEP(post, sem_post(&o->semaphore))
STEP(arrive, pthread_barrier_wait(&o->barrier))
STEP(end_thread, usleep(LINGER_US); pthread_exit(NULL))
STEP(end_process, usleep(LINGER_US); _exit(0))
STEP(wake_one, o->words[0] = 0; syscall(SYS_futex, o->words, FUTEX_WAKE, 1))
STEP(wake_all, o->words[0] = 0; syscall(SYS_futex, o->words, FUTEX_WAKE, INT_MAX))
STEP(write_word, CHECK(write(o->ends[1], &(uint64_t){1}, 8) == 8))
STEP(print_line, FILE *file = fdopen(o->ends[1], "w"); fprintf(file, "%d\n", 1); fflush(file))
STEP(read_all, for (ssize_t left = sizeof(bytes); left > 0;) left -= read(o->ends[0], bytes, (size_t)left))
STEP(set_event, ioctl(o->ends[0], NTSYNC_IOC_EVENT_SET, &(uint32_t){0}))

STEP(wait_mutex, pthread_mutex_lock(&o->mutex); unlock(o))
STEP(wait_xmutex, pthread_mutex_timedlock(&o->mutex, IN_MS(100000)); unlock(o))
STEP(wait_robust, pthread_mutex_lock(&o->mutex); unlock(o))
STEP(wait_handover, pthread_mutex_lock(&o->mutex); unlock(o))
STEP(wait_mtx, mtx_lock(&o->c11_mutex))
STEP(wait_reader, pthread_rwlock_rdlock(&o->rwlock))
STEP(wait_writer, pthread_rwlock_wrlock(&o->rwlock))
STEP(wait_spinlock, pthread_spin_lock(&o->spin_lock))
STEP(wait_signal, lock(o); pthread_cond_wait(&o->condition, &o->mutex))
STEP(wait_xsignal, lock(o); pthread_cond_wait(&o->condition, &o->mutex))
STEP(wait_broadcast, lock(o); pthread_cond_timedwait(&o->condition, &o->mutex, IN_MS(100000)))
STEP(wait_cnd, lock_c11(o); cnd_wait(&o->c11_condition, &o->c11_mutex))
STEP(wait_timeout, lock(o); pthread_cond_timedwait(&o->condition, &o->mutex, IN_MS(30)))
STEP(wait_sem, sem_wait(&o->semaphore))
STEP(wait_xsem, sem_wait(&o->semaphore))
STEP(wait_barrier, pthread_barrier_wait(&o->barrier))
STEP(wait_xbarrier, pthread_barrier_wait(&o->barrier))
STEP(wait_join, pthread_join(o->waker, NULL))
STEP(wait_xchild, CHECK(waitpid(o->waker_process, NULL, 0) > 0))
STEP(wait_futex, syscall(SYS_futex, o->words, FUTEX_WAIT, 0, NULL))
STEP(wait_futexlock, syscall(SYS_futex, o->words, FUTEX_WAIT, 2, NULL))
STEP(wait_fence, syscall(SYS_futex, o->words, FUTEX_WAIT, 2, NULL))
STEP(wait_xfsync, if (wait_for_either(o) < 0) syscall(SYS_futex, o->words, FUTEX_WAIT, 0, NULL))
STEP(wait_xpipe, CHECK(read(o->ends[0], bytes, 8) == 8))
STEP(wait_full, CHECK(write(o->ends[1], bytes, sizeof(bytes)) > 0))
STEP(wait_stdio, CHECK(fgets(bytes, 8, fdopen(o->ends[0], "r"))))
STEP(wait_xpair, recv(o->ends[0], bytes, 8, 0))
STEP(wait_client, recv(o->ends[0], bytes, 8, 0))
STEP(wait_server, recv(o->ends[0], bytes, 8, 0))
STEP(wait_tcp, recv(o->ends[0], bytes, 8, 0))
STEP(wait_xeventfd, eventfd_read(o->ends[0], &(eventfd_t){0}))
STEP(wait_poll, poll((struct pollfd[]){{o->idle, POLLIN, 0}, {o->ends[0], POLLIN, 0}}, 2, -1))
STEP(wait_xesync, ppoll((struct pollfd[]){{o->idle, POLLIN, 0}, {o->ends[0], POLLIN, 0}}, 2, NULL, NULL))
STEP(wait_select, fd_set set = {0}; FD_SET(o->idle, &set); FD_SET(o->ends[0], &set);
     select(FD_SETSIZE, &set, NULL, NULL, NULL))
STEP(wait_epoll, epoll_wait(watch_both(o), &(struct epoll_event){0}, 1, -1))
STEP(wait_ntsync, uint32_t both[] = {(uint32_t)o->idle, (uint32_t)o->ends[0]};
     ioctl(-1, NTSYNC_IOC_WAIT_ANY, &(struct ntsync_wait_args){.objs = (uintptr_t)both, .count = 2}))
STEP(wait_syncobj, ioctl(-1, DRM_IOCTL_SYNCOBJ_WAIT, bytes))
STEP(wait_vblank, ioctl(-1, DRM_IOCTL_WAIT_VBLANK, bytes))
STEP(wait_sleep, nanosleep(&(struct timespec){0, WAIT_US * 1000L}, NULL))
STEP(wait_nothing, poll(&(struct pollfd){o->idle, POLLIN, 0}, 1, WAIT_US / 1000))
STEP(wait_yield, for (int i = 0; i < 1000; i++) sched_yield())
STEP(wait_zero, for (int i = 0; i < 200; i++) usleep(0))

#define PAIR(name, make, hold, wake) {#name, make, hold, wait_##name, wake, NULL}

static struct pair {
    const char *name;
    step *make, *hold, *wait, *wake;
    struct objects *objects;
} pairs[] = {
    PAIR(mutex, NULL, lock, unlock), PAIR(xmutex, NULL, lock, unlock),
    PAIR(robust, make_robust, lock, unlock), PAIR(handover, NULL, lock, unlock_by_waiting),
    PAIR(mtx, NULL, lock_c11, unlock_c11), PAIR(reader, NULL, lock_to_write, unlock_rwlock),
    PAIR(writer, NULL, lock_to_read, unlock_rwlock), PAIR(spinlock, NULL, lock_spin, unlock_spin),
    PAIR(signal, NULL, NULL, signal_one), PAIR(xsignal, NULL, NULL, signal_one),
    PAIR(broadcast, NULL, NULL, signal_all), PAIR(cnd, NULL, NULL, signal_c11),
    PAIR(timeout, NULL, NULL, NULL), PAIR(sem, NULL, NULL, post), PAIR(xsem, NULL, NULL, post),
    PAIR(barrier, NULL, NULL, arrive), PAIR(xbarrier, NULL, NULL, arrive),
    PAIR(join, NULL, NULL, end_thread), PAIR(xchild, NULL, NULL, end_process),
    PAIR(futex, NULL, NULL, wake_one), PAIR(futexlock, make_contended, NULL, wake_one),
    PAIR(fence, make_contended, NULL, wake_all), PAIR(xfsync, NULL, NULL, wake_all),
    PAIR(xpipe, make_pipe, NULL, write_word), PAIR(full, make_pipe, NULL, read_all),
    PAIR(stdio, make_pipe, NULL, print_line), PAIR(xpair, make_pair, NULL, write_word),
    PAIR(client, make_client, NULL, write_word), PAIR(server, make_server, NULL, write_word),
    PAIR(tcp, make_tcp, NULL, write_word), PAIR(xeventfd, make_event, NULL, write_word),
    PAIR(poll, make_pipe, NULL, write_word), PAIR(xesync, make_event, NULL, write_word),
    PAIR(select, make_pair, NULL, write_word), PAIR(epoll, make_pipe, NULL, write_word),
    PAIR(ntsync, make_event, NULL, set_event), PAIR(syncobj, NULL, NULL, NULL),
    PAIR(vblank, NULL, NULL, NULL), PAIR(sleep, NULL, NULL, NULL), PAIR(nothing, NULL, NULL, NULL),
    PAIR(yield, NULL, NULL, NULL), PAIR(zero, NULL, NULL, NULL),
};
// clang-format on

static bool is_apart(const struct pair *pair)
{
    return pair->name[0] == 'x';
}

static void make_objects(struct pair *pair)
{
    int shared = is_apart(pair);
    struct objects *o = mmap(NULL, sizeof(*o), PROT_READ | PROT_WRITE,
                             (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t of_mutex;
    pthread_condattr_t of_condition;
    pthread_barrierattr_t of_barrier;

    CHECK(o != MAP_FAILED);
    pthread_mutexattr_init(&of_mutex);
    pthread_mutexattr_setpshared(&of_mutex, shared);
    pthread_mutex_init(&o->mutex, &of_mutex);
    pthread_condattr_init(&of_condition);
    pthread_condattr_setpshared(&of_condition, shared);
    pthread_cond_init(&o->condition, &of_condition);
    pthread_barrierattr_init(&of_barrier);
    pthread_barrierattr_setpshared(&of_barrier, shared);
    pthread_barrier_init(&o->barrier, &of_barrier, 2);
    pthread_rwlock_init(&o->rwlock, NULL);
    pthread_spin_init(&o->spin_lock, shared);
    sem_init(&o->semaphore, shared, 0);
    mtx_init(&o->c11_mutex, mtx_plain);
    cnd_init(&o->c11_condition);
    o->idle = eventfd(0, 0);
    if (pair->make)
        pair->make(o);
    pair->objects = o;
}

static bool has_blocked(const struct pair *pair)
{
    char path[64], text[256] = "";

    snprintf(path, sizeof(path), "/proc/%d/stat", pair->objects->waiter_tid);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool is_asleep = fgets(text, sizeof(text), file) && strstr(text, ") S ");
    fclose(file);
    return is_asleep || pair->wait == wait_spinlock;
}

static void *run_waker(void *argument)
{
    struct pair *pair = argument;
    char name[16];

    snprintf(name, sizeof(name), "+%s", pair->name);
    prctl(PR_SET_NAME, name);
    if (pair->hold)
        pair->hold(pair->objects);
    pair->objects->is_held = true;
    while (pair->wake && !(pair->objects->waiter_tid && has_blocked(pair)))
        usleep(2000);
    usleep(WAIT_US);
    if (pair->wake)
        pair->wake(pair->objects);
    usleep(LINGER_US);
    return NULL;
}

static void *run_waiter(void *argument)
{
    struct pair *pair = argument;

    prctl(PR_SET_NAME, pair->name);
    while (!pair->objects->is_held)
        usleep(1000);
    pair->objects->waiter_tid = gettid();
    pair->wait(pair->objects);
    pair->objects->is_done = true;
    pause();
    return NULL;
}

/* The other process has the objects at another address, as an unrelated one would. */
static void fork_waker(struct pair *pair)
{
    pid_t child = fork();

    CHECK(child >= 0);
    if (child) {
        pair->objects->waker_process = child;
        return;
    }
    pair->objects = mremap(pair->objects, 0, sizeof(*pair->objects), MREMAP_MAYMOVE);
    CHECK(pair->objects != MAP_FAILED);
    run_waker(pair);
    _exit(0);
}

int main(void)
{
    for (size_t i = 0; i < COUNT(pairs); i++) {
        make_objects(&pairs[i]);
        if (is_apart(&pairs[i]))
            fork_waker(&pairs[i]);
    }
    for (size_t i = 0; i < COUNT(pairs); i++) {
        if (!is_apart(&pairs[i]))
            CHECK(pthread_create(&pairs[i].objects->waker, NULL, run_waker, &pairs[i]) == 0);
        CHECK(pthread_create(&(pthread_t){0}, NULL, run_waiter, &pairs[i]) == 0);
    }
    for (size_t i = 0; i < COUNT(pairs); i++) {
        while (!pairs[i].objects->is_done)
            usleep(5000);
    }
    while (wait(NULL) > 0)
        continue;
    usleep(LINGER_US);
    return 0;
}
