#include "runtime/apart.h"

#include "runtime/thread_life.h"
#include "util/guest.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

struct pair {
    ittg_job *job;
    void *data;
    const int *kept;
    size_t kept_count;

    sem_t asked, answered;
    ittg_job *errand; /* NULL when the inner thread is done. */
    void *errand_data;
};

static __thread struct pair *own_pair __attribute__((tls_model("initial-exec")));

static int first_seccomp_mode;

__attribute__((constructor(101))) static void note_seccomp_mode(void)
{
    ITTG_AS_GUEST;
    first_seccomp_mode = prctl(PR_GET_SECCOMP);
}

bool ittg_has_entered_sandbox(void)
{
    return prctl(PR_GET_SECCOMP) != first_seccomp_mode;
}

bool ittg_is_apart(void)
{
    return own_pair;
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

void ittg_run_errand(ittg_job *job, void *data)
{
    if (!own_pair) {
        job(data);
        return;
    }
    own_pair->errand = job;
    own_pair->errand_data = data;
    sem_post(&own_pair->asked);
    wait_for(&own_pair->answered);
}

static bool is_kept(const struct pair *pair, int descriptor)
{
    for (size_t i = 0; i < pair->kept_count; i++) {
        if (pair->kept[i] == descriptor)
            return true;
    }
    return false;
}

/* A copy of one of the program's descriptors would keep its pipe open, or its lock held. */
static bool take_own_table(const struct pair *pair)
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
    struct pair *pair = data;

    own_pair = take_own_table(pair) ? pair : NULL;
    pair->job(pair->data);
    ittg_thread_detach(); /* While errands can still be run. */
    pair->errand = NULL;
    sem_post(&pair->asked);
    return NULL;
}

void ittg_run_apart(ittg_job *job, void *data, const int *kept, size_t kept_count)
{
    struct pair pair = {.job = job, .data = data, .kept = kept, .kept_count = kept_count};
    pthread_t inner;

    sem_init(&pair.asked, false, 0);
    sem_init(&pair.answered, false, 0);
    if (ittg_has_entered_sandbox() || pthread_create(&inner, NULL, run_inner, &pair) != 0) {
        job(data);
        return;
    }
    for (wait_for(&pair.asked); pair.errand; wait_for(&pair.asked)) {
        pair.errand(pair.errand_data);
        sem_post(&pair.answered);
    }
    pthread_join(inner, NULL);
}
