#include "cpu_perf/host/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *grow_and_map(int descriptor, size_t size, bool reserves)
{
    struct rlimit limit;

    /* The limit on a file's size holds for a memfd too, and passing it raises a signal. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return MAP_FAILED;
    }
    /* A file system that fills up would end the program with SIGBUS. */
    if (reserves ? fallocate(descriptor, 0, 0, (off_t)size) : ftruncate(descriptor, (off_t)size))
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

/* /proc hides our descriptors from a process that lacks one of our capabilities, as the program
 * lacks CAP_PERFMON. Root gets them all back when it starts a program. */
static bool descriptors_are_hidden(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    bool hidden = false;

    syscall(SYS_capget, &header, sets);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        hidden |= (sets[i].permitted & ~sets[i].inheritable) != 0;
    return geteuid() != 0 && (hidden || prctl(PR_GET_DUMPABLE) != 1);
}

/* Programs would close an inherited descriptor, and a real file outlives a crash. So that is the
 * last resort. */
bool ittg_shared_memory_open(struct ittg_shared_memory *memory, size_t size, uint64_t run_id,
                             const char *variable, char ***environment)
{
    char *file = descriptors_are_hidden() ? g_strdup("/dev/shm/itt-trace-XXXXXX") : NULL;
    int descriptor = file ? mkostemp(file, O_CLOEXEC) : memfd_create(variable, MFD_CLOEXEC);
    if (descriptor < 0) {
        g_free(file);
        return false;
    }

    *memory =
        (struct ittg_shared_memory){grow_and_map(descriptor, size, file), size, descriptor, file};
    if (memory->bytes == MAP_FAILED) {
        int error = errno;
        ittg_shared_memory_close(memory);
        errno = error;
        return false;
    }
    *(uint64_t *)memory->bytes = run_id;

    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    *environment = g_environ_setenv(*environment, variable, file ?: link, true);
    return true;
}

void ittg_shared_memory_close(const struct ittg_shared_memory *memory)
{
    if (memory->file)
        unlink(memory->file);
    g_free(memory->file);
    if (memory->bytes != MAP_FAILED)
        munmap(memory->bytes, memory->size);
    close(memory->descriptor);
}
