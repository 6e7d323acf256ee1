/* What the errno values of the i915 perf interface mean for the user, at each step: loading a
 * metric set, opening the stream and reading it. Any thread may call these. */
#ifndef ITTG_GPU_PERF_OA_ERRORS_H
#define ITTG_GPU_PERF_OA_ERRORS_H

#include "gpu_perf/problem.h"

#include <stdint.h>

void ittg_oa_explain_config_error(const char *card, const char *set, int error,
                                  struct ittg_problem *problem);
void ittg_oa_explain_open_error(const char *set, uint64_t report_period_ns, int error,
                                struct ittg_problem *problem);
void ittg_oa_explain_read_error(int error, struct ittg_problem *problem);

#endif
