/* Where in the timeline to show something that a user has picked from a list. Any thread. Both
 * functions may take time in proportion to the timeline. */
#ifndef ITTG_ANALYSIS_INSPECT_DESTINATION_H
#define ITTG_ANALYSIS_INSPECT_DESTINATION_H

#include "analysis/inspect/instances.h"
#include "analysis/reference.h"

struct ittg_destination {
    /* With no lane, it is a whole track, or the counter's sample or the sampled thread's state at
     * the index. With no track it is only a time, and with no time there is nothing to show. */
    struct ittg_name_instance instance;
    const struct ittg_series *series; /* Not NULL if it is the frame at the index. */
};

/* Where a reference means many things, this is the longest of them in the selection, or a counter's
 * highest sample. docs/panels.md has the rules. */
struct ittg_destination ittg_destination_of(const struct ittg_timeline *timeline,
                                            const struct ittg_selection *selection,
                                            struct ittg_reference reference);

/* The same for some names, as ittg_instances_longest takes them. */
struct ittg_destination ittg_destination_of_names(const struct ittg_timeline *timeline,
                                                  const struct ittg_selection *selection,
                                                  const bool *names, bool sampled);

#endif
