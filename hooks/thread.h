/* Each thread's current context, and the program's GL call that it is in, with that call's span. */
#ifndef ITTG_HOOKS_THREAD_H
#define ITTG_HOOKS_THREAD_H

#include "hooks/entries.h"

/* The last call was a draw that is not timed by itself, so another would change nothing. */
#define ITTG_GL_AFTER_DRAW 1u

extern ITTG_GL_HIDDEN __thread struct ittg_gl_thread {
    struct ittg_gl_context *context; /* The current one, or NULL. */
    /* The wrapper that is a call of the program's. Outside one it is zero or ITTG_GL_AFTER_DRAW. */
    uintptr_t outermost;
    int index; /* This and the rest describe the outermost call. */
    bool traced, in_span, in_inner_span, in_foreign_task;
} ittg_gl_thread __attribute__((tls_model("initial-exec")));

static inline bool ittg_gl_thread_is_in_call(void)
{
    return ittg_gl_thread.outermost > ITTG_GL_AFTER_DRAW;
}

/* The rest is for use within a call. A span that has not begun, or has ended, may be ended too. */
void ittg_gl_thread_begin_span(void);
void ittg_gl_thread_end_span(void);

/* Gives the rest of the call a span of that name, within any that it has. Both end together. */
void ittg_gl_thread_begin_inner_span(const char *text);

/* Shows the rest of the call to someone else's collector, as a submission. */
void ittg_gl_thread_begin_foreign_task(void);

uint32_t ittg_gl_thread_call_name(void);

/* The function's name, as that of a submission, a draw or a dispatch on the GPU. */
uint32_t ittg_gl_thread_gpu_name(enum ittg_category category);

#endif
