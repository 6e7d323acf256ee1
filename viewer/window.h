/*
 * The view in a window. Only the main thread may call this.
 */
#ifndef ITTG_VIEWER_WINDOW_H
#define ITTG_VIEWER_WINDOW_H

#include "viewer/view.h"

/* Returns when the user closes the window, or false if none can be opened. The size is in points.
 */
bool ittg_window_run(struct ittg_view *view, int width, int height, GError **error);

#endif
