/* freezes-WORK SCENE [FRAMES]: plays some frames, prints a line, and then ends no more. */
#include "tests/support/recorder/work.h"

#include <ittnotify.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FRAMES 30
#define SLOW_US 1400000

/* Each is a frame of the stack under its own name. */
#define NAMED __attribute__((noinline)) static

static __itt_domain *domain;
static pthread_mutex_t world = PTHREAD_MUTEX_INITIALIZER, textures = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t sounds = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t all_hold;
static sem_t never_posted;
static volatile bool goes_on = true;

static void begin_task(const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
}

static pthread_t start(void *(*function)(void *), char *name)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, function, name) != 0)
        abort();
    return thread;
}

NAMED void *await_job(void *name)
{
    prctl(PR_SET_NAME, name);
    while (goes_on)
        sem_wait(&never_posted);
    return NULL;
}

NAMED void *load_texture(void *name)
{
    prctl(PR_SET_NAME, name);
    pthread_mutex_lock(&textures);
    pthread_barrier_wait(&all_hold);
    pthread_rwlock_rdlock(&sounds);
    return NULL;
}

NAMED void *mix_sounds(void *name)
{
    prctl(PR_SET_NAME, name);
    pthread_rwlock_wrlock(&sounds);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(&world);
    return NULL;
}

NAMED void *draw_world(void *name)
{
    prctl(PR_SET_NAME, name);
    pthread_mutex_lock(&world);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(&textures);
    return NULL;
}

NAMED void *find_path(void *name)
{
    prctl(PR_SET_NAME, name);
    while (goes_on)
        ;
    return NULL;
}

static void start_deadlock(void)
{
    pthread_barrier_init(&all_hold, NULL, 3);
    start(await_job, "Idler");
    start(load_texture, "Loader");
    start(mix_sounds, "Audio");
}

static void deadlock(void)
{
    start_deadlock();
    draw_world("Render");
}

static void deadlock_elsewhere(void)
{
    start_deadlock();
    start(draw_world, "Render");
    await_job("Game");
}

static void loop(void)
{
    find_path("Game");
}

static void join_loop(void)
{
    pthread_join(start(find_path, "Planner"), NULL);
}

static void sleep_in_task(void)
{
    begin_task("update");
    begin_task("load level");
    pause();
}

/* It goes round a small ring many times a second. */
static void loop_of_tasks(void)
{
    begin_task("solve");
    for (long i = 1; goes_on; i++) {
        begin_task("iterate");
        __itt_task_end(domain);
        if (i % 1000 == 0)
            usleep(1000);
    }
}

static void exit_at_once(int signal)
{
    exit(signal); // NOLINT(bugprone-signal-handler): games do this on Ctrl-C.
}

static void exit_from_handler(void)
{
    signal(SIGINT, exit_at_once);
    sleep_in_task();
}

static void save_slowly(void)
{
    usleep(SLOW_US);
    work_close();
}

static void crash_after_closing(void)
{
    work_close();
    usleep(SLOW_US);
    raise(SIGKILL);
}

static void crash(void)
{
    raise(SIGKILL);
}

/* Work that presents nothing has no frames of its own. A begin ends the frame before. */
static void mark_frame(void)
{
#ifdef MARKS_FRAMES
    __itt_frame_begin_v3(domain, NULL);
#endif
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"deadlock", deadlock},
        {"deadlock-elsewhere", deadlock_elsewhere},
        {"loop", loop},
        {"join", join_loop},
        {"task", sleep_in_task},
        {"loop-of-tasks", loop_of_tasks},
        {"handler", exit_from_handler},
        {"slow-exit", save_slowly},
        {"late-crash", crash_after_closing},
        {"crash", crash},
#ifdef HAS_GPU
        {"gpu", work_hang},
#endif
    };
    size_t scene = 0;

    while (argc < 2 || strcmp(argv[1], scenes[scene].name) != 0) {
        if (++scene == sizeof(scenes) / sizeof(*scenes))
            return 2;
    }
    signal(SIGINT, SIG_DFL); /* A shell's background jobs inherit SIG_IGN. */
    domain = __itt_domain_create("test");
    sem_init(&never_posted, false, 0);
    work_open();
    mark_frame();
    for (long frame = argc > 2 ? strtol(argv[2], NULL, 10) : FRAMES; frame > 0; frame--) {
        usleep(2000);
        work_frame();
        mark_frame();
    }
    dprintf(STDOUT_FILENO, "stopping\n");
    scenes[scene].play();
    return 0;
}
