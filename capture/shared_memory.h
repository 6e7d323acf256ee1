/* Memory that the command shares with the program. Any thread may call, but no signal handler. */
#ifndef ITTG_CAPTURE_SHARED_MEMORY_H
#define ITTG_CAPTURE_SHARED_MEMORY_H

#include <stddef.h>

/* Maps the file that the variable names, for good. Returns NULL unless the file has this size and
 * starts with the id of this process's run. */
void *ittg_shared_memory_map(const char *variable, size_t size);

#endif
