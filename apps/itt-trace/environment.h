/* The variables that make a process tree load the tracer and join a capture. */
#ifndef ITTG_APPS_ITT_TRACE_ENVIRONMENT_H
#define ITTG_APPS_ITT_TRACE_ENVIRONMENT_H

#include "runtime/settings.h"

/* Returns this process's environment with our variables added, for g_strfreev. `flags` has a value
 * or NULL for each of ittg_options. It warns if a variable of the user's keeps something out of the
 * capture. Call it before any thread starts, as it may fork. */
char **ittg_environment_for_tracing(const struct ittg_run_file *file,
                                    const struct ittg_settings *settings, char *const *flags);

/* Makes both 32-bit and 64-bit programs load one of the preloads that installation.h names. */
void ittg_environment_add_preload(char ***environment, const char *name);

#endif
