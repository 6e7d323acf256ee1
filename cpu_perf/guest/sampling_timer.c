/*
 * The handler only copies registers and the top of the stack. The command unwinds them.
 *
 * It and a thread's start make bare system calls. A sanitizer wraps libc's functions, and is not
 * ready for them before its own start of a thread, or in a handler that it did not install.
 */
#include "cpu_perf/guest/sampling_timer.h"

#include "capture/shared_memory.h"
#include "cpu_perf/guest/checked_copy.h"
#include "cpu_perf/guest/hook.h"
#include "cpu_perf/guest/own_clock.h"
#include "cpu_perf/guest/own_stack.h"
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/signal_stack.h"
#include "cpu_perf/guest/wine.h"
#include "cpu_perf/sample_shm.h"
#include "util/atomic.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define NS_PER_S 1000000000
#define NO_TIMER (-1)

static struct ittg_sample_shm *shm;
static pthread_key_t exit_key;
static uint32_t process_id, pid_namespace;
static ittg_aligned_u64 unloaded_ns;

/* One thread stops the timers of all when the process enters a sandbox. */
static struct timed_thread {
    bool is_used;
    int timer; /* This is the kernel's id, since libc's wrappers may allocate. */
    void *signal_stack;
} threads[4096];

static uint32_t threads_ever_used;
static ITTG_THREAD_LOCAL struct timed_thread *own;

static void stop_timer(struct timed_thread *thread)
{
    int timer = __atomic_exchange_n(&thread->timer, NO_TIMER, __ATOMIC_RELAXED);

    if (timer != NO_TIMER)
        syscall(SYS_timer_delete, timer);
}

static void end_thread(void *unused)
{
    ITTG_OWN_CALLS(calls);

    (void)unused;
    if (!own || !calls.are_allowed)
        return;
    stop_timer(own);
    if (ittg_signal_stack_take_back())
        __atomic_store_n(&own->is_used, false, __ATOMIC_RELEASE);
    own = NULL;
}

void ittg_sampling_timers_stop(void)
{
    for (uint32_t i = 0; i < __atomic_load_n(&threads_ever_used, __ATOMIC_RELAXED); i++) {
        if (__atomic_load_n(&threads[i].is_used, __ATOMIC_ACQUIRE))
            stop_timer(&threads[i]);
    }
}

bool ittg_sampling_timer_open(void)
{
    shm = ittg_shared_memory_map(ITTG_SAMPLE_SHM_VARIABLE, sizeof(*shm));
    if (!shm || (shm->only_wine && !ittg_wine_runs_here()))
        return false;

    ittg_sandbox_look_around();
    ITTG_OWN_CALLS(calls);
    if (!calls.are_allowed)
        return false;
    madvise(shm, sizeof(*shm), MADV_DONTDUMP);
    return pthread_key_create(&exit_key, end_thread) == 0;
}

/* A child has none of its parent's timers, and no other thread. */
void ittg_sampling_timer_enter_process(uint32_t pid)
{
    ITTG_OWN_CALLS(calls);

    process_id = pid;
    pid_namespace = calls.are_allowed ? ittg_own_pid_namespace() : 0;
    for (uint32_t i = 0; i < threads_ever_used; i++) {
        threads[i].is_used = &threads[i] == own;
        threads[i].timer = NO_TIMER;
    }
}

void ittg_sampling_timer_note_unload(void)
{
    __atomic_store_n(&unloaded_ns, ittg_own_clock_ns(), __ATOMIC_RELAXED);
}

