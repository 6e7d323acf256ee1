/* Chooses the methods for a capture, and puts their results together. */
#include "analysis/causal/causal.h"

struct ittg_causal *ittg_causal_profile(G_GNUC_UNUSED const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_new();

    if (!causal->curves->len && !causal->reasons->len)
        ittg_causal_add_reason(causal, selection->series ? "The capture has no experiments."
                                                         : "The capture has no progress point.");
    ittg_causal_rank(causal);
    return causal;
}
