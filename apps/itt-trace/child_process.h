/* Runs the user's program as if this process were not in between. Call from the main thread, and
 * start other threads only from `before_exec`, so that they inherit the blocked signals. */
#ifndef ITTG_APPS_ITT_TRACE_CHILD_PROCESS_H
#define ITTG_APPS_ITT_TRACE_CHILD_PROCESS_H

#include "capture/format.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct ittg_child_end {
    enum ittg_exit_kind kind;
    int code;            /* By `kind`, this is an exit status, a signal or an errno value. */
    bool left_processes; /* Processes that it started are still running. */
    pid_t pid;
    uint64_t stop_asked_ns; /* When someone first asked it to stop, as with Ctrl-C; or zero. */
};

/* Runs while the program's process exists and waits to exec. It may start threads, but no
 * processes. */
typedef void ittg_child_before_exec_function(pid_t program, void *data);

/* The program gets this process's descriptors, signal mask and ignored signals. Until it ends,
 * signals that are sent to this process go on to it; afterwards they stay blocked. It may be
 * called again. `before_exec` may be NULL. */
struct ittg_child_end ittg_child_run(char **command, char **environment,
                                     ittg_child_before_exec_function *before_exec, void *data);

/* Waits until all that the program started has ended, for `most_ns` at most, which is under a
 * second. Returns whether it has. */
bool ittg_child_wait_for_orphans(uint64_t most_ns);

/* Whether a request to stop has come since the program ended. */
bool ittg_child_stop_is_pending(void);

/* Does as a shell would: says if `program` could not be run, and returns the exit status. */
int ittg_child_shell_status(const struct ittg_child_end *end, const char *program);

/* Lets this process open as many files as it may, since a sampler holds every module open. Call it
 * from `before_exec`, so that the program keeps its own limit. */
void ittg_child_raise_own_file_limit(void);

#endif
