/* Futexes through libc's `syscall`, as Rust, GLib, Mesa, TBB, C++ atomics, Wine and Proton's fsync
 * use them. */
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/waits/descriptors.h"
#include "cpu_perf/guest/waits/waits.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

/* These numbers are the same on every architecture, and newer than some headers. */
#define CALL_FUTEX_TIME64 422
#define CALL_FUTEX_WAITV 449
#define LOCK_PI2 13

/* Nearly every mutex that is built on a futex has this value while it has waiters. */
#define CONTENDED 2u

struct awaited_futex {
    uint64_t value;
    uint64_t address;
    uint32_t flags;
    uint32_t reserved;
};

ITTG_DECLARE_HOOK(long, syscall, (long number, ...))

static long forward(long number, const long *a)
{
    return ITTG_NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static uint16_t sharing_of(uint32_t flags)
{
    return flags & FUTEX_PRIVATE_FLAG ? 0 : ITTG_ENTRY_SHAREABLE;
}

static long wait_for_futex(long number, const long *a, struct ittg_call_site site,
                           enum ittg_wait_kind kind)
{
    ittg_client_before_wait(false);
    struct ittg_timed_call wait = ittg_wait_begin(site, kind);
    long result = forward(number, a);

    if (ittg_wait_end(&wait)) {
        if (number != CALL_FUTEX_WAITV) {
            wait.object = (uintptr_t)a[0];
            wait.flags = sharing_of((uint32_t)a[1]);
            wait.flags |= (uint32_t)a[2] == CONTENDED ? ITTG_ENTRY_LIKE_LOCK : 0;
        } else if (result >= 0) {
            const struct awaited_futex *woken = (const struct awaited_futex *)a[0] + result;
            wait.object = woken->address;
            wait.flags = sharing_of(woken->flags);
        }
        wait.flags |= result < 0 && errno != EAGAIN ? ITTG_WAIT_TIMED_OUT : 0;
        ittg_wait_record(&wait);
    }
    ittg_client_after_wait(result >= 0, site);
    return result;
}

static long use_futex(long number, const long *a, struct ittg_call_site site)
{
    uint16_t sharing = sharing_of((uint32_t)a[1]);
    int operation = (int)a[1] & FUTEX_CMD_MASK;

    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
        return wait_for_futex(number, a, site, ITTG_WAIT_FUTEX);
    case FUTEX_LOCK_PI:
    case LOCK_PI2:
        return wait_for_futex(number, a, site, ITTG_WAIT_LOCK);
    case FUTEX_TRYLOCK_PI:
        return forward(number, a);
    default:
        ittg_client_before_wake(site);
        bool ends_all = operation != FUTEX_UNLOCK_PI && (uint32_t)a[2] > 1;
        ittg_wake_record((uintptr_t)a[0], sharing | (ends_all ? ITTG_WAKE_ENDS_ALL : 0));
        if (operation == FUTEX_WAKE_OP)
            ittg_wake_record((uintptr_t)a[4], sharing);
        return forward(number, a);
    }
}

long hook_syscall(long number, ...)
{
    long a[6];

    ITTG_READ_ARGUMENTS(number, a, 6);
    if (number == SYS_futex || (sizeof(long) == 4 && number == CALL_FUTEX_TIME64))
        return use_futex(number, a, ITTG_HOOK_SITE);
    if (number == CALL_FUTEX_WAITV)
        return wait_for_futex(number, a, ITTG_HOOK_SITE, ITTG_WAIT_FUTEX);

    ittg_sandbox_notice_call(number, a);
    if (number == SYS_close)
        ittg_descriptor_forget((int)a[0]);
    return forward(number, a);
}
