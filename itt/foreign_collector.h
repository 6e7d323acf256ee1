/*
 * Repeats frames and submissions through the ITT API, for a collector that is not ours. With ours,
 * or with none, these calls do nothing: the producer has already written to the capture.
 * Any thread may call, after ittg_foreign_start has returned.
 */
#ifndef ITTG_ITT_FOREIGN_COLLECTOR_H
#define ITTG_ITT_FOREIGN_COLLECTOR_H

#include <ittnotify.h>
#include <stdbool.h>

/* Call this once. `api` names the tasks' domain. Returns true if such a collector is listening. */
bool ittg_foreign_start(const char *api);

/* Begins the first frame of a series. The result, which may be NULL, lasts for good. */
__itt_domain *ittg_foreign_open_series(const char *name);
void ittg_foreign_next_frame(const __itt_domain *series);

/* `handle` caches the name's string handle, and starts as NULL. */
void ittg_foreign_begin(const char *name, __itt_string_handle **handle);
void ittg_foreign_end(void);

#endif
