/* Empty ITT tasks, for tasks.py. It also builds against Intel's library. */
#include "tests/bench/rounds.h"

#include <ittnotify.h>

static __itt_domain *domain;
static __itt_string_handle *name;

/* The barriers stand for a program's own work, across which nothing stays in a register. */
static void run_tasks(long count)
{
    for (long i = 0; i < count; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __asm__ volatile("" : : : "memory");
        __itt_task_end(domain);
        __asm__ volatile("" : : : "memory");
    }
}

static void run_muted(long count)
{
    domain->flags = 0;
    run_tasks(count);
    domain->flags = 1;
}

static void run_paused(long count)
{
    __itt_pause();
    run_tasks(count);
    __itt_resume();
}

int main(void)
{
    domain = __itt_domain_create("bench");
    name = __itt_string_handle_create("task");
    return serve_rounds((struct subject[]){{"task", run_tasks},
                                           {"muted", run_muted},
                                           {"paused", run_paused},

                                           {0}});
}
