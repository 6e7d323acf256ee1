#include "runtime/system.h"

#include "capture/checksum.h"
#include "util/guest.h"
#include "util/time.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* proc(5): starttime is field 22 of stat, and field 2, the name, ends at the last ')'. */
#define FIELDS_FROM_NAME_TO_START_TIME 20

void ittg_system_read_file(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, text, size - 1);
        close(descriptor);
    }
    text[length > 0 ? length : 0] = '\0';
}

static uint64_t start_time(void)
{
    char status[512];
    ittg_system_read_file("/proc/self/stat", status, sizeof(status));
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++)
        field = strchr(field + 1, ' ');
    /* Without /proc an exec cannot be recognised, but two processes must still differ. */
    return field ? strtoull(field, NULL, 10) : ittg_monotonic_ns();
}

uint64_t ittg_system_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

uint64_t ittg_system_process_identity(void)
{
    struct {
        uint64_t pid, pid_namespace, start_time;
        char boot[40];
    } facts = {.pid = (uint64_t)getpid(),
               .pid_namespace = ittg_system_pid_namespace(),
               .start_time = start_time()};

    ittg_system_read_file("/proc/sys/kernel/random/boot_id", facts.boot, sizeof(facts.boot));
    return ittg_checksum(0, &facts, sizeof(facts)) | 1;
}

static int first_seccomp_mode;
static bool knows_seccomp_mode;

__attribute__((constructor(101))) static void note_seccomp_mode(void)
{
    ITTG_AS_GUEST;
    first_seccomp_mode = prctl(PR_GET_SECCOMP);
    __atomic_store_n(&knows_seccomp_mode, true, __ATOMIC_RELEASE);
}

bool ittg_system_is_sandboxed(void)
{
    return __atomic_load_n(&knows_seccomp_mode, __ATOMIC_ACQUIRE) &&
           prctl(PR_GET_SECCOMP) != first_seccomp_mode;
}

void *ittg_system_open_library(const char *name)
{
    void *loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    if (loaded)
        return loaded;

    char path[PATH_MAX];
    Dl_info own;
    char *slash = dladdr(ittg_system_open_library, &own) && realpath(own.dli_fname, path)
                      ? strrchr(path, '/')
                      : NULL;
    if (slash)
        snprintf(slash + 1, sizeof(path) - (size_t)(slash + 1 - path), "%s", name);
    return dlopen(slash ? path : name, RTLD_NOW | RTLD_LOCAL);
}
