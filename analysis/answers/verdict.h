/* What bounds a run of frames, in the words that the report and the viewer share. Each `add`
 * appends to `text`, as those of hitch_text.h do. */
#ifndef ITTG_ANALYSIS_ANSWERS_VERDICT_H
#define ITTG_ANALYSIS_ANSWERS_VERDICT_H

#include "analysis/answers/explainer.h"
#include "analysis/answers/headroom.h"
#include "analysis/answers/stamp_cost.h"

/* All that is said of a run of frames. */
struct ittg_verdict {
    const struct ittg_timeline *timeline;
    const struct ittg_series *series;
    struct ittg_pacing pacing;
    struct ittg_usual_costs costs;
    struct ittg_headroom headroom; /* Zeros unless the run has a pacer. */
    struct ittg_stamp_cost stamps;
};

/* The selection must have a series. Clear its pacing after use. */
struct ittg_verdict ittg_verdict_of(const struct ittg_explainer *explainer,
                                    const struct ittg_selection *selection);

/* The largest thing on the critical path. It may be unknown. */
const struct ittg_cause *ittg_verdict_top(const struct ittg_verdict *verdict);

#define ITTG_HITCHES_UNSAID SIZE_MAX

/* "GPU-bound at 48.2 fps (93% of the time), with 2 hitches", with no full stop at its end. */
void ittg_verdict_add_headline(GString *text, const struct ittg_verdict *verdict, size_t hitches);

/* "frames 0-199, 2.00 s: GPU-bound at 99.5 fps". */
void ittg_verdict_add_phase(GString *text, const struct ittg_verdict *verdict,
                            const struct ittg_judged_phase *phase);

/* These append whole sentences. */
void ittg_verdict_add_typical(GString *text, const struct ittg_verdict *verdict);
void ittg_verdict_add_advice(GString *text, const struct ittg_verdict *verdict);

/* The sentence on frames that are long and short by turns, which the caller frees; or NULL. */
char *ittg_verdict_uneven_pacing(const struct ittg_verdict *verdict);

/* What qualifies the verdict, as a NULL-terminated list that the caller frees. */
char **ittg_verdict_caveats(const struct ittg_verdict *verdict);

/* "2.10 ms", or "130 µs to 16.0 ms" if the two are notably apart in such a frame. To be freed. */
char *ittg_verdict_gpu_time(int64_t sure_ns, int64_t busy_ns, int64_t frame_ns);

#endif
