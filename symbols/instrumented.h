/* Adds symbols for a capture's instrumented functions. It needs a started recorder. One thread. */
#ifndef ITTG_SYMBOLS_INSTRUMENTED_H
#define ITTG_SYMBOLS_INSTRUMENTED_H

#include <stddef.h>

/* Returns how many functions there are. The capture is told of modules that gave no symbol. */
size_t ittg_instrumented_add_symbols(const char *capture_path);

#endif
