/* Pausing and ending the recording of every process of the run, from inside one of them. Any thread
 * may call. */
#ifndef ITTG_RUNTIME_RUN_CONTROL_H
#define ITTG_RUNTIME_RUN_CONTROL_H

#include "util/export.h"

#include <stdbool.h>
#include <stdint.h>

ITTG_EXPORT void ittg_run_pause(void);
ITTG_EXPORT void ittg_run_resume(void);
ITTG_EXPORT void ittg_run_finish(void); /* Pauses for good. */

/* Tells whether nothing more will ever be recorded: on request, at a limit or after an error. */
ITTG_EXPORT bool ittg_run_has_finished(void);

/* A pause drops events, but work that was submitted before it still gets its times. So do not time
 * GPU work that is submitted during one. */
ITTG_EXPORT bool ittg_run_is_paused(void);

static inline bool ittg_run_is_recording(void)
{
    return !ittg_run_is_paused() && !ittg_run_has_finished();
}

/* Counts the pauses that have begun. If it is the same at two moments, none began between them. */
ITTG_EXPORT uint32_t ittg_run_pause_count(void);

/* Returns the control word, after carrying out a --delay or --duration that is due. */
uint32_t ittg_run_control_word(void);

/* A sampler that learns of values late needs this to leave out pauses by their times. */
struct ittg_run_control {
    uint32_t word; /* Decode it with capture/control.h. */
    /* These are the latest change each way, or zero. Either may be newer than the word. */
    uint64_t paused_ns, resumed_ns;
};

ITTG_EXPORT struct ittg_run_control ittg_run_read_control(void);

#endif
