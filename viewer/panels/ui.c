#include "viewer/panels/ui.h"

#include <math.h>
#include <string.h>

#define BAR_WIDTH 10.0
#define MIN_THUMB 24.0
#define MAX_MESSAGE_WIDTH 720.0
#define LINE_HEIGHT 18.0
#define MAX_LINE_CHARACTERS 200

/* Something to click, something that scrolls, or one of its bars. */
struct hit_zone {
    struct ittg_box box;
    struct ittg_ui_click click;
    struct ittg_ui_scroll *scroll;
};

void ittg_ui_init(struct ittg_ui *ui, struct ittg_view *view, void (*wake)(void))
{
    *ui = (struct ittg_ui){
        .view = view,
        .pool = ittg_job_pool_new(wake),
        .title = g_string_new(NULL),
        .zones = g_array_new(false, false, sizeof(struct hit_zone)),
    };
}

void ittg_ui_finish(struct ittg_ui *ui)
{
    ittg_job_drop(&ui->pending_jump);
    ittg_job_pool_free(ui->pool);
    g_string_free(ui->title, true);
    g_array_unref(ui->zones);
}

void ittg_ui_begin(struct ittg_ui *ui, struct ittg_canvas *canvas)
{
    ui->canvas = canvas;
    ui->clip = ui->view->layout.panel;
    g_string_truncate(ui->title, 0);
    g_array_set_size(ui->zones, 0);
}

/* ---- Input ---- */

static const struct hit_zone *zone_at_pointer(const struct ittg_ui *ui, bool scrolling)
{
    for (guint i = ui->zones->len; i-- > 0;) {
        const struct hit_zone *zone = &g_array_index(ui->zones, struct hit_zone, i);
        if ((scrolling ? zone->scroll != NULL : zone->click.action != NULL) &&
            ittg_box_holds(zone->box, ui->pointer_x, ui->pointer_y))
            return zone;
    }
    return NULL;
}

static double thumb_length(double seen, double whole)
{
    return fmax(seen * seen / whole, fmin(MIN_THUMB, seen / 2));
}

/* How far the contents move when the handle moves by a point. */
static double drag_ratio(double seen, double whole)
{
    return (whole - seen) / (seen - thumb_length(seen, whole));
}

bool ittg_ui_move(struct ittg_ui *ui, double x, double y)
{
    const struct hit_zone *before = zone_at_pointer(ui, false);
    struct ittg_ui_scroll *scroll = ui->dragged;

    if (scroll && ui->dragged_across && scroll->width > scroll->box.width)
        ittg_ui_scroll_by(scroll,
                          (x - ui->pointer_x) * drag_ratio(scroll->box.width, scroll->width), 0);
    else if (scroll && !ui->dragged_across && scroll->height > scroll->box.height)
        ittg_ui_scroll_by(scroll, 0,
                          (y - ui->pointer_y) * drag_ratio(scroll->box.height, scroll->height));
    ui->pointer_x = x;
    ui->pointer_y = y;
    return scroll || zone_at_pointer(ui, false) != before;
}

void ittg_ui_press(struct ittg_ui *ui)
{
    const struct hit_zone *zone = zone_at_pointer(ui, false);
    ui->jump_failed = false;
    if (zone)
        zone->click.action(ui, zone->click.state, zone->click.argument);
}

struct ittg_ui_scroll *ittg_ui_scroll_at_pointer(const struct ittg_ui *ui)
{
    const struct hit_zone *zone = zone_at_pointer(ui, true);
    return zone ? zone->scroll : NULL;
}

void ittg_ui_scroll_by(struct ittg_ui_scroll *scroll, double right, double down)
{
    scroll->x = fmax(fmin(scroll->x + right, scroll->width - scroll->box.width), 0);
    scroll->y = fmax(fmin(scroll->y + down, scroll->height - scroll->box.height), 0);
}

void ittg_ui_scroll_to_row(struct ittg_ui_scroll *scroll, size_t row)
{
    double top = (double)row * ITTG_ROW_HEIGHT;
    scroll->y = fmin(fmax(scroll->y, top + ITTG_ROW_HEIGHT - scroll->box.height), top);
}

