/* What every wrapper does around the real function. Any thread. */
#ifndef ITTG_HOOKS_CALL_H
#define ITTG_HOOKS_CALL_H

#include "hooks/context.h"
#include "hooks/thread.h"

/* A wrapper is known by its place on the stack. A count would go wrong for good once a callback had
 * left one by an exception or a longjmp. */
#define ITTG_GL_WRAPPER ((uintptr_t)__builtin_dwarf_cfa())
#define ITTG_GL_CALLER __builtin_return_address(0)

/* Returns the function to call. The first call that is a use of GL starts the recorder. */
void *ittg_gl_call_enter(int index, uintptr_t wrapper, const void *caller);
void ittg_gl_call_leave(uintptr_t wrapper);

static inline bool ittg_gl_call_is_further_draw(void)
{
    return __builtin_expect(ittg_gl_thread.outermost == ITTG_GL_AFTER_DRAW, true);
}

/* For such a draw, these two take the place of the two above. So they do for a call between two
 * draws that changes nothing for the second. */
static inline void *ittg_gl_call_enter_further_draw(int index, uintptr_t wrapper)
{
    ittg_gl_thread.outermost = wrapper;
    return __atomic_load_n(&ittg_gl_entry_targets[index].next, __ATOMIC_ACQUIRE);
}

static inline void ittg_gl_call_leave_further_draw(void)
{
    ittg_gl_thread.outermost = ITTG_GL_AFTER_DRAW;
}

/* Whether a wrapper that has been entered is to run its hook. */
static inline bool ittg_gl_call_is_traced(uintptr_t wrapper)
{
    return ittg_gl_thread.outermost == wrapper && ittg_gl_thread.traced;
}

/* Whether it is a draw or a dispatch that has a span of its own on the GPU. */
static inline bool ittg_gl_call_is_timed_command(uintptr_t wrapper)
{
    return ittg_gl_thread.context && ittg_gl_thread.context->commands.open.command &&
           ittg_gl_call_is_traced(wrapper);
}

#endif
