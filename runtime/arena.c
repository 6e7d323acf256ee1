#include "runtime/arena.h"

#include "util/guest.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define SLAB_SIZE (256u << 10)
#define ALIGNMENT 16u
#define CACHE_LINE 64u

struct slab {
    _Alignas(ALIGNMENT) size_t used;
};

/* This is kept outside the slab's memory, since it must survive the wipe. */
struct unforked_slab {
    char *memory;
    size_t used;
    bool wiped_by_kernel;
    struct unforked_slab *older;
};

static struct slab *current;
static struct unforked_slab *newest_unforked;

static void *map(size_t size)
{
    ITTG_AS_GUEST;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *ittg_arena_allocate(size_t size)
{
    size = roundup(size, ALIGNMENT);
    if (size > SLAB_SIZE / 8)
        return map(size);

    struct slab *slab = __atomic_load_n(&current, __ATOMIC_ACQUIRE);
    if (slab) {
        size_t offset = __atomic_fetch_add(&slab->used, size, __ATOMIC_RELAXED);
        if (offset <= SLAB_SIZE - size)
            return (char *)slab + offset;
    }

    /* If two threads get here, one slab's untouched remainder is never used. */
    slab = map(SLAB_SIZE);
    if (!slab)
        return NULL;
    slab->used = sizeof(*slab) + size;
    __atomic_store_n(&current, slab, __ATOMIC_RELEASE);
    return slab + 1;
}

void *ittg_arena_allocate_unforked(size_t size)
{
    size = roundup(size, CACHE_LINE);
    struct unforked_slab *slab = __atomic_load_n(&newest_unforked, __ATOMIC_ACQUIRE);
    if (slab) {
        size_t offset = __atomic_fetch_add(&slab->used, size, __ATOMIC_RELAXED);
        if (offset <= SLAB_SIZE - size)
            return slab->memory + offset;
    }

    ITTG_AS_GUEST;
    slab = ittg_arena_allocate(sizeof(*slab));
    char *memory = slab ? map(SLAB_SIZE) : NULL;
    if (!memory)
        return NULL;
    *slab = (struct unforked_slab){memory, size, madvise(memory, SLAB_SIZE, MADV_WIPEONFORK) == 0,
                                   __atomic_load_n(&newest_unforked, __ATOMIC_RELAXED)};
    while (!__atomic_compare_exchange_n(&newest_unforked, &slab->older, slab, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    return memory;
}

void ittg_arena_wipe_unforked(void)
{
    for (const struct unforked_slab *slab = newest_unforked; slab; slab = slab->older) {
        if (!slab->wiped_by_kernel)
            memset(slab->memory, 0, MIN(slab->used, SLAB_SIZE));
    }
}
