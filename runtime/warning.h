/* How code in the traced program tells the user of a failure. Any thread. */
#ifndef ITTG_RUNTIME_WARNING_H
#define ITTG_RUNTIME_WARNING_H

/* One line on stderr, unless its number may have gone to another file. Control characters
 * become '?', and a broken stderr raises no signal. */
__attribute__((format(printf, 1, 2))) void ittg_warning_print(const char *format, ...);

#endif
