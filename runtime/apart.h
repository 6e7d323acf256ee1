/*
 * Threads of ours in a program that may close any descriptor, and reuse its number, at any moment.
 * No check makes a shared table safe, so such a thread works in a table of its own.
 *
 * It takes two threads. The outer one stays in the program's table and sleeps. It is the one that
 * may be the last of the process, and so run the exit handlers, and it does the inner one's
 * errands.
 */
#ifndef ITTG_RUNTIME_APART_H
#define ITTG_RUNTIME_APART_H

#include "runtime/runtime.h"

typedef void ittg_job(void *data);

/* Runs the job on an inner thread, and returns when it is done. Call it with signals blocked.
 * The inner table has copies of the `kept` descriptors, which are -1 or above the standard streams.
 * In a sandbox, or where the system refuses a thread or a table (before Linux 5.9), the job runs in
 * the program's. */
ITTG_EXPORT void ittg_run_apart(ittg_job *job, void *data, const int *kept, size_t kept_count);

ITTG_EXPORT bool ittg_is_apart(void);

/* Whether the program has put this thread under a seccomp filter since this library was loaded.
 * Unlike a container's, such a filter tends to kill for any call that was not foreseen. */
bool ittg_has_entered_sandbox(void);

/* Runs the job in the program's table, and waits for it. Any thread. */
ITTG_EXPORT void ittg_run_errand(ittg_job *job, void *data);

#endif
