/* Owns the tasks, functions and lines that could be sped up, and measures how much each runs. The
 * sampler's thread adds samples, under `lock`, while one other thread uses the rest. */
#ifndef ITTG_CAUSAL_HOST_TARGETS_H
#define ITTG_CAUSAL_HOST_TARGETS_H

#include "causal/experiment_shm.h"
#include "cpu_perf/host/sample_writer.h"

struct ittg_causal_target {
    char *name;
    enum ittg_recorded_target kind;
    unsigned experiments; /* The scheduler counts them. */
    uint32_t task;        /* Its index among the shared tasks plus one, or zero if it is no task. */
    double weight; /* A task's running time; or the samples in which it was the user's innermost. */
    GHashTable *hits; /* From a context to the samples in it that had this target on the stack. */
    GArray *tag_hits; /* Of guint: those samples, as rising indexes into the table's `tags`. */
    uint64_t last_sample;
};

struct ittg_running_times {
    uint64_t tasks[ITTG_SHM_TASKS], contexts[ITTG_SHM_CONTEXTS], elapsed_ns;
};

struct ittg_targets {
    struct ittg_experiment_shm *shm;
    struct ittg_running_times at_begin; /* The clocks, as the latest plain stretch began. */
    struct ittg_running_times plain;    /* The sums over all plain stretches. */

    GMutex lock; /* Guards the rest. */
    GHashTable *by_name[ITTG_RECORDED_TARGET_KINDS];
    GPtrArray *places;
    uint32_t samples[ITTG_SHM_CONTEXTS];
    uint64_t sample_count;
    GArray *tags; /* Of union ittg_sample_tag: those that tell of Coz's latency points. */
};

/* Holds the lock until the end of the block. */
#define ITTG_TARGETS_LOCK(targets) \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(targets)->lock)

struct ittg_targets *ittg_targets_new(struct ittg_experiment_shm *shm);
void ittg_targets_free(struct ittg_targets *targets);

/* The function of a struct ittg_stack_listener whose data is the table. */
void ittg_targets_add_sample(void *data, uint32_t tag_bits, const struct ittg_code_address *frames,
                             const uint32_t *places, size_t depth);

/* Tells the program what to speed up. */
void ittg_targets_publish(struct ittg_targets *targets, const struct ittg_causal_target *target);

/* Call these around a stretch with no delays. The result is for the published target. They take no
 * lock, since the sampler may hold it for a second while it reads debug information. */
void ittg_targets_begin_baseline(struct ittg_targets *targets);
struct ittg_presence ittg_targets_end_baseline(struct ittg_targets *targets);

/* ---- These need the lock, unless the sampler has stopped ---- */

/* Lists the targets of a kind in a new array, the heaviest first. */
GPtrArray *ittg_targets_list(struct ittg_targets *targets, enum ittg_recorded_target kind);

/* How much the target ran in all plain stretches, and how sure that is. */
struct ittg_target_record ittg_targets_measure(const struct ittg_targets *targets,
                                               const struct ittg_causal_target *target);

#endif
