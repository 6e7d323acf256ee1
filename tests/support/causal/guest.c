/* Does what could upset the preload, for as many milliseconds as its argument says, and prints
 * results that must be the same with experiments as without. */
#include "tests/support/causal/primitives.h"
#include "util/time.h"

#include <errno.h>
#include <ittnotify.h>
#include <omnitrace/causal.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)printf("failed: %s\n", #condition))

static int handed_over;
static sem_t from_handler;

__attribute__((noinline)) static void work(void)
{
    __itt_domain *domain = __itt_domain_create("guest");

    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("work"));
    for (volatile int i = 0; i < 200000; i++)
        continue;
    __itt_task_end(domain);
    errno = EDOM;
    OMNITRACE_CAUSAL_PROGRESS
    CHECK(errno == EDOM);
}

static void *wait_on(void *primitive)
{
    ((const struct primitive *)primitive)->wait();
    CHECK(handed_over);
    work();
    return NULL;
}

static void use_each_primitive(void)
{
    pthread_t thread;

    for (const struct primitive *each = primitives; each->name; each++) {
        handed_over = false;
        each->close();
        pthread_create(&thread, NULL, wait_on, (void *)each);
        work();
        handed_over = true;
        each->wake();
        pthread_join(thread, NULL);
    }
}

static void *wait_for_good(void *unused)
{
    static sem_t never;

    sem_init(&never, 0, 0);
    while (sem_wait(&never) != 0)
        CHECK(errno == EINTR);
    return unused;
}

static void cancel_a_wait(void)
{
    pthread_t thread;
    void *result;

    pthread_create(&thread, NULL, wait_for_good, NULL);
    work();
    pthread_cancel(thread);
    pthread_join(thread, &result);
    CHECK(result == PTHREAD_CANCELED);
}

static void work_in_child(void)
{
    int status;
    pid_t child = fork();

    work();
    if (child == 0)
        _exit(7);
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

static void post(int signal)
{
    (void)signal;
    sem_post(&from_handler);
}

static void post_from_handler(void)
{
    sem_init(&from_handler, 0, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
    work();
    while (sem_wait(&from_handler) != 0)
        CHECK(errno == EINTR);
    CHECK(poll(NULL, 0, 1) == 0);
}

#ifdef __x86_64__
/* As a program that was linked before 2003 calls them. */
int old_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *limit);
int old_destroy(pthread_cond_t *condition);
__asm__(".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5");
__asm__(".symver old_destroy, pthread_cond_destroy@GLIBC_2.2.5");

static void use_old_condition(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&mutex);
    CHECK(old_wait(&condition, &mutex, &(struct timespec){0}) == ETIMEDOUT);
    CHECK(old_destroy(&condition) == 0); /* It frees what the old wait has allocated. */
    pthread_mutex_unlock(&mutex);
}
#endif

int main(int argc, char **argv)
{
    uint64_t end_ns = ittg_monotonic_ns() + (argc > 1 ? strtoull(argv[1], NULL, 10) * 1000000 : 0);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = post}, NULL);
    do {
        use_each_primitive();
        cancel_a_wait();
        work_in_child();
        post_from_handler();
#ifdef __x86_64__
        use_old_condition();
#endif
    } while (ittg_monotonic_ns() < end_ns);
    puts("done");
    return 0;
}
