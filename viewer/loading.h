/*
 * Loads a capture and prepares its view on another thread, so that the window stays alive. Only the
 * main thread may call these.
 */
#ifndef ITTG_VIEWER_LOADING_H
#define ITTG_VIEWER_LOADING_H

#include "viewer/window.h"

/* Initialises the view for a timeline, or fails and leaves nothing to finish. It runs on the
 * loading thread. */
typedef bool ittg_view_maker(struct ittg_view *view, const struct ittg_timeline *timeline,
                             const void *data, GError **error);

/* A timeline and its view, both owned. Without a timeline it holds nothing. */
struct ittg_loaded {
    struct ittg_timeline *timeline;
    struct ittg_view view;
};

void ittg_loaded_clear(struct ittg_loaded *loaded);

/* It borrows `path` and `data`. With `follows`, each load is a read of the file's tail. */
struct ittg_loading *ittg_loading_new(const char *path, bool follows, ittg_view_maker *make_view,
                                      const void *data);

/* Ends a load that is running, and drops its result. */
void ittg_loading_free(struct ittg_loading *loading);

/* Between loads of a tail: turns to the file at its path, and returns true, if that is a new one.
 */
bool ittg_loading_turn_to_new_file(struct ittg_loading *loading);

/* With `only_whole`, a capture that is still live gives no timeline. */
void ittg_loading_begin(struct ittg_loading *loading, bool only_whole);

/* Whether the load is done, after waiting for at most that long. */
bool ittg_loading_wait(struct ittg_loading *loading, double timeout_s);

/* Waits until it is done. After this another may begin. */
struct ittg_loaded ittg_loading_take(struct ittg_loading *loading, GError **error);

/* How much of the file is read, from 0 to 100; negative unless a load has run for a while. */
int ittg_loading_percent(const struct ittg_loading *loading);

/* Makes a window that has no view show the progress. Returns false if the user closes it before
 * the load is done. */
bool ittg_loading_show(struct ittg_loading *loading, struct ittg_window *window);

#endif
