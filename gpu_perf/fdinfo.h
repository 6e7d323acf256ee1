/* A DRM client's use of its GPU, as /proc/PID/fdinfo tells it. The kernel's drm-usage-stats.rst
 * defines the keys. Pure functions. */
#ifndef ITTG_GPU_PERF_FDINFO_H
#define ITTG_GPU_PERF_FDINFO_H

#include "gpu_perf/drm_devices.h"
#include "gpu_perf/problem.h"

#define ITTG_MAX_USES 32

enum ittg_fdinfo_use_kind {
    ITTG_USE_ENGINE,
    ITTG_USE_MEMORY,
};

/* The numbers that can be given for one engine or region of memory. */
enum ittg_fdinfo_use_field {
    ITTG_USE_BUSY_NS,
    ITTG_USE_CYCLES,
    ITTG_USE_TOTAL_CYCLES,
    ITTG_USE_CAPACITY,
    ITTG_USE_RESIDENT_BYTES,
    ITTG_USE_TOTAL_BYTES,
    ITTG_USE_FIELDS,
};

struct ittg_fdinfo_use {
    enum ittg_fdinfo_use_kind kind;
    char name[ITTG_DRM_TEXT_SIZE];
    bool has[ITTG_USE_FIELDS];
    uint64_t values[ITTG_USE_FIELDS];
};

struct ittg_fdinfo {
    char driver[ITTG_DRM_TEXT_SIZE];
    char address[ITTG_DRM_TEXT_SIZE]; /* Empty unless the GPU is on the PCI bus. */
    bool is_client;                   /* False for other files, and on older kernels. */
    uint64_t client_id;
    struct ittg_fdinfo_use uses[ITTG_MAX_USES];
    size_t use_count;
};

/* False if a line that we need is malformed. The other lines are read all the same. */
bool ittg_fdinfo_parse(struct ittg_fdinfo *info, const char *text, struct ittg_problem *problem);

/* Returns NULL if there is no such engine or region. */
const struct ittg_fdinfo_use *ittg_fdinfo_find(const struct ittg_fdinfo *info,
                                               enum ittg_fdinfo_use_kind kind, const char *name);

/*
 * Works out the level of `use` over the time since `before`: an engine's load in percent, or bytes
 * of memory. False if its fields do not tell. Busy counts may step back for a while, so this raises
 * those of `use` to the earlier ones.
 */
bool ittg_fdinfo_level(struct ittg_fdinfo_use *use, const struct ittg_fdinfo *before,
                       uint64_t elapsed_ns, double *level);

#endif
