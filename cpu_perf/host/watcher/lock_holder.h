/* Finds whom a thread in a futex call waits for, where glibc's objects name that thread. Any thread
 * may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_LOCK_HOLDER_H
#define ITTG_CPU_PERF_HOST_WATCHER_LOCK_HOLDER_H

#include "cpu_perf/host/watcher/system_call.h"

/* Returns the tid of a lock's owner or of the thread that is being joined, and then corrects the
 * kind and the object. Returns zero if that is not known. */
uint32_t ittg_lock_holder_find(pid_t pid, struct ittg_blocked_in *in);

#endif
