#include "cpu_perf/guest/checked_copy.h"

#include "cpu_perf/guest/own_stack.h"
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/sample_shm.h"

#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel promises to stop only between two parts, so each page is one. */
size_t ittg_checked_copy(void *copy, uintptr_t from, size_t size)
{
    struct iovec pages[ITTG_STACK_COPY_SIZE / ITTG_SMALLEST_PAGE + 1];
    struct iovec whole = {copy, MIN(size, ITTG_STACK_COPY_SIZE)};
    size_t count = 0;

    for (size_t left = whole.iov_len; left; count++) {
        size_t part = MIN(left, ITTG_SMALLEST_PAGE - from % ITTG_SMALLEST_PAGE);
        pages[count] = (struct iovec){(void *)from, part};
        from += part;
        left -= part;
    }
    long copied = syscall(SYS_process_vm_readv, ittg_libc_thread_id(), &whole, 1, pages, count, 0);
    return copied > 0 ? (size_t)copied : 0;
}
