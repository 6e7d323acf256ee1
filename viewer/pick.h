/* Finds the element that is drawn at a point of the picture. */
#ifndef ITTG_VIEWER_PICK_H
#define ITTG_VIEWER_PICK_H

#include "viewer/view.h"

struct ittg_element ittg_pick(const struct ittg_view *view, double x, double y);

#endif
