/* What every wrapper does around the real function, and the calling thread's state. */
#ifndef ITTG_HOOKS_CALL_H
#define ITTG_HOOKS_CALL_H

#include "hooks/entries.h"

#define ITTG_GL_DOMAIN "gl"

/* The last call was a draw that is not timed by itself, so another would change nothing. */
#define ITTG_GL_AFTER_DRAW 1u

struct ittg_gl_thread {
    struct ittg_gl_context *context; /* The current one, or NULL. */
    /* The wrapper that is a call of the program's. Outside one it is zero or ITTG_GL_AFTER_DRAW. */
    uintptr_t outermost;
    /* Of the outermost call. */
    int index;
    bool traced, in_span, mirrored;
};

extern ITTG_INTERNAL __thread struct ittg_gl_thread ittg_gl_thread
    __attribute__((tls_model("initial-exec")));

/* A wrapper is known by its place on the stack. A count would go wrong for good once a callback had
 * left one by an exception or a longjmp. */
#define ITTG_GL_WRAPPER ((uintptr_t)__builtin_dwarf_cfa())

/* Returns the function to call. The first call that is a use of GL starts the recorder. */
void *ittg_gl_enter(int index, uintptr_t wrapper);
void ittg_gl_leave(uintptr_t wrapper);

static inline bool ittg_gl_is_in_call(void)
{
    return ittg_gl_thread.outermost > ITTG_GL_AFTER_DRAW;
}

static inline bool ittg_gl_is_further_draw(void)
{
    return __builtin_expect(ittg_gl_thread.outermost == ITTG_GL_AFTER_DRAW, true);
}

/* For such a draw, in place of ittg_gl_enter and ittg_gl_leave. */
static inline void *ittg_gl_enter_further_draw(int index, uintptr_t wrapper)
{
    ittg_gl_thread.outermost = wrapper;
    return __atomic_load_n(&ittg_gl_onward[index].next, __ATOMIC_ACQUIRE);
}

static inline void ittg_gl_leave_further_draw(void)
{
    ittg_gl_thread.outermost = ITTG_GL_AFTER_DRAW;
}

/* The rest is for use between ittg_gl_enter and ittg_gl_leave. */

static inline bool ittg_gl_call_is_traced(uintptr_t wrapper)
{
    return ittg_gl_thread.outermost == wrapper && ittg_gl_thread.traced;
}

/* Ends the call's span before ittg_gl_leave would. */
void ittg_gl_end_span(void);

/* Shows the rest of the call to someone else's collector, as a submission. */
void ittg_gl_mirror_call(void);

/* The function's name, as that of a submission, a draw or a dispatch on the GPU. */
uint32_t ittg_gl_gpu_name_of_call(enum ittg_category category);

#endif
