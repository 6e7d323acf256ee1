/*
 * libitt_trace_timer.so: gives each thread a timer, and shares the timer's signal with the program.
 *
 * The signal stays unblocked unless the program handles it. Engines block all signals in their
 * workers, and one left pending would surprise a later sigwait, or interrupt a ppoll.
 */
#include "cpu_perf/guest/hook.h"
#include "cpu_perf/guest/preload.h"
#include "cpu_perf/guest/sampling_timer.h"
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/signal_stack.h"
#include "util/guest.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#define HANDLER_ROOM 2048u

/* This is enough for AVX-512, and is assumed where the kernel does not give the size. */
#define USUAL_SIGNAL_FRAME 4096u

ITTG_DECLARE_HOOK(int, sigaction, (int, const struct sigaction *, struct sigaction *))

/* Zero unless timers run. A child of vfork has another pid, and must not change our memory. */
static pid_t sampled_process;

/* What the program believes the signal's action to be. */
static struct sigaction their_action;

/* Whether the program believes that this thread blocks the signal, when it does not. */
static ITTG_THREAD_LOCAL bool seems_blocked;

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

/* Our handler uses the signal stack, since Go and fibre libraries have no room on
 * their own. With other signals blocked, no handler of the program's can jump out of ours. */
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
    return ITTG_NEXT(sigaction)(ITTG_SAMPLING_SIGNAL, &action, NULL);
}

/* ---- Threads and processes ---- */

static void start_thread(void)
{
    ITTG_OWN_CALLS(calls);
    const uint64_t only_ours = UINT64_C(1) << (ITTG_SAMPLING_SIGNAL - 1);
    uint64_t before = 0;

    if (!calls.are_allowed)
        return;
    if (!program_handles_signal())
        syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &only_ours, &before, sizeof(before));
    seems_blocked |= (before & only_ours) != 0;
    ittg_sampling_timer_start();
}

static void start_child(void)
{
    sampled_process = (pid_t)ittg_libc_thread_id();
    ittg_sampling_timer_enter_process((uint32_t)sampled_process);
    start_thread();
}

static bool start_preload(void)
{
    if (!ittg_sampling_timer_open() ||
        ITTG_NEXT(sigaction)(ITTG_SAMPLING_SIGNAL, NULL, &their_action) != 0 ||
        install_handler() != 0 || pthread_atfork(NULL, NULL, start_child) != 0)
        return false;
    start_child();
    return true;
}

static void before_thread_create(struct ittg_new_thread *thread, void *routine)
{
    thread->blocks_signal = seems_blocked;
    if (&ittg_sampling_client)
        thread->state = ittg_sampling_client.before_thread_create((void *(*)(void *))routine);
}

static void on_thread_start(const struct ittg_new_thread *thread)
{
    seems_blocked = thread->blocks_signal;
    if (&ittg_sampling_client)
        ittg_sampling_client.on_thread_start(thread->state);
    start_thread();
}

/* If an earlier filter has taken the means to stop the timers, nothing can be done. */
static void before_sandbox(uint32_t losses, bool had_lost_calls)
{
    if (losses & ITTG_LOSES_SIGNALS && !had_lost_calls)
        ittg_sampling_timers_stop();
}

const struct ittg_preload ittg_preload = {start_preload, before_thread_create, on_thread_start,
                                          before_sandbox};

