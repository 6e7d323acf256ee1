/* Usage: recorder-forks handlers | mutex | raw | signal. Forks that a recorder could get in the way
 * of. Fork handlers are registered before the first ITT call, so the recorder's would run inside
 * them. */
#include "tests/support/itt/annotate.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t holding, forking;

static void tasks(const char *name, long count)
{
    run_tasks(__itt_domain_create("test"), name, count);
}

static void record_on_both_sides(pid_t (*make_child)(void))
{
    tasks("before", 10);
    pid_t child = make_child();
    tasks(child ? "parent" : "child", 100000);
    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, NULL, 0) == child);
}

static void in_prepare(void)
{
    tasks("prepare", 1);
}

static void in_child(void)
{
    __itt_thread_set_name("forked");
    tasks("child handler", 1);
}

static void lock(void)
{
    sem_post(&forking);
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void *record_while_holding(void *unused)
{
    pthread_mutex_lock(&mutex);
    sem_post(&holding);
    sem_wait(&forking);
    tasks("holding", 1);
    pthread_mutex_unlock(&mutex);
    return unused;
}

/* As a crash reporter does. */
static void fork_in_handler(int signal)
{
    (void)signal;
    pid_t child = _Fork();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, NULL);
}

int main(int argc, char **argv)
{
    pthread_t thread;

    REQUIRE(argc == 2);
    if (strcmp(argv[1], "handlers") == 0) {
        pthread_atfork(in_prepare, NULL, in_child);
    } else if (strcmp(argv[1], "mutex") == 0) {
        sem_init(&holding, 0, 0);
        sem_init(&forking, 0, 0);
        pthread_atfork(lock, unlock, unlock);
        REQUIRE(pthread_create(&thread, NULL, record_while_holding, NULL) == 0);
        sem_wait(&holding);
    } else if (strcmp(argv[1], "signal") == 0) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = fork_in_handler}, NULL);
        raise(SIGALRM);
        for (long i = 0; i < 50000; i++) {
            char name[32];
            snprintf(name, sizeof(name), "name %ld", i);
            __itt_string_handle_create(name);
        }
        signal(SIGALRM, SIG_IGN);
    }
    record_on_both_sides(strcmp(argv[1], "raw") == 0 ? _Fork : fork);
    return 0;
}
