/*
 * Follows the program's contexts, from its calls to GLX and EGL. We never make one current, and
 * never ask which is: asking EGL would clear the program's error.
 *
 * A context's state belongs to the thread on which it is current. One that is destroyed while
 * current lives on until it is released, though its handle may be used again at once.
 */
#ifndef ITTG_HOOKS_CONTEXT_H
#define ITTG_HOOKS_CONTEXT_H

#include "hooks/bound_programs.h"
#include "hooks/polling.h"
#include "hooks/program_queries.h"
#include "hooks/vsync.h"

struct ittg_gl_binding {
    enum ittg_gl_system system;
    void *display;
    void *handle; /* It is the context's, or NULL to release the current one. */
    uintptr_t drawable;
};

struct ittg_gl_context {
    struct ittg_gl_binding binding;
    uint32_t references; /* It is atomic. The handle holds one, and the thread another. */
    bool is_started;     /* It has been current. */
    bool is_destroyed;   /* It is atomic. */
    struct ittg_gl_share_group *group;
    struct ittg_gl_polling polling;
    struct ittg_gl_commands commands;
    struct ittg_gl_program_queries queries;
    struct ittg_gl_buffer_wait buffer_wait;
    struct ittg_gl_bound_programs programs;
};

/* Call once, before the rest. False on failure. */
bool ittg_gl_contexts_start(void);

/* Call these before a make-current, and after one that succeeded. */
void ittg_gl_context_before_switch(struct ittg_gl_binding binding);
void ittg_gl_context_switched(struct ittg_gl_binding binding);

/* Call this after a swap of any drawable. */
void ittg_gl_context_swapped(enum ittg_gl_system system, uintptr_t drawable);

/* Call this after the program has set the swap interval of the current drawable. */
void ittg_gl_context_set_interval(enum ittg_gl_system system, int interval);

/* Call these before the program destroys a context, or all that a display has. */
void ittg_gl_context_destroy(enum ittg_gl_system system, void *handle);
void ittg_gl_contexts_terminate_egl_display(void *display);
void ittg_gl_contexts_close_glx_display(void *display);

/* If a new context's handle is still known, the old one was ended unseen.
 * `shared` is the context whose objects it shares, or NULL. */
void ittg_gl_context_created(struct ittg_gl_binding binding, void *shared);

/* Call this after the program has allocated the image that is bound to that target. */
void ittg_gl_context_allocated(struct ittg_gl_context *context, GLenum target, GLenum format,
                               GLsizei width, GLsizei height, GLsizei samples);

#endif
