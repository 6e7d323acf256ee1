/* Memory that the command shares with the program. Any thread may call, but no signal handler. */
#ifndef ITTG_CAPTURE_SHARED_MEMORY_H
#define ITTG_CAPTURE_SHARED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Holds how many seccomp filters the command itself runs under. */
#define ITTG_SECCOMP_FILTERS_VARIABLE "ITT_TRACE_SECCOMP_FILTERS"

/* Maps the file that the variable names, for good. Returns NULL unless the file has this size and
 * starts with the id of this process's run. */
void *ittg_shared_memory_map(const char *variable, size_t size);

/* From another user or pid namespace that path leads nowhere, so the command also hands the file
 * out at this abstract socket. Anyone can list those, and the name does not give the run's id away.
 */
socklen_t ittg_shared_memory_address(struct sockaddr_un *address, const char *variable,
                                     uint64_t run_id);

/* The calling process's; negative if that is not known. It makes bare system calls. */
int64_t ittg_seccomp_filters_count(void);

/* Whether the process has more of them than the command, or has no /proc to tell. It may then be
 * killed for a system call. */
bool ittg_seccomp_filters_were_added(void);

#endif
