/* Writes the view as a PNG or SVG file. It needs no display. */
#ifndef ITTG_VIEWER_EXPORT_H
#define ITTG_VIEWER_EXPORT_H

#include "viewer/view.h"

/* Whether `path` names a known format, and some other file than the capture. */
bool ittg_export_check(const char *path, const char *capture_path, GError **error);

/* `path` has passed the check. The picture has the size that the view was given. */
bool ittg_export(const struct ittg_view *view, const char *path, GError **error);

#endif
