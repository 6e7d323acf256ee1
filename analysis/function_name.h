/* Functions' names as people have room for them. CSV and JSON keep the whole names. Any thread. */
#ifndef ITTG_ANALYSIS_FUNCTION_NAME_H
#define ITTG_ANALYSIS_FUNCTION_NAME_H

#include <stddef.h>

/* A copy, to be freed, without the parameters. If that is wider than `width`, template arguments
 * go, and then the outer scopes, since the end tells the most. It is not yet safe text. */
char *ittg_function_name_brief(const char *name, size_t width);

/* The same, but a name that fits, or is neither C++ nor Rust, stays as it is. */
char *ittg_function_name_fit(const char *name, size_t width);

#endif
