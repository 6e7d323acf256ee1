#include "hooks/polling.h"

#include "runtime/gpu_waits.h"

void ittg_gl_polling_collect_through(struct ittg_gl_polling *polling, uint32_t submission)
{
    struct ittg_gl_commands *commands = polling->commands;
    if (!commands->in_primitive)
        ittg_gl_timestamps_collect(&commands->stamps, submission);
}

void ittg_gl_polling_collect_all(struct ittg_gl_polling *polling)
{
    ittg_gl_polling_collect_through(polling, polling->commands->submissions);
}

void ittg_gl_polling_collect_if_due(struct ittg_gl_polling *polling)
{
    struct ittg_gl_commands *commands = polling->commands;
    if (!commands->in_primitive)
        ittg_gl_timestamps_collect_if_due(&commands->stamps, commands->submissions - 1);
}

void ittg_gl_polling_after_swap(struct ittg_gl_polling *polling)
{
    ittg_gpu_polls_note_progress();
    ittg_gl_polling_collect_through(polling, polling->swapped);
    polling->swapped = polling->commands->submissions;
}
