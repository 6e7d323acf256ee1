/*
 * The frame-time strip: a series cut into columns, at most one a pixel, each with the true maxima
 * of its frames. Zooming and panning do not change it, so it is made once for each width.
 */
#ifndef ITTG_VIEWER_STRIP_H
#define ITTG_VIEWER_STRIP_H

#include "analysis/query.h"

struct ittg_strip {
    struct ittg_frame_peak *columns;
    size_t column_count;
    double column_width;
    double ceiling_ns; /* The top of the axis. A few columns may be taller. */
};

/* `strip` is zeroed or was fitted before. `width` is in points, of `scale` pixels each. */
void ittg_strip_fit(struct ittg_strip *strip, const struct ittg_series *series, double width,
                    double scale);
void ittg_strip_finish(struct ittg_strip *strip);

/* The longest frame of the column nearest to `x`, which counts from the strip's left edge. */
size_t ittg_strip_frame_at(const struct ittg_strip *strip, double x);

#endif
