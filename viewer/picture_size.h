/* The sizes that a window or a picture may have, in pixels. */
#ifndef ITTG_VIEWER_PICTURE_SIZE_H
#define ITTG_VIEWER_PICTURE_SIZE_H

#include <glib.h>
#include <stdbool.h>

#define ITTG_MIN_WIDTH 480
#define ITTG_MIN_HEIGHT 360
#define ITTG_MAX_SIDE 16384

/* Reads the value of --size, such as "1920x1080". */
bool ittg_picture_size_parse(const char *typed, int *width, int *height, GError **error);

#endif
