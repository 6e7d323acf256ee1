/* GLib offers no hook for this. It logs an error and traps, or just aborts if there is no memory
 * for the message either; other libraries may use the null pointer. All leave ENOMEM in errno. */
#include "analysis/out_of_memory.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static char message[256];
static int exit_status;

void ittg_exit_if_out_of_memory(void)
{
    if (errno != ENOMEM)
        return;
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, strlen(message));
    _exit(exit_status);
}

static void exit_or_die(int signal_number)
{
    ittg_exit_if_out_of_memory();
    raise(signal_number);
}

static void log_error(const char *domain, GLogLevelFlags level, const char *text, void *data)
{
    if (strstr(text, "failed to allocate")) {
        errno = ENOMEM;
        abort();
    }
    g_log_default_handler(domain, level, text, data);
}

void ittg_refuse_when_out_of_memory(const char *program, int status)
{
    static const int signals[] = {SIGABRT, SIGTRAP, SIGSEGV};
    const struct sigaction action = {.sa_handler = exit_or_die, .sa_flags = SA_RESETHAND};

    g_snprintf(message, sizeof(message),
               "%s: out of memory: the capture is too large for the memory at hand. Free some or "
               "raise `ulimit -v`, or record less with --duration, --domains or --ring.\n",
               program);
    exit_status = status;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, log_error, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}
