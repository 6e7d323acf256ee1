/* Manners for code that makes system calls on the traced program's threads. */
#ifndef ITTG_RUNTIME_GUEST_H
#define ITTG_RUNTIME_GUEST_H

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

struct ittg_signal_hold ittg_signals_hold(bool wanted);
void ittg_signals_release(const struct ittg_signal_hold *hold);

/* Until the end of the block, if `wanted`: no handler can jump out of it with a lock held. */
#define ITTG_HOLD_SIGNALS_IF(wanted)                       \
    __attribute__((cleanup(ittg_signals_release), unused)) \
    const struct ittg_signal_hold signal_hold = ittg_signals_hold(wanted)

/* One line on stderr, unless its number may have gone to another file. Control characters
 * become '?', and a broken stderr raises no signal. */
__attribute__((format(printf, 1, 2))) void ittg_warn(const char *format, ...);

#endif
