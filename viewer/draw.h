/*
 * Draws the picture. The window and the exports use the same code, from one thread.
 *
 * Its cost follows its pixels: each part visits only what is visible, and skips by binary search
 * what falls within a pixel that is already painted.
 */
#ifndef ITTG_VIEWER_DRAW_H
#define ITTG_VIEWER_DRAW_H

#include "viewer/view.h"

#include <cairo.h>

/* The surface has the size that the view was given. */
void ittg_draw(const struct ittg_view *view, cairo_surface_t *surface);

#endif
