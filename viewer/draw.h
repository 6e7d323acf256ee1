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
void ittg_draw_overlays(const struct ittg_view *view, struct ittg_canvas *canvas);

/* A counter's track; the mark on the sample that is pointed at; what the track's height stands for,
 * which the caller frees. */
void ittg_draw_counter(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track);
void ittg_draw_counter_hover(const struct ittg_view *view, struct ittg_canvas *canvas);
char *ittg_counter_scale_text(const struct ittg_counter_track *counter);

/* Lines down a box at the boundaries of frames, unless they would crowd it. */
void ittg_draw_frame_lines(const struct ittg_view *view, struct ittg_canvas *canvas,
                           struct ittg_box box);

/* A name, and a duration after it if both fit whole. ITTG_NO_TIME reads "unfinished". */
void ittg_draw_label(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour,
                     const char *name, int64_t duration_ns);

#define ITTG_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, false})
#define ITTG_RIGHT_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, true})

#endif
