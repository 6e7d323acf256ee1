/*
 * The panels below the tracks. They fill the layout's `panel`, whose first ITTG_PANEL_BAR_HEIGHT
 * points stay in sight while it is closed. Positions are the window's, in points; keys and
 * modifiers are GLFW's.
 */
#ifndef ITTG_VIEWER_PANELS_PANELS_H
#define ITTG_VIEWER_PANELS_PANELS_H

#include "viewer/canvas.h"
#include "viewer/view.h"

/* They borrow the view, and change it in answer to input. Any thread may call `wake`, to ask for a
 * new picture; only the window's thread may call the functions here. */
struct ittg_panels *ittg_panels_new(struct ittg_view *view, void (*wake)(void));
void ittg_panels_free(struct ittg_panels *panels);

/* Call it when the view has another series or timeline, while the old timeline is still valid. */
void ittg_panels_reload(struct ittg_panels *panels);

/* Whether they need their timeline: other threads are reading it, or a slow result has only just
 * come. It must not be replaced meanwhile, and freeing the panels would wait. */
bool ittg_panels_busy(struct ittg_panels *panels);

void ittg_panels_draw(struct ittg_panels *panels, struct ittg_canvas *canvas);

/* These two come only while the pointer is on the panel. */
void ittg_panels_press(struct ittg_panels *panels, double x, double y);
void ittg_panels_wheel(struct ittg_panels *panels, double right, double up);

/* These two come wherever the pointer is. Returns whether the picture changes. */
bool ittg_panels_move(struct ittg_panels *panels, double x, double y);
void ittg_panels_release(struct ittg_panels *panels);

/* The panels get these first, and return whether they used them. */
bool ittg_panels_key(struct ittg_panels *panels, int key, int modifiers);
bool ittg_panels_character(struct ittg_panels *panels, gunichar character);

/* Whether characters go into the search box. */
bool ittg_panels_typing(const struct ittg_panels *panels);

/* What they show, for the window's title; NULL for nothing. The caller frees it. */
char *ittg_panels_title(struct ittg_panels *panels);

#endif
