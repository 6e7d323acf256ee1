/* What a word of the header's frames_due_ns holds. Any thread. */
#ifndef ITTG_CAPTURE_DEADLINE_H
#define ITTG_CAPTURE_DEADLINE_H

#include <stdint.h>

/* A deadline needs no more precision than this, so its low bits hold the time that the frame was
 * allowed, in this unit. */
#define ITTG_DEADLINE_UNIT_NS (UINT64_C(1) << 16)

static inline uint64_t ittg_frame_deadline_begin_ns(uint64_t due_ns)
{
    return due_ns - due_ns % ITTG_DEADLINE_UNIT_NS * (ITTG_DEADLINE_UNIT_NS + 1);
}

#endif
