/* Copies the calling thread's stack. Nothing here makes a system call, takes a lock, or calls a
 * function that a sanitizer wraps. */
#ifndef ITTG_CPU_PERF_GUEST_OWN_STACK_H
#define ITTG_CPU_PERF_GUEST_OWN_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITTG_SMALLEST_PAGE 4096u

/* Call on a thread just created, with the size of stack that was asked for. */
void ittg_own_stack_set(size_t size);

/* Where the stack that holds `address` ends. Zero on a fibre's stack or a signal stack. */
uintptr_t ittg_own_stack_end(uintptr_t address);

void ittg_own_stack_copy(void *copy, uintptr_t from, size_t size);

#endif
