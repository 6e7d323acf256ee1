#include "viewer/panels/panels.h"

#include "analysis/experiments.h"
#include "analysis/text.h"
#include "viewer/panels/search_box.h"
#include "viewer/panels/tab.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

#define TAB_WIDTH 88
#define MIN_WIDE_BAR 900
#define SEARCH_WIDTH 320.0
#define CLOSED_SEARCH_WIDTH 160.0
#define RANGE_WIDTH 80.0
#define MIN_BAR_FOR_ALL 700
#define WHEEL_STEP (3 * ITTG_ROW_HEIGHT)

static const struct ittg_tab *const tabs[] = {
    &ittg_selection_tab, &ittg_tables_tab, &ittg_bottom_up_tab, &ittg_flame_tab, &ittg_causal_tab,
};

#define TAB_COUNT G_N_ELEMENTS(tabs)

struct ittg_panels {
    struct ittg_ui ui;
    struct ittg_search_box search;
    struct ittg_interval range; /* The one that the tabs' results are for. */
    void *states[TAB_COUNT];
    size_t shown;
    void (*wake)(void);
};

/* With no range, the tabs cover what `itt-trace report` does with no options, or with --series. */
static void select_range(struct ittg_panels *panels)
{
    const struct ittg_view *view = panels->ui.view;
    struct ittg_selection *selection = &panels->ui.selection;

    panels->range = ittg_view_has_range(view) ? view->range : (struct ittg_interval){0};
    if (ittg_view_has_range(view)) {
        *selection = ittg_selection_of_time(view->series, view->range.begin_ns, view->range.end_ns);
        return;
    }
    ittg_selection_init(selection, view->timeline, NULL, NULL, NULL);
    if (view->series && view->series != selection->series)
        *selection = ittg_selection_of_time(view->series, INT64_MIN, INT64_MAX);
}

static void forget(struct ittg_panels *panels)
{
    ittg_job_drop(&panels->ui.pending_jump);
    for (size_t i = 0; i < TAB_COUNT; i++)
        tabs[i]->forget(panels->states[i]);
}

static void show_tab(struct ittg_ui *ui, void *state, size_t index)
{
    ((struct ittg_panels *)state)->shown = index;
    ittg_navigate_open_panel(ui->view, true);
}

struct ittg_panels *ittg_panels_new(struct ittg_view *view, void (*wake)(void))
{
    struct ittg_panels *panels = g_new0(struct ittg_panels, 1);

    panels->wake = wake;
    ittg_ui_init(&panels->ui, view, wake);
    for (size_t i = 0; i < TAB_COUNT; i++)
        panels->states[i] = g_malloc0(tabs[i]->state_size);
    select_range(panels);
    /* The curves are what such a capture was made for. */
    for (size_t i = 0; i < TAB_COUNT; i++) {
        if (tabs[i] == &ittg_causal_tab && ittg_experiment_delays(view->timeline))
            show_tab(&panels->ui, panels, i);
    }
    return panels;
}

void ittg_panels_free(struct ittg_panels *panels)
{
    forget(panels);
    ittg_search_box_close(&panels->ui, &panels->search);
    ittg_ui_finish(&panels->ui);
    for (size_t i = 0; i < TAB_COUNT; i++) {
        if (tabs[i]->finish)
            tabs[i]->finish(panels->states[i]);
        g_free(panels->states[i]);
    }
    g_free(panels);
}

void ittg_panels_reload(struct ittg_panels *panels)
{
    forget(panels);
    ittg_ui_begin(&panels->ui, NULL);
    select_range(panels);
    ittg_search_box_restart(&panels->ui, &panels->search);
}

bool ittg_panels_busy(struct ittg_panels *panels)
{
    return ittg_job_pool_busy(panels->ui.pool);
}

static bool is_open(const struct ittg_panels *panels)
{
    return panels->ui.view->layout.panel_state == ITTG_PANEL_OPEN;
}

static void clear_range(struct ittg_ui *ui, void *state G_GNUC_UNUSED, size_t unused G_GNUC_UNUSED)
{
    ui->view->range = (struct ittg_interval){0};
}

/* ---- Drawing ---- */

