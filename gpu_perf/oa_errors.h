/* What the errors of the i915 perf interface mean for the user. */
#ifndef ITTG_GPU_PERF_OA_ERRORS_H
#define ITTG_GPU_PERF_OA_ERRORS_H

#include "gpu_perf/oa_unit.h"

void ittg_explain_node_error(const struct ittg_device *device, int error,
                             struct ittg_problem *problem);
void ittg_explain_config_error(const struct ittg_oa_unit *unit, int error,
                               struct ittg_problem *problem);
void ittg_explain_open_error(const struct ittg_oa_unit *unit, int error,
                             struct ittg_problem *problem);
void ittg_explain_read_error(int error, struct ittg_problem *problem);

#endif
