/* What ordinary programs do that could upset a recorder, or be upset by one. */
#include "tests/support/itt/scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define REUSED_DESCRIPTORS 256

/* Like a daemon: closes everything, takes the numbers for a file of its own, and changes folder. */
void scenario_close_descriptors(long count)
{
    run_tasks(test_domain, "task", count);
    closefrom(STDERR_FILENO + 1);
    int own = open("own", O_RDWR | O_CREAT, 0666);
    for (int number = own + 1; number < REUSED_DESCRIPTORS; number++)
        REQUIRE(dup2(own, number) == number);
    REQUIRE(chdir("/") == 0);

    run_tasks(test_domain, "task", count);
    for (int number = own; number < REUSED_DESCRIPTORS; number++) {
        struct stat status;
        REQUIRE(fstat(number, &status) == 0 && status.st_size == 0);
    }
}

void scenario_keep_errno(long count)
{
    for (long i = 0; i < count; i++) {
        errno = EDOM;
        run_tasks(test_domain, i % 2 ? "odd" : "even", 1);
        __itt_thread_set_name(i ? NULL : "named");
        REQUIRE(errno == EDOM);
    }
}

static void in_thread_destructor(void *unused)
{
    (void)unused;
    run_tasks(test_domain, "thread destructor", 1);
    __itt_task_end(test_domain);
}

static void *leave_task_to_destructor(void *unused)
{
    pthread_key_t key;
    begin(test_domain, "ended in destructor");
    REQUIRE(pthread_key_create(&key, in_thread_destructor) == 0);
    pthread_setspecific(key, &test_domain);
    return unused;
}

static void in_exit_handler(void)
{
    run_tasks(test_domain, "exit handler", 1);
}

/* libc flushes streams after every destructor, the recorder's too. */
static ssize_t in_last_flush(void *cookie, const char *data, size_t size)
{
    (void)cookie;
    (void)data;
    run_tasks(test_domain, "last flush", 1);
    return (ssize_t)size;
}

void scenario_late_calls(long unused)
{
    (void)unused;
    run_threads(1, leave_task_to_destructor);
    atexit(in_exit_handler);
    fputc('.', fopencookie(NULL, "w", (cookie_io_functions_t){.write = in_last_flush}));
}

/* The process must end although the recorder has started a thread of its own. */
void scenario_main_leaves_first(long count)
{
    __itt_frame_begin_v3(test_domain, NULL); /* That thread watches for its end. */
    run_tasks(test_domain, "task", count);
    pthread_exit(NULL);
}

static long cancelled_count;

static void *record_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    run_tasks(test_domain, "task", cancelled_count);
    pthread_testcancel();
    abort();
    return unused;
}

/* An ITT call is no cancellation point, whatever system calls the recorder makes in it. */
void scenario_cancel(long count)
{
    cancelled_count = count;
    run_threads(1, record_while_cancelled);
}
