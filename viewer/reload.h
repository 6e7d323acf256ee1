/* Carries a view over to a newer load of its capture, or to another series. It keeps what it can of
 * the zoom, the scroll, the folds and the selection. The old timeline may be freed afterwards. */
#ifndef ITTG_VIEWER_RELOAD_H
#define ITTG_VIEWER_RELOAD_H

#include "viewer/view.h"

void ittg_reload_view(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const struct ittg_series *series);

/* As ittg_reload_view, from a view that has just been initialised. It takes what `fresh` owns. */
void ittg_reload_adopt(struct ittg_view *view, const struct ittg_view *fresh);

#endif
