#include "hooks/overlay.h"

#include <dlfcn.h>

struct ittg_gl_code ittg_gl_overlay;

static const void *first_export(const char *name)
{
    const void *function = ittg_gl_libraries_libc_dlsym()(RTLD_DEFAULT, name);
    return ittg_gl_libraries_is_ours(function) ? NULL : function;
}

/* A library that takes the draws too is a tracer, which passes the program's own calls on. */
void ittg_gl_overlay_find(void)
{
    const void *swap = first_export("glXSwapBuffers") ?: first_export("eglSwapBuffers");
    struct ittg_gl_code code = ittg_gl_libraries_code_around(swap);

    if (code.path && *code.path &&
        (uintptr_t)first_export("glDrawArrays") - code.begin >= code.size)
        ittg_gl_overlay = code;
    dlerror();
}
