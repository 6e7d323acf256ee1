/* GLib aborts when an allocation fails. This turns that into a message and an exit status. */
#ifndef ITTG_CLI_OUT_OF_MEMORY_H
#define ITTG_CLI_OUT_OF_MEMORY_H

/* From now on, running out of memory prints why and exits with `status`. Call it once, before any
 * thread starts.  */
void ittg_out_of_memory_install(const char *program, int status);

/* Exits as above if memory has run out. A handler that replaces ours for SIGABRT must call it. */
void ittg_out_of_memory_check(void);

#endif
