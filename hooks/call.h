/* What every wrapper does around the real function. Any thread. */
#ifndef ITTG_HOOKS_CALL_H
#define ITTG_HOOKS_CALL_H

#include "hooks/context.h"
#include "hooks/thread.h"

/* Returns the function to call. The first call that is a use of GL starts the recorder. A wrapper
 * is known by its place on the stack, and has ittg_gl_personality: see runtime/gpu_unwind.h. */
void *ittg_gl_call_enter(int index, struct ittg_gpu_frame wrapper);
void ittg_gl_call_leave(uintptr_t wrapper);

static inline bool ittg_gl_call_is_further_draw(void)
{
    return __builtin_expect(ittg_gl_thread.outermost.address == ITTG_GL_AFTER_DRAW, true);
}

/* For such a draw, these two take the place of the two above. So they do for a call between two
 * draws that changes nothing for the second. */
static inline void *ittg_gl_call_enter_further_draw(int index, struct ittg_gpu_frame wrapper)
{
    ittg_gl_thread.outermost = wrapper;
    return __atomic_load_n(&ittg_gl_entry_targets[index].next, __ATOMIC_ACQUIRE);
}

static inline void ittg_gl_call_leave_further_draw(void)
{
    ittg_gl_thread.outermost.address = ITTG_GL_AFTER_DRAW;
}

/* Whether a wrapper that has been entered is to run its hook. */
static inline bool ittg_gl_call_is_traced(uintptr_t wrapper)
{
    return ittg_gl_thread.outermost.address == wrapper && ittg_gl_thread.traced;
}

/* Whether it is a draw or a dispatch that has a span of its own on the GPU. */
static inline bool ittg_gl_call_is_timed_command(uintptr_t wrapper)
{
    return ittg_gl_thread.context && ittg_gl_thread.context->commands.open.command &&
           ittg_gl_call_is_traced(wrapper);
}

#endif
