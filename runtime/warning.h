/* How code in the traced program tells the user of a failure. Any thread may call. */
#ifndef ITTG_RUNTIME_WARNING_H
#define ITTG_RUNTIME_WARNING_H

#include "util/export.h"

/* Prints one line on stderr, unless that descriptor may have gone to another file. Control
 * characters become '?', and a broken stderr raises no signal. */
ITTG_EXPORT __attribute__((format(printf, 1, 2))) void ittg_warning_print(const char *format, ...);

#endif
