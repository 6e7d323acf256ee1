/*
 * What bounds a run of frames and why one hitched, in the words that the report and the viewer
 * share. Each `add` appends to `text`, with the program's names made safe and shortened.
 *
 * A newline stands for the space after each sentence or semicolon of ours. A safe name holds none.
 */
#ifndef ITTG_ANALYSIS_ANSWERS_VERDICT_H
#define ITTG_ANALYSIS_ANSWERS_VERDICT_H

#include "analysis/answers/hitches.h"

/* "GPU-bound at 48.2 fps (93% of frames)", and ", with 2 hitches". */
void ittg_verdict_add_headline(GString *text, const struct ittg_timeline *timeline,
                               const struct ittg_series *series, const struct ittg_pacing *pacing);
void ittg_verdict_add_hitch_count(GString *text, size_t count);

/* These append whole sentences. */
void ittg_verdict_add_typical(GString *text, const struct ittg_pacing *pacing);
void ittg_verdict_add_advice(GString *text, const struct ittg_explainer *explainer,
                             const struct ittg_series *series, const struct ittg_pacing *pacing);

/* What qualifies the verdict, as a NULL-terminated list that the caller frees. */
char **ittg_verdict_caveats(const struct ittg_timeline *timeline, const struct ittg_series *series,
                            const struct ittg_pacing *pacing);

/* "frame 100: 309 ms, usually 24 ms; " and its cause: "Load level +285 ms, in Update". */
struct ittg_explanation ittg_verdict_add_hitch(GString *text,
                                               const struct ittg_explainer *explainer,
                                               const struct ittg_series *series,
                                               const struct ittg_hitch *hitch);

/* "2.10 ms", or "130 µs to 16.0 ms" if the two are notably apart in such a frame. To be freed. */
char *ittg_verdict_gpu_time(int64_t sure_ns, int64_t busy_ns, int64_t frame_ns);

#endif
