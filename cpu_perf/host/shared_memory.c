#include "cpu_perf/host/shared_memory.h"

#include "cpu_perf/host/command_server.h"

#include <errno.h>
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
    if (ftruncate(descriptor, (off_t)size))
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

/* Programs would close an inherited descriptor, and a real file outlives a crash. */
bool ittg_shared_memory_open(struct ittg_shared_memory *memory, size_t size, uint64_t run_id,
                             const char *variable, char ***environment)
{
    int descriptor = memfd_create(variable, MFD_CLOEXEC);
    if (descriptor < 0)
        return false;

    *memory =
        (struct ittg_shared_memory){grow_and_map(descriptor, size), size, .descriptor = descriptor};
    if (memory->bytes == MAP_FAILED) {
        int error = errno;
        close(descriptor);
        errno = error;
        return false;
    }
    *(uint64_t *)memory->bytes = run_id;
    ittg_command_server_offer(variable, descriptor, run_id, environment);

    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    *environment = g_environ_setenv(*environment, variable, link, true);
    return true;
}

void ittg_shared_memory_close(const struct ittg_shared_memory *memory)
{
    ittg_command_server_withdraw(memory->descriptor);
    munmap(memory->bytes, memory->size);
    close(memory->descriptor);
}
