/* A mutex that nobody else wants, for locks.py. */
#include "tests/bench/rounds.h"

#include <pthread.h>

static void lock_and_unlock(long count)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

int main(void)
{
    return serve_rounds((struct subject[]){{"lock", lock_and_unlock}, {0}});
}
