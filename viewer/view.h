/*
 * What the user is looking at. Input changes it; drawing only reads it. One thread uses it.
 */
#ifndef ITTG_VIEWER_VIEW_H
#define ITTG_VIEWER_VIEW_H

#include "analysis/digest.h"
#include "viewer/layout.h"
#include "viewer/strip.h"

enum ittg_target_kind {
    ITTG_TARGET_NONE,
    ITTG_TARGET_SPAN,
    ITTG_TARGET_MARKER,
    ITTG_TARGET_FRAME,
    ITTG_TARGET_SAMPLE,
};

/* A thing in the picture that the user can point at. */
struct ittg_target {
    enum ittg_target_kind kind;
    uint32_t track; /* Of all but a frame. */
    uint32_t lane;  /* Of a span. */
    size_t
        index; /* Into the lane's spans, the track's instants or samples, or the series' frames. */
};

struct ittg_interval {
    int64_t begin_ns;
    int64_t end_ns;
};

struct ittg_view {
    /* Borrowed. */
    const char *path;
    const struct ittg_timeline *timeline;
    const struct ittg_series *series; /* NULL if the capture has no frames. */

    struct ittg_digest *digest; /* Of that series. */
    uint32_t *colours;          /* By name. */
    struct ittg_layout layout;
    struct ittg_strip strip;
    double scale; /* Pixels in a point. */

    /* The visible range. It counts from the timeline's begin, so a double holds it exactly. */
    double left_ns;
    double width_ns;
    double scroll; /* Points of the rows that are hidden above. */

    double pointer_x, pointer_y;
    struct ittg_target hover;
    bool show_keys;

    struct ittg_target selected;
    struct ittg_interval range; /* The one that the user dragged. Empty if there is none. */

    /* Borrowed from the panels: by name, whether the search matches it. NULL with no search. */
    const bool *matches;
    const char *status;         /* Borrowed: a few words for the header and the title; or NULL. */
    struct ittg_panels *panels; /* The window's; NULL in an export. */
};

/* It shows the whole capture, and needs a size before anything else. This is the slow part of
 * a new view, and any thread may do it. */
void ittg_view_init(struct ittg_view *view, const char *path, const struct ittg_timeline *timeline,
                    const struct ittg_series *series);
void ittg_view_finish(struct ittg_view *view);

/* Takes a newer load of the same capture, or another series, and keeps what it can of the zoom,
 * the scroll, the folds and the selection. The old timeline may be freed afterwards. */
void ittg_view_reload(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const struct ittg_series *series);

/* The same, with a view that has just been initialised. It takes what `fresh` owns. */
void ittg_view_adopt(struct ittg_view *view, const struct ittg_view *fresh);

void ittg_view_resize(struct ittg_view *view, int width_px, int height_px, double scale);

/* Places the parts again, after a change to what the layout depends on. */
void ittg_view_arrange(struct ittg_view *view);

void ittg_view_open_panel(struct ittg_view *view, bool open);

void ittg_view_select(struct ittg_view *view, struct ittg_target target);

/* These select a thing and bring it into sight. A whole track is only scrolled to. */
void ittg_view_go_to(struct ittg_view *view, struct ittg_target target);
void ittg_view_go_to_place(struct ittg_view *view, struct ittg_place place);
void ittg_view_go_to_frame(struct ittg_view *view, size_t frame);

static inline bool ittg_view_has_range(const struct ittg_view *view)
{
    return view->range.begin_ns < view->range.end_ns;
}

/* These keep the view within reach of the capture. */
void ittg_view_show(struct ittg_view *view, int64_t begin_ns, int64_t end_ns);
void ittg_view_show_all(struct ittg_view *view);
void ittg_view_show_frames(struct ittg_view *view, size_t first, size_t last);
void ittg_view_zoom(struct ittg_view *view, double factor, double fixed_x);
void ittg_view_pan(struct ittg_view *view, double points);
void ittg_view_scroll_to(struct ittg_view *view, double scroll);

/* Goes to a typical stretch that is short enough to read. */
void ittg_view_show_typical(struct ittg_view *view);

/* Scrolls to the process that the frames or the GPU work belong to. */
void ittg_view_scroll_to_subject(struct ittg_view *view);

/* How many of the timeline's warnings get a line in the picture. */
size_t ittg_view_notice_count(const struct ittg_view *view);

/* Between the timeline's times and the picture. Times far out of sight give an x that is nearer,
 * because cairo's coordinates have only 24 bits. */
double ittg_view_x(const struct ittg_view *view, int64_t time_ns);
int64_t ittg_view_time(const struct ittg_view *view, double x);

double ittg_view_row_y(const struct ittg_view *view, size_t row);
double ittg_view_lane_y(const struct ittg_view *view, uint32_t track, uint32_t lane);

/* The scrollbar's handle. Its height is zero if all rows fit. */
struct ittg_box ittg_view_thumb(const struct ittg_view *view);

/* The span that `target` names, or NULL if it is something else. */
const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_target target);

/* Where a span or a marker is; ITTG_NOWHERE for anything else. */
struct ittg_place ittg_target_place(struct ittg_target target);

/* The span or the marker at a place; else nothing. */
struct ittg_target ittg_target_at(struct ittg_place place);

/* `target` is not ITTG_TARGET_NONE. */
struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_target target);

/* The frame in progress on a track's process at a time; false if there is none. */
bool ittg_view_frame_at(const struct ittg_view *view, const struct ittg_track *track,
                        int64_t time_ns, size_t *frame);

/* What is at a point of the picture. */
struct ittg_target ittg_view_pick(const struct ittg_view *view, double x, double y);

#endif
