#include "cpu_perf/host/command_server.h"

#include "capture/command_socket.h"
#include "capture/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MOST_ABSENT 16
#define LONGEST_CATCH_UP_S 5

/* Anyone may connect, and must not use up our descriptors. */
#define MOST_CONNECTIONS_FOR_OTHERS 128

struct offer {
    const char *name;
    int descriptor;
};

static struct {
    GMutex lock;
    struct ittg_command_route route; /* Its key is zero unless the server runs. */
    int listener;
    GArray *offers, *absent;
} server;

struct received {
    struct ittg_command_message message;
    struct ucred sender;
    int answer_socket;
};

/* Each process gets the file opened anew, since locks belong to an open file. */
static void answer(const struct received *request)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);

    for (guint i = 0; i < server.offers->len; i++) {
        const struct offer *offer = &g_array_index(server.offers, struct offer, i);
        if (strcmp(offer->name, request->message.name) != 0)
            continue;
        g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", offer->descriptor);
        int file = open(link, O_RDWR | O_CLOEXEC);
        if (file >= 0) {
            ittg_command_socket_send(request->answer_socket, "", 1, file, MSG_DONTWAIT);
            close(file);
        }
    }
}

static void note_absence(const struct received *report)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    struct ittg_absent_process process = {.user = report->sender.uid,
                                          .error = report->message.error};

    for (size_t i = 0; report->message.name[i]; i++)
        process.name[i] = g_ascii_isprint(report->message.name[i]) ? report->message.name[i] : '?';
    for (guint i = 0; i < server.absent->len; i++) {
        const struct ittg_absent_process *known =
            &g_array_index(server.absent, struct ittg_absent_process, i);
        if (known->user == process.user && strcmp(known->name, process.name) == 0)
            return;
    }
    if (server.absent->len < MOST_ABSENT)
        g_array_append_val(server.absent, process);
}

/* Returns as recvmsg does. There is room for just one descriptor, and the kernel drops any more. */
static ssize_t receive(int connection, struct received *received)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    } control;
    struct msghdr packet = {.msg_iov =
                                &(struct iovec){&received->message, sizeof(received->message)},
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof(control.bytes)};

    *received = (struct received){.sender.uid = (uid_t)-1, .answer_socket = -1};
    ssize_t size = recvmsg(connection, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    for (struct cmsghdr *part = size < 0 ? NULL : CMSG_FIRSTHDR(&packet); part;
         part = CMSG_NXTHDR(&packet, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&received->sender, CMSG_DATA(part), sizeof(received->sender));
        else if (part->cmsg_type == SCM_RIGHTS)
            memcpy(&received->answer_socket, CMSG_DATA(part), sizeof(int));
    }
    received->message.name[sizeof(received->message.name) - 1] = '\0';
    return size;
}

/* No other user gets a file. The shared memory holds the program's stacks. Whoever can write to the
 * capture can crash its other writers, or have us read files of their choice for symbols. Returns
 * whether the connection is to stay. */
static bool serve_connection(int connection)
{
    for (;;) {
        struct received received;
        ssize_t size = receive(connection, &received);
        if (size < 0)
            return errno == EAGAIN;

        bool is_of_run =
            size == sizeof(received.message) && received.message.key == server.route.key;
        if (is_of_run && received.message.error)
            note_absence(&received);
        else if (is_of_run && received.sender.uid == geteuid())
            answer(&received);
        if (received.answer_socket >= 0)
            close(received.answer_socket);
        if (!is_of_run)
            return false;
    }
}

static bool accept_connection(GArray *polled)
{
    int connection = accept4(server.listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;

    if (connection < 0)
        return false;
    if (polled->len <= MOST_CONNECTIONS_FOR_OTHERS ||
        (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0 &&
         peer.uid == geteuid()))
        g_array_append_val(polled, ((struct pollfd){.fd = connection, .events = POLLIN}));
    else
        close(connection);
    return true;
}

/* Connections are served in the order in which they came. */
static void *serve(G_GNUC_UNUSED void *unused)
{
    GArray *polled = g_array_new(false, false, sizeof(struct pollfd));

    g_array_append_val(polled, ((struct pollfd){.fd = server.listener, .events = POLLIN}));
    for (;;) {
        if (poll((struct pollfd *)polled->data, polled->len, -1) < 0)
            continue;
        for (guint i = 1; i < polled->len; i++) {
            const struct pollfd *each = &g_array_index(polled, struct pollfd, i);
            if (each->revents && !serve_connection(each->fd)) {
                close(each->fd);
                g_array_remove_index(polled, i--);
            }
        }
        /* We are out of descriptors, and the listener stays ready. */
        if (g_array_index(polled, struct pollfd, 0).revents && !accept_connection(polled))
            g_usleep(G_USEC_PER_SEC / 100);
    }
    return NULL;
}

/* Without it, only processes that cannot open the files by their paths go unobserved. */
static void start_locked(uint64_t run_id)
{
    struct sockaddr_un address;
    socklen_t length = ittg_command_socket_address(&address, run_id);
    sigset_t all, before;
    pthread_t thread;

    server.offers = g_array_new(false, false, sizeof(struct offer));
    server.absent = g_array_new(false, false, sizeof(struct ittg_absent_process));
    server.route = (struct ittg_command_route){
        .run_id = run_id, .seccomp_filters = ittg_seccomp_filters_count(), .connection = -1};
    server.listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (server.listener < 0)
        return;

    /* The command takes its signals on its first thread. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (getentropy(&server.route.key, sizeof(server.route.key)) != 0 ||
        setsockopt(server.listener, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        bind(server.listener, (struct sockaddr *)&address, length) != 0 ||
        listen(server.listener, SOMAXCONN) != 0 ||
        pthread_create(&thread, NULL, serve, NULL) != 0) {
        server.route.key = 0;
        close(server.listener);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ittg_command_server_offer(const char *name, int descriptor, uint64_t run_id,
                               char ***environment)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);

    if (!server.offers)
        start_locked(run_id);
    g_array_append_val(server.offers, ((struct offer){name, descriptor}));

    g_autofree char *key = g_strdup_printf("%" G_GINT64_MODIFIER "x", server.route.key);
    g_autofree char *filters = g_strdup_printf("%" G_GINT64_FORMAT, server.route.seccomp_filters);
    *environment = g_environ_setenv(*environment, ITTG_RUN_KEY_VARIABLE, key, true);
    *environment = g_environ_setenv(*environment, ITTG_SECCOMP_FILTERS_VARIABLE, filters, true);
    /* It would lead to a command around this one. */
    *environment = g_environ_unsetenv(*environment, ITTG_CONNECTION_VARIABLE);
}

void ittg_command_server_withdraw(int descriptor)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);

    for (guint i = server.offers->len; i-- > 0;) {
        if (g_array_index(server.offers, struct offer, i).descriptor == descriptor)
            g_array_remove_index(server.offers, i);
    }
}

GArray *ittg_command_server_list_absent(void)
{
    /* Once a request of our own has been refused, all that came before it has been read. */
    ittg_command_socket_ask(&server.route, "", LONGEST_CATCH_UP_S);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server.lock);
    return g_array_copy(server.absent);
}
