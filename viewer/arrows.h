/* Where a link's arrow runs, for drawing it and for pointing at it. */
#ifndef ITTG_VIEWER_ARROWS_H
#define ITTG_VIEWER_ARROWS_H

#include "viewer/view.h"

#define ITTG_ARROW_HEAD_LENGTH 7

struct ittg_arrow_point {
    double x, y;
};

/* An arrow leaves and arrives vertically. */
struct ittg_arrow {
    struct ittg_arrow_point curve[4]; /* A cubic Bézier, up to the head. */
    struct ittg_arrow_point tip;
};

/* Returns false if an end is folded away, or if both are out of sight. It reads only the tracks and
 * the lanes of the link's places. */
bool ittg_arrow_of(const struct ittg_view *view, const struct ittg_link *link,
                   struct ittg_arrow *arrow);

double ittg_arrow_distance(const struct ittg_arrow *arrow, struct ittg_arrow_point point);

#endif
