/* Descriptors that stay open inside a program. Where the sampler gets no table of its own (see
 * runtime/fd_table.h), the program may close them and reuse their numbers. */
#ifndef ITTG_GPU_PERF_DESCRIPTOR_H
#define ITTG_GPU_PERF_DESCRIPTOR_H

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* A perf stream shares its inode with every eventfd, so fstat cannot identify it. The signal for
 * O_ASYNC, which is never turned on, marks the open file itself. */
#define ITTG_DESCRIPTOR_MARK SIGSTKFLT

/* Returns the descriptor, moved if it stood in for a closed standard stream. A failure's -1 and
 * errno pass through. */
static inline int ittg_descriptor_mark(int descriptor)
{
    if (descriptor >= 0 && descriptor <= STDERR_FILENO) {
        int stream = descriptor;
        descriptor = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(stream);
    }
    if (descriptor >= 0)
        fcntl(descriptor, F_SETSIG, ITTG_DESCRIPTOR_MARK);
    return descriptor;
}

static inline bool ittg_descriptor_is_ours(int descriptor)
{
    return descriptor >= 0 && fcntl(descriptor, F_GETSIG) == ITTG_DESCRIPTOR_MARK;
}

/* Safe in a forked child. */
static inline void ittg_descriptor_close(int *descriptor)
{
    if (ittg_descriptor_is_ours(*descriptor))
        close(*descriptor);
    *descriptor = -1;
}

#endif
