/* Chooses the methods for a capture, and puts their results together. */
#include "analysis/causal/causal.h"
#include "analysis/causal/experiments.h"
#include "analysis/causal/replay.h"

struct ittg_causal *ittg_causal_profile(const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_new();

    ittg_estimate_experiments(causal, timeline, selection);
    if (selection->series)
        ittg_replay_frames(causal, timeline, selection, NULL);
    if (!causal->curves->len && !causal->reasons->len)
        ittg_causal_add_reason(causal, "%s",
                               timeline->series_count
                                   ? "The selection holds no frames to replay. Select more."
                                   : "The capture has no progress point to judge a speed-up by: no "
                                     "present, no ITT frame and no experiment. Mark frames with "
                                     "the ITT API; or add OMNITRACE_CAUSAL_PROGRESS, and run the "
                                     "program with `itt-trace causal`.");
    ittg_causal_rank(causal);
    return causal;
}
