#include "runtime/guest.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void write_without_signals(const char *line, size_t length)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ittg_warn(const char *format, ...)
{
    ITTG_AS_GUEST;
    char line[1024] = "itt-trace: ";
    size_t length = strlen(line);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof(line) - length, format, arguments);
    va_end(arguments);

    for (; line[length]; length++) {
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    }
    line[length] = '\n';
    write_without_signals(line, length + 1);
}

struct ittg_signal_hold ittg_signals_hold(bool wanted)
{
    struct ittg_signal_hold hold = {.held = wanted};
    sigset_t all;

    if (wanted) {
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &hold.before);
    }
    return hold;
}

void ittg_signals_release(const struct ittg_signal_hold *hold)
{
    if (hold->held)
        pthread_sigmask(SIG_SETMASK, &hold->before, NULL);
}
