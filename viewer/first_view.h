/* Where the viewer opens. A whole capture is too dense to read, and its start is loading: a few
 * ordinary frames from the middle show how the program works. */
#ifndef ITTG_VIEWER_FIRST_VIEW_H
#define ITTG_VIEWER_FIRST_VIEW_H

#include "viewer/view.h"

void ittg_first_view_zoom(struct ittg_view *view);

/* Scrolls to the process that the frames or the GPU work belong to. */
void ittg_first_view_scroll(struct ittg_view *view);

#endif
