/*
 * GLib has no hook for a failed allocation. After a large one it logs an error. After a small one
 * there is no memory for the message either, and it just aborts.
 */
#include "cli/out_of_memory.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Before malloc gives up on a small block, it has tried to map this much. */
#define MALLOC_FALLBACK_SIZE (1 << 20)

static char message[256];
static int exit_status;
static volatile sig_atomic_t allocation_failed;

void ittg_out_of_memory_check(void)
{
    if (!allocation_failed && mmap(NULL, MALLOC_FALLBACK_SIZE, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        return;
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, strlen(message));
    _exit(exit_status);
}

static void on_abort(int signal_number)
{
    ittg_out_of_memory_check();
    raise(signal_number);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *text, void *data)
{
    if (strstr(text, "failed to allocate")) {
        allocation_failed = true;
        abort();
    }
    g_log_default_handler(domain, level, text, data);
}

void ittg_out_of_memory_install(const char *program, int status)
{
    struct sigaction before;

    g_snprintf(message, sizeof(message),
               "%s: out of memory: the capture is too large for the memory at hand. Free some or "
               "raise `ulimit -v`, or record less with --duration, --domains or --ring.\n",
               program);
    exit_status = status;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    if (sigaction(SIGABRT, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_RESETHAND},
                  NULL);
}
