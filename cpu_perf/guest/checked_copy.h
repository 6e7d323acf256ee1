/* Has the kernel copy the process's own memory, so that a wrong address does no harm. It makes a
 * system call, so see sandbox.h. A signal handler may call it. */
#ifndef ITTG_CPU_PERF_GUEST_CHECKED_COPY_H
#define ITTG_CPU_PERF_GUEST_CHECKED_COPY_H

#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it copied before a fault. At most ITTG_STACK_COPY_SIZE are. */
size_t ittg_checked_copy(void *copy, uintptr_t from, size_t size);

#endif
