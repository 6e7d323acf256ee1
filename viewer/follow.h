/*
 * --follow. The view keeps up with a live capture for as long as it shows the newest moment and
 * nothing is selected. Otherwise it holds still, and nothing is loaded until the program ends.
 * Only the main thread may call these.
 */
#ifndef ITTG_VIEWER_FOLLOW_H
#define ITTG_VIEWER_FOLLOW_H

#include "viewer/loading.h"

/* Follows one run, whose first load has begun. Returns true once `shown` is the whole capture, and
 * false after an error or if the user closes the window. `shown` starts empty, or as the window's
 * view of an earlier run, and must last until the window is closed. */
bool ittg_follow(struct ittg_window *window, struct ittg_loading *loading,
                 struct ittg_loading_result *shown, GError **error);

/* Runs the window, idle, until another run makes a file at the path, and begins to load that.
 * Returns false if the user closes the window first. */
bool ittg_follow_await_next_run(struct ittg_window *window, struct ittg_loading *loading,
                                const char *path);

#endif
