/*
 * Usage: ordeal-WORK ORDEAL COUNT. Does the steps of work.h while something happens that a recorder
 * must survive. It ends by checking its signals, and printing "steps N".
 */
#include "tests/support/itt/annotate.h"
#include "tests/support/recorder/sandbox.h"
#include "tests/support/recorder/work.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4
#define PROCESSES 2
#define STEPS_PER_FRAME 20000
#define STEPS_PER_ROUND 200
#define STEPS_PER_TAKEOVER 2000
#define FEW_STEPS 10
#define MANY_STEPS 1500000
#define LAST_REUSED 255

/* The file "counts". The test reads `finished`, which outlives a kill. */
static struct {
    int64_t finished[PROCESSES * THREADS];
    int64_t steps;
    pthread_barrier_t round;
} * counts;

static long count;

static void do_steps(long steps)
{
    for (long i = 0; i < steps; i++)
        work_step();
    __atomic_fetch_add(&counts->steps, steps, __ATOMIC_RELAXED);
}

static void plain(void)
{
    for (long left = count; left > 0; left -= STEPS_PER_FRAME) {
        do_steps(left < STEPS_PER_FRAME ? left : STEPS_PER_FRAME);
        work_frame();
    }
}

static void interrupted(void)
{
    do_steps(FEW_STEPS);
    work_frame();
    puts("ready");
    getchar();
    plain();
}

static void run_threads(void *(*body)(void *), long first)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, body, (void *)(first + i)) == 0);
    for (long i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *live_briefly(void *unused)
{
    do_steps(FEW_STEPS);
    return unused;
}

static void short_threads(void)
{
    for (long i = 0; i < count; i += THREADS)
        run_threads(live_briefly, 0);
}

static void *fork_often(void *unused)
{
    for (long i = 0; i < count; i++) {
        do_steps(STEPS_PER_FRAME / THREADS);
        pid_t child = fork();
        if (child == 0) {
            do_steps(FEW_STEPS);
            _exit(0);
        }
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

static void forks(void)
{
    run_threads(fork_often, 0);
    work_frame();
}

/* Over and over, so as to catch any thread of the recorder's at its work. */
static void descriptors(void)
{
    for (long done = 0; done < count; done += STEPS_PER_TAKEOVER) {
        closefrom(STDERR_FILENO + 1);
        int own = open("own", O_RDWR | O_CREAT, 0666);
        REQUIRE(own == STDERR_FILENO + 1);
        for (int number = own + 1; number <= LAST_REUSED; number++)
            REQUIRE(dup2(own, number) == number);

        do_steps(STEPS_PER_TAKEOVER);
        for (int number = own; number <= LAST_REUSED; number++) {
            struct stat status;
            REQUIRE(fstat(number, &status) == 0 && status.st_size == 0);
        }
    }
    closefrom(STDERR_FILENO + 1);
    work_frame();
}

static void no_stderr(void)
{
    do_steps(1);
    close(STDERR_FILENO);
    REQUIRE(open("own", O_RDWR | O_CREAT, 0666) == STDERR_FILENO);
    plain();
}

static void redirected(void)
{
    do_steps(1);
    REQUIRE(dup2(STDOUT_FILENO, STDERR_FILENO) == STDERR_FILENO);
    plain();
}

static void sandbox(void)
{
    do_steps(count);
    usleep(100000); /* For the recorder to finish what it had begun. */
    REQUIRE(forbid_opening_files());
    do_steps(MANY_STEPS);
}

/* The recorder's threads start while the pipe and the lock are there. */
static void pipe_and_lock(void)
{
    int ends[2], locked = open("own", O_RDWR | O_CREAT, 0666);
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && flock(locked, LOCK_EX) == 0);
    plain();
    close(ends[1]);
    close(locked);
    REQUIRE(read(ends[0], &(char){0}, 1) == 0);
    REQUIRE(flock(open("own", O_RDWR), LOCK_EX | LOCK_NB) == 0);
}

/* In rounds, so that a ring never laps a thread. With a COUNT of 1 each step also sets a counter to
 * its number, which shows how far a ring that has wrapped goes. */
static void *count_forever(void *index)
{
    char name[16];
    snprintf(name, sizeof(name), "%ld", (long)index);
    __itt_counter counter = count ? __itt_counter_create(name, "test") : NULL;

    for (int64_t step = 1;; step++) {
        work_step();
        if (count)
            __itt_counter_set_value(counter, &step);
        __atomic_store_n(&counts->finished[(long)index], step, __ATOMIC_RELEASE);
        if (step % STEPS_PER_ROUND == 0)
            pthread_barrier_wait(&counts->round);
    }
    return NULL;
}

static void until_killed(void)
{
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&counts->round, &shared, PROCESSES * THREADS);
    run_threads(count_forever, fork() ? 0 : THREADS);
}

static void check_signals(void)
{
    static const int ours_to_cause[] = {SIGBUS, SIGPIPE, SIGXFSZ, SIGCHLD};
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < sizeof(ours_to_cause) / sizeof(ours_to_cause[0]); i++) {
        struct sigaction action;
        sigaction(ours_to_cause[i], NULL, &action);
        REQUIRE(!sigismember(&blocked, ours_to_cause[i]) && action.sa_handler != SIG_IGN);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ordeals[] = {{"plain", plain},
                   {"interrupted", interrupted},
                   {"short-threads", short_threads},
                   {"forks", forks},
                   {"descriptors", descriptors},
                   {"no-stderr", no_stderr},
                   {"redirected", redirected},
                   {"sandbox", sandbox},
                   {"pipe-and-lock", pipe_and_lock},
                   {"until-killed", until_killed}};

    REQUIRE(argc == 3);
    count = strtol(argv[2], NULL, 10);
    setvbuf(stdout, NULL, _IOLBF, 0);
    int file = open("counts", O_RDWR);
    counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE,
                  MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    REQUIRE(counts != MAP_FAILED);

    work_open();
    for (size_t i = 0; i < sizeof(ordeals) / sizeof(ordeals[0]); i++) {
        if (strcmp(argv[1], ordeals[i].name) == 0)
            ordeals[i].run();
    }
    work_close();
    check_signals();
    printf("steps %lld\n", (long long)counts->steps);
    return 0;
}
