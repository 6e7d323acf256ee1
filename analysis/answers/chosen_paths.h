/* Goes through the frames whose critical paths make up that of a selection, each moment once. One
 * thread at a time may use it. */
#ifndef ITTG_ANALYSIS_ANSWERS_CHOSEN_PATHS_H
#define ITTG_ANALYSIS_ANSWERS_CHOSEN_PATHS_H

#include "analysis/graph/walk.h"
#include "analysis/selection.h"

struct ittg_chosen_paths {
    struct ittg_frame frame; /* Less what an earlier one that it overlaps has covered. */
    /* One frame alone is walked from its own end, as its hitch's cause is. */
    enum ittg_walk_start start;

    const struct ittg_selection *selection;
    size_t next;
};

/* The selection must have a series. Start-up is left out, as it is from the verdict. */
struct ittg_chosen_paths ittg_chosen_paths_new(const struct ittg_selection *selection);

/* Moves to the next frame, or at first to the first. False after the last. */
bool ittg_chosen_paths_next(struct ittg_chosen_paths *paths);

#endif
