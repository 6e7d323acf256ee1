/* Memory that lasts as long as the process. It comes from mmap, because the program's malloc may be
 * instrumented and call the recorder. Any thread may call. It has no lock that a fork could
 * copy. */
#ifndef ITTG_RUNTIME_ARENA_H
#define ITTG_RUNTIME_ARENA_H

#include <stddef.h>

/* Returns zeroed memory that is aligned to 16 bytes, or NULL. It keeps errno. */
void *ittg_arena_allocate(size_t size);

/* Does the same for up to a few KiB, which are zero again in a forked child before any of its code
 * runs. Locks and all that ties a process to its chunks live here. So no lock is held across a
 * fork, which could deadlock with the program's own fork handlers, and any way of forking works. */
void *ittg_arena_allocate_unforked(size_t size);

/* Wipes them in the child where the kernel cannot: before Linux 4.14, and in some sandboxes. */
void ittg_arena_wipe_unforked(void);

#endif
