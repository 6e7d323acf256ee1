/*
 * The handler only copies registers and the top of the stack. The command unwinds them.
 *
 * It and a thread's start make bare system calls. A sanitizer wraps libc's functions, and is not
 * ready for them before its own start of a thread, or in a handler that it did not install.
 */
#include "cpu_perf/guest/sampling_timer.h"

#include "capture/shared_memory.h"
#include "cpu_perf/sample_shm.h"
#include "util/guest.h"

#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#define SMALLEST_PAGE 4096u
#define DESCRIPTOR_ROOM 8192u
#define NS_PER_S 1000000000

/* With no limit on the main thread's stack, other mappings may come to lie within its bounds. */
#define LARGEST_TRUSTED_STACK (8u << 20)

static struct ittg_sample_shm *shm;
static pthread_key_t exit_key;

static __thread struct {
    int timer; /* This is the kernel's id, since libc's wrappers may allocate. */
    bool has_timer;
    uintptr_t stack_begin, stack_end;
} own __attribute__((tls_model("initial-exec")));

static void stop_thread(void *unused)
{
    (void)unused;
    if (own.has_timer)
        syscall(SYS_timer_delete, own.timer);
    own.has_timer = false;
}

static void find_own_stack(void)
{
    pthread_attr_t attributes;
    void *begin;
    size_t size;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &begin, &size) == 0) {
        own.stack_end = (uintptr_t)begin + size;
        own.stack_begin = own.stack_end - MIN(size, LARGEST_TRUSTED_STACK);
    }
    pthread_attr_destroy(&attributes);
}

bool ittg_sampling_timer_open(void)
{
    ITTG_AS_GUEST;

    shm = ittg_shared_memory_map(ITTG_SAMPLE_SHM_VARIABLE, sizeof(*shm));
    if (shm)
        find_own_stack();
    return shm && pthread_key_create(&exit_key, stop_thread) == 0;
}

/* glibc keeps a thread's descriptor at the top of its stack. */
static void find_new_stack(size_t size)
{
    uintptr_t top = (uintptr_t)pthread_self(), here = (uintptr_t)__builtin_frame_address(0);

    if (size > DESCRIPTOR_ROOM && top - here < size - DESCRIPTOR_ROOM) {
        own.stack_end = top;
        own.stack_begin = top - (size - DESCRIPTOR_ROOM);
    }
}

void ittg_sampling_timer_start(size_t stack_size)
{
    int error = errno;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = ITTG_SAMPLING_SIGNAL,
                             .sigev_value.sival_ptr = shm};
    long period_ns = shm->period_ns % NS_PER_S;
    const long every_period[] = {0, period_ns, 0, period_ns}; /* The system call's itimerspec. */

    find_new_stack(stack_size);
    event._sigev_un._tid = gettid();
    own.has_timer = syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &own.timer) == 0;
    if (own.has_timer) {
        pthread_setspecific(exit_key, shm);
        syscall(SYS_timer_settime, own.timer, 0, every_period, NULL);
    }
    errno = error;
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

/* Nobody knows where a fibre's stack ends, so there the kernel copies, and stops at a fault.
 * It reads across frames, and so through a sanitizer's guards. */
__attribute__((no_sanitize("address"))) static size_t copy_stack(uint8_t *copy, uintptr_t from,
                                                                 pid_t pid)
{
    if (from >= own.stack_begin && from < own.stack_end) {
        size_t size = MIN(own.stack_end - from, ITTG_STACK_COPY_SIZE);
        /* Without `volatile` the compiler would call memcpy, which a sanitizer wraps. */
        for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
            ((uintptr_t *)copy)[i] = ((const volatile uintptr_t *)from)[i];
        return size;
    }

    struct iovec whole = {copy, ITTG_STACK_COPY_SIZE};
    struct iovec pages[ITTG_STACK_COPY_SIZE / SMALLEST_PAGE];
    for (size_t i = 0; i < sizeof(pages) / sizeof(*pages); i++) {
        pages[i] = (struct iovec){(void *)from, SMALLEST_PAGE - from % SMALLEST_PAGE};
        from += pages[i].iov_len;
    }
    long size =
        syscall(SYS_process_vm_readv, pid, &whole, 1, pages, sizeof(pages) / sizeof(*pages), 0);
    return size > 0 ? (size_t)size : 0;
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
    long now[2] = {0}; /* The system call's timespec. */
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, now);
    slot->ns = (uint64_t)now[0] * NS_PER_S + (uint64_t)now[1];
    slot->pid = (uint32_t)getpid();
    slot->tid = (uint32_t)gettid();
    syscall(SYS_prctl, PR_GET_NAME, slot->thread_name);
    copy_registers(&slot->registers, &context->uc_mcontext);
    slot->stack_size =
        (uint32_t)copy_stack(slot->stack, (uintptr_t)slot->registers.stack, (pid_t)slot->pid);
    __atomic_store_n(&shm->states[index], ITTG_SAMPLE_FULL, __ATOMIC_RELEASE);
}

bool ittg_sampling_timer_handle(const siginfo_t *signal, const ucontext_t *context)
{
    if (signal->si_code != SI_TIMER || signal->si_value.sival_ptr != shm)
        return false;

    int error = errno;
    if (__atomic_load_n(&shm->closed, __ATOMIC_RELAXED))
        stop_thread(NULL);
    else
        post_sample(signal, context);
    errno = error;
    return true;
}