ITTG_HOOK(long, syscall, (long number, ...))
{
    long a[6];

    ITTG_READ_ARGUMENTS(number, a, 6);
    ittg_sandbox_notice_call(number, a);
    return ITTG_NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

ITTG_HOOK(int, dlclose, (void *library))
{
    int result = ITTG_NEXT(dlclose)(library);

    if (sampled_process)
        ittg_sampling_timer_note_unload();
    return result;
}

/* ---- Masks ---- */

static int change_mask(__typeof__(&sigprocmask) change, int how, const sigset_t *signals,
                       sigset_t *before)
{
    if (!sampled_process)
        return change(how, signals, before);

    bool is_named = signals && sigismember(signals, ITTG_SAMPLING_SIGNAL);
    bool is_withheld = is_named && how != SIG_UNBLOCK && !program_handles_signal();
    sigset_t copy;
    if (is_withheld) {
        copy = *signals;
        sigdelset(&copy, ITTG_SAMPLING_SIGNAL);
    }
    int result = change(how, is_withheld ? &copy : signals, before);
    if (result != 0)
        return result;
    if (before && seems_blocked)
        sigaddset(before, ITTG_SAMPLING_SIGNAL);
    if (is_named || (signals && how == SIG_SETMASK))
        seems_blocked = is_withheld;
    return 0;
}

ITTG_HOOK(int, pthread_sigmask, (int how, const sigset_t *signals, sigset_t *before))
{
    return change_mask(ITTG_NEXT(pthread_sigmask), how, signals, before);
}

ITTG_HOOK(int, sigprocmask, (int how, const sigset_t *signals, sigset_t *before))
{
    return change_mask(ITTG_NEXT(sigprocmask), how, signals, before);
}

/* ---- Handlers ---- */

static bool is_shared(int number)
{
    if (number != ITTG_SAMPLING_SIGNAL || !sampled_process)
        return false;

    ITTG_OWN_CALLS(calls);
    return !calls.are_allowed || sampled_process == getpid();
}

/* A signal stack that has room for one of the program's handlers may have none for ours on top. */
static int set_other_action(int number, const struct sigaction *action, struct sigaction *before)
{
    static bool was_given_ours[NSIG];

    bool needs_ours = action && action->sa_flags & SA_ONSTACK && !program_handles_signal() &&
                      !sigismember(&action->sa_mask, ITTG_SAMPLING_SIGNAL);
    struct sigaction copy;
    if (needs_ours) {
        copy = *action;
        sigaddset(&copy.sa_mask, ITTG_SAMPLING_SIGNAL);
    }
    if (ITTG_NEXT(sigaction)(number, needs_ours ? &copy : action, before) != 0)
        return -1;
    if (before && was_given_ours[number])
        sigdelset(&before->sa_mask, ITTG_SAMPLING_SIGNAL);
    if (action)
        was_given_ours[number] = needs_ours;
    return 0;
}

int hook_sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (sampled_process && number != ITTG_SAMPLING_SIGNAL)
        return set_other_action(number, action, before);
    if (!is_shared(number))
        return ITTG_NEXT(sigaction)(number, action, before);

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

ITTG_HOOK(int, sigaltstack, (const stack_t *stack, stack_t *before))
{
    if (stack && is_cramped(stack)) {
        __atomic_store_n(&has_cramped_stack, true, __ATOMIC_RELAXED);
        if (is_shared(ITTG_SAMPLING_SIGNAL))
            install_handler();
    }
    stack_t asked = stack ? *stack : (stack_t){0};
    int result = ITTG_NEXT(sigaltstack)(stack, before);
    if (result == 0)
        ittg_signal_stack_follow(asked.ss_flags & SS_DISABLE, before);
    return result;
}

static sighandler_t set_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, before;
    return hook_sigaction(ITTG_SAMPLING_SIGNAL, &action, &before) == 0 ? before.sa_handler
                                                                       : SIG_ERR;
}

ITTG_HOOK(sighandler_t, signal, (int number, sighandler_t handler))
{
    return is_shared(number) ? set_handler(handler, SA_RESTART)
                             : ITTG_NEXT(signal)(number, handler);
}

/* A program that is built as strict C calls this in place of `signal`. */
ITTG_HOOK(sighandler_t, __sysv_signal, (int number, sighandler_t handler))
{
    return is_shared(number) ? set_handler(handler, (int)SA_RESETHAND)
                             : ITTG_NEXT(__sysv_signal)(number, handler);
}
