/* Built with -finstrument-functions. Each argument names a scenario, whose counts are fixed. */
#include <dlfcn.h>
#include <ittnotify.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define THREADS 4
#define STACK_SIZE (256 << 10)

static volatile unsigned sink;
static sigjmp_buf target;

APART static void leaf(void)
{
    sink++;
}

static inline void inlined(void)
{
    leaf();
}

APART static unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

APART static void descend(unsigned depth, void (*at_bottom)(void))
{
    if (depth > 1)
        descend(depth - 1, at_bottom);
    else
        at_bottom();
    sink++;
}

APART static void plain(void)
{
    for (int i = 0; i < 1000; i++)
        inlined();
    sink = fibonacci(15);
    descend(700, leaf);
}

APART static void endless(void)
{
    for (int i = 0; i < 2000000; i++)
        leaf();
}

/* ---- Jumps ---- */

APART static void jump_back(void)
{
    siglongjmp(target, 1);
}

/* Its frame reaches below those that the jump left, so the stack pointer alone cannot tell. */
APART static void after_jump(void)
{
    volatile char large[4096];
    large[sink % sizeof(large)] = 0;
}

APART static void jumps(void)
{
    for (volatile int i = 0; i < 10; i++) {
        if (sigsetjmp(target, 0) == 0)
            descend(5, jump_back);
        after_jump();
    }
}

static void *unseen_target[5];

APART static void jump_unseen(void)
{
    __builtin_longjmp(unseen_target, 1);
}

APART static void unseen_jumps(void)
{
    for (volatile int i = 0; i < 10; i++) {
        if (__builtin_setjmp(unseen_target) == 0)
            descend(5, jump_unseen);
    }
}

/* ---- Threads and processes ---- */

APART static void leave_thread(void)
{
    pthread_exit(NULL);
}

APART static void *work(void *unused)
{
    for (int i = 0; i < 5000; i++)
        leaf();
    descend(3, leave_thread);
    return unused;
}

APART static void threads(void)
{
    pthread_t workers[THREADS];

    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&workers[i], NULL, work, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(workers[i], NULL);
    }
}

APART static pid_t split(void)
{
    return fork();
}

APART static void forks(void)
{
    leaf();
    pid_t child = split();
    for (int i = 0; i < 10; i++)
        leaf();
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

APART static void call_plugin(const char *path, int times)
{
    void *plugin = dlopen(path, RTLD_NOW);
    void (*run)(void) = plugin ? dlsym(plugin, "run") : NULL;

    if (!run)
        exit(1);
    printf("%p\n", (void *)run);
    while (times--)
        run();
    dlclose(plugin);
}

APART static void plugins(void)
{
    call_plugin("./first.so", 3);
    call_plugin("./second.so", 5);
    call_plugin("./first.so", 4);
}

/* ---- Tasks, which do not nest with functions ---- */

static __itt_domain *domain;

APART static void begin_task(const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
}

APART static void end_task(void)
{
    __itt_task_end(domain);
}

APART static void tasks(void)
{
    domain = __itt_domain_create("app");
    for (int frame = 0; frame < 6; frame++) {
        __itt_frame_begin_v3(domain, NULL);
        begin_task("outer");
        begin_task("inner");
        for (int i = 0; i <= frame; i++)
            leaf();
        end_task();
        end_task();
        __itt_frame_end_v3(domain, NULL);
    }
}

APART static void paused(void)
{
    __itt_domain_create("app");
    leaf();
    __itt_pause();
    plain();
    __itt_resume();
    leaf();
}

/* ---- Signals and fibres ---- */

static volatile sig_atomic_t handled, handler_jumps;

APART static void handler(int number)
{
    (void)number;
    handled++;
    if (handler_jumps)
        siglongjmp(target, 1);
}

/* The signals land anywhere, mostly inside the hooks. */
APART static void storm(void)
{
    static volatile unsigned calls;
    struct itimerval often = {{0, 200}, {0, 200}};

    signal(SIGALRM, handler);
    if (sigsetjmp(target, 1) == 0)
        setitimer(ITIMER_REAL, &often, NULL);
    for (; handled < 200; calls++)
        leaf();
    signal(SIGALRM, SIG_IGN);
    printf("%u %d\n", calls, handled);
}

APART static void jumping_storm(void)
{
    handler_jumps = 1;
    storm();
    sink = fibonacci(10);
}

APART static void raise_signal(void)
{
    raise(SIGUSR1);
}

/* This stack lies above the calls that the signal interrupts. */
APART static void signal_stack(void)
{
    char stack[STACK_SIZE];

    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    descend(2, raise_signal);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static ucontext_t scheduler, fibre;

APART static void yield(void)
{
    swapcontext(&fibre, &scheduler);
}

APART static void run_fibre(void)
{
    for (int i = 0; i < 10; i++)
        descend(2, yield);
}

APART static void resume(void)
{
    swapcontext(&scheduler, &fibre);
}

APART static void fibres(void)
{
    static char stack[STACK_SIZE];

    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
    fibre.uc_link = &scheduler;
    makecontext(&fibre, run_fibre, 0);
    for (int i = 0; i < 11; i++)
        resume();
}

#define SCENARIO(name) \
    {                  \
#name, name    \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(plain),   SCENARIO(endless), SCENARIO(jumps),         SCENARIO(unseen_jumps),
        SCENARIO(threads), SCENARIO(forks),   SCENARIO(plugins),       SCENARIO(tasks),
        SCENARIO(paused),  SCENARIO(storm),   SCENARIO(jumping_storm), SCENARIO(signal_stack),
        SCENARIO(fibres),
    };

    for (int word = 1; word < argc; word++) {
        for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++) {
            if (strcmp(argv[word], scenarios[i].name) == 0)
                scenarios[i].run();
        }
    }
    return 0;
}
