/* Knows whether a preload may make system calls of its own. A seccomp filter can kill the process
 * for any call that the program itself would not make, so we make none under a filter that forbids
 * one of ours, or that came before an exec and cannot be read. Filters that the command runs under
 * too, such as a container's, do not count, nor does Flatpak's. */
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

/* Call as the library loads. */
void ittg_sandbox_look_around(void);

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

/* The inode of the process's pid namespace; zero if there is no /proc to tell. It makes a call. */
uint32_t ittg_own_pid_namespace(void);

/* The calling thread's id as libc knows it, with no system call. */
uint32_t ittg_libc_thread_id(void);

#endif
