/*
 * The program may close any descriptor, and reuse its number, at any moment. No check makes a
 * shared table of descriptors safe, so a thread of ours works in a private one.
 *
 * That takes a pair of threads. The inner one has the private table. The outer one stays in the
 * program's table, and sleeps until the inner one needs something done there. It ends last, so if
 * the pair outlives the program's threads, the exit handlers still have the program's descriptors.
 */
#ifndef ITTG_RUNTIME_FD_TABLE_H
#define ITTG_RUNTIME_FD_TABLE_H

#include "util/export.h"

#include <stdbool.h>
#include <stddef.h>

typedef void ittg_fd_table_job(void *data);

/* Makes the caller, which has blocked all signals, the outer thread until the job is done. The
 * private table has copies of the `kept` descriptors, which are -1 or above the standard streams.
 * In a sandbox, or without a thread or a table (before Linux 5.9), the job gets the shared one. */
ITTG_EXPORT void ittg_fd_table_run_private(ittg_fd_table_job *job, void *data, const int *kept,
                                           size_t kept_count);

ITTG_EXPORT bool ittg_fd_table_is_private(void);

/* Runs the job in the program's table, and waits for it. Any thread may call. */
void ittg_fd_table_run_shared(ittg_fd_table_job *job, void *data);

/* If this is an inner thread, it will call `clean_up` while its outer thread is still there. */
void ittg_fd_table_at_end(void (*clean_up)(void));

#endif
