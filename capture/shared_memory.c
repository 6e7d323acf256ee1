/* The system calls here are bare, since libc's wrappers are cancellation points and are hooked. */
#include "capture/shared_memory.h"

#include "capture/command_socket.h"
#include "capture/seccomp.h"
#include "util/guest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The command may have been stopped, and every process asks as it starts. */
#define LONGEST_WAIT_S 1

static bool has_size(const struct stat *status, size_t size)
{
    return S_ISREG(status->st_mode) && (uint64_t)status->st_size == size;
}

/* Closes the descriptor, which may be -1. */
static void *map_if_of_run(int descriptor, size_t size, uint64_t run_id)
{
    struct stat status;
    if (descriptor < 0)
        return NULL;

    uint64_t *first = fstat(descriptor, &status) == 0 && has_size(&status, size)
                          ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                          : MAP_FAILED;
    syscall(SYS_close, descriptor);
    if (first != MAP_FAILED && *first != run_id)
        munmap(first, size);
    else if (first != MAP_FAILED)
        return first;
    return NULL;
}

void *ittg_shared_memory_map(const char *variable, size_t size)
{
    ITTG_AS_GUEST;
    const char *path = secure_getenv(variable);
    struct ittg_command_route route = ittg_command_route_read();
    struct stat status;
    if (!path)
        return NULL;

    /* In a container, or once the command has gone, the path may lead to anything. */
    void *memory = stat(path, &status) == 0 && has_size(&status, size)
                       ? map_if_of_run(open(path, O_RDWR | O_CLOEXEC), size, route.run_id)
                       : NULL;
    if (memory || ittg_seccomp_filters_were_added())
        return memory;
    return map_if_of_run(ittg_command_socket_ask(&route, variable, LONGEST_WAIT_S), size,
                         route.run_id);
}
