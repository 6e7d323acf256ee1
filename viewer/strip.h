/*
 * The frame-time strip: a series cut into columns, at most one a pixel, each with the true maxima
 * of its frames. Zooming and panning do not change it, so it is made once for each width.
 */
#ifndef ITTG_VIEWER_STRIP_H
#define ITTG_VIEWER_STRIP_H

#include "analysis/answers/digest.h"

#define ITTG_STRIP_HEADROOM 16 /* This is room above the top of the axis, for the marks. */

struct ittg_strip_column {
    struct ittg_frame_peak peak;
    size_t typical;
    const struct ittg_hitch *hitch; /* The worst of its frames, or NULL. */
};

struct ittg_strip {
    struct ittg_strip_column *columns;
    size_t column_count;
    double column_width;
    double usual_ceiling_ns; /* All but a few columns fit below it. */
    double ceiling_ns;       /* The top of the axis: that, or a little more to hold the budget. */
};

/* `strip` is zeroed or was fitted before. `width` is in points, of `scale` pixels each. */
void ittg_strip_fit(struct ittg_strip *strip, const struct ittg_digest *digest, int64_t budget_ns,
                    double width, double scale);
void ittg_strip_finish(struct ittg_strip *strip);

/* The longest frame of the column nearest to `x`, which counts from the strip's left edge. */
size_t ittg_strip_frame_at(const struct ittg_strip *strip, double x);

/* The worst of the hitches whose marks are within reach of `x`, or NULL. */
const struct ittg_hitch *ittg_strip_hitch_near(const struct ittg_strip *strip, double x);

#endif
