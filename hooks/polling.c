#include "hooks/polling.h"

#include "hooks/call.h"
#include "hooks/context.h"
#include "util/time.h"

#define LONGEST_INTERVAL_NS UINT64_C(100000000)

static void poll_through(struct ittg_gl_context *context, uint32_t submission)
{
    if (context->work.in_primitive || !context->timer.mark_count)
        return;
    ittg_gl_timer_collect(&context->timer, submission);

    /* Sooner at first, so that a short run has times too. */
    uint64_t now_ns = ittg_monotonic_ns();
    uint64_t interval_ns = (now_ns - context->timer.clock.started_ns) / 2;
    context->polling.due_ns =
        now_ns + (interval_ns < LONGEST_INTERVAL_NS ? interval_ns : LONGEST_INTERVAL_NS);
}

void ittg_gl_poll_all(struct ittg_gl_context *context)
{
    poll_through(context, context->work.submissions);
}

void ittg_gl_poll_after_swap(struct ittg_gl_context *context)
{
    poll_through(context, context->polling.swapped);
    context->polling.swapped = context->work.submissions;
}

void ittg_gl_poll_if_due(struct ittg_gl_context *context)
{
    if (context->timer.mark_count && ittg_monotonic_ns() >= context->polling.due_ns)
        poll_through(context, context->work.submissions - 1);
}

void ittg_gl_fence_made(uintptr_t handle)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (context)
        context->polling.fences[context->polling.fence_count++ % ITTG_GL_KEPT_FENCES] =
            (struct ittg_gl_fence){handle, context->work.submissions};
}

void ittg_gl_fence_signalled(uintptr_t handle)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context)
        return;
    /* The newest first, since handles are used again. */
    const struct ittg_gl_polling *polling = &context->polling;
    for (uint32_t age = 1; age <= ITTG_GL_KEPT_FENCES; age++) {
        const struct ittg_gl_fence *fence =
            &polling->fences[(polling->fence_count - age) % ITTG_GL_KEPT_FENCES];
        if (fence->handle == handle) {
            poll_through(context, fence->submission);
            return;
        }
    }
    ittg_gl_poll_if_due(context);
}

void ittg_gl_before_read_back(void)
{
    if (ittg_gl_thread.context)
        ittg_gl_submit(ittg_gl_thread.context);
}

void ittg_gl_after_read_back(void)
{
    if (ittg_gl_thread.context)
        ittg_gl_poll_all(ittg_gl_thread.context);
}
