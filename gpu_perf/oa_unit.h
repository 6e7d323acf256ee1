/* The OA unit of a GPU under the i915 driver, and its stream of reports. One thread at a time. */
#ifndef ITTG_GPU_PERF_OA_UNIT_H
#define ITTG_GPU_PERF_OA_UNIT_H

#include "gpu_perf/drm_devices.h"
#include "gpu_perf/metrics.h"
#include "gpu_perf/oa_decoder.h"

/* Formulas overflow on intervals that are much longer. */
#define ITTG_LONGEST_GPU_PERIOD_NS UINT64_C(5000000000)

struct ittg_oa_unit {
    struct ittg_drm_device device;
    int node;
    int stream;
    struct ittg_oa_gpu gpu;
    struct ittg_metrics metrics;

    /* ittg_oa_unit_start sets these. */
    const struct igt_set *set;
    uint64_t report_period_ns;
    struct ittg_oa_decoder decoder;

    uint8_t buffer[64 << 10];
};

/* Counts the devices with an OA unit that we can use. If there is none, `problem` says why. */
size_t ittg_oa_count_units(const struct ittg_drm_devices *devices, struct ittg_problem *problem);

/* Learns the GPU's metric sets, which takes no privilege. It returns NULL on a problem. */
struct ittg_oa_unit *ittg_oa_unit_open(const struct ittg_drm_device *device,
                                       struct ittg_problem *problem);
void ittg_oa_unit_close(struct ittg_oa_unit *unit);

struct ittg_oa_request {
    const char *set;
    uint64_t period_ns; /* The hardware has only powers of two of its tick. */
    ittg_oa_interval_function *take_interval;
    void *context;
};

bool ittg_oa_unit_start(struct ittg_oa_unit *unit, const struct ittg_oa_request *request,
                        struct ittg_problem *problem);

/* Decodes the reports that the kernel has. It never blocks. */
bool ittg_oa_unit_read(struct ittg_oa_unit *unit, struct ittg_problem *problem);

/* Waits for the report that covers the present moment, and decodes up to it. */
bool ittg_oa_unit_drain(struct ittg_oa_unit *unit, struct ittg_problem *problem);

#endif
