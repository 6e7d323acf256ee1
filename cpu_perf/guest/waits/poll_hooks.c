/* Calls that wait for one of several descriptors. The wait is for the first that became ready, and
 * is a sleep if none did. */
#include "cpu_perf/guest/waits/transfer.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

#define WATCH_SLOTS 4096u
#define WORD_BITS (8 * sizeof(long))

/* epoll gives back only what the program told it, so this leads from that to the descriptor. A slot
 * has part of the hash above the number. */
static ittg_aligned_u64 watches[WATCH_SLOTS];

static uint64_t hash_watch(int epoll, const struct epoll_event *event)
{
    return ittg_key_mix((uint32_t)epoll + 1, event->data.u64);
}

ITTG_HOOK(int, epoll_ctl, (int epoll, int operation, int number, struct epoll_event *event))
{
    int result = ITTG_NEXT(epoll_ctl)(epoll, operation, number, event);

    if (result == 0 && operation != EPOLL_CTL_DEL && ittg_hooks_record()) {
        uint64_t hash = hash_watch(epoll, event);
        __atomic_store_n(&watches[hash % WATCH_SLOTS], hash >> 32 << 32 | (uint32_t)number,
                         __ATOMIC_RELAXED);
    }
    return result;
}

static void record_epoll(struct ittg_timed_call *wait, int epoll, const struct epoll_event *event)
{
    uint64_t hash = hash_watch(epoll, event);
    uint64_t watch = __atomic_load_n(&watches[hash % WATCH_SLOTS], __ATOMIC_RELAXED);

    ittg_transfer_record_ready(wait, watch >> 32 == hash >> 32 ? (int)(uint32_t)watch : -1,
                               event->events != EPOLLOUT);
}

static void record_poll(struct ittg_timed_call *wait, const struct pollfd *entries, nfds_t count)
{
    for (nfds_t i = 0; i < count; i++) {
        if (entries[i].revents) {
            ittg_transfer_record_ready(wait, entries[i].fd, entries[i].revents != POLLOUT);
            return;
        }
    }
}

/* A set may be larger than libc's type. */
static int first_in(const unsigned long *set, int count)
{
    for (size_t number = 0; set && number < (size_t)count; number++) {
        if (set[number / WORD_BITS] >> number % WORD_BITS & 1)
            return (int)number;
    }
    return -1;
}

static void record_select(struct ittg_timed_call *wait, int count, const void *reading,
                          const void *writing)
{
    int readable = first_in(reading, count);

    ittg_transfer_record_ready(wait, readable >= 0 ? readable : first_in(writing, count),
                               readable >= 0);
}

#define POLL(name, parameters, arguments, may_block, record_ready)                      \
    ITTG_HOOK(int, name, parameters)                                                    \
    {                                                                                   \
        if (!(may_block))                                                               \
            return ITTG_NEXT(name) arguments;                                           \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_SLEEP); \
        int result = ITTG_NEXT(name) arguments;                                         \
        if (!ittg_wait_end(&wait))                                                      \
            return result;                                                              \
        wait.flags = result > 0 ? 0 : ITTG_WAIT_TIMED_OUT;                              \
        if (result > 0)                                                                 \
            (record_ready);                                                             \
        else                                                                            \
            ittg_wait_record(&wait);                                                    \
        return result;                                                                  \
    }

#define PPOLL(name)                                                                 \
    POLL(name, (struct pollfd * e, nfds_t n, void *t, void *m), (e, n, t, m), true, \
         record_poll(&wait, e, n))
#define CHECKED_PPOLL(name)                                                                      \
    POLL(name, (struct pollfd * e, nfds_t n, void *t, void *m, size_t room), (e, n, t, m, room), \
         true, record_poll(&wait, e, n))
#define SELECT(name)                                                               \
    POLL(name, (int n, void *r, void *w, void *x, void *t), (n, r, w, x, t), true, \
         record_select(&wait, n, r, w))
#define PSELECT(name)                                                                          \
    POLL(name, (int n, void *r, void *w, void *x, void *t, void *m), (n, r, w, x, t, m), true, \
         record_select(&wait, n, r, w))

// clang-format off
POLL(poll, (struct pollfd *e, nfds_t n, int t), (e, n, t), t, record_poll(&wait, e, n))
POLL(__poll_chk, (struct pollfd *e, nfds_t n, int t, size_t room), (e, n, t, room), t,
     record_poll(&wait, e, n))
PPOLL(ppoll)
CHECKED_PPOLL(__ppoll_chk)
SELECT(select)
PSELECT(pselect)
POLL(epoll_wait, (int p, struct epoll_event *e, int n, int t), (p, e, n, t), t,
     record_epoll(&wait, p, e))
POLL(epoll_pwait, (int p, struct epoll_event *e, int n, int t, void *m), (p, e, n, t, m), t,
     record_epoll(&wait, p, e))
#if __GLIBC_PREREQ(2, 35)
POLL(epoll_pwait2, (int p, struct epoll_event *e, int n, void *t, void *m), (p, e, n, t, m), true,
     record_epoll(&wait, p, e))
#endif
#ifdef ITTG_HAS_TIME64_NAMES
PPOLL(__ppoll64)
SELECT(__select64)
PSELECT(__pselect64)
#endif
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)