static struct timed_thread *claim_thread(void)
{
    for (uint32_t i = 0; i < sizeof(threads) / sizeof(*threads); i++) {
        struct timed_thread *thread = &threads[i];
        if (__atomic_load_n(&thread->is_used, __ATOMIC_RELAXED) ||
            __atomic_exchange_n(&thread->is_used, true, __ATOMIC_ACQUIRE))
            continue;
        thread->timer = NO_TIMER;
        for (uint32_t count = 0;
             count <= i && !__atomic_compare_exchange_n(&threads_ever_used, &count, i + 1, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
            continue;
        ittg_signal_stack_lend(&thread->signal_stack);
        pthread_setspecific(exit_key, thread);
        return thread;
    }
    return NULL;
}

void ittg_sampling_timer_start(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = ITTG_SAMPLING_SIGNAL,
                             .sigev_value.sival_ptr = shm};
    long period_ns = shm->period_ns % NS_PER_S;
    const long every_period[] = {0, period_ns, 0, period_ns}; /* The system call's itimerspec. */
    int timer;

    if (!pid_namespace) /* The command would mistake the thread for another. */
        return;
    own = own ?: claim_thread();
    event._sigev_un._tid = (pid_t)ittg_libc_thread_id();
    if (own && syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) {
        __atomic_store_n(&own->timer, timer, __ATOMIC_RELAXED);
        syscall(SYS_timer_settime, timer, 0, every_period, NULL);
    }
}

static void copy_registers(struct ittg_registers *registers, const mcontext_t *machine)
{
    registers->word_size = sizeof(uintptr_t);
#if defined(__x86_64__) || defined(__i386__)
#ifdef __x86_64__
    static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    registers->stack = (uintptr_t)machine->gregs[REG_RSP];
#else
    static const uint8_t order[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                                    REG_EBP, REG_ESI, REG_EDI, REG_EIP};
    registers->stack = (uintptr_t)machine->gregs[REG_ESP];
#endif
    registers->count = sizeof(order);
    for (size_t i = 0; i < sizeof(order); i++)
        registers->values[i] = (uintptr_t)machine->gregs[order[i]];
    registers->pc = registers->values[sizeof(order) - 1];
#elif defined(__aarch64__)
    registers->count = 32;
    for (size_t i = 0; i < 31; i++)
        registers->values[i] = ((const volatile unsigned long long *)machine->regs)[i];
    registers->stack = registers->values[31] = machine->sp;
    registers->pc = machine->pc;
#else
    (void)machine;
    *registers = (struct ittg_registers){0};
#endif
}

/* Nobody knows where a fibre's stack ends, so there the kernel copies, and stops at a fault. */
static size_t copy_stack(uint8_t *copy, uintptr_t from, bool may_call)
{
    uintptr_t end = ittg_own_stack_end(from);
    if (end) {
        size_t size = MIN(end - from, ITTG_STACK_COPY_SIZE);
        ittg_own_stack_copy(copy, from, size);
        return size;
    }
    return may_call ? ittg_checked_copy(copy, from, ITTG_STACK_COPY_SIZE) : 0;
}

static const struct ittg_wine_call *find_wine_call(const ucontext_t *context)
{
#ifdef __x86_64__
    return ittg_wine_find_call((uintptr_t)context->uc_mcontext.gregs[REG_RSP]);
#else
    (void)context;
    return NULL;
#endif
}

static bool claim_slot(size_t index)
{
    uint32_t state = __atomic_load_n(&shm->states[index], __ATOMIC_RELAXED);
    return state == ITTG_SAMPLE_FREE &&
           __atomic_compare_exchange_n(&shm->states[index], &state, ITTG_SAMPLE_FILLING, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static void post_sample(const siginfo_t *signal, const ucontext_t *context)
{
    uint32_t tag = &ittg_sampling_client ? ittg_sampling_client.tick() : 0;
    if (&ittg_sampling_client && !tag)
        return;

    ITTG_OWN_CALLS(calls);
    const struct ittg_wine_call *wine_call = calls.are_allowed ? find_wine_call(context) : NULL;
    if (shm->only_wine && !wine_call)
        return;

    size_t index = 0;
    while (index < ITTG_SAMPLE_SLOTS && !claim_slot(index))
        index++;
    if (index == ITTG_SAMPLE_SLOTS) {
        __atomic_fetch_add(&shm->lost, 1, __ATOMIC_RELAXED);
        return;
    }

    /* The kernel checks CPU clocks only at its own tick, and counts the periods that it missed. */
    struct ittg_sample_slot *slot = &shm->slots[index];
    slot->tag = tag;
    slot->periods = 1 + (uint32_t)signal->si_overrun;
    slot->ns = ittg_own_clock_ns();
    slot->unloaded_ns = __atomic_load_n(&unloaded_ns, __ATOMIC_RELAXED);
    slot->pid_namespace = pid_namespace;
    slot->pid = process_id;
    slot->tid = ittg_libc_thread_id();

    slot->thread_name[0] = '\0';
    if (calls.are_allowed)
        syscall(SYS_prctl, PR_GET_NAME, slot->thread_name);
    copy_registers(&slot->registers, &context->uc_mcontext);
    slot->registers.wine_call = 0;
    if (wine_call)
        slot->stack_size = (uint32_t)ittg_wine_copy_stacks(wine_call, &slot->registers, slot->stack,
                                                           sizeof(slot->stack));
    else
        slot->stack_size =
            (uint32_t)copy_stack(slot->stack, (uintptr_t)slot->registers.stack, calls.are_allowed);
    __atomic_store_n(&shm->states[index], ITTG_SAMPLE_FULL, __ATOMIC_RELEASE);
}

/* While Wine runs 32-bit code in a 64-bit process, the register that leads to thread-local storage,
 * and so to errno, leads to its own. */
static bool has_thread_storage(void)
{
    uint16_t selector = 0;

#ifdef __x86_64__
    __asm__ volatile("mov %%fs, %0" : "=r"(selector));
#endif
    return !selector;
}

__attribute__((noinline)) static void handle_tick(const siginfo_t *signal,
                                                  const ucontext_t *context)
{
    int error = errno;

    if (!__atomic_load_n(&shm->closed, __ATOMIC_RELAXED)) {
        post_sample(signal, context);
    } else if (own) {
        ITTG_OWN_CALLS(calls);
        if (calls.are_allowed)
            stop_timer(own);
    }
    errno = error;
}

bool ittg_sampling_timer_handle(const siginfo_t *signal, const ucontext_t *context)
{
    if (signal->si_code != SI_TIMER || signal->si_value.sival_ptr != shm)
        return false;
    if (has_thread_storage())
        handle_tick(signal, context);
    return true;
}
