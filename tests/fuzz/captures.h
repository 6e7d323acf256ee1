/* How a capture is to be looked at. It lies in bytes that the file's header reserves, so that a
 * finding is a capture that any command can open. */
#ifndef ITTG_TESTS_FUZZ_CAPTURES_H
#define ITTG_TESTS_FUZZ_CAPTURES_H

#include "analysis/load/load.h"
#include "analysis/timeline.h"

#include <sys/mman.h>
#include <unistd.h>

struct choices {
    uint8_t printer;
    uint8_t sort;
    uint8_t series;
    uint8_t first_frame;
    uint8_t frames; /* Even for all. */
    uint8_t parse_json;
};

#define CHOICES_OFFSET (offsetof(struct ittg_file_header, lost) - sizeof(struct choices))

/* NULL if it is refused. */
static inline struct ittg_timeline *load_bytes(const uint8_t *data, size_t size)
{
    int fd = memfd_create("capture", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;

    g_assert_true(write(fd, data, size) == (ssize_t)size);
    struct ittg_timeline *timeline = ittg_timeline_load(path, &error);
    g_assert_true(!timeline != !error);
    close(fd);
    return timeline;
}

#endif
