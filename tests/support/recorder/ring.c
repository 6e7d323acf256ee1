/*
 * Usage: recorder-ring game [FRAME:MILLISECONDS]... | children|threads|churn COUNT
 *
 * The game runs frames until it is killed. Each is a task "frame" that holds STEPS
 * tasks "step" with two "leaf" in each, all inside one task "game". A hitch sleeps in a task
 * "hitch FRAME". Two workers run a "job" of three "part" for each step.
 */
#include "tests/support/itt/annotate.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS 50
#define WORKERS 2

static __itt_domain *domain;
static sem_t work_arrived, work_done;

static void run_parents(const char *parent, const char *child, long children)
{
    for (int i = 0; i < STEPS; i++) {
        begin(domain, parent);
        run_tasks(domain, child, children);
        __itt_task_end(domain);
    }
}

static void *work(void *unused)
{
    __itt_thread_set_name("worker");
    while (sem_wait(&work_arrived) == 0) {
        run_parents("job", "part", 3);
        sem_post(&work_done);
    }
    return unused;
}

static void sleep_if_planted(long frame, char **hitches)
{
    for (; *hitches; hitches++) {
        char *colon, name[32];
        if (strtol(*hitches, &colon, 10) != frame)
            continue;
        snprintf(name, sizeof(name), "hitch %ld", frame);
        begin(domain, name);
        usleep(1000 * strtol(colon + 1, NULL, 10));
        __itt_task_end(domain);
    }
}

static void play(char **hitches)
{
    pthread_t thread;

    sem_init(&work_arrived, 0, 0);
    sem_init(&work_done, 0, 0);
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);

    begin(domain, "game");
    for (long frame = 0;; frame++) {
        __itt_frame_begin_v3(domain, NULL);
        begin(domain, "frame");
        for (int i = 0; i < WORKERS; i++)
            sem_post(&work_arrived);
        run_parents("step", "leaf", 2);
        sleep_if_planted(frame, hitches);
        for (int i = 0; i < WORKERS; i++)
            sem_wait(&work_done);
        __itt_task_end(domain);
        __itt_frame_end_v3(domain, NULL);
    }
}

/* Each dies with its chunks unsealed, and every other one stays a zombie. */
static void run_children(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            run_tasks(domain, i == count - 1 ? "last child" : "child", 10);
            raise(SIGKILL);
        }
        REQUIRE(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | (i % 2 ? WNOWAIT : 0)) == 0);
    }
}

static pthread_barrier_t all_started;

static void *hold_a_chunk(void *unused)
{
    run_tasks(domain, "task", 1);
    pthread_barrier_wait(&all_started);
    return unused;
}

static void run_threads_at_once(long count)
{
    pthread_t thread;

    pthread_barrier_init(&all_started, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++) {
        REQUIRE(pthread_create(&thread, NULL, hold_a_chunk, NULL) == 0);
        pthread_detach(thread);
    }
    pthread_barrier_wait(&all_started);
}

static void *run_once(void *name)
{
    __itt_thread_set_name(name);
    run_tasks(domain, "brief", 1);
    return NULL;
}

/* First a new thread for each turn, and then a new name. */
static void churn(long count)
{
    char name[32];

    for (long i = 0; i < count; i++) {
        pthread_t thread;
        snprintf(name, sizeof(name), "thread %ld", i);
        REQUIRE(pthread_create(&thread, NULL, run_once, name) == 0);
        pthread_join(thread, NULL);
    }
    run_tasks(domain, "after the threads", 1);
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof(name), "name %ld", i);
        run_tasks(domain, name, 1);
    }
    run_tasks(domain, "after the threads", 1);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    domain = __itt_domain_create("test");
    if (strcmp(argv[1], "game") == 0)
        play(argv + 2);
    REQUIRE(argc == 3);
    long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "children") == 0)
        run_children(count);
    else if (strcmp(argv[1], "churn") == 0)
        churn(count);
    else
        run_threads_at_once(count);
    puts("done");
    return 0;
}
