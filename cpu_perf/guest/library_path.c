#include "cpu_perf/guest/library_path.h"

#include "cpu_perf/guest/spare_stack.h"
#include "runtime/arena.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_SIZE (PATH_MAX + 128)
#define DELETED " (deleted)"

struct library {
    struct library *older;
    uintptr_t start;
    uint32_t epoch; /* The latest in which it was seen at `start`. */
    char path[];
};

struct query {
    const char *loaded_as;
    uintptr_t start;
    struct library *answer;
};

static struct library *newest;

/* The path in the line of /proc/self/maps for `start`, or NULL. */
static char *find_in_maps(uintptr_t start, char line[LINE_SIZE])
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char block[4096], *path = NULL;
    size_t length = 0;

    if (maps < 0)
        return NULL;
    for (ssize_t size; !path && (size = read(maps, block, sizeof(block))) > 0;) {
        for (ssize_t i = 0; !path && i < size; i++) {
            if (block[i] == '\n') {
                line[length] = '\0';
                length = 0;
                path = strtoull(line, NULL, 16) == start ? strchr(line, '/') : NULL;
            } else if (length < LINE_SIZE - 1) {
                line[length++] = block[i];
            }
        }
    }
    close(maps);

    char *mark = path ? strstr(path, DELETED) : NULL;
    if (mark && !mark[strlen(DELETED)])
        *mark = '\0';
    return path;
}

/* A library that comes back to its place takes no more memory. */
static struct library *remember(uintptr_t start, const char *path)
{
    struct library *first = __atomic_load_n(&newest, __ATOMIC_ACQUIRE), *library;

    for (library = first; library; library = library->older) {
        if (library->start == start && strcmp(library->path, path) == 0)
            return library;
    }
    library = ittg_arena_allocate(sizeof(*library) + strlen(path) + 1);
    if (!library)
        return NULL;
    library->older = first;
    library->start = start;
    memcpy(library->path, path, strlen(path) + 1);
    while (!__atomic_compare_exchange_n(&newest, &library->older, library, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
    return library;
}

/* A relative name was relative to a folder that the program may have left since. */
static void resolve(void *data)
{
    struct query *query = data;
    char text[LINE_SIZE];
    const char *path = *query->loaded_as == '/' ? NULL : find_in_maps(query->start, text);

    query->answer =
        remember(query->start, path ?: realpath(query->loaded_as, text) ?: query->loaded_as);
}

const char *ittg_library_path(const char *loaded_as, uintptr_t start, uint32_t epoch)
{
    for (const struct library *library = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
         epoch && library; library = library->older) {
        if (library->start == start && __atomic_load_n(&library->epoch, __ATOMIC_RELAXED) == epoch)
            return library->path;
    }

    struct query query = {loaded_as, start, NULL};
    if (!ittg_spare_stack_call(resolve, &query) || !query.answer)
        return loaded_as;
    __atomic_store_n(&query.answer->epoch, epoch, __ATOMIC_RELAXED);
    return query.answer->path;
}
