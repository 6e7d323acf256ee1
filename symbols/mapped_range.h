/* A range of a process's memory, as the kernel describes it. Any thread may call. */
#ifndef ITTG_SYMBOLS_MAPPED_RANGE_H
#define ITTG_SYMBOLS_MAPPED_RANGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct ittg_mapped_range {
    uint64_t begin;
    uint64_t end;
    uint64_t offset; /* In the file. */
    uint64_t inode;
    uint64_t device;
};

/* A process's file `maps`, for g_free; NULL if it cannot be read. */
char *ittg_mapped_range_read_all(pid_t process);

/* Returns the name that ends one of its lines; NULL if it is not such a line. */
const char *ittg_mapped_range_parse(const char *line, struct ittg_mapped_range *range);

/* The range of our own that holds the address; all zero if none does. On overlayfs and Btrfs its
 * device and inode may differ from those that `stat` gives. */
struct ittg_mapped_range ittg_mapped_range_find_own(const void *address);

static inline bool ittg_mapped_ranges_share_file(const struct ittg_mapped_range *a,
                                                 const struct ittg_mapped_range *b)
{
    return a->inode == b->inode && a->device == b->device;
}

#endif
