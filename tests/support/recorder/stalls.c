/*
 * Draws frames of 10 ms, of which a few stall in a way that no hook on libc can see. For each of
 * those it prints the frame's number, and how long the stalled thread was blocked and queued by its
 * own clocks.
 *
 * Usage: stalls-WORK SCENE [FRAMES [IDLE_THREADS]]
 */
#include "tests/support/recorder/sandbox.h"
#include "tests/support/recorder/work.h"
#include "util/time.h"

#include <fcntl.h>
#include <inttypes.h>
#include <ittnotify.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MS UINT64_C(1000000)
#define STALL_NS (120 * MS)
#define FRAMES_BETWEEN_STALLS 25
#define PAGE 4096
#define LEVEL_SIZE (32u << 20)
#define NAMED __attribute__((noinline))

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

/* As Go and static programs do, it goes round libc. */
static inline __attribute__((always_inline)) long raw_call(long number, long a, long b, long c)
{
#ifdef __x86_64__
    register long zero __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(zero)
                     : "rcx", "r11", "memory");
    return number;
#else
    return syscall(number, a, b, c, 0);
#endif
}

static void compute(uint64_t ns)
{
    uint64_t until_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

    while (ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns) {
        for (volatile int i = 0; i < 5000; i++)
            continue;
    }
}

struct own_times {
    uint64_t ns, running_ns, queued_ns;
};

static struct own_times read_own_times(void)
{
    struct own_times times;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");

    require(file && fscanf(file, "%*u %" SCNu64, &times.queued_ns) == 1, "schedstat");
    times.ns = ittg_monotonic_ns();
    times.running_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    fclose(file);
    return times;
}

static int frame;

static void measure(void (*stall)(void))
{
    struct own_times before = read_own_times();
    stall();
    struct own_times after = read_own_times();
    uint64_t queued_ns = after.queued_ns - before.queued_ns;
    uint64_t running_ns = after.running_ns - before.running_ns;

    printf("{\"frame\": %d, \"blocked_ns\": %" PRId64 ", \"queued_ns\": %" PRIu64 "}\n", frame,
           (int64_t)(after.ns - before.ns - running_ns - queued_ns), queued_ns);
}

/* ---- Files ---- */

static int level;
static const volatile char *level_bytes;

/* The file is then only on the disk. */
static int write_file(const char *path, size_t size)
{
    static char bytes[1 << 20];
    int descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);

    for (size_t at = 0; at < size; at += sizeof(bytes))
        require(write(descriptor, bytes, sizeof(bytes)) == sizeof(bytes), path);
    require(fsync(descriptor) == 0, path);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_RANDOM);
    return descriptor;
}

/* A second file is mapped, so that the right one must be found. */
static void open_level(void)
{
    void *other = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, write_file("music.pak", PAGE), 0);

    level = write_file("level.pak", LEVEL_SIZE);
    level_bytes = mmap(NULL, LEVEL_SIZE, PROT_READ, MAP_SHARED, level, 0);
    require(other != MAP_FAILED && level_bytes != MAP_FAILED, "mmap");
    madvise((void *)level_bytes, LEVEL_SIZE, MADV_RANDOM);
}

/* There is work between the faults, so the thread is blocked for only a part of the stall. */
NAMED static void touch_level(void)
{
    static size_t at;
    uint64_t until_ns = ittg_monotonic_ns() + STALL_NS;

    for (; at < LEVEL_SIZE && ittg_monotonic_ns() < until_ns; at += PAGE) {
        (void)level_bytes[at];
        compute(10000);
    }
}

NAMED static void read_level(void)
{
    char byte;

    for (uint64_t until_ns = ittg_monotonic_ns() + STALL_NS; ittg_monotonic_ns() < until_ns;) {
        posix_fadvise(level, 0, PAGE, POSIX_FADV_DONTNEED);
        raw_call(SYS_pread64, level, (long)&byte, 1);
    }
}

/* ---- Another process ---- */

static int requests[2], answers[2];

static void start_helper(void)
{
    char byte;

    require(pipe(requests) == 0 && pipe(answers) == 0, "pipe");
    if (fork() != 0)
        return;
    close(requests[1]);
    prctl(PR_SET_NAME, "Helper");
    while (raw_call(SYS_read, requests[0], (long)&byte, 1) == 1) {
        usleep(STALL_NS / 1000);
        raw_call(SYS_write, answers[1], (long)&byte, 1);
    }
    _exit(0);
}

NAMED static void ask_helper(void)
{
    char byte = 0;

    raw_call(SYS_write, requests[1], (long)&byte, 1);
    require(raw_call(SYS_read, answers[0], (long)&byte, 1) == 1, "read");
}

static void start_helper_and_hide(void)
{
    start_helper();
    prctl(PR_SET_DUMPABLE, 0);
}

static void ignore_signal(int number)
{
    (void)number;
}

NAMED static void wait_for_signal(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    ualarm(STALL_NS / 1000, 0);
    raw_call(SYS_rt_sigsuspend, (long)&(uint64_t){0}, sizeof(uint64_t), 0);
}

/* ---- Other threads ---- */

