/* Finds libc's own dlsym, for preloads. Someone else's hook of dlsym, such as MangoHud's, would
 * start RTLD_NEXT from its own place in the list, and might find the very function that asks. */
#ifndef ITTG_UTIL_LIBC_DLSYM_H
#define ITTG_UTIL_LIBC_DLSYM_H

#include <dlfcn.h>

/* glibc 2.34 moved dlsym from libdl to libc, and kept the old version beside the new. */
#if defined(__x86_64__)
#define ITTG_FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__i386__)
#define ITTG_FIRST_GLIBC "GLIBC_2.0"
#else
#define ITTG_FIRST_GLIBC "GLIBC_2.17"
#endif

#define ITTG_FIND_LIBC_DLSYM() ((__typeof__(&dlsym))dlvsym(RTLD_NEXT, "dlsym", ITTG_FIRST_GLIBC))

#endif
