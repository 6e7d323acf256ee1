/*
 * Tells a signal that was sent to the whole process group from one that was sent to this process
 * alone. The kernel delivers both alike, so a second process, the witness, waits in the group with
 * signals blocked. It is a program of its own, so that `pidof itt-trace` and the like miss it.
 *
 * It is sent a signal's number, takes that signal if it has it, and answers with the sender's pid
 * or ITTG_NO_SENDER. Both are ints. It ends when its input does.
 */
#ifndef ITTG_APPS_ITT_TRACE_WITNESS_H
#define ITTG_APPS_ITT_TRACE_WITNESS_H

#include <signal.h>
#include <stdbool.h>

#define ITTG_NO_SENDER (-1)

struct ittg_witness {
    pid_t pid; /* Zero if there is none. */
    int channel;
};

/* It is a child of this process, and inherits the calling thread's blocked signals. */
struct ittg_witness ittg_witness_start(void);

/* Ask once for each signal received. Without a witness the answer is false. */
bool ittg_witness_saw(struct ittg_witness *witness, const siginfo_t *signal);

void ittg_witness_stop(struct ittg_witness *witness);

#endif
