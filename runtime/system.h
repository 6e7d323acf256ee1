/* What the recorder asks the system about its own process. Any thread; errno is not kept. */
#ifndef ITTG_RUNTIME_SYSTEM_H
#define ITTG_RUNTIME_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* Leaves a string in `text`, empty if the file cannot be read. */
void ittg_read_small_file(const char *path, char *text, size_t size);

/* Never zero. It survives exec, and differs for any other process of any boot or container. */
uint64_t ittg_process_identity(void);

/* Zero if it cannot be told. */
uint64_t ittg_pid_namespace(void);

#endif
