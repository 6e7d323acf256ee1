/* Lets our code make system calls on any thread of the traced program without changing its errno,
 * its cancellation or its signals. */
#ifndef ITTG_UTIL_GUEST_H
#define ITTG_UTIL_GUEST_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

struct ittg_guest_state {
    int error;
    int cancel_state;
};

static inline struct ittg_guest_state ittg_guest_enter(void)
{
    struct ittg_guest_state state = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    return state;
}

static inline void ittg_guest_leave(const struct ittg_guest_state *state)
{
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->error;
}

/* Until the end of the block, errno is kept, and the thread cannot be cancelled holding a lock. */
#define ITTG_AS_GUEST                                                                              \
    __attribute__((cleanup(ittg_guest_leave), unused)) const struct ittg_guest_state guest_state = \
        ittg_guest_enter()

struct ittg_guest_signals {
    bool held;
    sigset_t before;
};

static inline struct ittg_guest_signals ittg_guest_hold_signals(bool wanted)
{
    struct ittg_guest_signals hold = {.held = wanted};
    sigset_t all;

    if (wanted) {
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &hold.before);
    }
    return hold;
}

static inline void ittg_guest_release_signals(const struct ittg_guest_signals *hold)
{
    if (hold->held)
        pthread_sigmask(SIG_SETMASK, &hold->before, NULL);
}

/* Blocks signals until the end of the block, so that no handler jumps out with a lock held. */
#define ITTG_HOLD_SIGNALS_IF(wanted)                             \
    __attribute__((cleanup(ittg_guest_release_signals), unused)) \
    const struct ittg_guest_signals signal_hold = ittg_guest_hold_signals(wanted)

#endif
