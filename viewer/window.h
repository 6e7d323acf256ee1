/* The window, which shows a view and gives it input. Only the main thread may call these, but for
 * ittg_window_wake. */
#ifndef ITTG_VIEWER_WINDOW_H
#define ITTG_VIEWER_WINDOW_H

#include "viewer/canvas.h"
#include "viewer/view.h"

/* The size is in points. Returns NULL if no window can be opened. */
struct ittg_window *ittg_window_open(int width, int height, GError **error);
void ittg_window_close(struct ittg_window *window);

/* Sets what to draw, and the title, until there is a view. */
typedef void ittg_window_painter(struct ittg_canvas *canvas, struct ittg_box box, void *data);
void ittg_window_paint_with(struct ittg_window *window, ittg_window_painter *painter, void *data,
                            const char *title);

/* Gives the view its size and its panels. It must last until the window is closed. */
void ittg_window_set_view(struct ittg_window *window, struct ittg_view *view);

/* Draws if the picture has changed, and then handles input, for which it waits at most
 * `timeout_s`, which may be INFINITY. Returns false once the user has closed the window. */
bool ittg_window_step(struct ittg_window *window, double timeout_s);

bool ittg_window_is_dragging(const struct ittg_window *window);

/* Says that something other than input has changed the picture. */
void ittg_window_invalidate(struct ittg_window *window);

/* As ittg_window_invalidate, from any thread. It also ends the wait of ittg_window_step. */
void ittg_window_wake(void);

#endif
