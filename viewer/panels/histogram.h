/* Draws how the selection compares with the other elements of its kind. */
#ifndef ITTG_VIEWER_PANELS_HISTOGRAM_H
#define ITTG_VIEWER_PANELS_HISTOGRAM_H

#include "analysis/inspect/histogram.h"
#include "viewer/panels/ui.h"

/* The histogram has at least one value. A click on a bar gets its bin as the argument. */
void ittg_histogram_draw(struct ittg_ui *ui, struct ittg_box box,
                         const struct ittg_histogram *histogram, struct ittg_ui_click click);

#endif
