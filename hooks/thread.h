/* Each thread's current context, and the program's GL call that it is in, with that call's span. */
#ifndef ITTG_HOOKS_THREAD_H
#define ITTG_HOOKS_THREAD_H

#include "hooks/entries.h"
#include "runtime/gpu_unwind.h"

/* The last call was a draw that is not timed by itself, so another would change nothing. */
#define ITTG_GL_AFTER_DRAW 1u
/* The last call was unwound, and its command has yet to be ended. */
#define ITTG_GL_UNWOUND 2u

extern ITTG_GL_HIDDEN __thread struct ittg_gl_thread {
    struct ittg_gl_context *context; /* The current one, or NULL. */
    /* The wrapper that is a call of the program's. Outside one its address is zero, or one of
     * the two above. */
    struct ittg_gpu_frame outermost;
    unsigned inner_calls; /* So many wrappers are running within that one. */
    int index;            /* This and the rest describe the outermost call. */
    bool traced, in_span, in_inner_span, in_foreign_task;
} ittg_gl_thread __attribute__((tls_model("initial-exec")));

static inline bool ittg_gl_thread_is_in_call(void)
{
    return ittg_gpu_frame_holds(ittg_gl_thread.outermost, ITTG_GPU_FRAME_ADDRESS);
}

/* The rest is for use within a call. A span that has not begun, or has ended, may be ended too. */
void ittg_gl_thread_begin_span(void);
void ittg_gl_thread_end_span(void);

/* For a call that will never return. Its span stays open in the capture. */
void ittg_gl_thread_abandon_span(void);

/* Gives the rest of the call a span of that name, within any that it has. Both end together. */
void ittg_gl_thread_begin_inner_span(const char *text);

/* Shows the rest of the call to someone else's collector, as a submission. */
void ittg_gl_thread_begin_foreign_task(void);

uint32_t ittg_gl_thread_call_name(void);

/* The function's name, as that of a submission, a draw or a dispatch on the GPU. */
uint32_t ittg_gl_thread_gpu_name(enum ittg_category category);

#endif
