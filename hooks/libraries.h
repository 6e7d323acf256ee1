/* Finds functions in the libraries that the program has loaded, and loads none. Any thread. */
#ifndef ITTG_HOOKS_LIBRARIES_H
#define ITTG_HOOKS_LIBRARIES_H

#include <stdbool.h>
#include <stdint.h>

typedef void *ittg_dlsym_function(void *handle, const char *name);

/* These give libc's own dlsym, and the one that the program would have called, perhaps a preload's.
 * Both are safe before any constructor has run. */
ittg_dlsym_function *ittg_gl_libraries_libc_dlsym(void);
ittg_dlsym_function *ittg_gl_libraries_next_dlsym(void);

/* Sanitizers ask for "glob", so the capital matters. */
bool ittg_gl_libraries_looks_like_gl(const char *name);

/* Whether the function is one that the preload exports. */
bool ittg_gl_libraries_is_ours(const void *function);

/* What RTLD_DEFAULT would give the code at `caller` if we exported nothing. With a NULL caller, the
 * global scope alone is searched. dlerror is left as after the search. */
void *ittg_gl_libraries_find_in_scope(const char *name, const void *caller);

/* GL's function of that name, from the global scope or else from the system's GL libraries. Its
 * library then stays loaded. */
void *ittg_gl_libraries_find(const char *name);

/* Whether what has been found for the name is GL's function, or stands in for it. Any other may
 * have other parameters, or be a variable. Either way its library then stays loaded. */
bool ittg_gl_libraries_keep_and_judge(const char *name, const void *found);

/* Whether the function is from one of the system's GL libraries, which then stays loaded. Any of
 * those serves for a name, since all dispatch on the current context. A private copy of GL, such as
 * ANGLE, and a vendor's library behind glvnd do not. */
bool ittg_gl_libraries_keep_if_system(const void *function);

struct ittg_gl_code {
    uintptr_t begin, size;
    const char *path; /* It is empty for the main program, and lasts while the module is loaded. */
    int protection;   /* As mprotect takes it, for the page of that address. */
};

/* The segment that holds an address; all zero if none does. */
struct ittg_gl_code ittg_gl_libraries_code_around(const void *address);

/* How many modules the process has loaded and unloaded so far. */
struct ittg_gl_module_changes {
    uint64_t loads, unloads;
} ittg_gl_libraries_count_changes(void);

#endif
