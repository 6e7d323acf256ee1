#include "hooks/look_up.h"

#include "hooks/exports.h"
#include "hooks/thread.h"
#include "util/guest.h"

#include <dlfcn.h>

/* A sanitizer calls dlsym before it is ready for instrumented code, or for most of libc. */
#define ITTG_BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))

void *ittg_gl_look_up_substitute(const char *name, void *function)
{
    int index = name && function ? ittg_gl_entry_index(name) : -1;
    if (index < 0 || ittg_gl_libraries_is_ours(function) || function == ittg_gl_wrappers[index] ||
        !ittg_gl_entry_needs_hook(index))
        return function;
    return ittg_gl_entry_wrap(index, function, function);
}

/* Reached by a jump, so its return address is the program's. */
static void *look_up_gl_name(void *handle, const char *name)
{
    ITTG_AS_GUEST;
    const void *caller = __builtin_return_address(0);
    int index = ittg_gl_entry_index(name);

    void *real = ittg_gl_libraries_libc_dlsym()(handle, name);
    bool global = ittg_gl_libraries_is_ours(real);
    if (global)
        real = ittg_gl_libraries_find_in_scope(name, handle == RTLD_DEFAULT ? caller : NULL);
    if (global && !real)
        return NULL;

    /* Within a GL call, the one who asks is the driver or another tool. */
    bool wanted = real && !ittg_gl_thread_is_in_call() && ittg_gl_entry_needs_hook(index);
    bool wrapped = wanted && ittg_gl_libraries_keep_if_system(real);
    if (global && !wrapped)
        return wanted ? ittg_gl_exports_bind(index, caller) : real;

    void *next = global ? real : ittg_gl_libraries_next_dlsym()(handle, name);
    return wrapped && next ? ittg_gl_entry_wrap(index, next, real) : next;
}

/* RTLD_NEXT is never ours to answer: a preload after us would be sent back to us, in a loop. */
ITTG_BEFORE_SANITIZERS ittg_dlsym_function *ittg_gl_look_up_route_dlsym(void *handle,
                                                                        const char *name)
{
    if (handle != RTLD_NEXT && name && ittg_gl_libraries_looks_like_gl(name) &&
        ittg_gl_entry_index(name) >= 0)
        return look_up_gl_name;
    return ittg_gl_libraries_next_dlsym();
}

/* gcc's AddressSanitizer would refuse to start behind a preload, in case that replaced malloc. */
ITTG_EXPORT const char *__asan_default_options(void);
ITTG_BEFORE_SANITIZERS const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
