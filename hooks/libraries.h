/* Finds functions in the libraries that the program has loaded, and loads none. Any thread. */
#ifndef ITTG_HOOKS_LIBRARIES_H
#define ITTG_HOOKS_LIBRARIES_H

#include <stdbool.h>

typedef void *ittg_dlsym_function(void *handle, const char *name);

/* A sanitizer calls dlsym before it is ready for instrumented code, or for most of libc. */
#define ITTG_BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))

/* libc's own; and the one that the program would have called, which may be another preload's.
 * Both are safe before any constructor has run. */
ittg_dlsym_function *ittg_gl_libc_dlsym(void);
ittg_dlsym_function *ittg_gl_next_dlsym(void);

/* What RTLD_DEFAULT would give the code at `caller` if we exported nothing. With a NULL caller, the
 * global scope alone is searched. dlerror is left as after the search. */
void *ittg_gl_find_in_scope(const char *name, const void *caller);

/* The same, and then in the system's GL libraries. The function's library then stays loaded. */
void *ittg_gl_find_anywhere(const char *name, const void *caller);

/* Whether the function is from one of the system's GL libraries, which then stays loaded. Any of
 * those serves for a name, since all dispatch on the current context. A private copy of GL, such as
 * ANGLE, and a vendor's library behind glvnd do not. */
bool ittg_gl_keep_if_system(const void *function);

#endif