/* A press beside the handle first brings its middle to the pointer. */
static double scroll_on_press(double pointer, double offset, double seen, double whole)
{
    double length = thumb_length(seen, whole), start = offset / drag_ratio(seen, whole);
    bool held = pointer >= start && pointer <= start + length;
    return held ? 0 : (pointer - start - length / 2) * drag_ratio(seen, whole);
}

static void press_scrollbar(struct ittg_ui *ui, void *state, size_t across)
{
    struct ittg_ui_scroll *scroll = ui->dragged = state;
    struct ittg_box box = scroll->box;

    ui->dragged_across = across;
    if (across)
        ittg_ui_scroll_by(
            scroll, scroll_on_press(ui->pointer_x - box.x, scroll->x, box.width, scroll->width), 0);
    else
        ittg_ui_scroll_by(
            scroll, 0,
            scroll_on_press(ui->pointer_y - box.y, scroll->y, box.height, scroll->height));
}

void ittg_ui_start_jump(struct ittg_ui *ui, const struct ittg_job_kind *kind, const void *data)
{
    ittg_job_drop(&ui->pending_jump);
    ui->pending_jump = ittg_job_start(ui->pool, kind, data);
    ittg_ui_finish_jump(ui);
}

bool ittg_ui_finish_jump(struct ittg_ui *ui)
{
    const struct ittg_destination *destination = ittg_job_result(ui->pending_jump);
    if (!destination)
        return false;
    ui->jump_failed = destination->instance.begin_ns == ITTG_NO_TIME;
    ittg_navigate_to_destination(ui->view, destination);
    ittg_job_drop(&ui->pending_jump);
    return true;
}

/* ---- Drawing ---- */

bool ittg_ui_clickable(struct ittg_ui *ui, struct ittg_box box, struct ittg_ui_click click)
{
    struct hit_zone zone = {{fmax(box.x, ui->clip.x), fmax(box.y, ui->clip.y), 0, 0}, click, NULL};

    zone.box.width = fmin(ittg_box_right(box), ittg_box_right(ui->clip)) - zone.box.x;
    zone.box.height = fmin(ittg_box_bottom(box), ittg_box_bottom(ui->clip)) - zone.box.y;
    g_array_append_val(ui->zones, zone);
    return !ui->dragged && ittg_box_holds(zone.box, ui->pointer_x, ui->pointer_y);
}

bool ittg_ui_row(struct ittg_ui *ui, struct ittg_box box, bool chosen, struct ittg_ui_click click)
{
    bool hovered = ittg_ui_clickable(ui, box, click);
    if (chosen || hovered)
        ittg_canvas_fill(ui->canvas, box, chosen ? ITTG_COLOUR_CHOSEN : ITTG_COLOUR_HOVERED);
    return hovered;
}

struct ittg_box ittg_ui_begin_scroll(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                     struct ittg_box box)
{
    scroll->box = ui->clip = box;
    ittg_ui_scroll_by(scroll, 0, 0);
    g_array_append_val(ui->zones, ((struct hit_zone){box, .scroll = scroll}));
    ittg_canvas_push_clip(ui->canvas, box);
    return (struct ittg_box){box.x - round(scroll->x), box.y - round(scroll->y), box.width,
                             box.height};
}

