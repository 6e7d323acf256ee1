/* Threads, and a counter on which one waits for another, built in each way that games do. */
#ifndef TESTS_CORPUS_C_GATE_H
#define TESTS_CORPUS_C_GATE_H

#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Ends the program on any failure. That includes EINTR, which these games never see untraced. */
#define CHECK(condition) ((condition) ? (void)0 : err(1, "expected %s", #condition))

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

enum gate_kind {
    GATE_CONDITION,
    GATE_SEMAPHORE,
    GATE_FUTEX,
    GATE_PIPE,
    GATE_EVENTFD, /* With epoll. */
    GATE_SOCKET,  /* With poll. */
    GATE_PAUSE,   /* The last three poll an atomic counter. */
    GATE_YIELD,
    GATE_NAP,
};

/* One thread posts and one waits. It lasts as long as the process. */
struct gate {
    enum gate_kind kind;
    atomic_int count;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    sem_t semaphore;
    int ends[2]; /* The waiter's descriptor, and the poster's. */
};

void gate_open(struct gate *gate, enum gate_kind kind);
void gate_post(struct gate *gate);
void gate_wait(struct gate *gate);

#endif
