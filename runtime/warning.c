#include "runtime/warning.h"

#include "runtime/fd_table.h"
#include "util/guest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat first_stderr;
static bool knows_stderr; /* The constructors of a program's libraries run before a preload's. */

/* This runs before the other constructors, which may warn. */
__attribute__((constructor(101))) static void note_stderr(void)
{
    ITTG_AS_GUEST;
    fstat(STDERR_FILENO, &first_stderr);
    __atomic_store_n(&knows_stderr, true, __ATOMIC_RELEASE);
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* The program may have closed stderr, and been given its number for a file of its own. But a file
 * that stdout shares is a log, and no such accident. */
static bool has_stderr(void)
{
    struct stat now, output;
    return fstat(STDERR_FILENO, &now) == 0 &&
           (!__atomic_load_n(&knows_stderr, __ATOMIC_ACQUIRE) ||
            is_same_file(&now, &first_stderr) ||
            (fstat(STDOUT_FILENO, &output) == 0 && is_same_file(&now, &output)));
}

static void write_without_signals(void *line)
{
    if (!has_stderr())
        return;

    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (write(STDERR_FILENO, line, strlen(line)) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ittg_warning_print(const char *format, ...)
{
    ITTG_AS_GUEST;
    char line[1024] = "itt-trace: ";
    size_t length = strlen(line);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof(line) - length - 1, format, arguments);
    va_end(arguments);

    for (; line[length]; length++) {
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    }
    line[length] = '\n';
    ittg_fd_table_run_shared(write_without_signals, line);
}
