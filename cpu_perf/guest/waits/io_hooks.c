/* Calls that open, read, write and close descriptors. Wine waits for its server with these, and
 * Proton's esync for its eventfds. */
#include "cpu_perf/guest/waits/transfer.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/types.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

#define TRANSFER(type, name, parameters, arguments, kind)        \
    ITTG_HOOK(type, name, parameters)                            \
    {                                                            \
        struct ittg_transfer transfer;                           \
        ittg_transfer_begin(&transfer, ITTG_HOOK_SITE, d, kind); \
        type result = ITTG_NEXT(name) arguments;                 \
        ittg_transfer_end(&transfer, result < 0);                \
        return result;                                           \
    }

#define READ(name, parameters, arguments) \
    TRANSFER(ssize_t, name, parameters, arguments, ITTG_WAIT_FILE_READ)
#define WRITE(name, parameters, arguments) \
    TRANSFER(ssize_t, name, parameters, arguments, ITTG_WAIT_FILE_WRITE)

#define OPEN(name, parameters, arguments)                                                   \
    ITTG_HOOK(int, name, parameters)                                                        \
    {                                                                                       \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_FILE_OPEN); \
        int result = ITTG_NEXT(name) arguments;                                             \
        ittg_transfer_end_open(&wait, result);                                              \
        return result;                                                                      \
    }

#define OPEN_WITH_MODE(name, parameters, arguments)                                         \
    ITTG_HOOK(int, name, (ITTG_UNPACK parameters, ...))                                     \
    {                                                                                       \
        long mode = 0;                                                                      \
        if (f & O_CREAT || (f & O_TMPFILE) == O_TMPFILE)                                    \
            ITTG_READ_ARGUMENTS(f, &mode, 1);                                               \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_FILE_OPEN); \
        int result = ITTG_NEXT(name)(ITTG_UNPACK arguments, (mode_t)mode);                  \
        ittg_transfer_end_open(&wait, result);                                              \
        return result;                                                                      \
    }

/* After the call, the number `d` leads somewhere else. */
#define REPLACE(name, parameters, arguments)    \
    ITTG_HOOK(int, name, parameters)            \
    {                                           \
        int result = ITTG_NEXT(name) arguments; \
        ittg_descriptor_forget(d);              \
        return result;                          \
    }

// clang-format off
READ(read, (int d, void *b, size_t n), (d, b, n))
READ(__read_chk, (int d, void *b, size_t n, size_t room), (d, b, n, room))
READ(pread, (int d, void *b, size_t n, long at), (d, b, n, at))
READ(pread64, (int d, void *b, size_t n, int64_t at), (d, b, n, at))
READ(__pread_chk, (int d, void *b, size_t n, long at, size_t room), (d, b, n, at, room))
READ(__pread64_chk, (int d, void *b, size_t n, int64_t at, size_t room), (d, b, n, at, room))
READ(readv, (int d, void *v, int n), (d, v, n))
READ(preadv, (int d, void *v, int n, long at), (d, v, n, at))
READ(preadv64, (int d, void *v, int n, int64_t at), (d, v, n, at))
READ(preadv2, (int d, void *v, int n, long at, int f), (d, v, n, at, f))
READ(preadv64v2, (int d, void *v, int n, int64_t at, int f), (d, v, n, at, f))
READ(recv, (int d, void *b, size_t n, int f), (d, b, n, f))
READ(__recv_chk, (int d, void *b, size_t n, size_t room, int f), (d, b, n, room, f))
READ(recvfrom, (int d, void *b, size_t n, int f, void *a, void *s), (d, b, n, f, a, s))
READ(__recvfrom_chk, (int d, void *b, size_t n, size_t room, int f, void *a, void *s),
     (d, b, n, room, f, a, s))
READ(recvmsg, (int d, void *m, int f), (d, m, f))
TRANSFER(int, recvmmsg, (int d, void *m, unsigned n, int f, void *t), (d, m, n, f, t),
         ITTG_WAIT_FILE_READ)
TRANSFER(int, accept, (int d, void *a, void *s), (d, a, s), ITTG_WAIT_FILE_READ)
TRANSFER(int, accept4, (int d, void *a, void *s, int f), (d, a, s, f), ITTG_WAIT_FILE_READ)
TRANSFER(int, eventfd_read, (int d, uint64_t *v), (d, v), ITTG_WAIT_FILE_READ)

