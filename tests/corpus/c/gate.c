#include "tests/corpus/c/gate.h"

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAP_US 250

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    pthread_setname_np(thread, name);
    return thread;
}

void gate_open(struct gate *gate, enum gate_kind kind)
{
    *gate = (struct gate){kind, .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .condition = PTHREAD_COND_INITIALIZER};
    if (kind == GATE_SEMAPHORE) {
        CHECK(sem_init(&gate->semaphore, 0, 0) == 0);
    } else if (kind == GATE_PIPE) {
        CHECK(pipe(gate->ends) == 0);
    } else if (kind == GATE_SOCKET) {
        CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, gate->ends) == 0);
    } else if (kind == GATE_EVENTFD) {
        gate->ends[0] = epoll_create1(0);
        gate->ends[1] = eventfd(0, EFD_SEMAPHORE | EFD_NONBLOCK);
        CHECK(epoll_ctl(gate->ends[0], EPOLL_CTL_ADD, gate->ends[1],
                        &(struct epoll_event){.events = EPOLLIN}) == 0);
    }
}

void gate_post(struct gate *gate)
{
    switch (gate->kind) {
    case GATE_CONDITION:
        pthread_mutex_lock(&gate->mutex);
        gate->count++;
        pthread_cond_signal(&gate->condition);
        pthread_mutex_unlock(&gate->mutex);
        break;
    case GATE_SEMAPHORE:
        CHECK(sem_post(&gate->semaphore) == 0);
        break;
    case GATE_FUTEX:
        if (gate->count++ == 0)
            syscall(SYS_futex, &gate->count, FUTEX_WAKE_PRIVATE, 1);
        break;
    case GATE_PIPE:
        CHECK(write(gate->ends[1], "", 1) == 1);
        break;
    case GATE_EVENTFD:
        CHECK(eventfd_write(gate->ends[1], 1) == 0);
        break;
    case GATE_SOCKET:
        CHECK(send(gate->ends[1], "", 1, 0) == 1);
        break;
    default:
        gate->count++;
    }
}

static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static void wait_for_count(struct gate *gate)
{
    while (gate->count == 0) {
        if (gate->kind == GATE_PAUSE)
            relax();
        else if (gate->kind == GATE_YIELD)
            sched_yield();
        else if (gate->kind == GATE_NAP)
            usleep(NAP_US);
        else if (gate->kind == GATE_FUTEX)
            syscall(SYS_futex, &gate->count, FUTEX_WAIT_PRIVATE, 0, NULL);
        else
            pthread_cond_wait(&gate->condition, &gate->mutex);
    }
    gate->count--;
}

void gate_wait(struct gate *gate)
{
    char byte;
    switch (gate->kind) {
    case GATE_CONDITION:
        pthread_mutex_lock(&gate->mutex);
        wait_for_count(gate);
        pthread_mutex_unlock(&gate->mutex);
        break;
    case GATE_SEMAPHORE:
        CHECK(sem_wait(&gate->semaphore) == 0);
        break;
    case GATE_PIPE:
        CHECK(read(gate->ends[0], &byte, 1) == 1);
        break;
    case GATE_EVENTFD:
        CHECK(epoll_wait(gate->ends[0], &(struct epoll_event){0}, 1, -1) == 1);
        CHECK(eventfd_read(gate->ends[1], &(eventfd_t){0}) == 0);
        break;
    case GATE_SOCKET:
        CHECK(poll(&(struct pollfd){.fd = gate->ends[0], .events = POLLIN}, 1, -1) == 1);
        CHECK(recv(gate->ends[0], &byte, 1, 0) == 1);
        break;
    default:
        wait_for_count(gate);
    }
}
