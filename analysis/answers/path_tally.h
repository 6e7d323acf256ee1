/* What frames' critical paths were spent on: each task, call, pass, function and wait. */
#ifndef ITTG_ANALYSIS_ANSWERS_PATH_TALLY_H
#define ITTG_ANALYSIS_ANSWERS_PATH_TALLY_H

#include "analysis/answers/cause.h"
#include "analysis/answers/self_times.h"

/* A sample that fell on the path. */
struct ittg_path_sample {
    struct ittg_path_step step;
    const struct ittg_stack_sample *sample;
    uint32_t span; /* Into names: the innermost one around it; or ITTG_NO_INDEX. */
};

/* Causes with the same kind and name are one part, though they may be on different actors. */
struct ittg_path_part {
    struct ittg_cause cause;
    uint32_t name; /* Into names: its span's, its function's or its file's; or ITTG_NO_INDEX. */
    int64_t largest_ns; /* Of one instance. */
};

/* One thread at a time may use a tally. Clear it before the timeline is freed. */
struct ittg_path_tally {
    const struct ittg_wait_graph *graph;
    bool by_actor;   /* If set, each actor has parts of its own. */
    GArray *parts;   /* Of struct ittg_path_part. Once it is finished: in order, and each once. */
    GArray *samples; /* Of struct ittg_path_sample. */
    GArray *steps;
    guint merged_count;
    uint64_t visits; /* A measure of the work so far, beside the self times'. */
};

struct ittg_path_tally ittg_path_tally_new(const struct ittg_timeline *timeline, bool by_actor);
void ittg_path_tally_clear(struct ittg_path_tally *tally);
void ittg_path_tally_reset(struct ittg_path_tally *tally);

void ittg_path_tally_add_frame(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                               const struct ittg_frame *frame, enum ittg_walk_start start);

/* Adds all the GPU's work during a frame, whether or not it was on the path. */
void ittg_path_tally_add_gpu(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                             const struct ittg_series *series, size_t index);

void ittg_path_tally_finish(struct ittg_path_tally *tally);

/* Shares out each thread's untraced time among the functions of its samples there. The tally must
 * be by actor and finished, and stays so. */
void ittg_path_tally_name_functions(struct ittg_path_tally *tally);

/* The time of a finished tally's part that is like this one; or zero. */
int64_t ittg_path_tally_find_ns(const struct ittg_path_tally *tally,
                                const struct ittg_path_part *like);

static inline struct ittg_path_part *ittg_path_tally_part(const struct ittg_path_tally *tally,
                                                          guint index)
{
    return &g_array_index(tally->parts, struct ittg_path_part, index);
}

/* The cause that a sampled function is. `frame` is one on the sample's stack. */
struct ittg_cause ittg_path_sample_cause(const struct ittg_timeline *timeline,
                                         const struct ittg_path_sample *sample, uint32_t frame,
                                         int64_t ns);

#endif
