/*
 * Boxes and text on a cairo surface, placed in points and snapped to whole pixels.
 *
 * A picture has up to one box for each pixel of each lane, and cairo takes most of a microsecond to
 * set one up. So on an image, boxes and text go straight into its memory. Anything else may be
 * drawn through `cr`, which must keep its transform, and be clipped only by ittg_canvas_push_clip.
 */
#ifndef ITTG_VIEWER_CANVAS_H
#define ITTG_VIEWER_CANVAS_H

#include "viewer/box.h"
#include "viewer/colour.h"
#include "viewer/text_line.h"

#define ITTG_MAX_CLIPS 16

struct ittg_pixel_box {
    int left, top, right, bottom;
};

struct ittg_canvas {
    cairo_t *cr;
    double scale;     /* Pixels in a point. */
    uint32_t *pixels; /* NULL unless the surface is an image. */
    size_t stride;    /* In pixels. */
    struct ittg_pixel_box clips[ITTG_MAX_CLIPS];
    size_t clip; /* The index of the clip that is in force. */
};

struct ittg_style {
    enum ittg_font font;
    uint32_t colour;
    bool align_right;
};

#define ITTG_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, false})
#define ITTG_RIGHT_STYLE(font, colour) \
    ((struct ittg_style){ITTG_FONT_##font, ITTG_COLOUR_##colour, true})

void ittg_canvas_init(struct ittg_canvas *canvas, cairo_surface_t *surface, double scale);
void ittg_canvas_finish(struct ittg_canvas *canvas);

double ittg_canvas_snap(const struct ittg_canvas *canvas, double points);
void ittg_canvas_set_colour(struct ittg_canvas *canvas, uint32_t colour);

/* Strokes the current path of `cr`. */
void ittg_canvas_stroke(struct ittg_canvas *canvas, double width, uint32_t colour);

/* A box that is not empty covers at least one pixel. */
void ittg_canvas_fill(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour);
void ittg_canvas_outline(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour);
void ittg_canvas_fill_rounded(struct ittg_canvas *canvas, struct ittg_box box, double radius,
                              uint32_t colour);

/* Thin diagonal lines, `spacing` points apart. */
void ittg_canvas_hatch(struct ittg_canvas *canvas, struct ittg_box box, double spacing,
                       uint32_t colour);

/* A triangle with its tip at a point. It points down if `height` is positive. */
void ittg_canvas_triangle(struct ittg_canvas *canvas, double x, double y, double half_width,
                          double height, uint32_t colour);

/* Clips nest. */
void ittg_canvas_push_clip(struct ittg_canvas *canvas, struct ittg_box box);
void ittg_canvas_pop_clip(struct ittg_canvas *canvas);

/* Draws any UTF-8 as one line of plain text, in the middle of the box's height and shortened to its
 * width. Returns the width that it took. */
double ittg_canvas_text(struct ittg_canvas *canvas, struct ittg_box box, struct ittg_style style,
                        const char *text);

#endif
