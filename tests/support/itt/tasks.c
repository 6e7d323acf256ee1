/* Tasks, frames and markers within one process. */
#include "tests/support/itt/scenarios.h"

#include <time.h>
#include <unistd.h>

void scenario_plain(long count)
{
    run_tasks(test_domain, "task", count);
}

/* Thread N runs 1000 (N + 1) outer tasks, with two inner ones in each. */
static void *work(void *index)
{
    char name[32];
    snprintf(name, sizeof(name), "worker %ld", (long)index);
    __itt_thread_set_name(name);

    for (long i = 0; i < 1000 * ((long)index + 1); i++) {
        begin(test_domain, "outer");
        run_tasks(test_domain, "inner", 2);
        __itt_task_end(test_domain);
    }
    return NULL;
}

void scenario_threads(long count)
{
    run_threads(count, work);
}

static void *work_briefly(void *unused)
{
    run_tasks(test_domain, "brief", 3);
    return unused;
}

void scenario_short_threads(long count)
{
    for (long i = 0; i < count / 4; i++)
        run_threads(4, work_briefly);
}

static long fibonacci(long n)
{
    begin(test_domain, "fibonacci");
    long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    __itt_task_end(test_domain);
    return result;
}

void scenario_recursion(long n)
{
    begin(test_domain, "root");
    printf("%ld\n", fibonacci(n));
    __itt_task_end(test_domain);
}

/* The leaves fill many chunks while all the levels are open. */
void scenario_deep(long depth)
{
    for (long i = 0; i < depth; i++)
        begin(test_domain, "level");
    run_tasks(test_domain, "leaf", 100000);
    for (long i = 0; i < depth; i++)
        __itt_task_end(test_domain);
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints, for each task, the times on both sides of its begin and of its end. A marker comes just
 * after the begin. The longest sleep overflows a packed time delta. */
void scenario_timed(long unused)
{
    static const int sleeps_us[] = {0, 100, 3000, 20000, 600000};

    (void)unused;
    for (size_t i = 0; i < sizeof(sleeps_us) / sizeof(sleeps_us[0]); i++) {
        char name[32];
        snprintf(name, sizeof(name), "sleep%d", sleeps_us[i]);
        long long before = now_ns();
        begin(test_domain, name);
        __itt_marker(test_domain, __itt_null, __itt_string_handle_create(name), __itt_scope_track);
        long long begun = now_ns();
        usleep(sleeps_us[i]);
        long long ending = now_ns();
        __itt_task_end(test_domain);
        printf("%s %lld %lld %lld %lld\n", name, before, begun, ending, now_ns());
    }
}

static void *end_frame(void *unused)
{
    __itt_frame_end_v3(__itt_domain_create("handed over"), NULL);
    return unused;
}

void scenario_frames(long count)
{
    for (long i = 0; i < count; i++) {
        __itt_frame_begin_v3(test_domain, NULL);
        __itt_frame_end_v3(test_domain, NULL);
    }

    __itt_domain *overlapping = __itt_domain_create("overlapping");
    __itt_id first = __itt_id_make(&count, 1), second = __itt_id_make(&count, 2);
    __itt_frame_begin_v3(overlapping, &first);
    __itt_frame_begin_v3(overlapping, &second);
    __itt_frame_end_v3(overlapping, &first);
    __itt_frame_end_v3(overlapping, &second);

    __itt_frame_begin_v3(__itt_domain_create("handed over"), NULL);
    run_threads(1, end_frame);

    __itt_timestamp start = __itt_get_timestamp();
    __itt_frame_submit_v3(__itt_domain_create("submitted"), NULL, start, start + 1234567);
}

void scenario_crossed(long unused)
{
    __itt_domain *other = __itt_domain_create("other");

    (void)unused;
    begin(test_domain, "around a stray end");
    __itt_task_end(other);
    run_tasks(test_domain, "inner", 1);
    __itt_task_end(test_domain);

    begin(test_domain, "around a muting");
    begin(other, "muted half-way");
    other->flags = 0;
    __itt_task_end(other);
    __itt_task_end(test_domain);
    run_tasks(test_domain, "afterwards", 2);

    __itt_frame_submit_v3(test_domain, NULL, __itt_get_timestamp() * 1000, __itt_timestamp_none);
    __itt_frame_submit_v3(test_domain, NULL, __itt_get_timestamp(), UINT64_C(1) << 60);
}

void scenario_untidy(long unused)
{
    (void)unused;
    __itt_task_end(test_domain);
    run_tasks(NULL, "no domain", 2);
    run_tasks(test_domain, NULL, 3);
    __itt_marker(test_domain, __itt_null, NULL, __itt_scope_unknown);
    __itt_thread_set_name(NULL);
    __itt_frame_end_v3(test_domain, NULL);
    begin(test_domain, "left open");
    run_tasks(test_domain, "tidy", 4);
}
