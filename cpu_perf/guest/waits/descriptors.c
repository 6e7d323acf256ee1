/* The system calls here are bare, since libc's wrappers are cancellation points, and since
 * ThreadSanitizer would take them for the program's use of the descriptor. */
#include "cpu_perf/guest/waits/descriptors.h"

#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/waits/ring.h"
#include "util/proc_number.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define SLOTS 8192u /* Proton's esync has thousands of descriptors. */
#define DRM_MAJOR 226u
#define PATH_SIZE 48u

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

/* By number, modulo SLOTS. */
static struct known_descriptor {
    ittg_aligned_u64 incoming, outgoing;
    uint32_t serial; /* Zero while it is empty, and FILLING while it is written. */
    int number;
    uint32_t type;
} slots[SLOTS];

#define FILLING UINT32_MAX

static uint32_t last_serial;
static uint32_t slots_used;

static const char *proc_path(char *path, const char *folder, int number)
{
    char *start = path + PATH_SIZE;
    size_t length = 0;

    *--start = '\0';
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    while (((const volatile char *)folder)[length])
        length++;
    while (length)
        *--start = ((const volatile char *)folder)[--length];
    return start;
}

static uint32_t read_link(int number, char *target, size_t size)
{
    char path[PATH_SIZE];
    long length =
        syscall(SYS_readlinkat, AT_FDCWD, proc_path(path, "/proc/self/fd/", number), target, size);
    return length > 0 ? (uint32_t)length : 0;
}

static bool read_status(int number, struct statx *status)
{
    return syscall(SYS_statx, number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                   STATX_TYPE | STATX_INO, status) == 0;
}

/* ---- Sockets ---- */

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in ip4;
        struct sockaddr_in6 ip6;
    };
    socklen_t size;
};

static void read_address(long call, int number, struct address *address)
{
    address->size = sizeof(address->local);
    if (syscall(call, number, &address->any, &address->size) != 0) {
        address->any.sa_family = AF_UNSPEC;
        address->size = 0;
    }
}

/* An abstract name starts with a zero, and is as long as it was given. */
static uint32_t path_length(const struct address *address)
{
    const char *path = address->local.sun_path;
    uint32_t start = offsetof(struct sockaddr_un, sun_path), length = 1;

    if (address->any.sa_family != AF_UNIX || address->size <= start)
        return 0;
    while (start + length < MIN(address->size, sizeof(address->local)) && path[length])
        length++;
    return length;
}

/* The port alone stands for an address on the network: only this machine's can be woken by a hook,
 * and its two ends may spell the host in different ways. Zero if there is no address. */
static uint64_t key_of(const struct address *address)
{
    uint64_t key = 0;

    if (address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6)
        return address->ip4.sin_port;
    for (uint32_t i = 0, length = path_length(address); i < length; i++)
        key = ittg_key_mix(key + 1, (uint8_t)address->local.sun_path[i]);
    return key;
}

