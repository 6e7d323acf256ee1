/* Finds the GPU descriptors of a tree of processes, and turns their fdinfo into counters: engine
 * load and memory for each process, and the frequency of each GPU in use. One thread at a time. */
#ifndef ITTG_GPU_PERF_DRM_CLIENTS_H
#define ITTG_GPU_PERF_DRM_CLIENTS_H

#include "gpu_perf/fdinfo.h"
#include "gpu_perf/idle_gpu.h"
#include "gpu_perf/pauses.h"
#include "gpu_perf/track.h"

#include <sys/types.h>

struct ittg_drm_clients {
    /* The caller sets this, and zeroes the rest. */
    const struct ittg_drm_devices *devices;

    struct drm_client *first;
    struct drm_client_track *first_track;
    struct ittg_gpu_track frequencies[ITTG_DRM_MAX_DEVICES];
    double busy_ns[ITTG_DRM_MAX_DEVICES]; /* This sums all clients' engine time. */
    struct ittg_idle_gpu idle[ITTG_DRM_MAX_DEVICES];
    int64_t sampled_ns;

    struct ittg_problem problem; /* This keeps the first problem, and is empty until then. */
};

/* Decides which GPUs the next two may ask. Returns true if one has been passed over until now, and
 * so is due for a search. */
bool ittg_drm_clients_begin_round(struct ittg_drm_clients *clients, int64_t now_ns);

/* Looks through this process's descendants, and the process itself if asked. */
void ittg_drm_clients_search(struct ittg_drm_clients *clients, bool with_self);

/* Writes what has happened since the last call, unless the run was paused throughout. The runtime
 * must have started. */
void ittg_drm_clients_sample(struct ittg_drm_clients *clients, struct ittg_pauses *pauses);

/* Returns the GPU that they kept busiest, or NULL if none is known to have done anything. */
const struct ittg_drm_device *ittg_drm_clients_busiest(const struct ittg_drm_clients *clients);

/* Ends the tracks, and frees everything. */
void ittg_drm_clients_close(struct ittg_drm_clients *clients);

#endif
