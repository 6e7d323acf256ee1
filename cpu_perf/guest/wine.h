/* Finds the Windows code for which a thread of a 64-bit Wine process is on Wine's Unix side. A
 * signal handler may call all of these. */
#ifndef ITTG_CPU_PERF_GUEST_WINE_H
#define ITTG_CPU_PERF_GUEST_WINE_H

#include "util/registers.h"
#include "util/wine_call.h"

#include <stddef.h>

/* False also where the rest cannot work. */
bool ittg_wine_runs_here(void);

/* The call that the thread is in, given its stack pointer; or NULL. It makes no system call. */
const struct ittg_wine_call *ittg_wine_find_call(uintptr_t stack);

/* These two make system calls; see sandbox.h. */

/* Copies both stacks as `registers` describes them, and completes that. Returns the size. */
size_t ittg_wine_copy_stacks(const struct ittg_wine_call *call, struct ittg_registers *registers,
                             void *copy, size_t room);

/* It differs for calls that come by different ways from code that is not Wine's. */
uint64_t ittg_wine_hash_callers(const struct ittg_wine_call *call);

#endif
