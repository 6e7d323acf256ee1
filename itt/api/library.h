/* Loads a collector into the program. Any thread may call. */
#ifndef ITTG_ITT_API_LIBRARY_H
#define ITTG_ITT_API_LIBRARY_H

/* Returns the library that the variable names, or else our runtime if a layer has started it, or
 * NULL. It is never closed. This may change errno and leave a dlerror. */
void *ittg_library_open_collector(const char *variable);

#endif
