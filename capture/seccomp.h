/* Tells whether a process is under a seccomp filter that may kill it for a system call of ours. Any
 * thread may call. It makes only calls that the dynamic loader makes too. */
#ifndef ITTG_CAPTURE_SECCOMP_H
#define ITTG_CAPTURE_SECCOMP_H

#include <stdbool.h>
#include <stdint.h>

/* Holds the command's own count. */
#define ITTG_SECCOMP_FILTERS_VARIABLE "ITT_TRACE_SECCOMP_FILTERS"

/* The calling process's filters, but for one that is known to be harmless. Negative if there is no
 * /proc to tell. */
int64_t ittg_seccomp_filters_count(void);

int64_t ittg_seccomp_filters_of_command(void);

/* Whether the process has more of them than the command, or cannot tell. */
bool ittg_seccomp_filters_were_added(void);

#endif