static sem_t job_posted, job_done, hog_posted;
static void (*job)(void);
static bool hog_runs;

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void start_thread(void *(*run)(void *), const char *name)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 18);
    require(pthread_create(&thread, &attributes, run, NULL) == 0, "pthread_create");
    if (name)
        pthread_setname_np(thread, name);
}

static void *run_jobs(void *unused)
{
    for (wait_for(&job_posted); job; wait_for(&job_posted)) {
        job();
        sem_post(&job_done);
    }
    return unused;
}

static void hand_over(void (*wanted)(void))
{
    job = wanted;
    sem_post(&job_posted);
    wait_for(&job_done);
}

static void start_game(void)
{
    start_thread(run_jobs, "Game");
}

NAMED static void update_world(void)
{
    compute(5 * MS);
}

NAMED static void collect_garbage(void)
{
    compute(50 * MS);
}

static void *ask_helper_and_end(void *unused)
{
    prctl(PR_SET_NAME, "Loader");
    ask_helper();
    return unused;
}

static void join_new_loader(void)
{
    pthread_t loader;

    require(pthread_create(&loader, NULL, ask_helper_and_end, NULL) == 0, "pthread_create");
    pthread_join(loader, NULL);
}

static void ask_idle_game(void)
{
    hand_over(collect_garbage);
}

static void keep_to_first_core(void)
{
    cpu_set_t allowed, first;
    int core = 0;

    sched_getaffinity(getpid(), sizeof(allowed), &allowed);
    while (!CPU_ISSET(core, &allowed))
        core++;
    CPU_ZERO(&first);
    CPU_SET(core, &first);
    sched_setaffinity(0, sizeof(first), &first);
}

static void *run_hog(void *unused)
{
    keep_to_first_core();
    for (;;) {
        wait_for(&hog_posted);
        while (__atomic_load_n(&hog_runs, __ATOMIC_RELAXED))
            compute(MS / 10);
    }
    return unused;
}

#define HOGS 24

static void start_game_and_hogs(void)
{
    start_game();
    hand_over(keep_to_first_core);
    for (int i = 0; i < HOGS; i++)
        start_thread(run_hog, "Hog");
}

static void update_world_among_hogs(void)
{
    __atomic_store_n(&hog_runs, true, __ATOMIC_RELAXED);
    for (int i = 0; i < HOGS; i++)
        sem_post(&hog_posted);
    update_world();
    __atomic_store_n(&hog_runs, false, __ATOMIC_RELAXED);
}

static void *rest(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* Its frames are faster than the main ones, and never stall. */
static void *draw_overlay(void *unused)
{
    __itt_domain *domain = __itt_domain_create("overlay");

    for (;;) {
        __itt_frame_begin_v3(domain, NULL);
        usleep(5000);
        __itt_frame_end_v3(domain, NULL);
    }
    return unused;
}

static void start_helper_and_overlay(void)
{
    start_helper();
    start_thread(draw_overlay, "Overlay");
}

/* The new thread makes the recorder want to open a file. */
static void enter_sandbox(void)
{
    static bool has_entered;

    if (!has_entered)
        require(forbid_opening_files(), "seccomp");
    has_entered = true;
    start_thread(run_jobs, NULL);
    hand_over(collect_garbage);
}

/* ---- Scenes ---- */

static const struct scene {
    const char *name;
    void (*start)(void);
    void (*usual_job)(void); /* With one, the Game thread does it, and the stall. */
    void (*stall)(void);
} scenes[] = {
    {"faults", open_level, NULL, touch_level},
    {"file", open_level, NULL, read_level},
    {"pipe", start_helper, NULL, ask_helper},
    {"pipe-in-new-thread", start_helper, NULL, join_new_loader},
    {"hidden-pipe", start_helper_and_hide, NULL, ask_helper},
    {"pipe-beside-overlay", start_helper_and_overlay, NULL, ask_helper},
    {"signal", NULL, NULL, wait_for_signal},
    {"steady", start_game, update_world, update_world},
    {"busy", start_game, update_world, collect_garbage},
    {"idle-then-busy", start_game, NULL, ask_idle_game},
    {"sandbox", NULL, NULL, enter_sandbox},
    {"preempted", start_game_and_hogs, update_world, update_world_among_hogs},
};

static const struct scene *scene = scenes;

static void stall(void)
{
    if (scene->stall == enter_sandbox) /* Measuring opens a file. */
        enter_sandbox();
    else
        measure(scene->stall);
}

int main(int count, char **arguments)
{
    require(count > 1, "scene");
    while (strcmp(scene->name, arguments[1]) != 0)
        require(++scene < scenes + sizeof(scenes) / sizeof(*scenes), "scene");
    int frames = count > 2 ? atoi(arguments[2]) : 90;

    if (scene->start)
        scene->start();
    for (int idle = count > 3 ? atoi(arguments[3]) : 0; idle; idle--)
        start_thread(rest, "Idle");
    work_open();
    for (frame = 0; frame < frames; frame++) {
        bool stalls = frame && frame % FRAMES_BETWEEN_STALLS == 0;
        compute(MS);
        if (scene->usual_job)
            hand_over(stalls ? stall : scene->usual_job);
        else if (stalls)
            stall();
        usleep(scene->usual_job ? 4000 : 9000);
        work_frame();
    }
    work_close();
    return 0;
}
