/* The system calls here are bare, since libc's wrappers are cancellation points and are hooked. */
#include "capture/shared_memory.h"

#include "capture/run_file.h"
#include "util/guest.h"
#include "util/proc_number.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The command may have been stopped. */
#define LONGEST_WAIT_S 1

/* Linux before 5.9 gives only the mode. */
int64_t ittg_seccomp_filters_count(void)
{
    int64_t count = ittg_read_proc_number("/proc/self/status", "\nSeccomp_filters:");
    return count >= 0 ? count : ittg_read_proc_number("/proc/self/status", "\nSeccomp:");
}

bool ittg_seccomp_filters_were_added(void)
{
    int64_t own = ittg_seccomp_filters_count();
    int64_t commands = strtol(secure_getenv(ITTG_SECCOMP_FILTERS_VARIABLE) ?: "0", NULL, 10);

    return own < 0 ? commands >= 0 : own > commands;
}

socklen_t ittg_shared_memory_address(struct sockaddr_un *address, const char *variable,
                                     uint64_t run_id)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "%s-%08" PRIx32,
                          variable, (uint32_t)run_id);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int receive_descriptor(long connection)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};

    if (syscall(SYS_recvmsg, connection, &message, MSG_CMSG_CLOEXEC) != 1 ||
        control.header.cmsg_type != SCM_RIGHTS)
        return -1;
    return *(const int *)CMSG_DATA(&control.header);
}

/* Once the command has gone, another user could take the name, and be sent our stacks. */
static int ask_command(const char *variable, uint64_t run_id)
{
    struct sockaddr_un address;
    socklen_t length = ittg_shared_memory_address(&address, variable, run_id);
    const long patience[] = {LONGEST_WAIT_S, 0}; /* The system call's timeval. */
    struct ucred peer;
    long connection = syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;

    syscall(SYS_setsockopt, connection, SOL_SOCKET, SO_SNDTIMEO, patience, sizeof(patience));
    syscall(SYS_setsockopt, connection, SOL_SOCKET, SO_RCVTIMEO, patience, sizeof(patience));
    bool is_ours = syscall(SYS_connect, connection, &address, length) == 0 &&
                   syscall(SYS_getsockopt, connection, SOL_SOCKET, SO_PEERCRED, &peer,
                           &(socklen_t){sizeof(peer)}) == 0 &&
                   peer.uid == geteuid();
    int descriptor = is_ours ? receive_descriptor(connection) : -1;
    syscall(SYS_close, connection);
    return descriptor;
}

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
    const char *run = secure_getenv(ITTG_RUN_ID_VARIABLE);
    struct stat status;
    if (!path || !run)
        return NULL;

    /* In a container, or once the command has gone, the path may lead to anything. */
    uint64_t run_id = strtoull(run, NULL, 16);
    void *memory = stat(path, &status) == 0 && has_size(&status, size)
                       ? map_if_of_run(open(path, O_RDWR | O_CLOEXEC), size, run_id)
                       : NULL;
    if (memory || ittg_seccomp_filters_were_added())
        return memory;
    return map_if_of_run(ask_command(variable, run_id), size, run_id);
}
