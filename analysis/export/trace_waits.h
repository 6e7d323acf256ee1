/* A trace's slices for the waits that have no span, and its instants for what ended them. */
#ifndef ITTG_ANALYSIS_EXPORT_TRACE_WAITS_H
#define ITTG_ANALYSIS_EXPORT_TRACE_WAITS_H

#include "analysis/export/trace_writer.h"

/* Writes an actor's wakes and releases to the first row of the current group. */
void ittg_trace_write_wakes(struct ittg_trace_writer *writer, uint32_t actor);

/* Call it after the tracks. It also writes the wakes of the threads that have no track. */
void ittg_trace_write_waits(struct ittg_trace_writer *writer);

#endif
