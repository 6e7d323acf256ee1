/* Memory that lasts as long as the process. It comes from mmap, because the program's own malloc
 * may be instrumented and call back into the recorder. Any thread; lock-free, so safe over fork. */
#ifndef ITTG_RUNTIME_ARENA_H
#define ITTG_RUNTIME_ARENA_H

#include <stddef.h>

/* Zeroed and 16-byte aligned, or NULL. Keeps errno. */
void *ittg_arena_allocate(size_t size);

#endif
