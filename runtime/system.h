/* What the recorder asks the system about its own process. Any thread may call; errno may
 * change. */
#ifndef ITTG_RUNTIME_SYSTEM_H
#define ITTG_RUNTIME_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Leaves a string in `text`, which is empty if the file cannot be read. */
void ittg_system_read_file(const char *path, char *text, size_t size);

/* Is never zero, survives exec, and differs for any other process of any boot or container. */
uint64_t ittg_system_process_identity(void);

/* Returns zero if the namespace is not known. */
uint64_t ittg_system_pid_namespace(void);

/* Tells whether the program has put this thread under a seccomp filter since this library was
 * loaded. Unlike a container's, such a filter tends to kill for any call that was not foreseen. */
bool ittg_system_is_sandboxed(void);

/* Opens one of our libraries outside the global scope: the one that is loaded, or else that beside
 * the recorder's own file, wherever a link to that may be. */
void *ittg_system_open_library(const char *name);

#endif
