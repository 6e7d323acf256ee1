/* The system calls here are bare, since libc's wrappers are cancellation points and are hooked. */
#include "capture/command_socket.h"

#include "capture/seccomp.h"
#include "util/fd.h"
#include "util/guest.h"
#include "util/program_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

/* The command may have been stopped. */
#define LONGEST_SEND_S 1

union one_descriptor {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

struct ittg_command_route ittg_command_route_read(void)
{
    char *rest;
    struct ittg_command_route route = {
        .run_id = strtoull(secure_getenv(ITTG_RUN_ID_VARIABLE) ?: "0", NULL, 16),
        .key = strtoull(secure_getenv(ITTG_RUN_KEY_VARIABLE) ?: "0", NULL, 16),
        .seccomp_filters = ittg_seccomp_filters_of_command(),
        .connection = (int)strtol(secure_getenv(ITTG_CONNECTION_VARIABLE) ?: "-1", &rest, 10),
    };

    route.connection_inode = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
    return route;
}

unsigned ittg_command_socket_address(struct sockaddr_un *address, uint64_t run_id)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
                          "itt-trace-%08" PRIx32, (uint32_t)run_id);
    return (unsigned)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static bool may_use_sockets(const struct ittg_command_route *route)
{
    int64_t filters = ittg_seccomp_filters_count();

    return filters >= 0 ? filters <= route->seccomp_filters : prctl(PR_GET_SECCOMP) == 0;
}

/* The program may have closed it, and have a file of its own at that number. */
static bool has_inherited_connection(const struct ittg_command_route *route)
{
    struct stat status;

    return route->connection >= 0 && fstat(route->connection, &status) == 0 &&
           S_ISSOCK(status.st_mode) && status.st_ino == route->connection_inode;
}

static void limit_waits(int socket, int option, long seconds)
{
    const long time[] = {seconds, 0}; /* The system call's timeval. */

    syscall(SYS_setsockopt, socket, SOL_SOCKET, option, time, sizeof(time));
}

/* Unlike a socket for datagrams, this cannot be aimed elsewhere by a sandbox that inherits it. */
static int open_connection(const struct ittg_command_route *route)
{
    if (!may_use_sockets(route))
        return -1;

    struct sockaddr_un address;
    socklen_t length = ittg_command_socket_address(&address, route->run_id);
    int connection = (int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;

    limit_waits(connection, SO_SNDTIMEO, LONGEST_SEND_S);
    if (syscall(SYS_connect, connection, &address, length) == 0)
        return connection;
    syscall(SYS_close, connection);
    return -1;
}

bool ittg_command_socket_send(int socket, const void *bytes, size_t size, int descriptor, int flags)
{
    union one_descriptor control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};

    control.header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(descriptor));
    return syscall(SYS_sendmsg, socket, &message, flags | MSG_NOSIGNAL) == (long)size;
}

static int receive_descriptor(int socket, long patience_s)
{
    union one_descriptor control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};

    limit_waits(socket, SO_RCVTIMEO, patience_s);
    if (syscall(SYS_recvmsg, socket, &message, MSG_CMSG_CLOEXEC) != 1 ||
        control.header.cmsg_type != SCM_RIGHTS)
        return -1;
    return *(const int *)CMSG_DATA(&control.header);
}

/* Once the command has gone, another user could take the name, and be sent our stacks. */
static bool leads_to_own_user(int connection)
{
    struct ucred peer;

    return syscall(SYS_getsockopt, connection, SOL_SOCKET, SO_PEERCRED, &peer,
                   &(socklen_t){sizeof(peer)}) == 0 &&
           peer.uid == geteuid();
}

/* Many processes may share the connection, so the answer comes by a socket of its own. */
static int ask_on(int connection, const struct ittg_command_message *request, long patience_s)
{
    int ends[2];
    if (!leads_to_own_user(connection) ||
        syscall(SYS_socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;

    bool is_sent = ittg_command_socket_send(connection, request, sizeof(*request), ends[1], 0);
    syscall(SYS_close, ends[1]);
    int descriptor = is_sent ? receive_descriptor(ends[0], patience_s) : -1;
    syscall(SYS_close, ends[0]);
    return descriptor;
}

int ittg_command_socket_ask(const struct ittg_command_route *route, const char *file,
                            long patience_s)
{
    if (!route->key)
        return -1;

    /* A wait with a limit fails at any signal, such as the sampling timer's. */
    ITTG_HOLD_SIGNALS_IF(true);
    struct ittg_command_message request = {.key = route->key};
    snprintf(request.name, sizeof(request.name), "%s", file);
    if (has_inherited_connection(route))
        return may_use_sockets(route) ? ask_on(route->connection, &request, patience_s) : -1;

    int connection = open_connection(route);
    if (connection < 0)
        return -1;
    int descriptor = ask_on(connection, &request, patience_s);
    syscall(SYS_close, connection);
    return descriptor;
}

/* On an inherited connection this takes only a write, which a filter allows if it allows our
 * warning. A socket of this type raises no SIGPIPE. */
void ittg_command_socket_tell_of_failure(const struct ittg_command_route *route, int error)
{
    if (!route->key)
        return;

    struct ittg_command_message message = {.key = route->key, .error = error};
    bool is_inherited = has_inherited_connection(route);
    int connection = is_inherited ? route->connection : open_connection(route);
    if (connection < 0)
        return;

    ittg_program_name_of(program_invocation_name ?: "", message.name, sizeof(message.name));
    syscall(SYS_write, connection, &message, sizeof(message));
    if (!is_inherited)
        syscall(SYS_close, connection);
}

/* Any other program must find only the descriptors that it would have untraced. */
static bool builds_containers(void)
{
    static const char *const programs[] = {"bwrap", "flatpak", "unshare"};
    const char *own = program_invocation_short_name ?: "";

    for (size_t i = 0; i < sizeof(programs) / sizeof(*programs); i++) {
        if (ittg_text_starts_with(own, programs[i]) && ittg_text_starts_with(programs[i], own))
            return true;
    }
    return false;
}

__attribute__((constructor)) static void connect_for_children(void)
{
    if (!builds_containers())
        return;

    ITTG_AS_GUEST;
    struct ittg_command_route route = ittg_command_route_read();
    if (!route.key || has_inherited_connection(&route))
        return;

    int connection = ittg_fd_move_high(open_connection(&route));
    struct stat status;
    if (connection < 0 || fstat(connection, &status) != 0)
        return;

    char text[64];
    snprintf(text, sizeof(text), "%d:%" PRIu64, connection, (uint64_t)status.st_ino);
    if (setenv(ITTG_CONNECTION_VARIABLE, text, true) == 0)
        fcntl(connection, F_SETFD, 0);
}
