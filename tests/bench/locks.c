/* A mutex that nobody else wants, and a turn that two threads hand to each other, for locks.py. */
#include "tests/bench/rounds.h"

#include <pthread.h>
#include <stdlib.h>

static void lock_and_unlock(long count)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    long turns_left;
} table = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void *take_turns(void *parity)
{
    pthread_mutex_lock(&table.mutex);
    while (table.turns_left) {
        if (table.turns_left % 2 == (long)parity) {
            table.turns_left--;
            pthread_cond_signal(&table.changed);
        } else {
            pthread_cond_wait(&table.changed, &table.mutex);
        }
    }
    pthread_mutex_unlock(&table.mutex);
    return NULL;
}

static void hand_over(long count)
{
    pthread_t partner;

    table.turns_left = count;
    if (pthread_create(&partner, NULL, take_turns, (void *)1) != 0)
        abort();
    take_turns(NULL);
    pthread_join(partner, NULL);
}

int main(void)
{
    return serve_rounds(
        (struct subject[]){{"lock", lock_and_unlock}, {"hand-over", hand_over}, {0}});
}
