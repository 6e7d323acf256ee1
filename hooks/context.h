/*
 * Follows the program's contexts, from its calls to GLX and EGL. We never make one current, and
 * never ask which is: asking EGL would clear the program's error.
 *
 * A context's state belongs to the thread on which it is current. One that is destroyed while
 * current lives on until it is released, though its handle may be used again at once.
 */
#ifndef ITTG_HOOKS_CONTEXT_H
#define ITTG_HOOKS_CONTEXT_H

#include "hooks/polling.h"
#include "hooks/targets.h"
#include "hooks/work.h"

struct ittg_gl_binding {
    enum ittg_gl_system system;
    void *display;
    void *handle; /* Of the context; NULL to release the current one. */
    uintptr_t drawable;
};

struct ittg_gl_context {
    struct ittg_gl_binding binding;
    uint32_t references; /* Atomic. One for the handle, and one for the thread. */
    uint32_t track;
    struct ittg_gl_work work;
    struct ittg_gl_polling polling;
    struct ittg_gl_targets targets;
    struct ittg_gl_timer timer;
};

/* Call once, before the rest. False on failure. */
bool ittg_gl_contexts_start(void);

/* Before a make-current, and after one that succeeded. */
void ittg_gl_before_switch(struct ittg_gl_binding binding);
void ittg_gl_switched(struct ittg_gl_binding binding);

/* Before the program destroys a context, or all that an EGL display has. */
void ittg_gl_context_destroy(enum ittg_gl_system system, void *handle);
void ittg_gl_display_terminate(void *egl_display);

/* After it has made one: a handle that is still known was ended unseen, as by XCloseDisplay. */
void ittg_gl_context_created(enum ittg_gl_system system, void *handle);

#endif
