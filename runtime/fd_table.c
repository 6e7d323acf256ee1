#include "runtime/fd_table.h"

#include "runtime/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

struct thread_pair {
    ittg_fd_table_job *job;
    void *data;
    const int *kept;
    size_t kept_count;
    void (*clean_up)(void);

    sem_t asked, answered;
    ittg_fd_table_job *request; /* This is NULL when the inner thread is done. */
    void *request_data;
};

static __thread struct thread_pair *own_pair __attribute__((tls_model("initial-exec")));

bool ittg_fd_table_is_private(void)
{
    return own_pair;
}

void ittg_fd_table_at_end(void (*clean_up)(void))
{
    if (own_pair)
        own_pair->clean_up = clean_up;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

void ittg_fd_table_run_shared(ittg_fd_table_job *job, void *data)
{
    if (!own_pair) {
        job(data);
        return;
    }
    own_pair->request = job;
    own_pair->request_data = data;
    sem_post(&own_pair->asked);
    wait_for(&own_pair->answered);
}

static bool is_kept(const struct thread_pair *pair, int descriptor)
{
    for (size_t i = 0; i < pair->kept_count; i++) {
        if (pair->kept[i] == descriptor)
            return true;
    }
    return false;
}

/* A copy of one of the program's descriptors would keep its pipe open, or its lock held. */
static bool take_own_table(const struct thread_pair *pair)
{
    int end = 0;
    for (size_t i = 0; i < pair->kept_count; i++)
        end = pair->kept[i] < end ? end : pair->kept[i] + 1;
    if (close_range((unsigned)end, ~0U, CLOSE_RANGE_UNSHARE) != 0)
        return false;
    for (int descriptor = 0; descriptor < end; descriptor++) {
        if (!is_kept(pair, descriptor))
            close(descriptor);
    }
    /* What a library prints must not land in a file that got the number of a stream. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        open("/", O_PATH | O_CLOEXEC);
    return true;
}

static void *run_inner(void *data)
{
    struct thread_pair *pair = data;

    own_pair = take_own_table(pair) ? pair : NULL;
    pair->job(pair->data);
    if (pair->clean_up)
        pair->clean_up();
    pair->request = NULL;
    sem_post(&pair->asked);
    return NULL;
}

void ittg_fd_table_run_private(ittg_fd_table_job *job, void *data, const int *kept,
                               size_t kept_count)
{
    struct thread_pair pair = {.job = job, .data = data, .kept = kept, .kept_count = kept_count};
    pthread_t inner;

    sem_init(&pair.asked, false, 0);
    sem_init(&pair.answered, false, 0);
    if (ittg_system_is_sandboxed() || pthread_create(&inner, NULL, run_inner, &pair) != 0) {
        job(data);
        return;
    }
    for (wait_for(&pair.asked); pair.request; wait_for(&pair.asked)) {
        pair.request(pair.request_data);
        sem_post(&pair.answered);
    }
    pthread_join(inner, NULL);
}
