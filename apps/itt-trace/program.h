/* Runs the user's program as if this process were not in between. Any other thread must have
 * been started by `before_exec`. */
#ifndef ITTG_APPS_ITT_TRACE_PROGRAM_H
#define ITTG_APPS_ITT_TRACE_PROGRAM_H

#include "capture/format.h"

#include <stdbool.h>
#include <sys/types.h>

struct ittg_program_end {
    enum ittg_exit_kind kind;
    int code;
    bool left_processes; /* Some that it started are still running. */
    bool signalled;      /* Someone asked for it to stop, with Ctrl-C for instance. */
};

/* So that a warning which cannot be written does no harm. */
void ittg_survive_failed_writes(void);

/* Runs while the program's process exists and waits to exec. It may start threads, which inherit
 * the blocked signals, but no processes. */
typedef void ittg_before_exec_function(pid_t program, void *data);

/* The program gets this process's descriptors, signal mask and ignored signals. Until it ends,
 * signals that are sent to this process go on to it; afterwards they stay blocked. It may be
 * called again. */
struct ittg_program_end ittg_run_program(char **command, char **environment,
                                         ittg_before_exec_function *before_exec, void *data);

/* Whether a request to stop has come since the program ended. */
bool ittg_stop_is_pending(void);

#endif
