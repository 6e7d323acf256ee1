#include "symbols/held_file.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define LARGEST_COPY (64 << 20)
#define MOST_COPIED_BYTES (512 << 20)

static uintptr_t page_size;

static void fill_lost_page(int number, siginfo_t *signal_info, G_GNUC_UNUSED void *context)
{
    void *page = (void *)((uintptr_t)signal_info->si_addr & ~(page_size - 1));

    if (signal_info->si_code != BUS_ADRERR ||
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

int ittg_regular_file_open(const char *path)
{
    struct stat status;

    /* Opening a device may have effects. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

struct ittg_held_file ittg_held_file_of(int descriptor)
{
    static gsize is_guarded;
    struct ittg_held_file file = {.descriptor = descriptor};

    if (g_once_init_enter(&is_guarded)) {
        page_size = (uintptr_t)getpagesize();
        sigaction(SIGBUS,
                  &(struct sigaction){.sa_sigaction = fill_lost_page, .sa_flags = SA_SIGINFO},
                  NULL);
        g_once_init_leave(&is_guarded, true);
    }
    if (descriptor >= 0)
        fstat(descriptor, &file.status);
    return file;
}

void ittg_held_file_close(struct ittg_held_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

void ittg_held_file_make_private(struct ittg_held_file *file)
{
    static int copied_bytes;
    off_t size = file->status.st_size;

    if (file->is_copy || file->descriptor < 0 || size > LARGEST_COPY ||
        g_atomic_int_get(&copied_bytes) > MOST_COPIED_BYTES)
        return;
    int copy = memfd_create("module", MFD_CLOEXEC);
    if (copy < 0)
        return;
    if (sendfile(copy, file->descriptor, &(off_t){0}, (size_t)size) != size ||
        !ittg_held_file_is_intact(file)) {
        close(copy);
        return;
    }
    g_atomic_int_add(&copied_bytes, (int)size);
    close(file->descriptor);
    file->descriptor = copy;
    file->is_copy = true;
}

bool ittg_held_file_is_intact(const struct ittg_held_file *file)
{
    struct stat now;

    return file->is_copy ||
           (fstat(file->descriptor, &now) == 0 && !ittg_file_was_rewritten(&file->status, &now));
}

bool ittg_file_was_rewritten(const struct stat *before, const struct stat *now)
{
    return before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
           before->st_mtim.tv_nsec != now->st_mtim.tv_nsec;
}
