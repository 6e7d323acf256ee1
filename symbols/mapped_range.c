#include "symbols/mapped_range.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

char *ittg_mapped_range_read_all(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
    char *maps = NULL;

    g_file_get_contents(path, &maps, NULL, NULL);
    return maps;
}

const char *ittg_mapped_range_parse(const char *line, struct ittg_mapped_range *range)
{
    unsigned major, minor;
    int name = 0;

    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 " %n", &range->begin,
               &range->end, &range->offset, &major, &minor, &range->inode, &name) != 6)
        return NULL;
    range->device = makedev(major, minor);
    return line + name;
}

struct ittg_mapped_range ittg_mapped_range_find_own(const void *address)
{
    g_autofree char *maps = ittg_mapped_range_read_all(getpid());
    struct ittg_mapped_range range;

    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        if (ittg_mapped_range_parse(line, &range) && range.begin <= (uintptr_t)address &&
            (uintptr_t)address < range.end)
            return range;
    }
    return (struct ittg_mapped_range){0};
}
