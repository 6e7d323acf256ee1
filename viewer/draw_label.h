/* The label in the visible part of a span's box: a name, and its duration if both fit whole. */
#ifndef ITTG_VIEWER_DRAW_LABEL_H
#define ITTG_VIEWER_DRAW_LABEL_H

#include "viewer/canvas.h"
#include "viewer/view.h"

#define ITTG_MIN_LABELLED_WIDTH 30

/* The duration is ITTG_NO_TIME for a span that has not ended, and zero to leave it out. */
void ittg_draw_label(const struct ittg_view *view, struct ittg_canvas *canvas, struct ittg_box box,
                     uint32_t colour, const char *name, int64_t duration_ns);

#endif
