/* The variables that make a process tree load the tracer and join a capture. */
#ifndef ITTG_APPS_ITT_TRACE_ENVIRONMENT_H
#define ITTG_APPS_ITT_TRACE_ENVIRONMENT_H

#include "runtime/settings.h"

/* This process's environment with ours added, for g_strfreev. `flags` has a value or NULL for each
 * of ittg_options. Warns of a setting of the user's that keeps something out of the capture. */
char **ittg_traced_environment(const struct ittg_run_file *file,
                               const struct ittg_settings *settings, char *const *flags);

/* The absolute form, for g_free, of a path that is relative to this command's folder. */
char *ittg_path_in_tree(const char *from_executable);

/* Has programs of either width load one of our libraries, given by its file name. */
void ittg_add_preload(char ***environment, const char *name);

/* Whether this is a tree for x86-64 that cannot trace 32-bit programs. */
bool ittg_lacks_32bit_libraries(void);

#endif
