/* Adds symbols for a capture's instrumented functions. It needs a started recorder. One thread. */
#ifndef ITTG_CPU_PERF_HOST_SYMBOLS_H
#define ITTG_CPU_PERF_HOST_SYMBOLS_H

#include <stddef.h>

/* Returns how many functions there are. The capture is told of modules that gave no symbol. */
size_t ittg_symbols_append(const char *capture_path);

#endif
