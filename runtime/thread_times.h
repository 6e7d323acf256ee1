/* Records how long the calling thread has run and waited for a core, so that a reader can tell a
 * frame's work from its sleep. */
#ifndef ITTG_RUNTIME_THREAD_TIMES_H
#define ITTG_RUNTIME_THREAD_TIMES_H

#include <stdint.h>

/* For a frame's edge, which was just now, at `ticks`. Does nothing if it was called too lately. */
void ittg_thread_times_note(uint64_t ticks);

#endif
