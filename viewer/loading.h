/*
 * Loads a capture and prepares its view on another thread, so that the window stays alive. Only the
 * main thread may call these.
 */
#ifndef ITTG_VIEWER_LOADING_H
#define ITTG_VIEWER_LOADING_H

#include "viewer/window.h"

/* Initialises the view for a timeline, or fails and leaves nothing to finish. It runs on the
 * loading thread. */
typedef bool ittg_loading_view_maker(struct ittg_view *view, const struct ittg_timeline *timeline,
                                     const void *data, GError **error);

/* A timeline and its view, both owned. Without a timeline it holds nothing. */
struct ittg_loading_result {
    struct ittg_timeline *timeline;
    struct ittg_view view;
};

void ittg_loading_result_clear(struct ittg_loading_result *loaded);

/* It borrows `path` and `data`. With `follows`, each load is a read of the file's tail. */
struct ittg_loading *ittg_loading_new(const char *path, bool follows,
                                      ittg_loading_view_maker *make_view, const void *data);

/* Ends a load that is running, and drops its result. */
void ittg_loading_free(struct ittg_loading *loading);

/* Call it between loads of a tail. If the path now names a new file, turns to it and returns true.
 */
bool ittg_loading_turn_to_new_file(struct ittg_loading *loading);

/* Starts a load. With `only_whole`, a capture that is still live gives no timeline. */
void ittg_loading_begin(struct ittg_loading *loading, bool only_whole);

/* Whether the load is done, after waiting for at most that long. */
bool ittg_loading_wait(struct ittg_loading *loading, double timeout_s);

/* Waits until the load is done, and hands over its result. After this another may begin. */
struct ittg_loading_result ittg_loading_take(struct ittg_loading *loading, GError **error);

/* How much of the file is read, from 0 to 100; negative unless a load has run for a while. */
int ittg_loading_percent(const struct ittg_loading *loading);

/* Makes a window that has no view show the progress. Returns false if the user closes it before
 * the load is done. */
bool ittg_loading_show(struct ittg_loading *loading, struct ittg_window *window);

#endif