static void draw_scrollbar(struct ittg_ui *ui, struct ittg_ui_scroll *scroll, bool across)
{
    struct ittg_box bar = scroll->box, thumb;

    if (across) {
        ittg_box_take_top(&bar, bar.height - BAR_WIDTH);
        thumb = ittg_box_after(bar, scroll->x / drag_ratio(bar.width, scroll->width));
        thumb.width = thumb_length(bar.width, scroll->width);
    } else {
        bar = thumb = ittg_box_after(bar, bar.width - BAR_WIDTH);
        thumb.y += scroll->y / drag_ratio(bar.height, scroll->height);
        thumb.height = thumb_length(bar.height, scroll->height);
    }
    if (scroll->width > scroll->box.width) /* The contents run on below the bars. */
        ittg_canvas_fill(ui->canvas, bar, ITTG_COLOUR_PANEL);
    bool lit =
        ittg_ui_clickable(ui, bar, (struct ittg_ui_click){press_scrollbar, scroll, across}) ||
        (ui->dragged == scroll && ui->dragged_across == across);
    ittg_canvas_fill_rounded(ui->canvas, ittg_box_inset(thumb, 2, 2), 3,
                             lit ? ITTG_COLOUR_DIM_TEXT : ITTG_COLOUR_OUTLINE);
}

void ittg_ui_end_scroll(struct ittg_ui *ui, struct ittg_ui_scroll *scroll, double width,
                        double height)
{
    bool too_wide = width > scroll->box.width;

    scroll->width = width;
    scroll->height = height + (too_wide ? BAR_WIDTH : 0);
    if (too_wide)
        draw_scrollbar(ui, scroll, true);
    if (scroll->height > scroll->box.height)
        draw_scrollbar(ui, scroll, false);
    ittg_canvas_pop_clip(ui->canvas);
    ui->clip = ui->view->layout.panel;
}

struct ittg_ui_list ittg_ui_begin_list(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                       struct ittg_box box, size_t count)
{
    struct ittg_ui_list list = {.scroll = scroll, .count = count};

    scroll->height = (double)count * ITTG_ROW_HEIGHT + (scroll->width > box.width ? BAR_WIDTH : 0);
    list.origin = ittg_ui_begin_scroll(ui, scroll, box);
    list.first = (size_t)(scroll->y / ITTG_ROW_HEIGHT);
    list.end = MIN((size_t)ceil((scroll->y + fmax(box.height, 0)) / ITTG_ROW_HEIGHT), count);
    return list;
}

struct ittg_box ittg_ui_list_row(const struct ittg_ui_list *list, size_t row)
{
    return (struct ittg_box){list->scroll->box.x, list->origin.y + (double)row * ITTG_ROW_HEIGHT,
                             list->origin.width, ITTG_ROW_HEIGHT};
}

void ittg_ui_end_list(struct ittg_ui *ui, const struct ittg_ui_list *list, double width)
{
    ittg_ui_end_scroll(ui, list->scroll, width, (double)list->count * ITTG_ROW_HEIGHT);
}

struct ittg_box ittg_ui_sidebar(struct ittg_ui *ui, struct ittg_ui_scroll *scroll,
                                struct ittg_box box, const char *const *choices,
                                struct ittg_ui_click chosen)
{
    struct ittg_box side = ittg_box_take(&box, ui->view->layout.tracks.x);
    ittg_canvas_fill(ui->canvas, side, ITTG_COLOUR_PANEL);
    ittg_canvas_fill(ui->canvas, ittg_box_take_right(&side, 1), ITTG_COLOUR_RULE);

    if (scroll->box.height != side.height) {
        scroll->box = side;
        ittg_ui_scroll_to_row(scroll, chosen.argument);
    }
    struct ittg_ui_list list =
        ittg_ui_begin_list(ui, scroll, side, g_strv_length((char **)choices));
    for (size_t i = list.first; i < list.end; i++) {
        struct ittg_box row = ittg_ui_list_row(&list, i);
        bool is_chosen = i == chosen.argument;
        ittg_ui_row(ui, row, is_chosen, (struct ittg_ui_click){chosen.action, chosen.state, i});
        ittg_canvas_text(ui->canvas, ittg_box_after(ittg_box_inset(row, 4, 0), ITTG_MARGIN - 4),
                         is_chosen ? ITTG_STYLE(NORMAL, TEXT) : ITTG_STYLE(NORMAL, DIM_TEXT),
                         choices[i]);
    }
    ittg_ui_end_list(ui, &list, 0);
    return box;
}

