/* Finds the GPU descriptors of a tree of processes, and turns their fdinfo into counters: engine
 * load and memory for each process, and the frequency of each GPU in use. One thread at a time. */
#ifndef ITTG_GPU_PERF_CLIENTS_H
#define ITTG_GPU_PERF_CLIENTS_H

#include "gpu_perf/fdinfo.h"
#include "gpu_perf/pauses.h"
#include "gpu_perf/track.h"

#include <sys/types.h>

struct ittg_clients {
    /* The caller sets this, and zeroes the rest. */
    const struct ittg_devices *devices;

    struct ittg_client *first;
    struct ittg_client_track *first_track;
    struct ittg_gpu_track frequencies[ITTG_MAX_DEVICES];
    double busy_ns[ITTG_MAX_DEVICES]; /* Of all the clients, while we watched. */
    int64_t sampled_ns;

    struct ittg_problem problem; /* The first that was met; else empty. */
};

/* Looks through this process's descendants, and the process itself if asked. */
void ittg_clients_search(struct ittg_clients *clients, bool with_self);

/* Writes what has happened since the last call, unless the run was paused throughout. The runtime
 * must have started. */
void ittg_clients_sample(struct ittg_clients *clients, struct ittg_pauses *pauses);

/* The GPU that they have kept busiest, or NULL if none is known to have done anything. */
const struct ittg_device *ittg_clients_busiest(const struct ittg_clients *clients);

/* Ends the tracks, and frees everything. */
void ittg_clients_close(struct ittg_clients *clients);

#endif
