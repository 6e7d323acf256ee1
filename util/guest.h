/* Lets our code make system calls on a thread of the traced program without changing its errno,
 * its cancellation or its signals. Any thread. */
#ifndef ITTG_UTIL_GUEST_H
#define ITTG_UTIL_GUEST_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

struct ittg_host_state {
    int error;
    int cancel_state;
};

static inline struct ittg_host_state ittg_host_state_save(void)
{
    struct ittg_host_state state = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel_state);
    return state;
}

static inline void ittg_host_state_restore(const struct ittg_host_state *state)
{
    pthread_setcancelstate(state->cancel_state, NULL);
    errno = state->error;
}

/* Until the end of the block: errno is kept, and the thread cannot be cancelled holding a lock. */
#define ITTG_AS_GUEST                                         \
    __attribute__((cleanup(ittg_host_state_restore), unused)) \
    const struct ittg_host_state host_state = ittg_host_state_save()

struct ittg_signal_hold {
    bool held;
    sigset_t before;
};

static inline struct ittg_signal_hold ittg_signals_hold(bool wanted)
{
    struct ittg_signal_hold hold = {.held = wanted};
    sigset_t all;

    if (wanted) {
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &hold.before);
    }
    return hold;
}

static inline void ittg_signals_release(const struct ittg_signal_hold *hold)
{
    if (hold->held)
        pthread_sigmask(SIG_SETMASK, &hold->before, NULL);
}

/* Until the end of the block, if `wanted`: no handler can jump out of it with a lock held. */
#define ITTG_HOLD_SIGNALS_IF(wanted)                       \
    __attribute__((cleanup(ittg_signals_release), unused)) \
    const struct ittg_signal_hold signal_hold = ittg_signals_hold(wanted)

#endif
