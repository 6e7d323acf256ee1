/*
 * libitt_trace_timer.so: gives each thread a timer, and shares the timer's signal with the program.
 *
 * The signal stays unblocked unless the program handles it. Engines block all signals in their
 * workers, and one left pending would surprise a later sigwait, or interrupt a ppoll.
 */
#include "cpu_perf/guest/sampling_timer.h"
#include "runtime/runtime.h"
#include "util/guest.h"
#include "util/next_symbol.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#define HANDLER_ROOM 2048u

/* This is enough for AVX-512, and is assumed where the kernel does not give the size. */
#define USUAL_SIGNAL_FRAME 4096u

ITTG_DEFINE_NEXT(pthread_create)
ITTG_DEFINE_NEXT(pthread_sigmask)
ITTG_DEFINE_NEXT(sigaction)
ITTG_DEFINE_NEXT(sigaltstack)
ITTG_DEFINE_NEXT(signal)
ITTG_DEFINE_NEXT(sigprocmask)
ITTG_DEFINE_NEXT(__sysv_signal)

/* Zero unless timers run. A child of vfork has another pid, and must not change our memory. */
static pid_t sampled_process;

/* What the program believes the signal's action to be. */
static struct sigaction their_action;

static sigset_t only_ours;

/* Some thread has had a signal stack on which our signal would be fatal. */
static bool has_cramped_stack;

static bool program_handles_signal(void)
{
    return their_action.sa_handler != SIG_DFL && their_action.sa_handler != SIG_IGN;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (ittg_sampling_timer_handle(info, context) || !program_handles_signal())
        return;

    void (*with_info)(int, siginfo_t *, void *) = their_action.sa_sigaction;
    void (*plain)(int) = their_action.sa_handler;
    if (their_action.sa_flags & SA_RESETHAND)
        their_action.sa_handler = SIG_DFL;
    if (their_action.sa_flags & SA_SIGINFO)
        with_info(number, info, context);
    else
        plain(number);
}

/* Our handler uses the signal stack if there is one, since Go and fibre libraries have no room on
 * theirs. With other signals blocked, no handler of the program's can jump out of ours. */
static int install_handler(void)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

    sigfillset(&action.sa_mask);
    if (program_handles_signal()) {
        action.sa_mask = their_action.sa_mask;
        action.sa_flags = SA_SIGINFO | (their_action.sa_flags & (SA_RESTART | SA_ONSTACK));
    }
    if (__atomic_load_n(&has_cramped_stack, __ATOMIC_RELAXED))
        action.sa_flags &= ~SA_ONSTACK;
    return next_sigaction()(ITTG_SAMPLING_SIGNAL, &action, NULL);
}

static void start_thread(size_t stack_size)
{
    if (!program_handles_signal())
        next_pthread_sigmask()(SIG_UNBLOCK, &only_ours, NULL);
    ittg_sampling_timer_start(stack_size);
}

static void start_child(void)
{
    sampled_process = getpid();
    start_thread(0);
}

static void start_process(void)
{
    sigaddset(&only_ours, ITTG_SAMPLING_SIGNAL);
    if (ittg_sampling_timer_open() &&
        next_sigaction()(ITTG_SAMPLING_SIGNAL, NULL, &their_action) == 0 &&
        install_handler() == 0 && pthread_atfork(NULL, NULL, start_child) == 0)
        start_child();
}

/* Another library's constructor may start threads before ours has run. */
__attribute__((constructor)) static void start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
}

/* ---- Threads ---- */

/* What new threads start from. The pool is static because they must not call free so early. */
static struct thread_start {
    void *(*routine)(void *); /* NULL while unused. */
    void *argument;
    size_t stack_size;
    uint64_t thread_create_state;
} starts[4096];

static struct thread_start *claim_start(void *(*routine)(void *))
{
    for (size_t i = 0; routine && i < sizeof(starts) / sizeof(*starts); i++) {
        void *(*none)(void *) = NULL;
        if (__atomic_compare_exchange_n(&starts[i].routine, &none, routine, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return &starts[i];
    }
    return NULL;
}

static void release_start(struct thread_start *start)
{
    __atomic_store_n(&start->routine, NULL, __ATOMIC_RELEASE);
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

static void *run_thread(void *pointer)
{
    struct thread_start *start = pointer;
    void *(*routine)(void *) = __atomic_load_n(&start->routine, __ATOMIC_RELAXED);
    void *argument = start->argument;

    if (&ittg_sampling_client)
        ittg_sampling_client.on_thread_start(start->thread_create_state);
    start_thread(start->stack_size);
    release_start(start);
    return routine(argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

ITTG_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*routine)(void *), void *argument)
{
    start_once();
    struct thread_start *start = sampled_process ? claim_start(routine) : NULL;
    if (!start)
        return next_pthread_create()(thread, attributes, routine, argument);

    start->argument = argument;
    start->stack_size = stack_size_in(attributes);
    start->thread_create_state =
        &ittg_sampling_client ? ittg_sampling_client.before_thread_create(routine) : 0;
    int error = next_pthread_create()(thread, attributes, run_thread, start);
    if (error)
        release_start(start);
    return error;
}

/* ---- Masks ---- */

static const sigset_t *without_ours(int how, const sigset_t *signals, sigset_t *copy)
{
    if (!signals || how == SIG_UNBLOCK || !sampled_process || program_handles_signal())
        return signals;
    *copy = *signals;
    sigdelset(copy, ITTG_SAMPLING_SIGNAL);
    return copy;
}

ITTG_EXPORT int pthread_sigmask(int how, const sigset_t *signals, sigset_t *before)
{
    sigset_t copy;
    return next_pthread_sigmask()(how, without_ours(how, signals, &copy), before);
}

ITTG_EXPORT int sigprocmask(int how, const sigset_t *signals, sigset_t *before)
{
    sigset_t copy;
    return next_sigprocmask()(how, without_ours(how, signals, &copy), before);
}

/* ---- Handlers ---- */

static bool is_shared(int number)
{
    return number == ITTG_SAMPLING_SIGNAL && sampled_process == getpid();
}

ITTG_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (!is_shared(number))
        return next_sigaction()(number, action, before);

    struct sigaction earlier = their_action;
    if (action)
        their_action = *action;
    if (before)
        *before = earlier;
    return action ? install_handler() : 0;
}

static bool is_cramped(const stack_t *stack)
{
    ITTG_AS_GUEST;
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size < (getauxval(AT_MINSIGSTKSZ) ?: USUAL_SIGNAL_FRAME) + HANDLER_ROOM;
}

ITTG_EXPORT int sigaltstack(const stack_t *stack, stack_t *before)
{
    if (stack && is_cramped(stack)) {
        __atomic_store_n(&has_cramped_stack, true, __ATOMIC_RELAXED);
        if (is_shared(ITTG_SAMPLING_SIGNAL))
            install_handler();
    }
    return next_sigaltstack()(stack, before);
}

static sighandler_t set_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, before;
    return sigaction(ITTG_SAMPLING_SIGNAL, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

ITTG_EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return is_shared(number) ? set_handler(handler, SA_RESTART) : next_signal()(number, handler);
}

/* A program that is built as strict C calls this in place of `signal`. */
ITTG_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return is_shared(number) ? set_handler(handler, (int)SA_RESETHAND)
                             : next___sysv_signal()(number, handler);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
