/* A preload under which no file can be allocated past DISK_SIZE bytes. For where a test may not
 * mount a small file system. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

__attribute__((visibility("default"))) int posix_fallocate(int fd, off_t offset, off_t len)
{
    const char *size = getenv("DISK_SIZE");
    if (size && offset + len > strtoll(size, NULL, 10))
        return ENOSPC;
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}
