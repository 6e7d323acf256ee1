/*
 * Makes the ITT calls that it reads on stdin, and answers each line with "ok". So a test decides
 * exactly what comes before, during and after a pause.
 *
 *     begin NAME | end | tasks NAME COUNT | marker NAME | frame-begin [SERIES] | frame-end [SERIES]
 *     thread NAME COUNT    runs those tasks on a new thread
 *     take - COUNT         makes every descriptor from 3 up to that count a copy of stdout
 */
#include "tests/support/itt/annotate.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static __itt_domain *domain;
static const char *name;
static long count;

static void *run_given_tasks(void *unused)
{
    run_tasks(domain, name, count);
    return unused;
}

static void take_descriptors(void)
{
    for (int number = STDERR_FILENO + 1; number < count; number++)
        REQUIRE(dup2(STDOUT_FILENO, number) == number);
}

static void obey(const char *verb)
{
    pthread_t thread;

    if (strcmp(verb, "begin") == 0)
        begin(domain, name);
    else if (strcmp(verb, "end") == 0)
        __itt_task_end(domain);
    else if (strcmp(verb, "tasks") == 0)
        run_given_tasks(NULL);
    else if (strcmp(verb, "marker") == 0)
        __itt_marker(domain, __itt_null, __itt_string_handle_create(name), __itt_scope_track);
    else if (strcmp(verb, "frame-begin") == 0)
        __itt_frame_begin_v3(name ? __itt_domain_create(name) : domain, NULL);
    else if (strcmp(verb, "frame-end") == 0)
        __itt_frame_end_v3(name ? __itt_domain_create(name) : domain, NULL);
    else if (strcmp(verb, "thread") == 0)
        REQUIRE(pthread_create(&thread, NULL, run_given_tasks, NULL) == 0 &&
                pthread_join(thread, NULL) == 0);
    else if (strcmp(verb, "take") == 0)
        take_descriptors();
    else
        REQUIRE(strcmp(verb, "hello") == 0);
}

int main(void)
{
    char line[256];

    domain = __itt_domain_create("test");
    while (fgets(line, sizeof(line), stdin)) {
        const char *verb = strtok(line, " \n");
        name = strtok(NULL, " \n");
        count = strtol(strtok(NULL, " \n") ?: "0", NULL, 10);
        obey(verb);
        puts("ok");
        fflush(stdout);
    }
    return 0;
}
