/* GLib aborts when an allocation fails. This turns that into a refusal, for a whole program. */
#ifndef ITTG_CLI_OUT_OF_MEMORY_H
#define ITTG_CLI_OUT_OF_MEMORY_H

/* From now on, running out of memory prints why and exits with `status`. Call it once, before any
 * thread starts. `program` must last. */
void ittg_refuse_when_out_of_memory(const char *program, int status);

/* For a handler that replaces ours for SIGABRT. It returns unless memory has really run out. */
void ittg_exit_if_out_of_memory(void);

#endif
