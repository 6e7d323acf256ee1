/*
 * The title line, with what was recorded, and the capture's warnings.
 */
#include "viewer/draw.h"

#include "analysis/text.h"

#define GAP 16
#define SEPARATOR "  ·  "

static void append_count(GString *text, uint64_t count, const char *one, const char *many)
{
    g_string_append_printf(text, "%s %s" SEPARATOR, ittg_format_count(count).text,
                           count == 1 ? one : many);
}

static char *describe_capture(const struct ittg_view *view)
{
    const struct ittg_timeline *timeline = view->timeline;
    const char *device = NULL;
    for (uint32_t i = 0; i < timeline->track_count && !device; i++) {
        if (timeline->tracks[i].lane_count > 0)
            device = timeline->tracks[i].device;
    }

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s" SEPARATOR,
                    ittg_format_duration(timeline->end_ns - timeline->begin_ns).text);
    if (view->series)
        append_count(text, view->series->frame_count, "frame", "frames");
    if (timeline->traced_process_count > 1)
        append_count(text, timeline->traced_process_count, "process", "processes");
    append_count(text, timeline->thread_count, "thread", "threads");
    append_count(text, timeline->events, "event", "events");
    g_string_append(text, device ? device : "no GPU times were recorded");
    return g_string_free(text, false);
}

static void draw_title(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    ittg_canvas_fill(canvas, view->layout.title, ITTG_COLOUR_PANEL);
    struct ittg_box line = ittg_box_inset(view->layout.title, ITTG_MARGIN, 0);
    line.width -= ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), "? keys") + GAP;

    g_autofree char *file = g_filename_display_basename(view->path);
    struct ittg_box half = {line.x, line.y, line.width / 2, line.height};
    line = ittg_box_after(line, ittg_canvas_text(canvas, half, ITTG_STYLE(BOLD, TEXT), file) + GAP);

    g_autofree char *description = describe_capture(view);
    ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT), description);
}

static void draw_notices(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box box = view->layout.notices;
    ittg_canvas_fill(canvas, box, ITTG_COLOUR_WARNING_PANEL);
    ittg_canvas_fill(canvas, (struct ittg_box){box.x, box.y, 3, box.height}, ITTG_COLOUR_WARNING);

    size_t count = ittg_view_notice_count(view);
    size_t total = g_strv_length(view->timeline->warnings);
    g_autofree char *more =
        g_strdup_printf("%zu more warnings are on standard error.", total - count + 1);
    struct ittg_box line = {ITTG_MARGIN, box.y + (box.height - count * ITTG_LINE_HEIGHT) / 2,
                            box.width - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
    for (size_t i = 0; i < count; i++, line.y += ITTG_LINE_HEIGHT) {
        ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, WARNING),
                         i + 1 == count && total > count ? more : view->timeline->warnings[i]);
    }
}

void ittg_draw_header(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    draw_title(view, canvas);
    draw_notices(view, canvas);
}
