/*
 * Keeps the header's frames_due_ns, by which `record` knows of a slow frame while it still lasts.
 * Any thread may call. Nothing here waits, and only taking a slot makes a system call.
 *
 * Each series of any process keeps a slot for as long as it draws. The slot has the time at which
 * its next edge is overdue, or zero.
 */
#ifndef ITTG_RUNTIME_FRAME_DEADLINE_H
#define ITTG_RUNTIME_FRAME_DEADLINE_H

#include "capture/deadline.h"
#include "capture/format.h"

#include <stdbool.h>

/* Beyond this many in a process, the series that has been quiet the longest is forgotten. */
#define ITTG_MAX_TIMED_SERIES 8u

/* A frame that has been awaited for this long may be a freeze. */
#define ITTG_LONG_OVERDUE_NS UINT64_C(400000000)

/* Signs of life grow apart, so that a freeze's length is known to a small part of it. */
static inline uint64_t ittg_sign_of_life_period_ns(uint64_t waited_ns)
{
    return 40000000 + waited_ns / 100;
}

int ittg_frame_deadline_start(void);

/* Takes an edge of this moment, from the thread with that tid. Frames that have keys may overlap.
 */
void ittg_frame_deadline_note(uint32_t series, enum ittg_frame_edge edge, bool keyed,
                              uint64_t now_ns, uint32_t tid);

/* Lists each series that still has its window and its thread, and returns their count. */
uint32_t ittg_frame_deadline_list_awaited(struct ittg_awaited_frame all[ITTG_MAX_TIMED_SERIES]);

/* A thread is ending. Ours must not outlive it, for that would keep the process alive. */
void ittg_frame_deadline_end_thread(uint32_t tid);

/* The frame after an exiting process's last present is not overdue. */
void ittg_frame_deadline_finish(void);

#endif
