/*
 * Where a link's arrow runs, for drawing it and for pointing at it.
 */
#ifndef ITTG_VIEWER_ARROWS_H
#define ITTG_VIEWER_ARROWS_H

#include "viewer/view.h"

#define ITTG_ARROW_HEAD_LENGTH 7

struct ittg_point {
    double x, y;
};

/* It leaves and arrives vertically. */
struct ittg_arrow {
    struct ittg_point curve[4]; /* A cubic Bézier, up to the head. */
    struct ittg_point tip;
};

/* False if an end is folded away, or it is all out of sight. Of the places, only the tracks and the
 * lanes count. */
bool ittg_arrow_of(const struct ittg_view *view, const struct ittg_link *link,
                   struct ittg_arrow *arrow);

double ittg_arrow_distance(const struct ittg_arrow *arrow, struct ittg_point point);

#endif
