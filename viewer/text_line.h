/*
 * Lines of text, shaped and rendered once and then kept: a picture has thousands, and the next one
 * nearly the same. All of them share one cache, so only one thread may draw.
 */
#ifndef ITTG_VIEWER_TEXT_LINE_H
#define ITTG_VIEWER_TEXT_LINE_H

#include <pango/pangocairo.h>
#include <stdbool.h>

enum ittg_font {
    ITTG_FONT_SMALL,
    ITTG_FONT_NORMAL,
    ITTG_FONT_BOLD,
    ITTG_FONT_LARGE,
    ITTG_FONT_COUNT,
};

struct ittg_text_line {
    PangoLayout *layout;
    double width;          /* In points. */
    double baseline;       /* Points below the middle of a line. */
    bool from_right;       /* It is read from right to left. */
    GArray *breaks;        /* Of double: where it may be cut, counted from where reading starts. */
    cairo_surface_t *mask; /* Its coverage of each pixel. */
    int mask_x, mask_y;    /* Where the baseline starts in that. */
};

/* Shapes any UTF-8 as plain text. The result lasts until the next ittg_text_line_prepare. */
const struct ittg_text_line *ittg_text_line_shape(enum ittg_font font, const char *text);

static inline double ittg_text_line_width(enum ittg_font font, const char *text)
{
    return ittg_text_line_shape(font, text)->width;
}

/* Call it before each picture, with the pixels in a point. */
void ittg_text_line_prepare(double scale);

/* The start of a text, with its control characters spelt out. The caller frees it. */
char *ittg_text_line_safe(const char *text);

#endif
