#include "capture/seccomp.h"

#include "util/proc_number.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A process cannot read its filters. But Flatpak, which marks its sandboxes with this file, adds
 * exactly one, and that refuses a list of calls with an error and never kills for one. */
static bool is_in_flatpak(void)
{
    struct stat status;
    return stat("/.flatpak-info", &status) == 0;
}

int64_t ittg_seccomp_filters_count(void)
{
    int64_t count = ittg_read_proc_number("/proc/self/status", "\nSeccomp_filters:");
    if (count < 0) /* Linux before 5.9 gives only the mode. */
        return ittg_read_proc_number("/proc/self/status", "\nSeccomp:");
    return count - (count && is_in_flatpak());
}

int64_t ittg_seccomp_filters_of_command(void)
{
    return strtol(secure_getenv(ITTG_SECCOMP_FILTERS_VARIABLE) ?: "0", NULL, 10);
}

bool ittg_seccomp_filters_were_added(void)
{
    int64_t own = ittg_seccomp_filters_count(), commands = ittg_seccomp_filters_of_command();

    return own < 0 ? commands >= 0 : own > commands;
}
