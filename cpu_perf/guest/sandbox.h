/* Knows whether a preload may make system calls of its own. A seccomp filter can kill the process
 * for any call that the program itself would not make, so we make none under a filter that forbids
 * one of ours, or that came before an exec and cannot be read. Filters that the command runs under
 * too, such as a container's, do not count. */
#ifndef ITTG_CPU_PERF_GUEST_SANDBOX_H
#define ITTG_CPU_PERF_GUEST_SANDBOX_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#ifdef SYS_mmap2
#define ITTG_SYS_MMAP SYS_mmap2
#else
#define ITTG_SYS_MMAP SYS_mmap
#endif

/* Call as the library loads, with the variable that leads to the command's shared memory. Returns
 * false if the process is in another pid namespace, where the command would mistake its threads. */
bool ittg_sandbox_look_around(const char *variable);

/* Call before the program's `syscall` goes on. */
void ittg_sandbox_notice_call(long number, const long *arguments);

struct ittg_own_calls {
    bool are_allowed;
    int error;
};

struct ittg_own_calls ittg_own_calls_begin(void);
void ittg_own_calls_end(const struct ittg_own_calls *calls);

/* If `NAME.are_allowed`, no filter arrives until the end of the block. It keeps errno, and a signal
 * handler may use it. */
#define ITTG_OWN_CALLS(name)                                                        \
    __attribute__((cleanup(ittg_own_calls_end))) const struct ittg_own_calls name = \
        ittg_own_calls_begin()

/* Reads the number after `label` in a small file in /proc. Negative if there is none. */
int64_t ittg_read_proc_number(const char *path, const char *label);

/* The calling thread's id as libc knows it, with no system call. */
uint32_t ittg_libc_thread_id(void);

#endif
