/*
 * Uses a descriptor that the program cannot swap for one of its own, between our check of it and
 * the use. A brief thread does the work, in a table that has only a copy of that descriptor.
 *
 * The caller may be in a signal handler, or inside the program's malloc, where pthread_create would
 * deadlock. So libc does not know of this thread. It borrows the caller's thread-local variables,
 * while the caller sleeps.
 */
#ifndef ITTG_RUNTIME_FD_SNAPSHOT_H
#define ITTG_RUNTIME_FD_SNAPSHOT_H

#include "runtime/fd_table.h"

/* Runs the job once, with signals blocked, and waits for it. The job must take no lock, and open
 * and map nothing, as Valgrind knows only one table. Returns false, and does not run it, if the
 * process has no other thread to fear, is in a sandbox, or gets no thread or no table (before
 * Linux 5.9). One thread at a time may call. */
bool ittg_fd_snapshot_run(ittg_fd_table_job *job, void *data, int descriptor);

#endif
