#include "cpu_perf/host/shared_memory.h"

#include "capture/shared_memory.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct ittg_memory_server {
    int socket;
    int memory;
    pthread_t thread;
};

static void *grow_and_map(int descriptor, size_t size)
{
    struct rlimit limit;

    /* The limit on a file's size holds for a memfd too, and passing it raises a signal. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return MAP_FAILED;
    }
    if (ftruncate(descriptor, (off_t)size))
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

static void send_descriptor(int connection, int descriptor)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};

    control.header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof(descriptor));
    sendmsg(connection, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The memory holds the program's stacks, so no other user may have it. */
static void *serve(void *data)
{
    const struct ittg_memory_server *server = data;

    for (int connection; (connection = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct ucred peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) ==
                0 &&
            peer.uid == geteuid())
            send_descriptor(connection, server->memory);
        close(connection);
    }
    shutdown(server->socket, SHUT_RDWR);
    return NULL;
}

/* Without it, only programs in containers go unobserved. */
static struct ittg_memory_server *start_server(int memory, const char *variable, uint64_t run_id)
{
    struct ittg_memory_server *server = g_new(struct ittg_memory_server, 1);
    struct sockaddr_un address;
    socklen_t length = ittg_shared_memory_address(&address, variable, run_id);
    sigset_t all, before;

    *server = (struct ittg_memory_server){socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0),
                                          .memory = memory};
    /* The command takes its signals on its first thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = server->socket >= 0 &&
                       bind(server->socket, (struct sockaddr *)&address, length) == 0 &&
                       listen(server->socket, SOMAXCONN) == 0 &&
                       pthread_create(&server->thread, NULL, serve, server) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        return server;
    if (server->socket >= 0)
        close(server->socket);
    g_free(server);
    return NULL;
}

/* Programs would close an inherited descriptor, and a real file outlives a crash. */
bool ittg_shared_memory_open(struct ittg_shared_memory *memory, size_t size, uint64_t run_id,
                             const char *variable, char ***environment)
{
    int descriptor = memfd_create(variable, MFD_CLOEXEC);
    if (descriptor < 0)
        return false;

    *memory =
        (struct ittg_shared_memory){grow_and_map(descriptor, size), size, .descriptor = descriptor};
    if (memory->bytes == MAP_FAILED) {
        int error = errno;
        close(descriptor);
        errno = error;
        return false;
    }
    *(uint64_t *)memory->bytes = run_id;
    memory->server = start_server(descriptor, variable, run_id);

    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    g_autofree char *filters = g_strdup_printf("%" G_GINT64_FORMAT, ittg_seccomp_filters_count());
    *environment = g_environ_setenv(*environment, variable, link, true);
    *environment = g_environ_setenv(*environment, ITTG_SECCOMP_FILTERS_VARIABLE, filters, true);
    return true;
}

void ittg_shared_memory_close(const struct ittg_shared_memory *memory)
{
    if (memory->server) {
        shutdown(memory->server->socket, SHUT_RDWR);
        pthread_join(memory->server->thread, NULL);
        close(memory->server->socket);
        g_free(memory->server);
    }
    munmap(memory->bytes, memory->size);
    close(memory->descriptor);
}
