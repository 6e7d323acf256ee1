/* What the ITT API knows about the calling thread. */
#ifndef ITTG_ITT_COLLECTOR_TASKS_H
#define ITTG_ITT_COLLECTOR_TASKS_H

#include "itt/collector/emit.h"

/* It has called __itt_thread_ignore. */
bool ittg_itt_thread_is_ignored(void);

/* Whether its tasks, markers and metadata in this domain are recorded. */
bool ittg_itt_admits(const __itt_domain *domain);

/* Never zero, and never given to another thread of the process. */
uint32_t ittg_itt_thread_serial(void);

/* The name of the track that it has set, or zero. */
uint32_t ittg_itt_current_track(void);

struct ittg_itt_subject ittg_itt_current_task(void);

#endif
