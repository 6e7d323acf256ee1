/* Gives the program our wrappers when it looks functions up. Any thread. */
#ifndef ITTG_HOOKS_LOOK_UP_H
#define ITTG_HOOKS_LOOK_UP_H

#include "hooks/libraries.h"

/* What a GetProcAddress function should return in place of `function`. */
void *ittg_gl_look_up_substitute(const char *name, void *function);

/* Tells stubs.S which function should answer a call to dlsym. */
ittg_dlsym_function *ittg_gl_look_up_route_dlsym(void *handle, const char *name);

#endif
