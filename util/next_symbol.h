/* Finds the definitions that a preload's own functions hide. Any thread may call them. */
#ifndef ITTG_UTIL_NEXT_SYMBOL_H
#define ITTG_UTIL_NEXT_SYMBOL_H

#include "util/libc_dlsym.h"

#define ITTG_FIND_NEXT(text) ITTG_FIND_LIBC_DLSYM()(RTLD_NEXT, text)

/* Defines next_NAME(). It looks the function up as the preload loads, since a signal handler must
 * not; or sooner, if another library's constructor needs it. */
#define ITTG_DEFINE_NEXT(name) ITTG_DEFINE_NEXT_AS(name, ITTG_FIND_NEXT(#name))

#define ITTG_DEFINE_NEXT_AS(name, search)                         \
    static __typeof__(&(name)) next_##name(void)                  \
    {                                                             \
        static void *found;                                       \
        void *next = __atomic_load_n(&found, __ATOMIC_RELAXED);   \
        if (!next) {                                              \
            next = (search);                                      \
            __atomic_store_n(&found, next, __ATOMIC_RELAXED);     \
        }                                                         \
        return (__typeof__(&(name)))next;                         \
    }                                                             \
    __attribute__((constructor)) static void look_up_##name(void) \
    {                                                             \
        next_##name();                                            \
    }

#endif
