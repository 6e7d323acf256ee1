/* A program to sample, optimised and with no frame pointers. Each argument names a scenario. It
 * fails if sampling has changed what it sees. */
#include "tests/support/cpu/burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <ittnotify.h>
#include <jitprofiling.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_SIZE (64 << 10)

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *condition)
{
    fprintf(stderr, "failed: %s\n", condition);
    exit(1);
}

/* Long, since on a busy machine a timer can miss several ticks in a row. */
APART static void heavy(void)
{
    BURN(210);
}

APART static void light(void)
{
    BURN(90);
}

APART static void step(void)
{
    heavy();
    light();
    STAY();
}

APART static void split(void)
{
    for (int i = 0; i < 3; i++)
        step();
    STAY();
}

APART static void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        heavy();
    STAY();
}

APART static void recursion(void)
{
    recurse(9);
    STAY();
}

APART static void frames(void)
{
    __itt_domain *domain = __itt_domain_create("app");

    for (int frame = 0; frame < 3; frame++) {
        __itt_frame_begin_v3(domain, NULL);
        (frame == 1 ? light : heavy)();
        __itt_frame_end_v3(domain, NULL);
    }
}

APART static void paused(void)
{
    __itt_domain_create("app");
    light();
    __itt_pause();
    heavy();
    usleep(300000);
    __itt_resume();
    light();
}

/* ---- Threads, processes and code that comes and goes ---- */

APART static void *work(void *name)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_setname_np(pthread_self(), name);
    heavy();
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
    return NULL;
}

static void run_two_workers(void)
{
    pthread_t workers[2];

    CHECK(pthread_create(&workers[0], NULL, work, "worker 0") == 0);
    CHECK(pthread_create(&workers[1], NULL, work, "worker 1") == 0);
    pthread_join(workers[0], NULL);
    pthread_join(workers[1], NULL);
}

static int work_in_c11(void *name)
{
    return work(name) != NULL;
}

APART static void c11_thread(void)
{
    thrd_t worker;

    CHECK(thrd_create(&worker, work_in_c11, "worker") == thrd_success);
    thrd_join(worker, NULL);
}

APART static void family(void)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        step();
        execl("/proc/self/exe", "spinner", "recursion", NULL);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    run_two_workers();
}

APART static void states(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
    for (int i = 0; i < 10; i++)
        usleep(10000);
    run_two_workers();
}

APART static void plugins(void)
{
    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(i ? "./second.so" : "./first.so", RTLD_NOW);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "run"))();
        usleep(100000);
        dlclose(plugin);
    }
}

/* Two methods in turn at one address. The code counts its argument down, in a frame. */
APART static void jit(void)
{
#if defined(__x86_64__)
    static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xcf, 0x75, 0xfc, 0x5d, 0xc3};
#else
    static const uint32_t code[] = {0xa9bf7bfd, 0x910003fd, 0x71000400,
                                    0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#endif
    char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(page != MAP_FAILED && iJIT_IsProfilingActive() == iJIT_SAMPLING_ON);
    memcpy(page, code, sizeof(code));
    __builtin___clear_cache(page, page + sizeof(code));
    for (int i = 0; i < 2; i++) {
        iJIT_Method_Load method = {.method_id = iJIT_GetNewMethodID(),
                                   .method_name = i ? "second_method" : "first_method",
                                   .method_load_address = page,
                                   .method_size = sizeof(code)};
        iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &method);
        FOR_CPU_MS(150)
        ((void (*)(int))page)(300000);
    }
}

APART static void on_fibre(void)
{
    heavy();
    STAY();
}

/* Its stack ends at a page that cannot be read. */
APART static void fibre(void)
{
    ucontext_t outside, inside;
    char *stack = mmap(NULL, 2 * STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE) == 0);
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    inside.uc_link = &outside;
    makecontext(&inside, on_fibre, 0);
    swapcontext(&outside, &inside);
}

/* ---- What a timer could upset ---- */

static volatile sig_atomic_t received[NSIG];

static void count_signal(int number)
{
    received[number]++;
}

APART static void own_signals(void)
{
    static char stack[STACK_SIZE];
    struct sigaction before;
    stack_t signal_stack = {.ss_sp = stack, .ss_size = sizeof(stack)}, earlier;

    CHECK(sigaltstack(&signal_stack, &earlier) == 0 && earlier.ss_flags == SS_DISABLE);
    CHECK(sigaction(SIGURG, NULL, &before) == 0 && before.sa_handler == SIG_DFL);
    CHECK(signal(SIGURG, count_signal) == SIG_DFL && signal(SIGPROF, count_signal) == SIG_DFL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 10000}}, NULL);
    raise(SIGURG);
    heavy();
    CHECK(received[SIGURG] == 1 && received[SIGPROF] == 1);

    CHECK(signal(SIGURG, SIG_DFL) == count_signal);
    closefrom(3);
    errno = EDOM;
    light();
    CHECK(errno == EDOM);
}

APART static void in_handler(int number)
{
    (void)number;
    light();
    STAY();
}

APART static void handler(void)
{
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
    STAY();
}

/* Neither call is ever restarted after a handler. */
APART static void sleeps(void)
{
    FOR_CPU_MS(100)
    {
        for (volatile int i = 0; i < 50000; i++) {
        }
        CHECK(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000}, NULL) == 0);
        CHECK(nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL) == 0);
    }
}

APART static void in_kernel(void)
{
    static char bytes[64 << 10];
    FOR_CPU_MS(600) CHECK(getrandom(bytes, sizeof(bytes), 0) > 0);
}

/* The frame sets this time in the kernel apart from that of the program's start. */
APART static void system_calls(void)
{
    __itt_domain *domain = __itt_domain_create("app");

    __itt_frame_begin_v3(domain, NULL);
    in_kernel();
    __itt_frame_end_v3(domain, NULL);
    light();
    STAY();
}

int main(int argc, char **argv)
{
    static const char *const names[] = {
        "split", "recursion",   "frames", "paused", "family",       "states",  "plugins",
        "jit",   "own_signals", "fibre",  "sleeps", "system_calls", "handler", "c11_thread"};
    static void (*const scenarios[])(void) = {split,  recursion,    frames,  paused,      family,
                                              states, plugins,      jit,     own_signals, fibre,
                                              sleeps, system_calls, handler, c11_thread};

    for (size_t i = 0; argc == 2 && i < sizeof(names) / sizeof(*names); i++) {
        if (strcmp(argv[1], names[i]) == 0) {
            scenarios[i]();
            return 0;
        }
    }
    return 2;
}
