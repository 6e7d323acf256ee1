/* Gives a sink the selected frames, tracks and samples of a timeline, as rows and events. */
#ifndef ITTG_ANALYSIS_EXPORT_TRACE_H
#define ITTG_ANALYSIS_EXPORT_TRACE_H

#include "analysis/export/trace_sink.h"

void ittg_trace_write(const struct ittg_export *export, const struct ittg_trace_sink *sink);

#endif
