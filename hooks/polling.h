/*
 * Decides when to ask GL for results, and for which.
 *
 * On a threaded driver every question may wait for the driver's thread, above all one about a query
 * that has only just been issued. So we ask where the program has itself just waited, and otherwise
 * seldom, and only about older work. The functions with no context act on the calling thread's, if
 * it has one.
 */
#ifndef ITTG_HOOKS_POLLING_H
#define ITTG_HOOKS_POLLING_H

#include <stdint.h>

#define ITTG_GL_KEPT_FENCES 16u

struct ittg_gl_context;

struct ittg_gl_polling {
    uint64_t due_ns;  /* Until then, a flush asks nothing. */
    uint32_t swapped; /* The last submission before the latest swap. */
    uint32_t fence_count;
    struct ittg_gl_fence {
        uintptr_t handle;
        uint32_t submission; /* The last before it. */
    } fences[ITTG_GL_KEPT_FENCES];
};

/* After a wait for all work, or at the last chance. */
void ittg_gl_poll_all(struct ittg_gl_context *context);
void ittg_gl_poll_after_swap(struct ittg_gl_context *context);
void ittg_gl_poll_if_due(struct ittg_gl_context *context);

void ittg_gl_fence_made(uintptr_t handle);
void ittg_gl_fence_signalled(uintptr_t handle);

/* Around a call that waits for the GPU only with some arguments. */
void ittg_gl_before_read_back(void);
void ittg_gl_after_read_back(void);

#endif
