#include "runtime/arena.h"

#include "runtime/guest.h"

#include <sys/mman.h>

#define SLAB_SIZE (256u << 10)
#define ALIGNMENT 16u

struct slab {
    _Alignas(ALIGNMENT) size_t used;
};

static struct slab *current;

static void *map(size_t size)
{
    ITTG_AS_GUEST;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *ittg_arena_allocate(size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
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
