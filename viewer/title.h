/* The window's title says on one line what the window shows, for scripts and screen readers: the
 * file, the visible range, what is under the pointer, and then each other part after its name. */
#ifndef ITTG_VIEWER_TITLE_H
#define ITTG_VIEWER_TITLE_H

#include "viewer/view.h"

/* The caller frees it. */
char *ittg_title_of_view(const struct ittg_view *view);

#endif
