/* Starts a preload in the process, and in each of its threads. */
#include "cpu_perf/guest/hook.h"
#include "cpu_perf/guest/own_clock.h"
#include "cpu_perf/guest/own_stack.h"
#include "cpu_perf/guest/preload.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

static bool is_active;

/* What new threads start from. The pool is static because they must not call free so early. */
static struct thread_start {
    void *routine; /* NULL while unused. */
    void *argument;
    size_t stack_size;
    struct ittg_new_thread thread;
} starts[4096];

/* Valgrind would report our looks at locks and stacks, and its times say nothing of the program. */
static bool runs_under_valgrind(void)
{
    return strstr(getenv("LD_PRELOAD") ?: "", "/vgpreload_");
}

/* Another library's constructor may start threads before ours has run. No thread exists yet that
 * could race with it, and pthread_once would show ThreadSanitizer an order that hides races. */
__attribute__((constructor)) static void start_process(void)
{
    static bool has_started;

    if (has_started)
        return;
    has_started = true;

    int error = errno;
    ittg_hooks_look_up_all();
    ittg_own_clock_start();
    is_active = !runs_under_valgrind() && ittg_preload.start();
    errno = error;
}

static size_t stack_size_in(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;

    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ?: &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static struct thread_start *claim_start(void *routine, void *argument,
                                        const pthread_attr_t *attributes)
{
    start_process();
    for (size_t i = 0; is_active && routine && i < sizeof(starts) / sizeof(*starts); i++) {
        struct thread_start *start = &starts[i];
        void *none = NULL;
        if (!__atomic_compare_exchange_n(&start->routine, &none, routine, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        start->argument = argument;
        start->stack_size = stack_size_in(attributes);
        ittg_preload.before_thread_create(&start->thread, routine);
        return start;
    }
    return NULL;
}

static void release_start(struct thread_start *start)
{
    __atomic_store_n(&start->routine, NULL, __ATOMIC_RELEASE);
}

static void start_thread(struct thread_start *start)
{
    int error = errno;

    ittg_own_stack_set(start->stack_size);
    ittg_preload.on_thread_start(&start->thread);
    release_start(start);
    errno = error;
}

static void *run_thread(void *pointer)
{
    struct thread_start start = *(struct thread_start *)pointer;

    start_thread(pointer);
    return ((void *(*)(void *))start.routine)(start.argument);
}

static int run_c11_thread(void *pointer)
{
    struct thread_start start = *(struct thread_start *)pointer;

    start_thread(pointer);
    return ((thrd_start_t)start.routine)(start.argument);
}

ITTG_HOOK(int, pthread_create,
          (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
           void *argument))
{
    struct thread_start *start = claim_start((void *)routine, argument, attributes);
    if (!start)
        return ITTG_NEXT(pthread_create)(thread, attributes, routine, argument);

    int error = ITTG_NEXT(pthread_create)(thread, attributes, run_thread, start);
    if (error)
        release_start(start);
    return error;
}

ITTG_HOOK(int, thrd_create, (thrd_t * thread, thrd_start_t routine, void *argument))
{
    struct thread_start *start = claim_start((void *)routine, argument, NULL);
    if (!start)
        return ITTG_NEXT(thrd_create)(thread, routine, argument);

    int result = ITTG_NEXT(thrd_create)(thread, run_c11_thread, start);
    if (result != thrd_success)
        release_start(start);
    return result;
}
