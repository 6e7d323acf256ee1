/* Usage: itt-limits SHAPE COUNT. Makes that many of one thing, within a few frames. */
#include "tests/support/itt/annotate.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static __itt_domain *domain;

static const char *numbered(long number)
{
    static char text[32];
    snprintf(text, sizeof(text), "n%ld", number);
    return text;
}

static __itt_id id_of(long number)
{
    return __itt_id_make(&domain, (unsigned long long)number + 1);
}

static void leave_open(long count)
{
    for (long i = 0; i < count; i++)
        begin(domain, numbered(i % 1000));
}

static void nest(long count)
{
    leave_open(count);
    for (long i = 0; i < count; i++)
        __itt_task_end(domain);
}

static void name(long count)
{
    for (long i = 0; i < count; i++)
        run_tasks(domain, numbered(i), 1);
}

static void name_at_length(long count)
{
    static char text[5000];
    memset(text, 'x', sizeof(text) - 1);
    for (long i = 0; i < count; i++)
        run_tasks(domain, memcpy(text, numbered(i), strlen(numbered(i))), 1);
}

/* They end in the order of their begins, so that none lies within another. */
static void overlap(long count)
{
    __itt_string_handle *task = __itt_string_handle_create("task");
    for (long i = 0; i < count; i++)
        __itt_task_begin_overlapped(domain, id_of(i), __itt_null, task);
    for (long i = 0; i < count; i++)
        __itt_task_end_overlapped(domain, id_of(i));
}

static void overlap_frames(long count)
{
    for (long i = 0; i < 2 * count; i++) {
        __itt_id id = id_of(i % count);
        if (i < count)
            __itt_frame_begin_v3(domain, &id);
        else
            __itt_frame_end_v3(domain, &id);
    }
}

static void make_tracks(long count)
{
    for (long i = 0; i < count; i++) {
        __itt_set_track(__itt_track_create(NULL, __itt_string_handle_create(numbered(i)),
                                           __itt_track_type_normal));
        run_tasks(domain, "task", 1);
    }
    __itt_set_track(NULL);
}

static void make_counters(long count)
{
    for (long i = 0; i < count; i++)
        __itt_counter_inc(__itt_counter_create(numbered(i), "test"));
}

static void make_series(long count)
{
    for (long i = 0; i < count; i++) {
        __itt_domain *series = __itt_domain_create(numbered(i));
        __itt_frame_begin_v3(series, NULL);
        __itt_frame_end_v3(series, NULL);
    }
}

static void *run_task(void *unused)
{
    run_tasks(domain, "task", 1);
    return unused;
}

static void make_threads(long count)
{
    pthread_t thread;
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&thread, NULL, run_task, NULL) == 0 &&
                pthread_join(thread, NULL) == 0);
}

static void make_processes(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0)
            exit(run_task(NULL) != NULL);
        REQUIRE(child > 0 && waitpid(child, NULL, 0) == child);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(long count);
    } shapes[] = {
        {"nesting", nest},         {"unended", leave_open},       {"names", name},
        {"texts", name_at_length}, {"overlaps", overlap},         {"frames", overlap_frames},
        {"tracks", make_tracks},   {"counters", make_counters},   {"series", make_series},
        {"threads", make_threads}, {"processes", make_processes},
    };
    size_t shape = 0;

    REQUIRE(argc == 3);
    while (strcmp(argv[1], shapes[shape].name) != 0)
        REQUIRE(++shape < sizeof(shapes) / sizeof(shapes[0]));

    domain = __itt_domain_create("test");
    long count = strtol(argv[2], NULL, 10);
    for (int frame = 0; frame < 30; frame++) {
        __itt_frame_begin_v3(domain, NULL);
        if (frame == 20)
            shapes[shape].make(count);
        __itt_frame_end_v3(domain, NULL);
    }
    puts("done");
    return 0;
}
