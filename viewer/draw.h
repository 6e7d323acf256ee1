/*
 * The picture. The window and the exports draw it with the same code.
 *
 * Its cost follows its pixels: each part visits only what is visible, and skips by binary search
 * what falls within a pixel that is already painted.
 */
#ifndef ITTG_VIEWER_DRAW_H
#define ITTG_VIEWER_DRAW_H

#include "viewer/canvas.h"
#include "viewer/view.h"

/* The surface has the size that the view was given. */
void ittg_draw(const struct ittg_view *view, cairo_surface_t *surface);

/* Its parts, from back to front. */
void ittg_draw_header(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_strip(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_ruler(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_tracks(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_links(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_marks(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_overlays(const struct ittg_view *view, struct ittg_canvas *canvas);

/* Within the strip. The marks return whether the worst hitch's label had room. */
struct ittg_box ittg_strip_bar_box(const struct ittg_view *view, size_t column,
                                   int64_t duration_ns);
bool ittg_draw_strip_marks(const struct ittg_view *view, struct ittg_canvas *canvas);

/* What a row holds. */
void ittg_draw_events(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_row *row);
void ittg_draw_samples(const struct ittg_view *view, struct ittg_canvas *canvas,
                       const struct ittg_row *row);
void ittg_draw_counter(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track);

/* The mark on one of a counter's samples; what the track's height stands for, which the caller
 * frees. */
void ittg_draw_counter_mark(const struct ittg_view *view, struct ittg_canvas *canvas,
                            struct ittg_target target);
char *ittg_counter_scale_text(const struct ittg_counter_track *counter);

/* These fill a box that lies along the time axis. Lines at the boundaries of frames are left out
 * where they would crowd it. Gaps are a thread's, or with ITTG_NO_INDEX the pauses. */
void ittg_draw_frames(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_series *series, struct ittg_box box);
void ittg_draw_frame_lines(const struct ittg_view *view, struct ittg_canvas *canvas,
                           struct ittg_box box);
void ittg_draw_gaps(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track,
                    struct ittg_box area, bool labelled);

/* In the visible part of a span's box: a name, and a duration after it if both fit whole.
 * ITTG_NO_TIME is for one that has not ended, and zero is left out. */
void ittg_draw_label(const struct ittg_view *view, struct ittg_canvas *canvas, struct ittg_box box,
                     uint32_t colour, const char *name, int64_t duration_ns);
#define ITTG_MIN_LABELLED_WIDTH 30
#define ITTG_MIN_GAPPED_WIDTH 4 /* A narrower box touches its neighbour. */

/* The legend has the bounds of the frames that count, and start-up is not among them. */
static inline uint32_t ittg_frame_bound_colour(const struct ittg_view *view, size_t frame)
{
    return ittg_view_is_start_up(view, frame) ? ITTG_COLOUR_START_UP
                                              : ittg_bound_colour(view->digest->bounds[frame]);
}

/* What is outside the search or the selected frame. */
static inline uint32_t ittg_dimmed(uint32_t colour)
{
    return ittg_mix(ITTG_COLOUR_BACKGROUND, ittg_mix(colour, ITTG_COLOUR_FRAME, 96), 68);
}

#define ITTG_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, false})
#define ITTG_RIGHT_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, true})

#endif
