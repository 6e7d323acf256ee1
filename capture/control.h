/* Pauses a run through the words of its header. Any thread of any process may call. Times are on
 * CLOCK_MONOTONIC. A change returns false if the run was already in that state, or has finished. */
#ifndef ITTG_CAPTURE_CONTROL_H
#define ITTG_CAPTURE_CONTROL_H

#include "capture/format.h"

#include <stdbool.h>

static inline uint32_t ittg_control_word(const struct ittg_file_header *header)
{
    return __atomic_load_n(&header->control, __ATOMIC_SEQ_CST);
}

static inline bool ittg_control_is_paused(uint32_t word)
{
    return word & 1;
}

/* Tells whether ittg_control_apply_schedule may have anything to do, now or later. */
static inline bool ittg_control_has_schedule(const struct ittg_file_header *header)
{
    return __atomic_load_n(&header->resume_at_ns, __ATOMIC_RELAXED) |
           __atomic_load_n(&header->finish_at_ns, __ATOMIC_RELAXED);
}

bool ittg_control_pause(struct ittg_file_header *header, uint64_t now_ns);
bool ittg_control_resume(struct ittg_file_header *header, uint64_t now_ns);

/* Pauses for good. */
bool ittg_control_finish(struct ittg_file_header *header, uint64_t now_ns);

/* There is no timer: this carries out a --delay or --duration, and returns true if one was due. */
bool ittg_control_apply_schedule(struct ittg_file_header *header, uint64_t now_ns);

#endif