WRITE(write, (int d, const void *b, size_t n), (d, b, n))
WRITE(pwrite, (int d, const void *b, size_t n, long at), (d, b, n, at))
WRITE(pwrite64, (int d, const void *b, size_t n, int64_t at), (d, b, n, at))
WRITE(writev, (int d, const void *v, int n), (d, v, n))
WRITE(pwritev, (int d, const void *v, int n, long at), (d, v, n, at))
WRITE(pwritev64, (int d, const void *v, int n, int64_t at), (d, v, n, at))
WRITE(pwritev2, (int d, const void *v, int n, long at, int f), (d, v, n, at, f))
WRITE(pwritev64v2, (int d, const void *v, int n, int64_t at, int f), (d, v, n, at, f))
WRITE(send, (int d, const void *b, size_t n, int f), (d, b, n, f))
WRITE(sendto, (int d, const void *b, size_t n, int f, const void *a, unsigned s), (d, b, n, f, a, s))
WRITE(sendmsg, (int d, const void *m, int f), (d, m, f))
TRANSFER(int, sendmmsg, (int d, void *m, unsigned n, int f), (d, m, n, f), ITTG_WAIT_FILE_WRITE)
TRANSFER(int, eventfd_write, (int d, uint64_t v), (d, v), ITTG_WAIT_FILE_WRITE)

TRANSFER(int, fsync, (int d), (d), ITTG_WAIT_FILE_SYNC)
TRANSFER(int, fdatasync, (int d), (d), ITTG_WAIT_FILE_SYNC)
TRANSFER(int, syncfs, (int d), (d), ITTG_WAIT_FILE_SYNC)
TRANSFER(int, sync_file_range, (int d, int64_t at, int64_t n, unsigned f), (d, at, n, f),
         ITTG_WAIT_FILE_SYNC)

OPEN_WITH_MODE(open, (const char *p, int f), (p, f))
OPEN_WITH_MODE(open64, (const char *p, int f), (p, f))
OPEN_WITH_MODE(openat, (int in, const char *p, int f), (in, p, f))
OPEN_WITH_MODE(openat64, (int in, const char *p, int f), (in, p, f))
OPEN(__open_2, (const char *p, int f), (p, f))
OPEN(__open64_2, (const char *p, int f), (p, f))
OPEN(__openat_2, (int in, const char *p, int f), (in, p, f))
OPEN(__openat64_2, (int in, const char *p, int f), (in, p, f))
OPEN(creat, (const char *p, mode_t m), (p, m))
OPEN(creat64, (const char *p, mode_t m), (p, m))

REPLACE(dup2, (int from, int d), (from, d))
REPLACE(dup3, (int from, int d, int f), (from, d, f))
REPLACE(bind, (int d, const void *a, unsigned s), (d, a, s))

#ifdef ITTG_HAS_TIME64_NAMES
READ(__recvmsg64, (int d, void *m, int f), (d, m, f))
WRITE(__sendmsg64, (int d, const void *m, int f), (d, m, f))
#endif
// clang-format on

/* A socket has no peer, and so no name, until this returns. */
ITTG_HOOK(int, connect, (int number, const void *address, unsigned size))
{
    struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_SOCKET);
    int result = ITTG_NEXT(connect)(number, address, size);

    ittg_descriptor_forget(number);
    if (ittg_wait_end(&wait))
        ittg_transfer_record_ready(&wait, number, false);
    return result;
}

ITTG_HOOK(int, socketpair, (int domain, int type, int protocol, int *numbers))
{
    int result = ITTG_NEXT(socketpair)(domain, type, protocol, numbers);

    if (result == 0 && ittg_hooks_record())
        ittg_descriptors_pair(numbers);
    return result;
}

/* Another thread may be given the number before this returns, so it is forgotten twice. */
ITTG_HOOK(int, close, (int number))
{
    ittg_transfer_before_close(number);
    ittg_descriptor_forget(number);
    int result = ITTG_NEXT(close)(number);
    ittg_descriptor_forget(number);
    return result;
}

#if __GLIBC_PREREQ(2, 34)
ITTG_HOOK(int, close_range, (unsigned first, unsigned last, int flags))
{
    int result = ITTG_NEXT(close_range)(first, last, flags);

    ittg_descriptors_forget_from(first);
    return result;
}

ITTG_HOOK(void, closefrom, (int first))
{
    ITTG_NEXT(closefrom)(first);
    ittg_descriptors_forget_from((unsigned)MAX(first, 0));
}
#endif

// NOLINTEND(bugprone-macro-parentheses)
