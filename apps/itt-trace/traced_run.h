/* The capture that record or causal writes while it runs a program. A process has one. Only
 * ittg_traced_run_join may be called from another thread than the main one. */
#ifndef ITTG_APPS_ITT_TRACE_TRACED_RUN_H
#define ITTG_APPS_ITT_TRACE_TRACED_RUN_H

#include "apps/itt-trace/child_process.h"
#include "runtime/settings.h"

#include <glib.h>

struct ittg_traced_run {
    const struct ittg_settings *settings;
    struct ittg_run_file file;
    const char *shown_path; /* Messages use this name for the file. */
};

/* Creates the capture. If it cannot, the other functions must not be called. A bad path is an
 * error. A lack of room is not, as it must not keep a game from starting: the user is told, and the
 * program should run untraced. */
bool ittg_traced_run_open(struct ittg_traced_run *run, const struct ittg_settings *settings,
                          GError **error);

/* Does as ittg_environment_for_tracing, and from then on hands the capture to processes that cannot
 * open it by its path. That starts a thread. */
char **ittg_traced_run_environment(const struct ittg_traced_run *run, char *const *flags);

/* Starts the recorder in this process, as a writer that readers do not take for part of the
 * program. It may be called many times. It is false if the capture cannot be written. */
bool ittg_traced_run_join(const struct ittg_traced_run *run);

/* Counts the program's processes that have joined the capture. */
uint32_t ittg_traced_run_program_writers(const struct ittg_traced_run *run);

/* Stores in the capture how the program ended, and tells the user if a signal ended it, and
 * which processes could not record. Call it once the samplers have stopped. */
void ittg_traced_run_end(const struct ittg_traced_run *run, const struct ittg_child_end *end);

/* Returns the path as the user would type it in a shell. The caller frees it. */
char *ittg_traced_run_quoted_path(const struct ittg_traced_run *run);

#endif
