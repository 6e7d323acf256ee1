/* Records how long the calling thread has run and waited for a core, so that a reader can tell a
 * frame's work from its sleep. */
#ifndef ITTG_RUNTIME_THREAD_TIMES_H
#define ITTG_RUNTIME_THREAD_TIMES_H

#include <stdint.h>

/* Call this at a frame's edge, with its time. It does nothing if the last reading is recent. */
void ittg_thread_times_note(uint64_t ticks, uint64_t now_ns);

#endif
