/* Memory that lasts as long as the process. It comes from mmap, because the program's own malloc
 * may be instrumented and call back into the recorder. Any thread; lock-free, so safe over fork. */
#ifndef ITTG_RUNTIME_ARENA_H
#define ITTG_RUNTIME_ARENA_H

#include <stddef.h>

/* Zeroed and 16-byte aligned, or NULL. Keeps errno. */
void *ittg_arena_allocate(size_t size);

/* The same for up to a few KiB, but it is zero again in a forked child, before any of the child's
 * code runs. Locks and all that ties a process to its chunks live here. So a fork needs no lock
 * held across it, which could deadlock with the program's own fork handlers, and works however it
 * is made. */
void *ittg_arena_allocate_unforked(size_t size);

/* For the child, where the kernel cannot do that: before Linux 4.14, and some sandboxes. */
void ittg_arena_wipe_unforked(void);

#endif