struct ittg_box ittg_ui_headings(struct ittg_ui *ui, struct ittg_box *box)
{
    struct ittg_box band = ittg_box_take_top(box, ITTG_ROW_HEIGHT + 1);
    ittg_canvas_fill(ui->canvas, band, ITTG_COLOUR_PANEL);
    ittg_canvas_fill(ui->canvas, ittg_box_take_top(box, 1), ITTG_COLOUR_RULE);
    return band;
}

/* The bytes of a text that go on one line: up to a space or a slash, if there is one. */
static size_t line_length(enum ittg_font font, const char *text, double width)
{
    long fitting = 1;

    for (long most = MIN(g_utf8_strlen(text, -1), MAX_LINE_CHARACTERS); fitting < most;) {
        long tried = (fitting + most + 1) / 2;
        g_autofree char *start = g_utf8_substring(text, 0, tried);
        if (ittg_text_line_width(font, start) < width)
            fitting = tried;
        else
            most = tried - 1;
    }
    size_t length = (size_t)(g_utf8_offset_to_pointer(text, fitting) - text);
    for (size_t end = length; text[length] && end > 1; end--) {
        if (text[end] == ' ' || text[end - 1] == '/')
            return end;
    }
    return length;
}

double ittg_ui_paragraph(struct ittg_ui *ui, struct ittg_box box, struct ittg_style style,
                         const char *text)
{
    double top = box.y;

    while (*text) {
        g_autofree char *line = g_strndup(text, line_length(style.font, text, box.width));
        ittg_canvas_text(ui->canvas, ittg_box_take_top(&box, LINE_HEIGHT), style, line);
        text += strlen(line);
        text += strspn(text, " ");
    }
    return box.y - top;
}

void ittg_ui_message(struct ittg_ui *ui, struct ittg_box box, const char *heading,
                     const char *detail)
{
    box = ittg_box_inset(box, ITTG_MARGIN, fmin(ITTG_MARGIN, box.height / 20));
    box.width = fmin(box.width, MAX_MESSAGE_WIDTH);
    box.y += ittg_ui_paragraph(ui, box, ITTG_STYLE(BOLD, TEXT), heading);
    if (detail)
        ittg_ui_paragraph(ui, box, ITTG_STYLE(NORMAL, DIM_TEXT), detail);
    ittg_ui_title_append(ui, heading, detail ?: "");
}

void *ittg_ui_await(struct ittg_ui *ui, struct ittg_box box, struct ittg_job *job)
{
    void *result = ittg_job_result(job);
    if (!result)
        ittg_ui_message(ui, box, "Working…", NULL);
    return result;
}

void ittg_ui_triangle(struct ittg_ui *ui, struct ittg_box box, enum ittg_ui_direction direction,
                      uint32_t colour)
{
    cairo_t *cr = ui->canvas->cr;
    double x = box.x + box.width / 2, y = box.y + box.height / 2;
    double right = cos(direction * G_PI_2), down = sin(direction * G_PI_2);

    cairo_move_to(cr, x + 3 * right, y + 3 * down);
    cairo_rel_line_to(cr, -5 * right - 4 * down, -5 * down + 4 * right);
    cairo_rel_line_to(cr, 8 * down, -8 * right);
    ittg_canvas_set_colour(ui->canvas, colour);
    cairo_fill(cr);
}

struct ittg_box ittg_ui_swatch(struct ittg_ui *ui, struct ittg_box line, uint32_t colour)
{
    struct ittg_box swatch = {line.x, round(line.y + line.height / 2 - 5), 10, 10};
    ittg_canvas_fill_rounded(ui->canvas, swatch, 2,
                             colour == ITTG_COLOUR_WAIT ? ITTG_COLOUR_HATCH : colour);
    return ittg_box_after(line, 16);
}

void ittg_ui_title_append(struct ittg_ui *ui, const char *label, const char *value)
{
    g_autofree char *safe_label = ittg_text_line_safe(label);
    g_autofree char *safe_value = ittg_text_line_safe(value);
    g_string_append_printf(ui->title, " | %s: %s", safe_label, safe_value);
}
