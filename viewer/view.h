/*
 * What the user is looking at. Input changes it; drawing only reads it. One thread uses it.
 */
#ifndef ITTG_VIEWER_VIEW_H
#define ITTG_VIEWER_VIEW_H

#include "analysis/answers/digest.h"
#include "analysis/inspect/links.h"
#include "analysis/inspect/outline.h"
#include "viewer/budget.h"
#include "viewer/layout.h"
#include "viewer/rows.h"
#include "viewer/strip.h"
#include "viewer/target.h"

#define ITTG_NO_FRAME SIZE_MAX

/* The slow frame that is being shown, and why it is slow. */
struct ittg_finding {
    size_t frame; /* ITTG_NO_FRAME if there is none. */
    char *text;
    struct ittg_explanation why; /* All zero if the frame is no hitch. */
};

struct ittg_view {
    /* Borrowed. */
    const char *path;
    const struct ittg_timeline *timeline;
    const struct ittg_series *series; /* NULL if the capture has no frames. */
    bool series_chosen;               /* By a click. */

    struct ittg_digest *digest; /* Of that series. */
    struct ittg_outlines *outlines;
    uint32_t *colours;   /* By name. */
    const char **labels; /* Likewise. */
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
    struct ittg_target hover;
    bool show_keys;

    struct ittg_target selected;
    GArray *links; /* Of struct ittg_linked: the selection's own, and then the rest of its chain. */
    size_t lit_frame; /* All but its work is dimmed; or ITTG_NO_FRAME. */
    struct ittg_finding finding;
    struct ittg_interval range; /* The one that the user dragged. Empty if there is none. */

    /* Borrowed from the panels: by name, whether the search matches it. NULL with no search. */
    const bool *matches;
    const char *status;         /* Borrowed: a few words for the header and the title; or NULL. */
    struct ittg_panels *panels; /* The window's; NULL in an export. */
};

/* ---- view.c ---- */

/* It shows the whole capture, and needs a size before anything else. This is the slow part of
 * a new view, and any thread may do it. */
void ittg_view_init(struct ittg_view *view, const char *path, const struct ittg_timeline *timeline,
                    const struct ittg_series *series);
void ittg_view_finish(struct ittg_view *view);

void ittg_view_resize(struct ittg_view *view, int width_px, int height_px, double scale);

/* Places the parts again, after a change to what the layout depends on. */
void ittg_view_arrange(struct ittg_view *view);

void ittg_view_open_panel(struct ittg_view *view, bool open);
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

/* As when `itt-trace causal` ran a program that has progress points and nothing else. */
bool ittg_view_has_only_experiments(const struct ittg_view *view);

/* Between the timeline's times and the picture. Times far out of sight give an x that is nearer,
 * because cairo's coordinates have only 24 bits. */
double ittg_view_x(const struct ittg_view *view, int64_t time_ns);
int64_t ittg_view_time(const struct ittg_view *view, double x);

/* A lane that is folded away is where the row's first is. */
double ittg_view_row_y(const struct ittg_view *view, const struct ittg_row *row);
double ittg_view_lane_y(const struct ittg_view *view, const struct ittg_row *row, uint32_t lane);

/* The scrollbar's handle. Its height is zero if all rows fit. */
struct ittg_box ittg_view_thumb(const struct ittg_view *view);

/* The frame in progress on a track's process at a time; false if there is none. */
bool ittg_view_frame_at(const struct ittg_view *view, const struct ittg_track *track,
                        int64_t time_ns, size_t *frame);

/* The verdict, the budget and the search for hitches leave it out. */
static inline bool ittg_view_is_start_up(const struct ittg_view *view, size_t frame)
{
    return frame < view->digest->pacing.first;
}

static inline bool ittg_view_has_range(const struct ittg_view *view)
{
    return view->range.begin_ns < view->range.end_ns;
}

/* ---- reload.c ---- */

/* Takes a newer load of the same capture, or another series, and keeps what it can of the zoom,
 * the scroll, the folds and the selection. The old timeline may be freed afterwards. */
void ittg_view_reload(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const struct ittg_series *series);

/* The same, with a view that has just been initialised. It takes what `fresh` owns. */
void ittg_view_adopt(struct ittg_view *view, const struct ittg_view *fresh);

/* ---- first_view.c ---- */

/* Goes to a typical stretch that is short enough to read. */
void ittg_view_show_typical(struct ittg_view *view);

/* Scrolls to the process that the frames or the GPU work belong to. */
void ittg_view_scroll_to_subject(struct ittg_view *view);

/* ---- navigate.c ---- */

void ittg_view_select(struct ittg_view *view, struct ittg_target target);

/* These select a thing and bring it into sight. A whole track is only scrolled to. */
void ittg_view_go_to(struct ittg_view *view, struct ittg_target target);
void ittg_view_go_to_place(struct ittg_view *view, struct ittg_place place);
void ittg_view_go_to_frame(struct ittg_view *view, size_t frame);

/* To one of `links`, or to the selection's first cause or effect. */
void ittg_view_follow(struct ittg_view *view, size_t link);
void ittg_view_follow_first(struct ittg_view *view, bool forward);

/* To the next or the previous thing of the selection's lane. */
void ittg_view_go_beside(struct ittg_view *view, bool forward);

/* Fills the view with the range, or else with the selection. */
void ittg_view_zoom_to_selection(struct ittg_view *view);

/* Shows a frame as the finding, with its cause selected if it is a hitch. */
void ittg_view_go_to_hitch(struct ittg_view *view, size_t frame);

/* To the next or the previous hitch, round and round. */
void ittg_view_step_hitch(struct ittg_view *view, bool forward);

/* Makes a frame the finding, or none, and moves nothing. */
void ittg_view_explain(struct ittg_view *view, size_t frame);

/* Makes the worst hitch among some frames the finding, if there is one, and scrolls to its cause.
 */
void ittg_view_explain_worst(struct ittg_view *view, struct ittg_frame_range frames);

/* ---- target.c and pick.c ---- */

/* The span that `target` names, or NULL if it is something else. */
const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_target target);

struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_target target);

/* NULL for what is in no one row. */
struct ittg_row *ittg_view_row_of(const struct ittg_view *view, struct ittg_target target);

/* It reaches at most ITTG_OVERHANG out of sight; one that is all beyond has a negative width. */
#define ITTG_OVERHANG 60
struct ittg_box ittg_view_box_between(const struct ittg_view *view, int64_t begin_ns,
                                      int64_t end_ns, double y, double height);

/* All zero if it is in no row, folded away or far out of sight. */
struct ittg_box ittg_view_box_of(const struct ittg_view *view, struct ittg_target target);

/* What is at a point of the picture. */
struct ittg_target ittg_view_pick(const struct ittg_view *view, double x, double y);

#endif
