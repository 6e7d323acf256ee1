/* The reports of the whole GPU's counters: by frame, by kind of work, and sample by sample. */
#ifndef ITTG_ANALYSIS_TABLES_GPU_COUNTER_REPORTS_H
#define ITTG_ANALYSIS_TABLES_GPU_COUNTER_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_frame_counters_report, ittg_pass_counters_report,
    ittg_gpu_samples_report;

#endif
