/*
 * Finds a function that is not in the global scope, where it depends on who calls: one plugin may
 * link to the system's GL, and another to a copy of its own. Any thread.
 */
#ifndef ITTG_HOOKS_CALLERS_H
#define ITTG_HOOKS_CALLERS_H

struct ittg_gl_provider {
    void *function; /* NULL if there is none. */
    enum {
        ITTG_GL_GLOBAL, /* The same for every caller. */
        ITTG_GL_SYSTEM,
        ITTG_GL_PRIVATE,
    } scope;
};

/* What the code at `caller` would have called if we exported nothing. */
struct ittg_gl_provider ittg_gl_provider_for(int index, const void *caller);

#endif
