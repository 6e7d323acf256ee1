/* Memory that the command shares with the program. Any thread, but not a signal handler. */
#ifndef ITTG_CAPTURE_SHARED_MEMORY_H
#define ITTG_CAPTURE_SHARED_MEMORY_H

#include <stddef.h>

/* Maps, for good, what the variable's path leads to. NULL unless that has this size and starts with
 * the id of this process's run. */
void *ittg_map_shared_memory(const char *variable, size_t size);

#endif
