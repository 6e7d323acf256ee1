/* Hitches that have one cause, taken together and ranked by what a player would notice. */
#ifndef ITTG_ANALYSIS_ANSWERS_FINDINGS_H
#define ITTG_ANALYSIS_ANSWERS_FINDINGS_H

#include "analysis/answers/explainer.h"

struct ittg_finding {
    const struct ittg_series *series; /* These three are of its worst hitch. */
    struct ittg_hitch worst;
    struct ittg_explanation why;
    size_t count;
    int64_t excess_ns; /* Over their neighbours, in all. */
    int64_t noticed_ns;
};

struct ittg_findings {
    GArray *all;        /* Of struct ittg_finding, the worst first. The caller frees it. */
    size_t hitch_count; /* Beyond a few thousand, only the worst are in a finding. */
};

/* Unless the selection is narrowed, that includes the windows before and after its own. A freeze is
 * left out. */
struct ittg_findings ittg_findings_of(const struct ittg_explainer *explainer,
                                      const struct ittg_selection *selection);

#endif
