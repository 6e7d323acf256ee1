/* How the GPU's counters are told from others. They are ordinary counters: each value holds from
 * the start of its interval to the next value or gap. docs/counters.md describes them. */
#ifndef ITTG_CAPTURE_FORMAT_GPU_H
#define ITTG_CAPTURE_FORMAT_GPU_H

#include "capture/format.h"

/* In the stream of definitions, with no payload: this writer is a command of ours that watches the
 * run, and is not one of the program's processes. */
#define ITTG_RECORD_OBSERVER 24

/* Starts the domain of a counter that covers the work of all programs. */
#define ITTG_WHOLE_GPU_DOMAIN "whole GPU"

/* Ends the unit of a counter that is an amount within each interval, and not a level. */
#define ITTG_PER_SAMPLE_UNIT "per sample"

#endif
