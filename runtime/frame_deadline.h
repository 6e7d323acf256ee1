/*
 * Keeps the header's frames_due_ns, by which `record` knows of a slow frame while it still lasts.
 * Any thread may call. Nothing here waits or makes a system call.
 *
 * Each series of any process keeps a slot for as long as it draws. The slot has the time at which
 * its next edge is overdue, or zero.
 */
#ifndef ITTG_RUNTIME_FRAME_DEADLINE_H
#define ITTG_RUNTIME_FRAME_DEADLINE_H

#include "capture/format.h"

#include <stdbool.h>

/* A deadline needs no more precision than this, so its low bits hold the time that the frame was
 * allowed, in this unit. */
#define ITTG_DEADLINE_UNIT_NS (UINT64_C(1) << 16)

static inline uint64_t ittg_frame_deadline_begin_ns(uint64_t due_ns)
{
    return due_ns - due_ns % ITTG_DEADLINE_UNIT_NS * (ITTG_DEADLINE_UNIT_NS + 1);
}

int ittg_frame_deadline_start(void);

/* Takes an edge of this moment. Frames that have keys may overlap. */
void ittg_frame_deadline_note(uint32_t series, enum ittg_frame_edge edge, bool keyed,
                              uint64_t now_ns);

/* The frame after an exiting process's last present is not overdue. */
void ittg_frame_deadline_finish(void);

#endif
