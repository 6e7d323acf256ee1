/* The parts of the picture, from back to front. Each has a file, and only draw.c calls them. */
#ifndef ITTG_VIEWER_DRAW_PARTS_H
#define ITTG_VIEWER_DRAW_PARTS_H

#include "viewer/canvas.h"
#include "viewer/view.h"

void ittg_draw_header(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_strip(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_ruler(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_tracks(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_links(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_marks(const struct ittg_view *view, struct ittg_canvas *canvas);
void ittg_draw_overlays(const struct ittg_view *view, struct ittg_canvas *canvas);

#endif
