/* Rectangles. The viewer measures in points, which are pixels at a content scale of 1. */
#ifndef ITTG_VIEWER_BOX_H
#define ITTG_VIEWER_BOX_H

#include <stdbool.h>

struct ittg_box {
    double x, y, width, height;
};

static inline double ittg_box_right(struct ittg_box box)
{
    return box.x + box.width;
}

static inline double ittg_box_bottom(struct ittg_box box)
{
    return box.y + box.height;
}

static inline bool ittg_box_holds(struct ittg_box box, double x, double y)
{
    return x >= box.x && x < ittg_box_right(box) && y >= box.y && y < ittg_box_bottom(box);
}

/* What is left of a box when `width` is taken from its left. */
static inline struct ittg_box ittg_box_after(struct ittg_box box, double width)
{
    return (struct ittg_box){box.x + width, box.y, box.width - width, box.height};
}

static inline struct ittg_box ittg_box_inset(struct ittg_box box, double x, double y)
{
    return (struct ittg_box){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

/* Takes `width` from the left of a box, and returns that part. */
static inline struct ittg_box ittg_box_take(struct ittg_box *box, double width)
{
    struct ittg_box part = {box->x, box->y, width, box->height};
    *box = ittg_box_after(*box, width);
    return part;
}

static inline struct ittg_box ittg_box_take_right(struct ittg_box *box, double width)
{
    box->width -= width;
    return (struct ittg_box){ittg_box_right(*box), box->y, width, box->height};
}

static inline struct ittg_box ittg_box_take_top(struct ittg_box *box, double height)
{
    struct ittg_box part = {box->x, box->y, box->width, height};
    box->y += height;
    box->height -= height;
    return part;
}

#endif
