/* The memory of a module's early objects. It cannot be freed, since other modules may hold them, so
 * a module that is unloaded leaves it to the next that needs some. Reloading a plugin then finds
 * its old objects, and takes no more memory. The caller holds its global's mutex. */
#ifndef ITTG_ITT_API_STORE_H
#define ITTG_ITT_API_STORE_H

#include "abi.h"

#include <stdbool.h>

/* Modules that were linked with other releases share this, so raise the number with any change to
 * it or to what it points to. */
#define ITTG_STORE_KEY "itt-trace-early-objects-1"

struct ittg_store {
    struct ittg_store *next; /* In the process's list, which only grows. */
    bool is_taken;
    char *unused;
    size_t unused_bytes, used_bytes;

    /* These are early.c's. The lists are in the global while a module has the store. */
    struct ittg_early_index *index;
    size_t object_count;
    struct ittg_itt_thread *threads;
    __itt_domain *domains;
    __itt_string_handle *strings;
    struct ittg_itt_counter *counters;
};

/* One that was left, or else a new one; or NULL. */
struct ittg_store *ittg_store_take(void);

/* It calls nothing, so it is safe in any exit. */
void ittg_store_leave(struct ittg_store *store);

/* Returns zeroed memory, or NULL. */
void *ittg_store_allocate(struct ittg_store *store, size_t size);

#endif
