/* Loading a collector into the program. Any thread. */
#ifndef ITTG_ITT_API_LIBRARY_H
#define ITTG_ITT_API_LIBRARY_H

/* The one that the variable names, or else our runtime if a layer has already loaded it; or NULL.
 * It is never closed. May change errno and leave a dlerror. */
void *ittg_open_collector(const char *variable);

#endif
