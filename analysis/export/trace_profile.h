/* The rows of a trace that --sample gives: each thread's stack samples, and its context switches.
 */
#ifndef ITTG_ANALYSIS_EXPORT_TRACE_PROFILE_H
#define ITTG_ANALYSIS_EXPORT_TRACE_PROFILE_H

#include "analysis/export/trace_writer.h"

void ittg_trace_write_profile(struct ittg_trace_writer *writer);

#endif
