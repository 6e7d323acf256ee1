#include "cpu_perf/host/watcher/system_call.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define MAX_NUMBER 1023

static const char *const native_names[] = {
#include "native_calls.inc"
};

static const char *const names_for_32_bits[] = {
#include "32bit_calls.inc"
};

enum subject {
    NOTHING,
    DESCRIPTOR,      /* The first argument. */
    PATH,            /* The same. */
    PATH_IN_FOLDER,  /* The first two. */
    FUTEX,           /* The same. */
    COUNT_IS_FIRST,  /* Of descriptors. With none, the call is a sleep. */
    COUNT_IS_SECOND, /* The same. */
};

static const struct call_family {
    enum ittg_wait_kind kind;
    enum subject subject;
    const char *names; /* Each has a space on either side. */
} families[] = {
    {ITTG_WAIT_FUTEX, FUTEX, " futex futex_time64 "},
    {ITTG_WAIT_FUTEX, NOTHING, " futex_wait futex_waitv "},
    {ITTG_WAIT_FILE_READ, DESCRIPTOR,
     " read readv pread64 preadv preadv2 readahead getdents getdents64 "},
    {ITTG_WAIT_FILE_WRITE, DESCRIPTOR,
     " write writev pwrite64 pwritev pwritev2 fallocate ftruncate ftruncate64 "},
    {ITTG_WAIT_FILE_SYNC, DESCRIPTOR, " fsync fdatasync sync_file_range syncfs "},
    {ITTG_WAIT_FILE_SYNC, NOTHING, " sync msync "},
    {ITTG_WAIT_FILE_OPEN, PATH, " open creat "},
    {ITTG_WAIT_FILE_OPEN, PATH_IN_FOLDER, " openat openat2 "},
    {ITTG_WAIT_SOCKET, NOTHING,
     " recvfrom recvmsg recvmmsg sendto sendmsg sendmmsg accept accept4 connect socketcall "},
    {ITTG_WAIT_SLEEP, NOTHING, " nanosleep clock_nanosleep clock_nanosleep_time64 "},
    {ITTG_WAIT_JOIN, NOTHING, " wait4 waitid waitpid "},
    {ITTG_WAIT_SEMAPHORE, NOTHING, " semop semtimedop semtimedop_time64 "},
    {ITTG_WAIT_UNKNOWN, COUNT_IS_FIRST, " select _newselect pselect6 pselect6_time64 "},
    {ITTG_WAIT_UNKNOWN, COUNT_IS_SECOND, " poll ppoll ppoll_time64 "},
    {ITTG_WAIT_UNKNOWN, NOTHING, NULL},
};

/* The kernel stops at the first page that it cannot read, and tells how far it came. */
size_t ittg_remote_memory_read(pid_t pid, uint64_t address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size}, remote = {(void *)(uintptr_t)address, size};
    ssize_t length = process_vm_readv(pid, &local, 1, &remote, 1, 0);

    return (size_t)MAX(length, 0);
}

char *ittg_file_name_to_show(pid_t pid, const char *path)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *folder = g_file_read_link(link, NULL);
    bool is_inside = folder && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';

    return g_strdup(is_inside ? path + strlen(folder) + 1 : path);
}

static char *name_of_call(long number, uint32_t word_size)
{
    const char *const *names = word_size == sizeof(void *) ? native_names : names_for_32_bits;
    const char *name = number <= MAX_NUMBER ? names[number] : NULL;

    return name ? g_strdup(name) : g_strdup_printf("system call %ld", number);
}

static const struct call_family *family_of(const char *name)
{
    g_autofree char *spaced = g_strconcat(" ", name, " ", NULL);
    const struct call_family *family = families;

    while (family->names && !strstr(family->names, spaced))
        family++;
    return family;
}

static char *descriptor_link(pid_t pid, int descriptor)
{
    return descriptor == AT_FDCWD ? g_strdup_printf("/proc/%d/cwd", pid)
                                  : g_strdup_printf("/proc/%d/fd/%d", pid, descriptor);
}

static void explain_descriptor(pid_t pid, int descriptor, struct ittg_blocked_in *in)
{
    g_autofree char *link = descriptor_link(pid, descriptor);
    g_autofree char *path = g_file_read_link(link, NULL);
    struct statx status;

    /* The file's server may be the very thing that does not answer. */
    if (!path || statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
        return;
    if (*path == '/')
        in->name = ittg_file_name_to_show(pid, path);
    if (S_ISFIFO(status.stx_mode))
        in->kind = ITTG_WAIT_PIPE;
    else if (S_ISSOCK(status.stx_mode))
        in->kind = ITTG_WAIT_SOCKET;
    else if (strcmp(path, "anon_inode:[eventfd]") == 0)
        in->kind = ITTG_WAIT_EVENT;
    else if (strcmp(path, "anon_inode:[timerfd]") == 0)
        in->kind = ITTG_WAIT_SLEEP;
    else if (!in->name)
        in->kind = ITTG_WAIT_UNKNOWN;
}

static char *read_path(pid_t pid, int folder, uint64_t address)
{
    char path[PATH_MAX];
    size_t size = ittg_remote_memory_read(pid, address, path, sizeof(path));
    g_autofree char *link = descriptor_link(pid, folder);
    g_autofree char *base = g_file_read_link(link, NULL);

    if (!memchr(path, '\0', size) || (*path != '/' && (!base || *base != '/')))
        return NULL;
    g_autofree char *whole = g_canonicalize_filename(path, *path == '/' ? "/" : base);
    return ittg_file_name_to_show(pid, whole);
}

void ittg_system_call_explain(pid_t pid, const struct ittg_system_call *call,
                              struct ittg_blocked_in *in)
{
    g_autofree char *name = name_of_call(call->number, in->word_size);
    const struct call_family *family = family_of(name);
    const uint64_t *arguments = call->arguments;

    in->kind = family->kind;
    switch (family->subject) {
    case NOTHING:
        break;
    case DESCRIPTOR:
        explain_descriptor(pid, (int)arguments[0], in);
        break;
    case PATH:
        in->name = read_path(pid, AT_FDCWD, arguments[0]);
        break;
    case PATH_IN_FOLDER:
        in->name = read_path(pid, (int)arguments[0], arguments[1]);
        break;
    case FUTEX:
        in->object = arguments[1] & FUTEX_PRIVATE_FLAG ? arguments[0] : 0;
        in->futex.address = arguments[0];
        in->futex.value = (uint32_t)arguments[2];
        break;
    case COUNT_IS_FIRST:
    case COUNT_IS_SECOND:
        if ((int)arguments[family->subject == COUNT_IS_SECOND] == 0)
            in->kind = ITTG_WAIT_SLEEP;
        break;
    }
    if (in->kind == ITTG_WAIT_UNKNOWN)
        in->name = g_steal_pointer(&name);
}
