/* Prints what a program could notice of hooks and timers: waits-bystander SCENARIO. */
#include "tests/support/waits/check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define MARK 12345
#define SHOW(call) (errno = MARK, show(#call, (long)(call)))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static int ends[2];
static char byte;

static void show(const char *call, long result)
{
    printf("%s = %ld, errno %d\n", call, result, errno);
}

/* Several of the timer's periods, with no call of any kind. */
static void compute(void)
{
    for (volatile unsigned i = 0; i < 40000000;)
        i = i + 1;
}

static void results(void)
{
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    void *volatile nowhere = (void *)8;
    struct stat status;

    SHOW(dlerror() != NULL);
    SHOW(dup(0));
    SHOW(pthread_mutex_unlock(&checked));
    SHOW(pthread_mutex_lock(&checked));
    SHOW(pthread_mutex_lock(&checked));
    SHOW(pthread_cond_timedwait(&condition, &checked, &(struct timespec){0}));
    SHOW(sem_timedwait(&semaphore, &(struct timespec){0}));
    SHOW(usleep(1000));
    SHOW(nanosleep(&(struct timespec){0, -1}, NULL));
    SHOW(poll(nowhere, 0, 1));
    SHOW(read(-1, &byte, 1));
    SHOW(read(999, &byte, 1));
    SHOW(write(ends[1], "x", 1));
    SHOW(read(ends[0], &byte, 1));
    SHOW(open("no/such/file", O_RDONLY));
    SHOW(fstat(open("made", O_WRONLY | O_CREAT, 0604), &status) ?: (int)status.st_mode & 0707);
    SHOW(fopen("no/such/file", "r") != NULL);
    SHOW(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, ends[0], NULL));
    SHOW(syscall(SYS_futex, nowhere, 0, 0, NULL));
    SHOW(waitpid(-1, NULL, 0));
    SHOW(close(999));
}

static void *be_cancelled(void *way)
{
    pthread_cancel(pthread_self());
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    sched_yield();
    byte = 1;
    if (way == &semaphore)
        sem_wait(&semaphore);
    else if (way == ends)
        CHECK(read(ends[0], &byte, 1) == 1);
    else if (way)
        usleep(1000);
    return NULL;
}

/* A wait acts on a cancellation even if it need not block, and a lock never does. */
static void cancellation(void)
{
    void *ways[] = {NULL, &semaphore, ends, &byte};

    sem_post(&semaphore);
    for (size_t i = 0; i < COUNT(ways); i++) {
        pthread_t thread;
        void *result;
        byte = 0;
        pthread_mutex_lock(&mutex);
        CHECK(pthread_create(&thread, NULL, be_cancelled, ways[i]) == 0);
        usleep(2000);
        pthread_mutex_unlock(&mutex);
        pthread_join(thread, &result);
        printf("passed the lock %d, cancelled %d\n", byte, result == PTHREAD_CANCELED);
    }
}

static void interruptions(void)
{
    int epoll = epoll_create1(0), failures = 0;

    for (int i = 0; i < 1500; i++) {
        for (volatile unsigned j = 0; j < 30000;)
            j = j + 1;
        failures += ppoll(NULL, 0, &(struct timespec){0, 1000}, &(sigset_t){0}) != 0;
        failures += i % 16 == 0 && epoll_wait(epoll, &(struct epoll_event){0}, 1, 1) != 0;
    }
    printf("%d calls failed\n", failures);
}

static void *show_signals(void *unused)
{
    struct sigaction action;
    sigset_t blocked;
    stack_t stack;

    compute();
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigaction(SIGURG, NULL, &action);
    sigaltstack(NULL, &stack);
    printf("blocked %d, handled %d, signal stack %d %zu\n", sigismember(&blocked, SIGURG),
           action.sa_handler != SIG_DFL, stack.ss_flags, stack.ss_size);
    return unused;
}

static void signals(void)
{
    sigset_t all, before;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    CHECK(pthread_create(&thread, NULL, show_signals, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    show_signals(NULL);
}

static void compute_in_handler(int number)
{
    (void)number;
    compute();
}

/* The signal stack has room for one signal, and not for two. */
static void signal_stack(void)
{
    size_t page = (size_t)getpagesize(), size = (getauxval(AT_MINSIGSTKSZ) ?: 4096) + 2048;
    char *memory =
        mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {.sa_handler = compute_in_handler, .sa_flags = SA_ONSTACK};

    CHECK(mprotect(memory, page, PROT_NONE) == 0);
    SHOW(sigaltstack(&(stack_t){.ss_sp = memory + page, .ss_size = size}, NULL));
    SHOW(sigaction(SIGUSR1, &action, NULL));
    SHOW(raise(SIGUSR1));
    SHOW(sigaction(SIGUSR1, NULL, &action) ?: sigismember(&action.sa_mask, SIGURG));
    compute();
}

static void wait_in_handler(int number)
{
    int error = errno;

    (void)number;
    sem_post(&semaphore);
    poll(NULL, 0, 0);
    if (write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1)
        errno = error;
}

static void handlers(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wait_in_handler, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 1000; i++) {
        while (sem_wait(&semaphore) != 0)
            continue;
        CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1);
    }
    puts("done");
}