static void draw_tabs(struct ittg_panels *panels, struct ittg_box *bar, bool wide)
{
    struct ittg_canvas *canvas = panels->ui.canvas;
    bool cramped = panels->search.text && bar->width < MIN_BAR_FOR_ALL;

    for (size_t i = 0; i < TAB_COUNT; i++) {
        bool shown = i == panels->shown && is_open(panels);
        const char key[] = {(char)('1' + i), '\0'};
        const char *name = cramped && i != panels->shown ? key : tabs[i]->name;
        double width = ittg_text_line_width(ITTG_FONT_NORMAL, name);
        struct ittg_box tab = ittg_box_take(bar, wide ? TAB_WIDTH : width + 12);
        ittg_ui_row(&panels->ui, tab, false, (struct ittg_ui_click){show_tab, panels, i});
        ittg_canvas_text(canvas, ittg_box_after(tab, (tab.width - width) / 2),
                         shown ? ITTG_STYLE(NORMAL, TEXT) : ITTG_STYLE(NORMAL, DIM_TEXT), name);
        ittg_box_take_top(&tab, tab.height - 2);
        if (shown)
            ittg_canvas_fill(canvas, ittg_box_inset(tab, 4, 0), ITTG_COLOUR_ACCENT);
    }
}

static void draw_range(struct ittg_panels *panels, struct ittg_box *bar)
{
    struct ittg_ui *ui = &panels->ui;
    struct ittg_short_text length =
        ittg_format_duration(panels->range.end_ns - panels->range.begin_ns);
    g_autofree char *whole = g_strdup_printf("Only the range of %s  ×", length.text);
    const char *text = whole;

    if (ittg_text_line_width(ITTG_FONT_SMALL, text) + 16 > bar->width)
        text = "In range  ×";
    struct ittg_box room = ittg_box_take(bar, ittg_text_line_width(ITTG_FONT_SMALL, text) + 16);
    bool hovered = ittg_ui_clickable(ui, room, (struct ittg_ui_click){clear_range, NULL, 0});
    ittg_canvas_fill_rounded(ui->canvas, room, 4, ITTG_COLOUR_CHOSEN);
    ittg_canvas_text(ui->canvas, ittg_box_after(room, 8),
                     hovered ? ITTG_STYLE(SMALL, TEXT) : ITTG_STYLE(SMALL, ACCENT), text);
    ittg_ui_title_append(ui, "Limited to", length.text);
}

static void draw_bar(struct ittg_panels *panels, struct ittg_box bar)
{
    struct ittg_ui *ui = &panels->ui;
    bool wide = bar.width >= MIN_WIDE_BAR, searching = panels->search.text;
    bool limited = ittg_view_has_range(ui->view) && is_open(panels) &&
                   tabs[panels->shown] != &ittg_selection_tab;

    ittg_canvas_fill(ui->canvas, bar, ITTG_COLOUR_PANEL);
    bar.width -= ITTG_PANEL_BUTTON_WIDTH;
    ittg_box_take(&bar, 4);
    draw_tabs(panels, &bar, wide);
    bar = ittg_box_inset(ittg_box_after(bar, 4), 0, 4);

    double width = searching ? SEARCH_WIDTH : wide ? CLOSED_SEARCH_WIDTH : 24;
    width = fmin(width, bar.width - (limited ? RANGE_WIDTH : 0));
    ittg_search_box_draw(ui, &panels->search, ittg_box_take_right(&bar, width));
    bar.width -= 4;
    if (limited)
        draw_range(panels, &bar);
    if (ui->pending_jump || ui->jump_failed) {
        const char *text = ui->pending_jump ? "Finding…" : "That is not in the tracks";
        ittg_canvas_text(ui->canvas, ittg_box_inset(bar, 4, 0), ITTG_RIGHT_STYLE(SMALL, DIM_TEXT),
                         text);
        ittg_ui_title_append(ui, text, "");
    }
}

/* The line above the panel, and the button that opens and closes it. */
static void draw_divider(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box line = view->layout.panel;
    ittg_canvas_fill(canvas, ittg_box_take_top(&line, 1), ITTG_COLOUR_OUTLINE);

    struct ittg_box button = ittg_layout_panel_button(&view->layout);
    double rise = view->layout.panel_state == ITTG_PANEL_OPEN ? -5 : 5;
    cairo_move_to(canvas->cr, button.x + button.width / 2 - 5,
                  button.y + (button.height + rise) / 2);
    cairo_rel_line_to(canvas->cr, 5, -rise);
    cairo_rel_line_to(canvas->cr, 5, rise);
    ittg_canvas_stroke(canvas, 1.5, ITTG_COLOUR_DIM_TEXT);
}

