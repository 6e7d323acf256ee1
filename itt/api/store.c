#include "store.h"

#include <errno.h>
#include <libintl.h>
#include <stdio.h>
#include <sys/mman.h>

#define FIRST_SLAB_SIZE 4096u

/* The memory outlives the module, so leak checkers would object to malloc. */
void *ittg_store_allocate(struct ittg_store *store, size_t size)
{
    size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    if (size > store->unused_bytes) {
        size_t slab_size =
            (size + store->used_bytes / 4) / FIRST_SLAB_SIZE * FIRST_SLAB_SIZE + FIRST_SLAB_SIZE;
        int saved_errno = errno;
        char *slab =
            mmap(NULL, slab_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        errno = saved_errno;
        if (slab == MAP_FAILED)
            return NULL;
        store->unused = slab;
        store->unused_bytes = slab_size;
    }
    store->used_bytes += size;
    store->unused_bytes -= size;
    store->unused += size;
    return store->unused - size;
}

/* No module of ours may be left to hold the list, and a symbol that all of them share would keep
 * the first from being unloaded. Of libc's tables, only that of text domains takes a text under a
 * key of our own, from any thread, and shows it to nobody else. */
static struct ittg_store *first_listed(void)
{
    const char *text = bindtextdomain(ITTG_STORE_KEY, NULL);
    void *first = NULL;

    return text && sscanf(text, "/at/%p", &first) == 1 ? first : NULL;
}

/* If two modules begin a list at once, one's store is never used again, which costs only memory. */
static void add_to_list(struct ittg_store *first, struct ittg_store *store)
{
    char text[32];

    if (!first) {
        snprintf(text, sizeof(text), "/at/%p", (void *)store);
        bindtextdomain(ITTG_STORE_KEY, text);
        return;
    }
    while (!__atomic_compare_exchange_n(&first->next, &store->next, store, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

struct ittg_store *ittg_store_take(void)
{
    struct ittg_store *first = first_listed(), *store = first;

    while (store && __atomic_exchange_n(&store->is_taken, true, __ATOMIC_ACQUIRE))
        store = __atomic_load_n(&store->next, __ATOMIC_ACQUIRE);
    if (store)
        return store;

    struct ittg_store fresh = {.is_taken = true};
    store = ittg_store_allocate(&fresh, sizeof(fresh));
    if (store) {
        int saved_errno = errno;
        *store = fresh;
        add_to_list(first, store);
        errno = saved_errno;
    }
    return store;
}

void ittg_store_leave(struct ittg_store *store)
{
    __atomic_store_n(&store->is_taken, false, __ATOMIC_RELEASE);
}
