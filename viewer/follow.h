/*
 * --follow. The view keeps up with a live capture for as long as it shows the newest moment and
 * nothing is selected. Otherwise it holds still, and nothing is loaded until the program ends.
 * Only the main thread may call these.
 */
#ifndef ITTG_VIEWER_FOLLOW_H
#define ITTG_VIEWER_FOLLOW_H

#include "viewer/loading.h"

/* Takes a window with no view, and a load of a tail that has begun. Returns true once `shown` is
 * the whole capture, and false after an error or if the user closes the window. Either way `shown`,
 * which starts empty, must last until the window is closed. */
bool ittg_follow(struct ittg_window *window, struct ittg_loading *loading,
                 struct ittg_loaded *shown, GError **error);

/* Makes the view of a live capture keep up again. */
void ittg_follow_return(struct ittg_view *view);

#endif
