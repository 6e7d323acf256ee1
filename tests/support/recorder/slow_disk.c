/* A preload that makes every pread as slow as on a distant disk, while ./slow-disk exists. */
#include <sys/syscall.h>
#include <unistd.h>

#define DELAY_US 60000

__attribute__((visibility("default"))) ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    if (access("slow-disk", F_OK) == 0)
        usleep(DELAY_US);
    return syscall(SYS_pread64, fd, buf, nbytes, offset);
}