static void *use_everything(void *unused)
{
    int pair[2];

    compute();
    usleep(1000);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && write(pair[0], "x", 1) == 1)
        byte = (char)poll(&(struct pollfd){pair[0], POLLIN, 0}, 1, 1);
    return unused;
}

static void run_fibre(void)
{
    use_everything(NULL);
}

/* The fibre has less room than the kernel's frame for a signal takes. */
static void small_stacks(void)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t caller, fibre;
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    SHOW(pthread_create(&thread, &attributes, use_everything, NULL) ?: pthread_join(thread, NULL));

    CHECK(mprotect(memory + page, page, PROT_READ | PROT_WRITE) == 0 && getcontext(&fibre) == 0);
    fibre.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = 2048};
    fibre.uc_link = &caller;
    makecontext(&fibre, run_fibre, 0);
    SHOW(swapcontext(&caller, &fibre));
}

static int end_child(void *unused)
{
    (void)unused;
    usleep(1000);
    _exit(7);
}

static void children(void)
{
    static _Alignas(16) char stack[1 << 16];
    int status;

    usleep(1000);
    // NOLINTBEGIN(clang-analyzer-*): programs do make such calls after vfork.
    if (vfork() == 0) {
        dup2(ends[1], ends[0]);
        end_child(NULL);
    }
    // NOLINTEND(clang-analyzer-*)
    SHOW(wait(&status) > 0 ? status : -1);
    CHECK(clone(end_child, stack + sizeof(stack), SIGCHLD, NULL) > 0);
    SHOW(wait(&status) > 0 ? status : -1);
}

#define ALLOW(call) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* It lets through what the scenarios themselves call, and perhaps the return from a handler. */
static void enter_filter(bool allows_signals)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_read),
        ALLOW(SYS_write),
        ALLOW(SYS_exit_group),
        ALLOW(SYS_nanosleep),
        ALLOW(SYS_clock_nanosleep),
        ALLOW(allows_signals ? SYS_rt_sigreturn : SYS_read),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){COUNT(rules), rules}) == 0);
}

OWN_FRAME static void work_in_sandbox(void)
{
    for (int i = 0; i < 4; i++)
        compute();
    CHECK(write(ends[1], "x", 1) == 1 && read(ends[0], &byte, 1) == 1);
    CHECK(write(STDOUT_FILENO, "alive\n", 6) == 6);
}

static void *compute_for_ever(void *has_started)
{
    __atomic_store_n((bool *)has_started, true, __ATOMIC_RELEASE);
    for (;;)
        compute();
    return NULL;
}

static void run_filtered(bool allows_signals)
{
    static bool has_started;

    CHECK(pthread_create(&(pthread_t){0}, NULL, compute_for_ever, &has_started) == 0);
    while (!__atomic_load_n(&has_started, __ATOMIC_ACQUIRE))
        usleep(1000);
    enter_filter(allows_signals);
    work_in_sandbox();
    usleep(100000);
    _exit(0);
}

static void filter(void)
{
    run_filtered(false);
}

static void filter_with_signals(void)
{
    run_filtered(true);
}

static void strict(void)
{
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0) {
        puts("another filter is in force");
        return;
    }
    work_in_sandbox();
    syscall(SYS_exit, 0);
}

static void *sleep_early(void *unused)
{
    usleep(1000);
    return unused;
}

/* This runs before the constructor of any library. */
static void start_early(int argc, char **argv)
{
    pthread_t thread;

    if (argc < 2 || strcmp(argv[1], "early") != 0)
        return;
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    byte = (char)(pthread_create(&thread, NULL, sleep_early, NULL) ?: pthread_join(thread, NULL) ?: 'y');
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(int,
                                                                            char **) = start_early;

static void early(void)
{
    printf("%c\n", byte);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"results", results},
                                                {"cancellation", cancellation},
                                                {"interruptions", interruptions},
                                                {"signals", signals},
                                                {"handlers", handlers},
                                                {"signal-stack", signal_stack},
                                                {"small-stacks", small_stacks},
                                                {"children", children},
                                                {"filter", filter},
                                                {"filter-with-signals", filter_with_signals},
                                                {"strict", strict},
                                                {"early", early}};

    CHECK(pipe(ends) == 0 && sem_init(&semaphore, 0, 0) == 0);
    return run_scenario(scenarios, COUNT(scenarios), argc > 1 ? argv[1] : NULL);
}
