#include "cpu_perf/host/shared_memory.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void *grow_and_map(int descriptor, size_t size)
{
    struct rlimit limit;

    /* The limit on a file's size holds for a memfd too, and passing it raises a signal. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG;
        return MAP_FAILED;
    }
    if (ftruncate(descriptor, (off_t)size) != 0)
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

bool ittg_shared_memory_open(struct ittg_shared_memory *memory, size_t size, uint64_t run_id,
                             const char *variable, char ***environment)
{
    int descriptor = memfd_create(variable, MFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    uint64_t *words = grow_and_map(descriptor, size);
    if (words == MAP_FAILED) {
        close(descriptor);
        return false;
    }
    *words = run_id;
    *memory = (struct ittg_shared_memory){words, size, descriptor};

    /* Programs would close an inherited descriptor, and a real file would outlive a crash. */
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    *environment = g_environ_setenv(*environment, variable, path, true);
    return true;
}

void ittg_shared_memory_close(const struct ittg_shared_memory *memory)
{
    munmap(memory->bytes, memory->size);
    close(memory->descriptor);
}
