/* Sleeps. A thread that yields, or sleeps for no time, again and again is spinning. */
#include "cpu_perf/guest/waits/waits.h"

#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

/* A spin may pause the processor some hundred times between two yields. */
#define SPIN_GAP_NS 10000u

static void end_spin(struct ittg_timed_call *wait)
{
    wait->kind = ITTG_WAIT_SPIN;
    ittg_wait_end(wait);
    ittg_wait_record_in_run(wait, SPIN_GAP_NS);
}

static void end_sleep(struct ittg_timed_call *wait, bool is_zero)
{
    if (is_zero)
        end_spin(wait);
    else if (ittg_wait_end(wait))
        ittg_wait_record(wait);
    ittg_client_after_wait(false, wait->site);
}

/* The time is looked at only after a success, which shows that it can be read. */
#define SLEEP(type, name, parameters, arguments, is_zero)                               \
    ITTG_HOOK(type, name, parameters)                                                   \
    {                                                                                   \
        ittg_client_before_wait(false);                                                 \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_SLEEP); \
        type result = ITTG_NEXT(name) arguments;                                        \
        end_sleep(&wait, result == 0 && (is_zero));                                     \
        return result;                                                                  \
    }

#define IS_ZERO(t) (!(t)[0] && !(long)(t)[1])

// clang-format off
SLEEP(int, nanosleep, (const long *t, void *r), (t, r), IS_ZERO(t))
SLEEP(int, clock_nanosleep, (clockid_t c, int f, const long *t, void *r), (c, f, t, r), IS_ZERO(t))
SLEEP(int, thrd_sleep, (const long *t, void *r), (t, r), IS_ZERO(t))
SLEEP(int, usleep, (useconds_t t), (t), !t)
SLEEP(unsigned, sleep, (unsigned t), (t), !t)
#ifdef ITTG_HAS_TIME64_NAMES
SLEEP(int, __nanosleep64, (const int64_t *t, void *r), (t, r), IS_ZERO(t))
SLEEP(int, __clock_nanosleep_time64, (clockid_t c, int f, const int64_t *t, void *r), (c, f, t, r),
      IS_ZERO(t))
SLEEP(int, __thrd_sleep64, (const int64_t *t, void *r), (t, r), IS_ZERO(t))
#endif
// clang-format on

ITTG_HOOK(int, sched_yield, (void))
{
    struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_SPIN);
    int result = ITTG_NEXT(sched_yield)();

    end_spin(&wait);
    return result;
}

ITTG_HOOK(void, thrd_yield, (void))
{
    struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_SPIN);

    ITTG_NEXT(thrd_yield)();
    end_spin(&wait);
}

// NOLINTEND(bugprone-macro-parentheses)
