/* Turns symbols into names as people write them. Any thread may call. */
#ifndef ITTG_SYMBOLS_DEMANGLE_H
#define ITTG_SYMBOLS_DEMANGLE_H

/* For g_free, and cut to ITTG_MAX_TEXT. What is not mangled, or is broken, stays as it is. */
char *ittg_demangle(const char *symbol);

#endif
