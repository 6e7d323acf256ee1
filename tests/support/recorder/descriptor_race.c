/* Just as the recorder is about to grow its file, another thread puts the file "own" at the
 * descriptor's number. Usage: recorder-descriptor_race TASKS. Prints how often that happened. */
#include "tests/support/itt/annotate.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static int wanted; /* The number to take; zero once that is done. */
static int takeovers;

static void *take_over(void *unused)
{
    int own = open("own", O_RDWR | O_CREAT, 0666);

    for (;; usleep(100)) {
        int number = __atomic_load_n(&wanted, __ATOMIC_ACQUIRE);
        if (!number)
            continue;
        REQUIRE(dup2(own, number) == number);
        __atomic_fetch_add(&takeovers, 1, __ATOMIC_RELAXED);
        __atomic_store_n(&wanted, 0, __ATOMIC_RELEASE);
    }
    return unused;
}

__attribute__((visibility("default"))) int posix_fallocate(int fd, off_t offset, off_t len)
{
    static unsigned calls;

    /* The recorder tries again, and must be let through some time. */
    if (calls++ % 2 == 0)
        __atomic_store_n(&wanted, fd, __ATOMIC_RELEASE);
    while (__atomic_load_n(&wanted, __ATOMIC_ACQUIRE))
        usleep(100);
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    REQUIRE(argc == 2 && pthread_create(&thread, NULL, take_over, NULL) == 0);
    run_tasks(__itt_domain_create("test"), "task", strtol(argv[1], NULL, 10));
    printf("%d\n", __atomic_load_n(&takeovers, __ATOMIC_RELAXED));
    return 0;
}
