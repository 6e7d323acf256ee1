/* The reports that judge frames. */
#ifndef ITTG_ANALYSIS_TABLES_FRAME_REPORTS_H
#define ITTG_ANALYSIS_TABLES_FRAME_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_verdicts_report, ittg_phases_report, ittg_frames_report,
    ittg_hitches_report;

#endif
