/* The system calls here are bare, since libc's wrappers are cancellation points and are hooked. */
#include "cpu_perf/guest/sandbox.h"

#include "capture/seccomp.h"
#include "cpu_perf/guest/hook.h"
#include "cpu_perf/guest/own_clock.h"
#include "cpu_perf/guest/preload.h"
#include "cpu_perf/guest/seccomp_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A thread that jumps out of a signal handler, or that a fork left behind, never ends its calls. */
#define LONGEST_WAIT_NS 50000000u

#define EVERY_LOSS (ITTG_LOSES_CALLS | ITTG_LOSES_SIGNALS | ITTG_LOSES_CLOCK)

static bool is_sandboxed;
static uint32_t callers;

struct ittg_own_calls ittg_own_calls_begin(void)
{
    __atomic_fetch_add(&callers, 1, __ATOMIC_SEQ_CST);
    return (struct ittg_own_calls){!__atomic_load_n(&is_sandboxed, __ATOMIC_SEQ_CST), errno};
}

void ittg_own_calls_end(const struct ittg_own_calls *calls)
{
    __atomic_fetch_sub(&callers, 1, __ATOMIC_RELEASE);
    errno = calls->error;
}

/* A thread's CPU clock has its id, inverted, above three bits for the kind of clock. */
uint32_t ittg_libc_thread_id(void)
{
    clockid_t clock = -1;

    pthread_getcpuclockid(pthread_self(), &clock);
    return (uint32_t) ~(clock >> 3);
}

void ittg_sandbox_look_around(void)
{
    is_sandboxed = ittg_seccomp_filters_were_added();
}

uint32_t ittg_own_pid_namespace(void)
{
    char link[32];
    long size = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/pid", link, sizeof(link));
    uint32_t inode = 0;

    for (long i = 0; i < size; i++)
        inode = link[i] >= '0' && link[i] <= '9' ? inode * 10 + (uint32_t)(link[i] - '0') : inode;
    return inode;
}

static void enter_sandbox(uint32_t losses)
{
    int error = errno;
    bool had_lost_calls = losses & ITTG_LOSES_CALLS
                              ? __atomic_exchange_n(&is_sandboxed, true, __ATOMIC_SEQ_CST)
                              : __atomic_load_n(&is_sandboxed, __ATOMIC_SEQ_CST);

    if (losses & ITTG_LOSES_CALLS && !had_lost_calls &&
        __atomic_load_n(&callers, __ATOMIC_SEQ_CST)) {
        uint64_t until_ns = ittg_own_clock_ns() + LONGEST_WAIT_NS;
        while (__atomic_load_n(&callers, __ATOMIC_SEQ_CST) && ittg_own_clock_ns() < until_ns)
            continue;
    }
    ittg_preload.before_sandbox(losses, had_lost_calls);
    errno = error;
}

/* Every system call that either preload makes once it has started. */
static const short own_calls[] = {
    SYS_close,      SYS_getpeername,  SYS_getpid,           SYS_getsockname,
    SYS_getsockopt, SYS_gettid,       ITTG_SYS_MMAP,        SYS_mprotect,
    SYS_openat,     SYS_prctl,        SYS_process_vm_readv, SYS_read,
    SYS_readlinkat, SYS_rt_sigaction, SYS_rt_sigprocmask,   SYS_sigaltstack,
    SYS_statx,      SYS_timer_create, SYS_timer_delete,     SYS_timer_settime};

/* Libraries probe for seccomp with calls that must fail, such as those with no filter. */
static void notice_filter(const struct sock_fprog *filter)
{
    if (!filter)
        return;

    uint32_t losses = 0;
    if (!ittg_seccomp_filter_allows(filter, SYS_rt_sigreturn))
        losses = ITTG_LOSES_CALLS | ITTG_LOSES_SIGNALS;
    for (size_t i = 0; i < sizeof(own_calls) / sizeof(*own_calls); i++)
        losses |= ittg_seccomp_filter_allows(filter, own_calls[i]) ? 0 : ITTG_LOSES_CALLS;
    enter_sandbox(losses);
}

static void notice_prctl(const long *arguments)
{
    int option = (int)arguments[0], value = (int)arguments[1];

    if (option == PR_SET_SECCOMP && value == SECCOMP_MODE_FILTER)
        notice_filter((const struct sock_fprog *)arguments[2]);
    else if ((option == PR_SET_SECCOMP && value == SECCOMP_MODE_STRICT) ||
             (option == PR_SET_TSC && value == PR_TSC_SIGSEGV))
        enter_sandbox(EVERY_LOSS);
}

void ittg_sandbox_notice_call(long number, const long *arguments)
{
    int operation = (int)arguments[0];

    if (number == SYS_prctl)
        notice_prctl(arguments);
    else if (number == SYS_seccomp && operation == SECCOMP_SET_MODE_FILTER)
        notice_filter((const struct sock_fprog *)arguments[2]);
    else if (number == SYS_seccomp && operation == SECCOMP_SET_MODE_STRICT && !(int)arguments[1])
        enter_sandbox(EVERY_LOSS);
}

#define PRCTL(name)                                             \
    ITTG_HOOK(int, name, (int option, ...))                     \
    {                                                           \
        long a[5] = {option};                                   \
        ITTG_READ_ARGUMENTS(option, a + 1, 4);                  \
        notice_prctl(a);                                        \
        return ITTG_NEXT(name)(option, a[1], a[2], a[3], a[4]); \
    }

PRCTL(prctl)
#ifdef ITTG_HAS_TIME64_NAMES
PRCTL(__prctl_time64)
#endif
