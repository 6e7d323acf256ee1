/* Finds a loaded library's file. Any thread may call it, on little stack; it takes no lock. */
#ifndef ITTG_CPU_PERF_GUEST_LIBRARY_PATH_H
#define ITTG_CPU_PERF_GUEST_LIBRARY_PATH_H

#include <stdint.h>

/* The real path of the library that is mapped at `start`, or failing that `loaded_as`. The answer
 * is remembered for as long as `epoch` stays the same, unless that is zero. May change errno. */
const char *ittg_library_path(const char *loaded_as, uintptr_t start, uint32_t epoch);

#endif
