/*
 * Tells a signal that was sent to the whole process group from one that was sent to this process
 * alone. The kernel delivers both alike, so a second process, the probe, waits in the group with
 * signals blocked. It is a program of its own, so that `pidof itt-trace` and the like miss it.
 *
 * The probe reads a signal's number, takes that signal if it is pending, and answers with the
 * sender's pid or ITTG_GROUP_SIGNAL_NO_SENDER. Both are ints. It ends when its input does.
 */
#ifndef ITTG_APPS_ITT_TRACE_GROUP_SIGNAL_PROBE_H
#define ITTG_APPS_ITT_TRACE_GROUP_SIGNAL_PROBE_H

#include <signal.h>
#include <stdbool.h>

#define ITTG_GROUP_SIGNAL_NO_SENDER (-1)

struct ittg_group_signal_probe {
    pid_t pid; /* This is zero if the probe is not running. */
    int channel;
};

/* The probe is a child of this process, and inherits the calling thread's blocked signals. */
struct ittg_group_signal_probe ittg_group_signal_probe_start(void);

/* Ask once for each signal received. Without a probe the answer is false. */
bool ittg_group_signal_probe_also_got(struct ittg_group_signal_probe *probe,
                                      const siginfo_t *signal);

void ittg_group_signal_probe_stop(struct ittg_group_signal_probe *probe);

#endif
