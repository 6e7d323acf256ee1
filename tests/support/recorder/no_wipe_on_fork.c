/* A preload that stands for a kernel with no MADV_WIPEONFORK. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int madvise(void *addr, size_t len, int advice)
{
    if (advice != MADV_WIPEONFORK)
        return (int)syscall(SYS_madvise, addr, len, advice);
    errno = EINVAL;
    return -1;
}
