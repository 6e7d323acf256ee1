/* Processes that fork, exec and die. */
#include "tests/support/itt/scenarios.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void exec_plain(const char *count)
{
    execl("/proc/self/exe", "itt-scenarios", "plain", count, NULL);
    abort();
}

static void wait_for_success(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* The children begin while a task of the parent's is open, and write while the parent does. */
void scenario_tree(long unused)
{
    (void)unused;
    run_tasks(test_domain, "parent", 1000);
    begin(test_domain, "forking");

    pid_t forked = fork();
    if (forked == 0) {
        run_tasks(test_domain, "forked", 70000);
        run_tasks(test_domain, "parent", 5);
        exit(0);
    }
    pid_t execed = fork();
    if (execed == 0) {
        run_tasks(test_domain, "before exec", 11);
        exec_plain("30000");
    }

    run_tasks(test_domain, "parent", 50000);
    wait_for_success(forked);
    wait_for_success(execed);
    __itt_task_end(test_domain);
}

void scenario_exec_self(long unused)
{
    (void)unused;
    run_tasks(test_domain, "before exec", 11);
    exec_plain("22");
}

static long forks_per_thread;

/* New names and chunks keep the recorder's locks busy while other threads fork. */
static void *fork_often(void *index)
{
    for (long i = 0; i < forks_per_thread; i++) {
        char name[48];
        snprintf(name, sizeof(name), "fresh %ld.%ld", (long)index, i);
        run_tasks(__itt_domain_create("fresh"), name, 2000);

        pid_t child = fork();
        if (child == 0) {
            run_tasks(test_domain, "child", 10);
            _exit(0);
        }
        wait_for_success(child);
    }
    return NULL;
}

void scenario_fork_from_threads(long count)
{
    forks_per_thread = count;
    run_threads(4, fork_often);
}

void scenario_crash(long count)
{
    run_tasks(test_domain, "task", count);
    begin(test_domain, "crashing");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    abort();
}

/* Stays alive, half done, until a line or the end arrives on stdin. */
void scenario_handshake(long count)
{
    run_tasks(test_domain, "first half", count);
    puts("ready");
    getchar();
    run_tasks(test_domain, "second half", count);
}
