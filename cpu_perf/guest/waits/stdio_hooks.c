/* libc's streams read and write through its inner functions, which no hook sees. So their own calls
 * are timed, when the stream's buffer cannot serve them. */
#include "cpu_perf/guest/waits/transfer.h"

#include <dirent.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments come with their own.

/* Another thread may be using the stream. A wrong answer only times a call too many or too few. */
#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

static int number_of(FILE *stream)
{
    return stream ? PEEK(stream->_fileno) : -1;
}

static bool lacks(FILE *stream, size_t size)
{
    return (size_t)(PEEK(stream->_IO_read_end) - PEEK(stream->_IO_read_ptr)) < size;
}

/* A stream that is flushed at each line, or at once, has no room by this measure. */
static bool lacks_room(FILE *stream, size_t size)
{
    return PEEK(stream->_IO_write_end) - PEEK(stream->_IO_write_ptr) < (ptrdiff_t)size;
}

static bool has_output(FILE *stream)
{
    return stream && PEEK(stream->_IO_write_ptr) > PEEK(stream->_IO_write_base);
}

#define TRANSFER(type, name, parameters, arguments, may_block, kind)        \
    ITTG_HOOK(type, name, parameters)                                       \
    {                                                                       \
        if (!ittg_hooks_record() || !s || !(may_block) || number_of(s) < 0) \
            return ITTG_NEXT(name) arguments;                               \
        struct ittg_transfer transfer;                                      \
        ittg_transfer_begin(&transfer, ITTG_HOOK_SITE, number_of(s), kind); \
        type result = ITTG_NEXT(name) arguments;                            \
        ittg_transfer_end(&transfer, false);                                \
        return result;                                                      \
    }

#define READ(type, name, parameters, arguments, size) \
    TRANSFER(type, name, parameters, arguments, lacks(s, size), ITTG_WAIT_FILE_READ)
#define WRITE(type, name, parameters, arguments, may_block) \
    TRANSFER(type, name, parameters, arguments, may_block, ITTG_WAIT_FILE_WRITE)

#define OPEN(name)                                                                          \
    ITTG_HOOK(FILE *, name, (const char *path, const char *mode))                           \
    {                                                                                       \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, ITTG_WAIT_FILE_OPEN); \
        FILE *stream = ITTG_NEXT(name)(path, mode);                                         \
        ittg_transfer_end_open(&wait, number_of(stream));                                   \
        return stream;                                                                      \
    }

/* These close the descriptor through an inner function. */
#define CLOSE(type, name, parameters, arguments, descriptor)  \
    ITTG_HOOK(type, name, parameters)                         \
    {                                                         \
        int number = ittg_hooks_record() ? (descriptor) : -1; \
        type result = ITTG_NEXT(name) arguments;              \
        ittg_descriptor_forget(number);                       \
        return result;                                        \
    }

/* A line's length is not known beforehand, but few are longer than this. */
#define LINE 256u

// clang-format off
READ(size_t, fread, (void *b, size_t z, size_t n, FILE *s), (b, z, n, s), z * n)
READ(size_t, fread_unlocked, (void *b, size_t z, size_t n, FILE *s), (b, z, n, s), z * n)
READ(size_t, __fread_chk, (void *b, size_t r, size_t z, size_t n, FILE *s), (b, r, z, n, s), z * n)
READ(size_t, __fread_unlocked_chk, (void *b, size_t r, size_t z, size_t n, FILE *s),
     (b, r, z, n, s), z * n)
READ(char *, fgets, (char *b, int n, FILE *s), (b, n, s), LINE)
READ(char *, fgets_unlocked, (char *b, int n, FILE *s), (b, n, s), LINE)
READ(char *, __fgets_chk, (char *b, size_t r, int n, FILE *s), (b, r, n, s), LINE)
READ(ssize_t, getline, (char **b, size_t *n, FILE *s), (b, n, s), LINE)
READ(ssize_t, getdelim, (char **b, size_t *n, int c, FILE *s), (b, n, c, s), LINE)
READ(ssize_t, __getdelim, (char **b, size_t *n, int c, FILE *s), (b, n, c, s), LINE)
READ(int, fgetc, (FILE *s), (s), 1)
READ(int, getc, (FILE *s), (s), 1)
READ(int, __uflow, (FILE *s), (s), 1)

WRITE(size_t, fwrite, (const void *b, size_t z, size_t n, FILE *s), (b, z, n, s),
      lacks_room(s, z * n))
WRITE(size_t, fwrite_unlocked, (const void *b, size_t z, size_t n, FILE *s), (b, z, n, s),
      lacks_room(s, z * n))
WRITE(int, fputs, (const char *b, FILE *s), (b, s), lacks_room(s, LINE))
WRITE(int, fflush, (FILE *s), (s), has_output(s))
WRITE(int, fflush_unlocked, (FILE *s), (s), has_output(s))

OPEN(fopen)
OPEN(fopen64)
CLOSE(int, fclose, (FILE *s), (s), number_of(s))
CLOSE(int, pclose, (FILE *s), (s), number_of(s))
CLOSE(FILE *, freopen, (const char *p, const char *m, FILE *s), (p, m, s), number_of(s))
CLOSE(FILE *, freopen64, (const char *p, const char *m, FILE *s), (p, m, s), number_of(s))
CLOSE(int, closedir, (DIR *folder), (folder), folder ? dirfd(folder) : -1)
// clang-format on

// NOLINTEND(bugprone-macro-parentheses)
