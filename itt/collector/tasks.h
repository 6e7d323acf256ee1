/* What the ITT API knows about the calling thread. */
#ifndef ITTG_ITT_COLLECTOR_TASKS_H
#define ITTG_ITT_COLLECTOR_TASKS_H

#include "itt/collector/records.h"

/* Tells whether the thread has called __itt_thread_ignore. */
bool ittg_itt_thread_is_ignored(void);

/* Tells whether the thread's tasks, markers and metadata in this domain are recorded. */
bool ittg_itt_thread_records(const __itt_domain *domain);

/* Returns a number that is not zero, and is never given to another thread of the process. */
uint32_t ittg_itt_thread_serial(void);

/* Returns the name of the track that the thread has set, or zero. */
uint32_t ittg_itt_current_track(void);

struct ittg_itt_subject ittg_itt_current_task(void);

#endif
