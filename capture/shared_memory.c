#include "capture/shared_memory.h"

#include "capture/run_file.h"
#include "util/guest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void *ittg_shared_memory_map(const char *variable, size_t size)
{
    ITTG_AS_GUEST;
    const char *path = secure_getenv(variable);
    const char *run = secure_getenv(ITTG_RUN_ID_VARIABLE);
    struct stat status;

    /* Once the command has gone, the path may lead to anything. */
    if (!path || !run || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size != size)
        return NULL;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    uint64_t *run_id = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return run_id != MAP_FAILED && *run_id == strtoull(run, NULL, 16) ? run_id : NULL;
}
