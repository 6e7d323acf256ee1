/*
 * The program's calls that wait or poll for the GPU, and what each waits for. Where a fence or a
 * query is not known, nothing is recorded, so that a reader goes by timing.
 *
 * All of these are for use within a call, on any thread, with or without a current context.
 */
#ifndef ITTG_HOOKS_WAITS_H
#define ITTG_HOOKS_WAITS_H

#include "hooks/driver.h"
#include "runtime/gpu_waits.h"

/* The key of a fence that is a name in the current context, as GL_NV_fence has them. */
uint64_t ittg_gl_waits_named_fence(GLuint name);

/* Call this once the fence's call has ended the submission. Unless `follows_work`, the fence is
 * signalled from elsewhere. */
void ittg_gl_waits_fence_made(uint64_t fence, bool follows_work);

/* The context's later commands wait for the fence. */
void ittg_gl_waits_hold_context(uint64_t fence);

/* Each of these pairs begins and ends the call's span. A fence of zero stands for a question about
 * something other than its status. */
void ittg_gl_waits_before_fence(struct ittg_gpu_wait_call *wait, uint64_t fence,
                                uint64_t timeout_ns);
void ittg_gl_waits_after_fence(struct ittg_gpu_wait_call *wait, bool signalled);

/* `answer` is the program's pointer to `size` bytes, or an offset into a query buffer. */
void ittg_gl_waits_before_query(struct ittg_gpu_wait_call *wait, GLuint query, GLenum question,
                                const void *answer);
void ittg_gl_waits_after_query(struct ittg_gpu_wait_call *wait, const void *answer, size_t size);

/* The rest come within the span of a call, once the submission has ended. */
void ittg_gl_waits_for_all_work(void);
void ittg_gl_waits_after_read(void);

/* `pixels` is the program's pointer, or an offset into a pack buffer. */
void ittg_gl_waits_after_pixels(const void *pixels, bool of_framebuffer);

#endif
