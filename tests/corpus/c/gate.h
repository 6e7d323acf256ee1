/* A counter on which one thread waits for another, built in each of the ways that games do. */
#ifndef TESTS_CORPUS_C_GATE_H
#define TESTS_CORPUS_C_GATE_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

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
