#include "viewer/draw_label.h"

#include "analysis/function_name.h"
#include "analysis/text.h"

#include <math.h>
#include <string.h>

#define LABEL_PADDING 4
#define LABEL_GAP 7
#define MIN_DURATION_WIDTH 36
#define LOST_SCOPES "…::"
#define USUAL_LETTER_WIDTH 5.5

void ittg_draw_label(const struct ittg_view *view, struct ittg_canvas *canvas, struct ittg_box box,
                     uint32_t colour, const char *name, int64_t duration_ns)
{
    struct ittg_box tracks = view->layout.tracks;
    box = ittg_box_after(box, fmax(tracks.x - box.x, 0));
    box.width = fmin(box.width, ittg_box_right(tracks) - box.x);
    if (box.width < ITTG_MIN_LABELLED_WIDTH)
        return;

    box = ittg_box_inset(box, LABEL_PADDING, 0);
    struct ittg_style style = {.font = ITTG_FONT_SMALL, .colour = colour};
    /* The canvas would cut a name's end, which tells more than its scopes do. */
    g_autofree char *fitted =
        ittg_function_name_fit(name, (size_t)(box.width / USUAL_LETTER_WIDTH));
    const char *shown = fitted + (g_str_has_prefix(fitted, LOST_SCOPES) ? strlen(LOST_SCOPES) : 0);
    box = ittg_box_after(box, ittg_canvas_text(canvas, box, style, shown) + LABEL_GAP);
    if (box.width < MIN_DURATION_WIDTH || duration_ns == 0)
        return;

    struct ittg_short_text measured = ittg_format_duration(duration_ns);
    const char *unended = view->timeline->live ? "running" : "unfinished";
    const char *duration = duration_ns == ITTG_NO_TIME ? unended : measured.text;
    style.colour = ittg_colour_alpha(colour, 0xb0);
    if (ittg_text_line_width(style.font, duration) <= box.width)
        ittg_canvas_text(canvas, box, style, duration);
}
