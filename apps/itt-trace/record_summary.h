/* The closing lines of `itt-trace record`. */
#ifndef ITTG_APPS_ITT_TRACE_RECORD_SUMMARY_H
#define ITTG_APPS_ITT_TRACE_RECORD_SUMMARY_H

#include "apps/itt-trace/traced_run.h"

/* Says on stderr what was captured and how to open it, or why nothing was. It takes a moment at
 * most, however large the capture. `host_events` is a host sampler's `own_events`, or NULL. */
void ittg_record_summary_print(const struct ittg_traced_run *run, bool left_processes,
                               const char *host_events);

#endif
