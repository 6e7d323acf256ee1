/* A run of frames as a whole: its rate, its worst frames and its verdict. docs/answers.md defines
 * each figure. */
#ifndef ITTG_ANALYSIS_ANSWERS_PACING_H
#define ITTG_ANALYSIS_ANSWERS_PACING_H

#include "analysis/answers/frame_figures.h"
#include "analysis/answers/hitches.h"
#include "analysis/answers/phases.h"

/* A whole series with fewer frames than this gets no verdict. */
#define ITTG_LEAST_JUDGED_FRAMES 6

/* Both NAN if that share of the frames is less than one frame. */
struct ittg_low_fps {
    double percentile_fps; /* The rate of the shortest of the worst frames. */
    double average_fps;    /* The rate of all of them. */
};

/* What bounds some frames, by time. Hitches count only as much as their neighbours do. */
struct ittg_judgement {
    enum ittg_bound bound;
    double shares[ITTG_BOUND_COUNT];
    uint32_t critical_thread; /* The actor that holds most of that bound; or ITTG_NO_INDEX. */
    double critical_share;
    double others_share; /* What all threads but those that end the frames hold. */
};

struct ittg_judged_phase {
    struct ittg_phase phase;
    int64_t duration_ns;
    double fps;
    struct ittg_judgement judgement;
};

struct ittg_pacing {
    size_t first;         /* The first frame that counts, which leaves out start-up. */
    size_t frames;        /* They leave out an unfinished one, unless there is no other. */
    double fps;           /* NAN if they take no time. */
    double between_share; /* Of the recorded time, what no frame covers. */
    int64_t p50_ns, p90_ns, p99_ns, p999_ns, max_ns;
    struct ittg_low_fps low_1, low_01; /* Of the worst 1% and 0.1%. */

    GArray *hitches; /* Of struct ittg_hitch, in order. */
    struct ittg_alternation alternation;
    GArray *phases; /* Of struct ittg_judged_phase. */

    bool too_few_frames;
    struct ittg_judgement judgement; /* It leaves out loading, unless there is nothing else. */
    size_t bound_frames;
    /* That bound, thread and pacer, and the median by time of each other figure over the bound's
     * frames.
     */
    struct ittg_frame_figures typical;
    int64_t typical_gpu_busy_ns;
    int64_t typical_gpu_sure_ns;
    struct ittg_presentation_record presentation; /* Of the middle one of the bound's frames. */
};

/* The selection must have a series. */
struct ittg_pacing ittg_pacing_of(struct ittg_frame_meter *meter,
                                  const struct ittg_selection *selection);
void ittg_pacing_clear(struct ittg_pacing *pacing);

/* Whether no one bound holds two thirds of the time. */
static inline bool ittg_judgement_is_mixed(const struct ittg_judgement *judgement)
{
    return judgement->bound && judgement->shares[judgement->bound] < 2.0 / 3;
}

#endif
