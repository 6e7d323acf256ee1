/* Frames much longer than their neighbours. docs/answers.md gives the rules. */
#ifndef ITTG_ANALYSIS_ANSWERS_HITCHES_H
#define ITTG_ANALYSIS_ANSWERS_HITCHES_H

#include "analysis/selection.h"

/* A frame is judged among this many, itself included. */
#define ITTG_HITCH_WINDOW 19

struct ittg_hitch {
    size_t index;
    int64_t duration_ns;
    int64_t typical_ns;
    struct ittg_frame_range around; /* The frames whose median that is. */
    bool while_loading;
    bool unfinished; /* It is a freeze. With no frame before it, `typical_ns` is zero. */
};

/* Frames that are long and short by turns. The long ones are no hitches. */
struct ittg_alternation {
    size_t long_frames;
    int64_t long_ns, short_ns; /* The usual length of each kind. */
};

/* A new array of struct ittg_hitch, in order. Their neighbours may be outside the selection, which
 * must have a series. */
GArray *ittg_hitches_find(const struct ittg_selection *selection);
GArray *ittg_hitches_find_with_alternation(const struct ittg_selection *selection,
                                           struct ittg_alternation *alternation);

/* A frame that takes no longer than this fits a refresh of most displays. */
#define ITTG_UNNOTICED_NS 16700000

/* How much of a hitch a player would notice: its time beyond both that and its neighbours'. */
int64_t ittg_hitch_noticed_ns(const struct ittg_hitch *hitch);

/* Lowest for a freeze, then for those that a player would notice, then for those of loading, then
 * for the rest. */
int ittg_hitch_rank(const struct ittg_hitch *hitch);

/* Orders struct ittg_hitch from the worst: by rank, and then by what is noticed. */
int ittg_hitch_compare(const void *left, const void *right);

/* Returns a series in which frame N is the time before the real frame N began. Free its `frames`,
 * but only after any explainer that was asked about it. */
struct ittg_series ittg_series_between_frames(const struct ittg_series *series);

/* As ittg_hitches_find, for the gaps between the selected frames. */
GArray *ittg_hitches_find_between_frames(const struct ittg_selection *selection,
                                         const struct ittg_series *gaps);

/* Whether a frame of that length is a hitch among frames of the typical one. */
bool ittg_hitch_stands_out(int64_t ns, int64_t typical_ns);

/* By nearest rank. It sorts them. */
int64_t ittg_hitch_median(int64_t *times_ns, size_t count);

#endif
