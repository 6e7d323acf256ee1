/* What the user is looking at: the visible range, the rows and the selection, and how times and
 * elements map to the picture. Input changes it; drawing only reads it. One thread at a time. */
#ifndef ITTG_VIEWER_VIEW_H
#define ITTG_VIEWER_VIEW_H

#include "analysis/answers/digest.h"
#include "analysis/answers/wait_sites.h"
#include "analysis/graph/wait_graph.h"
#include "analysis/inspect/links.h"
#include "analysis/inspect/thinned_lanes.h"
#include "viewer/cause_mark.h"
#include "viewer/layout.h"
#include "viewer/rows.h"
#include "viewer/strip.h"

#define ITTG_NO_FRAME SIZE_MAX

/* The slow frame that the header explains. */
struct ittg_explained_frame {
    size_t frame; /* ITTG_NO_FRAME if there is none. */
    char *text;
    char *lines;                 /* The text again, with a line for each clause. */
    struct ittg_explanation why; /* All zero if the frame is no hitch. */
    struct ittg_cause_mark cause, meanwhile;
};

struct ittg_view {
    /* The view borrows these three. */
    const char *path;
    const struct ittg_timeline *timeline;
    const struct ittg_series *series; /* NULL if the capture has no frames. */
    bool series_chosen;               /* The user clicked on it, so a reload keeps it. */

    const struct ittg_wait_graph *graph; /* The timeline's. */
    struct ittg_digest *digest;          /* NULL if `series` is. */
    struct ittg_thinned_lanes *thinned_lanes;
    struct ittg_wait_sites *wait_sites;
    uint32_t *colours; /* This and `labels` have an entry for each of the timeline's names. */
    const char **labels;
    GStringChunk *label_texts;
    struct ittg_layout layout;
    struct ittg_rows rows;
    struct ittg_strip strip;
    double scale; /* Pixels in a point. */

    int64_t budget_ns;
    double share_over_budget;

    /* The visible range. It counts from the timeline's begin, so a double holds it exactly. */
    double left_ns;
    double width_ns;
    double scroll; /* Points of the rows that are hidden above. */

    double pointer_x, pointer_y;
    struct ittg_element hover;
    bool show_keys;

    struct ittg_element selected;
    GArray
        *links; /* Of struct ittg_directed_link: the selection's own, then the rest of its chain. */
    size_t lit_frame; /* All but its work is dimmed; or ITTG_NO_FRAME. */
    struct ittg_explained_frame explained;
    struct ittg_interval range; /* The one that the user dragged. Empty if there is none. */

    /* Borrowed from the panels: by name, whether the search matches it. NULL with no search. */
    const bool *matches;
    const char *status;         /* Borrowed: a few words for the header and the title; or NULL. */
    struct ittg_panels *panels; /* The window owns them. An export has none. */
};

/* The new view shows the whole capture, and needs a size before any other call. This is the slow
 * part of making a view, and any thread may do it. */
void ittg_view_init(struct ittg_view *view, const char *path, const struct ittg_timeline *timeline,
                    const struct ittg_series *series);
void ittg_view_finish(struct ittg_view *view);

void ittg_view_resize(struct ittg_view *view, int width_px, int height_px, double scale);

/* Places the parts again, after a change to what the layout depends on. */
void ittg_view_arrange(struct ittg_view *view);

void ittg_view_set_budget(struct ittg_view *view, int64_t budget_ns);

void ittg_view_fold(struct ittg_view *view, size_t row, bool folded);

/* Folds every track, or unfolds them if all are folded. */
void ittg_view_fold_all(struct ittg_view *view);

/* These keep the view within reach of the capture. */
void ittg_view_show(struct ittg_view *view, int64_t begin_ns, int64_t end_ns);
void ittg_view_show_all(struct ittg_view *view);
void ittg_view_show_frames(struct ittg_view *view, size_t first, size_t last);
void ittg_view_zoom(struct ittg_view *view, double factor, double fixed_x);
void ittg_view_pan(struct ittg_view *view, double points);
void ittg_view_scroll_to(struct ittg_view *view, double scroll);

/* How many of the timeline's warnings get a line in the picture. */
size_t ittg_view_notice_count(const struct ittg_view *view);

/* This is so when `itt-trace causal` ran a program that has progress points and nothing else. */
bool ittg_view_has_only_experiments(const struct ittg_view *view);

/* These convert between the timeline's times and the picture. Times far out of sight give an x that
 * is nearer, because cairo's coordinates have only 24 bits. */
double ittg_view_x(const struct ittg_view *view, int64_t time_ns);
int64_t ittg_view_time(const struct ittg_view *view, double x);
struct ittg_interval ittg_view_visible(const struct ittg_view *view);

/* For a lane that is folded away, the second gives the row's first lane. */
double ittg_view_row_y(const struct ittg_view *view, const struct ittg_row *row);
double ittg_view_lane_y(const struct ittg_view *view, const struct ittg_row *row, uint32_t lane);

/* The scrollbar's handle. Its height is zero if all rows fit. */
struct ittg_box ittg_view_scroll_thumb(const struct ittg_view *view);

/* The frame in progress on a track's process at a time; false if there is none. */
bool ittg_view_frame_at(const struct ittg_view *view, const struct ittg_track *track,
                        int64_t time_ns, size_t *frame);

/* The verdict, the budget and the search for hitches leave out start-up frames. */
static inline bool ittg_view_is_start_up(const struct ittg_view *view, size_t frame)
{
    return frame < view->digest->verdict.pacing.first;
}

static inline bool ittg_view_has_range(const struct ittg_view *view)
{
    return view->range.begin_ns < view->range.end_ns;
}

/* The span that `element` names, or NULL if it is something else. */
const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_element element);

struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_element element);

/* The wait that `element` names, or NULL if it is something else. */
const struct ittg_graph_wait *ittg_view_wait(const struct ittg_view *view,
                                             struct ittg_element element);

/* Whether there is such a wait, and it is drawn among its thread's samples: it has no span, and is
 * wide enough. */
bool ittg_view_shows_wait(const struct ittg_view *view, struct ittg_element wait);

/* The row that shows a link's end. A thread that has no track is shown by its samples. */
struct ittg_row *ittg_view_row_at(const struct ittg_view *view, struct ittg_place place);

/* Returns NULL for an element that belongs to no single row. */
struct ittg_row *ittg_view_row_of(const struct ittg_view *view, struct ittg_element element);

/* The box reaches at most ITTG_OVERHANG out of sight; one wholly beyond has a negative width. */
#define ITTG_OVERHANG 60
struct ittg_box ittg_view_box_between(const struct ittg_view *view, int64_t begin_ns,
                                      int64_t end_ns, double y, double height);

/* The box is all zero if the element is in no row, folded away or far out of sight. */
struct ittg_box ittg_view_box_of(const struct ittg_view *view, struct ittg_element element);

#endif
