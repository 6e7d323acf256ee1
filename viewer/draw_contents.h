/* What a row can hold. Each kind has a file, which the parts call and which calls no other kind. */
#ifndef ITTG_VIEWER_DRAW_CONTENTS_H
#define ITTG_VIEWER_DRAW_CONTENTS_H

#include "viewer/draw_label.h"

#define ITTG_MIN_GAPPED_WIDTH 4 /* A narrower box touches its neighbour. */

void ittg_draw_events(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_row *row);
void ittg_draw_samples(const struct ittg_view *view, struct ittg_canvas *canvas,
                       const struct ittg_row *row);

void ittg_draw_counter(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track);
void ittg_draw_counter_mark(const struct ittg_view *view, struct ittg_canvas *canvas,
                            struct ittg_element element);

/* What the height of a counter's row stands for. The caller frees it. */
char *ittg_draw_counter_scale(const struct ittg_counter_track *counter);

/* These fill a box that lies along the time axis. Lines that would crowd it are left out. */
void ittg_draw_frames(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_series *series, struct ittg_box box);
void ittg_draw_frame_lines(const struct ittg_view *view, struct ittg_canvas *canvas,
                           struct ittg_box box);

/* Start-up has a colour of its own, because the legend counts no bound for it. */
static inline uint32_t ittg_draw_frame_colour(const struct ittg_view *view, size_t frame)
{
    return ittg_view_is_start_up(view, frame) ? ITTG_COLOUR_START_UP
                                              : ittg_colour_of_bound(view->digest->bounds[frame]);
}

#endif