/* The kernel tells the server's end of a local socket only which process connected. */
static uint64_t key_of_client(int number, bool is_ours)
{
    struct ucred peer = {.pid = (pid_t)ittg_rings_pid()};
    socklen_t size = sizeof(peer);

    if (!is_ours)
        syscall(SYS_getsockopt, number, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return (uint64_t)peer.pid;
}

static ittg_aligned_u64 *pair_of(uint32_t inode)
{
    return &ittg_wait_shm->socket_pairs[inode % ITTG_SOCKET_PAIR_SLOTS];
}

__attribute__((noinline)) static void describe_socket(struct ittg_descriptor *descriptor,
                                                      uint32_t inode)
{
    uint64_t pair = LOAD(*pair_of(inode)), here = inode, there = (uint32_t)pair;

    if (pair >> 32 != inode) {
        struct address address;
        read_address(SYS_getsockname, descriptor->number, &address);
        here = key_of(&address);
        read_address(SYS_getpeername, descriptor->number, &address);
        there = key_of(&address);
        if (address.any.sa_family == AF_UNIX && !here != !there)
            *(here ? &there : &here) = key_of_client(descriptor->number, !here);
    }
    descriptor->type = ITTG_DESCRIPTOR_SOCKET;
    descriptor->incoming = ittg_key_mix(ittg_key_mix(ITTG_KEY_SOCKET, here ?: inode), there);
    descriptor->outgoing = there ? ittg_key_mix(ittg_key_mix(ITTG_KEY_SOCKET, there), here) : 0;
}

void ittg_descriptors_pair(const int *numbers)
{
    ITTG_OWN_CALLS(calls);
    struct statx status;
    uint32_t inodes[2];

    for (size_t i = 0; i < 2; i++) {
        ittg_descriptor_forget(numbers[i]);
        if (!calls.are_allowed || !read_status(numbers[i], &status))
            return;
        inodes[i] = (uint32_t)status.stx_ino;
    }
    for (size_t i = 0; i < 2; i++)
        STORE(*pair_of(inodes[i]), (uint64_t)inodes[i] << 32 | inodes[!i]);
}

static uint32_t name_socket(int number, char *name)
{
    struct address address;

    read_address(SYS_getpeername, number, &address);
    if (!path_length(&address))
        read_address(SYS_getsockname, number, &address);
    uint32_t length = path_length(&address);
    for (uint32_t i = 0; i < length; i++)
        name[i] = address.local.sun_path[i] ?: '@';
    return length;
}

/* ---- Other descriptors ---- */

static bool is_text(const char *text, uint32_t length, const char *wanted)
{
    uint32_t same = 0;

    while (same < length && wanted[same] && text[same] == wanted[same])
        same++;
    return !wanted[same];
}

/* These all share one inode. */
__attribute__((noinline)) static void describe_anonymous(struct ittg_descriptor *descriptor)
{
    char text[PATH_SIZE];
    uint32_t length = read_link(descriptor->number, text, sizeof(text));

    if (is_text(text, length, "anon_inode:[eventfd]")) {
        int64_t id = ittg_read_proc_number(
            proc_path(text, "/proc/self/fdinfo/", descriptor->number), "eventfd-id:");
        uint64_t in_process = (uint64_t)ittg_rings_pid() << 32 | (uint32_t)descriptor->number;
        descriptor->type = ITTG_DESCRIPTOR_EVENT;
        descriptor->incoming = descriptor->outgoing =
            ittg_key_mix(ITTG_KEY_EVENTFD, id >= 0 ? (uint64_t)id : in_process);
    } else if (is_text(text, length, "anon_inode:[timerfd]")) {
        descriptor->type = ITTG_DESCRIPTOR_TIMER;
    } else if (is_text(text, length, "anon_inode:sync_file") || is_text(text, length, "/dmabuf:")) {
        descriptor->type = ITTG_DESCRIPTOR_GPU_FENCE;
    }
}

/* Returns the file's mode, or -1. Its large buffer is off the stack before the next one is needed.
 */
__attribute__((noinline)) static int describe_inode(struct ittg_descriptor *descriptor,
                                                    uint32_t *inode)
{
    struct statx status;
    if (!read_status(descriptor->number, &status))
        return -1;

    uint64_t device = (uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor;
    *inode = (uint32_t)status.stx_ino;
    if (S_ISCHR(status.stx_mode))
        descriptor->type =
            status.stx_rdev_major == DRM_MAJOR ? ITTG_DESCRIPTOR_DRM : ITTG_DESCRIPTOR_DEVICE;
    else if (S_ISFIFO(status.stx_mode))
        descriptor->type = ITTG_DESCRIPTOR_PIPE;
    else if (status.stx_mode & S_IFMT)
        descriptor->type = ITTG_DESCRIPTOR_FILE;
    if (descriptor->type != ITTG_DESCRIPTOR_UNKNOWN)
        descriptor->incoming = descriptor->outgoing =
            ittg_key_mix(ittg_key_mix(ITTG_KEY_INODE, device), status.stx_ino);
    return status.stx_mode;
}

static bool describe(struct ittg_descriptor *descriptor)
{
    ITTG_OWN_CALLS(calls);
    uint32_t inode;
    int mode = calls.are_allowed ? describe_inode(descriptor, &inode) : -1;

    if (mode < 0)
        return false;
    if (S_ISSOCK(mode))
        describe_socket(descriptor, inode);
    else if (!(mode & S_IFMT))
        describe_anonymous(descriptor);
    return true;
}

uint32_t ittg_descriptor_name(const struct ittg_descriptor *descriptor, char *name)
{
    ITTG_OWN_CALLS(calls);

    if (!calls.are_allowed)
        return 0;
    if (descriptor->type == ITTG_DESCRIPTOR_SOCKET)
        return name_socket(descriptor->number, name);
    uint32_t length = read_link(descriptor->number, name, ITTG_WAIT_NAME_SIZE);
    return length && name[0] == '/' ? length : 0;
}

/* ---- The table ---- */

bool ittg_descriptor_recall(int number, struct ittg_descriptor *descriptor)
{
    struct known_descriptor *slot = &slots[(uint32_t)number % SLOTS];
    uint32_t serial = __atomic_load_n(&slot->serial, __ATOMIC_ACQUIRE);

    *descriptor = (struct ittg_descriptor){LOAD(slot->incoming), LOAD(slot->outgoing), serial,
                                           LOAD(slot->number), LOAD(slot->type)};
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return serial && serial != FILLING && descriptor->number == number &&
           LOAD(slot->serial) == serial;
}

/* The slot is taken before the kernel is asked, so that a close meanwhile leaves it empty. */
struct ittg_descriptor ittg_descriptor_find(int number)
{
    struct ittg_descriptor descriptor;
    if (ittg_descriptor_recall(number, &descriptor))
        return descriptor;

    descriptor = (struct ittg_descriptor){.number = number};
    if (number < 0)
        return descriptor;
    uint32_t index = (uint32_t)number % SLOTS, filling = FILLING;
    struct known_descriptor *slot = &slots[index];
    bool has_slot = __atomic_exchange_n(&slot->serial, FILLING, __ATOMIC_ACQ_REL) != FILLING;
    if (describe(&descriptor))
        descriptor.serial = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);
    if (has_slot) {
        if (LOAD(slots_used) <= index)
            STORE(slots_used, index + 1);
        STORE(slot->incoming, descriptor.incoming);
        STORE(slot->outgoing, descriptor.outgoing);
        STORE(slot->number, number);
        STORE(slot->type, descriptor.type);
        __atomic_compare_exchange_n(&slot->serial, &filling, descriptor.serial, false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
    return descriptor;
}

/* Programs close every number up to their limit, which must not touch the whole table. */
void ittg_descriptor_forget(int number)
{
    struct known_descriptor *slot = &slots[(uint32_t)number % SLOTS];

    if (ittg_hooks_record() && LOAD(slot->serial))
        STORE(slot->serial, 0);
}

void ittg_descriptors_forget_from(unsigned first)
{
    for (uint32_t i = first < SLOTS ? first : 0; i < LOAD(slots_used); i++)
        ittg_descriptor_forget((int)i);
}
