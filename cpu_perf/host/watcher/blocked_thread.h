/* Asks /proc what another process's thread is blocked in. Any thread may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_BLOCKED_THREAD_H
#define ITTG_CPU_PERF_HOST_WATCHER_BLOCKED_THREAD_H

#include "cpu_perf/host/watcher/system_call.h"

enum ittg_glimpse {
    ITTG_GLIMPSE_RUNNING, /* Or it waits for a core, or has ended. */
    ITTG_GLIMPSE_BLOCKED,
    ITTG_GLIMPSE_REFUSED, /* errno tells how. */
};

/* Fills in `in` if the thread is blocked. This needs the right to attach a debugger. */
enum ittg_glimpse ittg_blocked_thread_look(pid_t pid, pid_t tid, struct ittg_blocked_in *in);

/* Does without that right, and so finds no call, file or stack. Returns whether it is blocked. */
bool ittg_blocked_thread_look_unprivileged(pid_t pid, pid_t tid, struct ittg_blocked_in *in);

/* Returns NULL unless the thread is blocked in the same place after the copy. */
GBytes *ittg_blocked_thread_copy_stack(pid_t pid, pid_t tid, struct ittg_blocked_in *in);

/* False from the moment that it begins to end. A dump of its core may take seconds after that. */
bool ittg_thread_lives(pid_t pid, pid_t tid);

/* Counts that show what a thread has waited for, though it was never seen to. Each is zero if it
 * cannot be read. */
struct ittg_disk_use {
    uint64_t major_faults;
    uint64_t read_bytes;
};

struct ittg_disk_use ittg_thread_disk_use(pid_t pid, pid_t tid);
uint64_t ittg_process_major_faults(pid_t pid);

#endif
