/* Tells which mapped file a process takes page faults in. /proc does not give a fault's address, so
 * this finds the file that gains pages. Only the watcher's thread may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_FAULTED_FILE_H
#define ITTG_CPU_PERF_HOST_WATCHER_FAULTED_FILE_H

#include <sys/types.h>

/* `capture` is where the caller has mapped the capture, whose pages are not the program's doing. */
struct ittg_faulted_file *ittg_faulted_file_new(pid_t pid, const void *capture);
void ittg_faulted_file_free(struct ittg_faulted_file *faulted);

/* Call the first while a fault lasts, and the second once it is over. That returns NULL unless one
 * file stands out, and its result lasts until the next call. */
void ittg_faulted_file_expect(struct ittg_faulted_file *faulted);
const char *ittg_faulted_file_name(struct ittg_faulted_file *faulted);

/* Later faults have nothing to do with those so far. */
void ittg_faulted_file_forget(struct ittg_faulted_file *faulted);

#endif
