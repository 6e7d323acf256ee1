#include "hooks/polling.h"

static void collect_through(struct ittg_gl_commands *commands, uint32_t submission)
{
    if (!commands->in_primitive)
        ittg_gl_timestamps_collect(&commands->stamps, submission);
}

void ittg_gl_polling_collect_all(struct ittg_gl_polling *polling)
{
    collect_through(polling->commands, polling->commands->submissions);
}

void ittg_gl_polling_collect_if_due(struct ittg_gl_polling *polling)
{
    struct ittg_gl_commands *commands = polling->commands;
    if (!commands->in_primitive)
        ittg_gl_timestamps_collect_if_due(&commands->stamps, commands->submissions - 1);
}

void ittg_gl_polling_after_swap(struct ittg_gl_polling *polling)
{
    collect_through(polling->commands, polling->swapped);
    polling->swapped = polling->commands->submissions;
}

void ittg_gl_polling_fence_made(struct ittg_gl_polling *polling, uintptr_t handle)
{
    polling->fences[polling->fence_count++ % ITTG_GL_KEPT_FENCES] =
        (struct ittg_gl_fence){handle, polling->commands->submissions};
}

void ittg_gl_polling_fence_signalled(struct ittg_gl_polling *polling, uintptr_t handle)
{
    /* The newest comes first, since handles are used again. */
    for (uint32_t age = 1; age <= ITTG_GL_KEPT_FENCES; age++) {
        const struct ittg_gl_fence *fence =
            &polling->fences[(polling->fence_count - age) % ITTG_GL_KEPT_FENCES];
        if (fence->handle == handle) {
            collect_through(polling->commands, fence->submission);
            return;
        }
    }
    ittg_gl_polling_collect_if_due(polling);
}
