/* The capture that record or causal writes while it runs a program. A process has one. Only
 * ittg_traced_run_join may be called from another thread than the main one. */
#ifndef ITTG_APPS_ITT_TRACE_TRACED_RUN_H
#define ITTG_APPS_ITT_TRACE_TRACED_RUN_H

#include "apps/itt-trace/child_process.h"
#include "runtime/settings.h"

struct ittg_traced_run {
    const struct ittg_settings *settings;
    struct ittg_run_file file;
    const char *shown_path; /* Messages use this name for the file. */
};

/* Creates the capture. If it cannot, it tells the user, and the program should run untraced. The
 * other functions must then not be called. */
bool ittg_traced_run_open(struct ittg_traced_run *run, const struct ittg_settings *settings);

/* Starts the recorder in this process, as a writer that readers do not take for part of the
 * program. It may be called many times. It is false if the capture cannot be written. */
bool ittg_traced_run_join(const struct ittg_traced_run *run);

/* Counts the program's processes that have joined the capture. */
uint32_t ittg_traced_run_program_writers(const struct ittg_traced_run *run);

/* Stores in the capture how the program ended, and tells the user if a signal ended it. */
void ittg_traced_run_end(const struct ittg_traced_run *run, const struct ittg_child_end *end);

/* Returns the path as the user would type it in a shell. The caller frees it. */
char *ittg_traced_run_quoted_path(const struct ittg_traced_run *run);

#endif