void ittg_panels_draw(struct ittg_panels *panels, struct ittg_canvas *canvas)
{
    struct ittg_ui *ui = &panels->ui;
    struct ittg_interval range =
        ittg_view_has_range(ui->view) ? ui->view->range : (struct ittg_interval){0};
    struct ittg_box box = ui->view->layout.panel;

    if (range.begin_ns != panels->range.begin_ns || range.end_ns != panels->range.end_ns) {
        forget(panels);
        select_range(panels);
    }
    ittg_job_pool_begin_picture(ui->pool);
    /* The tracks have been drawn already, so a jump needs another picture. */
    bool jumped = ittg_ui_finish_jump(ui);
    if (ittg_search_box_advance(ui, &panels->search) || jumped)
        panels->wake();

    ittg_ui_begin(ui, canvas);
    ittg_canvas_push_clip(canvas, box);
    ittg_canvas_fill(canvas, box, ITTG_COLOUR_BACKGROUND);
    draw_bar(panels, ittg_box_take_top(&box, ITTG_PANEL_BAR_HEIGHT));
    if (is_open(panels)) {
        ittg_canvas_fill(canvas, ittg_box_take_top(&box, 1), ITTG_COLOUR_RULE);
        tabs[panels->shown]->draw(ui, panels->states[panels->shown], box);
    }
    ittg_canvas_pop_clip(canvas);
    draw_divider(ui->view, canvas);
    ui->canvas = NULL;
}

char *ittg_panels_title(struct ittg_panels *panels)
{
    if (!is_open(panels) && !panels->ui.title->len)
        return NULL;
    return g_strconcat(is_open(panels) ? tabs[panels->shown]->name : "Closed",
                       panels->ui.title->str, NULL);
}

/* ---- Input ---- */

void ittg_panels_press(struct ittg_panels *panels, double x, double y)
{
    ittg_ui_move(&panels->ui, x, y);
    ittg_ui_press(&panels->ui);
}

void ittg_panels_release(struct ittg_panels *panels)
{
    struct ittg_ui *ui = &panels->ui;

    ui->dragged = NULL;
    if (panels->search.typing && !ittg_box_holds(panels->search.box, ui->pointer_x, ui->pointer_y))
        ittg_search_box_leave(ui, &panels->search);
}

bool ittg_panels_move(struct ittg_panels *panels, double x, double y)
{
    return ittg_ui_move(&panels->ui, x, y);
}

void ittg_panels_wheel(struct ittg_panels *panels, double right, double up)
{
    struct ittg_ui_scroll *scroll = ittg_ui_scroll_at_pointer(&panels->ui);
    if (scroll)
        ittg_ui_scroll_by(scroll, right * WHEEL_STEP,
                          -up * fmin(WHEEL_STEP, scroll->box.height / 2));
}

static bool scroll_by_key(struct ittg_ui_scroll *scroll, int key)
{
    bool too_wide = scroll->width > scroll->box.width;

    if (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN)
        ittg_ui_scroll_by(scroll, 0, key == GLFW_KEY_UP ? -ITTG_ROW_HEIGHT : ITTG_ROW_HEIGHT);
    else if (key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN)
        ittg_ui_scroll_by(scroll, 0,
                          key == GLFW_KEY_PAGE_UP ? -scroll->box.height : scroll->box.height);
    else if (key == GLFW_KEY_HOME || key == GLFW_KEY_END)
        ittg_ui_scroll_by(scroll, 0, key == GLFW_KEY_HOME ? -scroll->height : scroll->height);
    else if (too_wide && (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT))
        ittg_ui_scroll_by(scroll, key == GLFW_KEY_LEFT ? -WHEEL_STEP : WHEEL_STEP, 0);
    else
        return false;
    return true;
}

bool ittg_panels_key(struct ittg_panels *panels, int key, int modifiers)
{
    struct ittg_ui *ui = &panels->ui;
    const struct ittg_tab *tab = tabs[panels->shown];
    struct ittg_ui_scroll *scroll = ittg_ui_scroll_at_pointer(ui);

    ui->jump_failed = false;
    if (ittg_search_box_key(ui, &panels->search, key, modifiers))
        return true;
    if (!is_open(panels) || modifiers & GLFW_MOD_ALT)
        return false;
    if (key == GLFW_KEY_TAB && tab->step)
        tab->step(ui, panels->states[panels->shown], modifiers & GLFW_MOD_SHIFT ? -1 : 1);
    else if (key == GLFW_KEY_BACKSPACE && tab->back)
        tab->back(ui, panels->states[panels->shown]);
    else
        return scroll && scroll_by_key(scroll, key);
    return true;
}

bool ittg_panels_typing(const struct ittg_panels *panels)
{
    return panels->search.typing;
}

bool ittg_panels_character(struct ittg_panels *panels, gunichar character)
{
    if (ittg_search_box_character(&panels->ui, &panels->search, character))
        return true;
    if (character < '1' || character >= '1' + TAB_COUNT)
        return false;
    show_tab(&panels->ui, panels, character - '1');
    return true;
}
