/*
 * A series of frames at a glance: its verdict, what bound each frame, and its hitches. It is made
 * once, so that no later question costs time for each frame. One thread at a time may use it.
 */
#ifndef ITTG_ANALYSIS_ANSWERS_DIGEST_H
#define ITTG_ANALYSIS_ANSWERS_DIGEST_H

#include "analysis/answers/verdict.h"
#include "analysis/query.h"

struct ittg_digest {
    const struct ittg_series *series;
    struct ittg_explainer explainer;
    struct ittg_verdict verdict;
    char *headline;     /* It is how `itt-trace report` begins. */
    char *advice;       /* After a freeze: who waited for whom. */
    char *advice_lines; /* The advice again, with a line for each clause. */

    uint8_t *bounds;            /* By frame, its enum ittg_bound. */
    struct ittg_hitch *hitches; /* In order. */
    size_t hitch_count;
    size_t worst_frame;             /* The worst hitch, or else the longest that counts. */
    struct ittg_frame_peak *blocks; /* The peak of each block of frames, for ittg_digest_peak. */
};

/* Free it before the timeline. */
struct ittg_digest *ittg_digest_new(const struct ittg_timeline *timeline,
                                    const struct ittg_series *series);
void ittg_digest_free(struct ittg_digest *digest);

/* As ittg_series_peak, from summaries of many frames each. */
struct ittg_frame_peak ittg_digest_peak(const struct ittg_digest *digest, size_t first,
                                        size_t last);

/* The frame of median length among a few that are spread evenly from `first` to `last`. */
size_t ittg_digest_typical(const struct ittg_digest *digest, size_t first, size_t last);

/* The first hitch at or after a frame; `hitch_count` if there is none. */
size_t ittg_digest_find_hitch(const struct ittg_digest *digest, size_t frame);

/* Returns NULL if the frame is no hitch. */
const struct ittg_hitch *ittg_digest_hitch_at(const struct ittg_digest *digest, size_t frame);

/* Returns NULL if those frames have no hitch. */
const struct ittg_hitch *ittg_digest_worst_hitch(const struct ittg_digest *digest, size_t first,
                                                 size_t last);

/* Finds a hitch's cause, and appends it to `text` as ittg_hitch_text_add does. */
struct ittg_explanation ittg_digest_explain(const struct ittg_digest *digest,
                                            const struct ittg_hitch *hitch, GString *text);

/* The share of the frames that count which take longer. It visits them all. */
double ittg_digest_share_over(const struct ittg_digest *digest, int64_t budget_ns);

#endif
