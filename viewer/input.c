#include "viewer/input.h"

#include "viewer/navigate.h"
#include "viewer/panels/panels.h"
#include "viewer/pick.h"
#include "viewer/reload.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

#define DIVIDER_REACH 4
#define CLICK_SLOP 3
#define ZOOM_STEP 1.25
#define PAN_STEP 0.08 /* A step moves by this share of the visible range. */
#define SCROLL_STEP (3 * ITTG_LANE_HEIGHT)

static void press_button(struct ittg_view *view, enum ittg_layout_button button)
{
    if (!view->series)
        return;
    if (button == ITTG_BUTTON_WORST)
        ittg_navigate_to_worst_hitch(view);
    else
        ittg_navigate_step_hitch(view, button == ITTG_BUTTON_NEXT);
}

static void toggle_panel(struct ittg_view *view)
{
    ittg_navigate_open_panel(view, view->layout.panel_state != ITTG_PANEL_OPEN);
}

static void select_by_hand(struct ittg_view *view, struct ittg_element element)
{
    ittg_navigate_select(view, element);
    if (!element.kind || element.kind == ITTG_ELEMENT_FRAME)
        ittg_navigate_explain(view, ITTG_NO_FRAME);
    if (element.kind == ITTG_ELEMENT_FRAME && ittg_digest_hitch_at(view->digest, element.index))
        ittg_navigate_explain(view, element.index);
}

static void click(struct ittg_view *view, struct ittg_element element)
{
    switch (element.kind) {
    case ITTG_ELEMENT_BUTTON:
        press_button(view, (enum ittg_layout_button)element.index);
        break;
    case ITTG_ELEMENT_HEADER:
        break;
    case ITTG_ELEMENT_LINK:
        ittg_navigate_link(view, element.index);
        break;
    case ITTG_ELEMENT_ROW:
        if (view->rows.items[element.index].foldable)
            ittg_view_fold(view, element.index, !view->rows.items[element.index].folded);
        break;
    case ITTG_ELEMENT_OTHER_FRAME:
        ittg_reload_view(view, view->timeline, &view->timeline->series[element.track]);
        view->series_chosen = true;
        select_by_hand(view, ittg_element_of_frame(element.index));
        break;
    default:
        select_by_hand(view, element);
        break;
    }
}

static void drag_strip(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    size_t from = ittg_strip_frame_at(&view->strip, input->press_x - view->layout.strip.x);
    size_t to = ittg_strip_frame_at(&view->strip, view->pointer_x - view->layout.strip.x);
    select_by_hand(view, ITTG_NO_ELEMENT);
    ittg_view_show_frames(view, MIN(from, to), MAX(from, to));
}

static void drag_range(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    struct ittg_box tracks = view->layout.tracks;
    int64_t ns = ittg_view_time(view, CLAMP(view->pointer_x, tracks.x, ittg_box_right(tracks)));
    view->range = (struct ittg_interval){MIN(ns, input->press_ns), MAX(ns, input->press_ns)};
}

static void drag_scrollbar(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    struct ittg_box bar = view->layout.scrollbar;
    double share = (view->pointer_y - input->drag_grip - bar.y) /
                   (bar.height - ittg_view_scroll_thumb(view).height);
    ittg_view_scroll_to(view, share * (view->rows.height - bar.height));
}

bool ittg_input_move(struct ittg_input *input, double x, double y)
{
    struct ittg_view *view = input->view;
    double from_x = input->moved ? view->pointer_x : input->press_x;
    double from_y = input->moved ? view->pointer_y : input->press_y;

    view->pointer_x = x;
    view->pointer_y = y;
    input->moved |= hypot(x - input->press_x, y - input->press_y) > CLICK_SLOP;
    switch (input->moved ? input->drag : ITTG_DRAG_NONE) {
    case ITTG_DRAG_TRACKS:
        ittg_view_pan(view, from_x - x);
        ittg_view_scroll_to(view, view->scroll + from_y - y);
        break;
    case ITTG_DRAG_RANGE:
        drag_range(input);
        break;
    case ITTG_DRAG_STRIP:
        if (view->series)
            drag_strip(input);
        break;
    case ITTG_DRAG_SCROLLBAR:
        drag_scrollbar(input);
        break;
    case ITTG_DRAG_DIVIDER:
        view->layout.panel_share = 1 - y / view->layout.window.height;
        ittg_navigate_open_panel(view, y < view->layout.window.height - 2 * ITTG_PANEL_BAR_HEIGHT);
        break;
    case ITTG_DRAG_NONE:
        break;
    }
    return ittg_panels_move(view->panels, x, y);
}

enum ittg_input_drag ittg_input_drag_at_pointer(const struct ittg_input *input)
{
    const struct ittg_layout *layout = &input->view->layout;
    double x = input->view->pointer_x, y = input->view->pointer_y;

    if (input->drag != ITTG_DRAG_NONE)
        return input->drag;
    if (fabs(y - layout->panel.y) <= DIVIDER_REACH)
        return ITTG_DRAG_DIVIDER;
    if (ittg_box_holds(layout->strip, x, y))
        return ITTG_DRAG_STRIP;
    if (ittg_box_holds(layout->ruler, x, y))
        return ITTG_DRAG_RANGE;
    if (ittg_view_scroll_thumb(input->view).height > 0 && ittg_box_holds(layout->scrollbar, x, y))
        return ITTG_DRAG_SCROLLBAR;
    return y >= layout->frames.y && y < layout->panel.y ? ITTG_DRAG_TRACKS : ITTG_DRAG_NONE;
}

static void press_without_drag(struct ittg_view *view, double x, double y)
{
    struct ittg_element element = ittg_pick(view, x, y);
    if (ittg_box_holds(ittg_layout_panel_button(&view->layout), x, y))
        toggle_panel(view);
    else if (ittg_box_holds(view->layout.panel, x, y))
        ittg_panels_press(view->panels, x, y);
    else if (element.kind)
        click(view, element);
}

void ittg_input_press(struct ittg_input *input, bool measures)
{
    struct ittg_view *view = input->view;
    double x = view->pointer_x, y = view->pointer_y;
    struct ittg_box thumb = ittg_view_scroll_thumb(view);

    if (view->show_keys) {
        view->show_keys = false;
        return;
    }
    input->drag = ittg_input_drag_at_pointer(input);
    input->moved = false;
    input->press_x = x;
    input->press_y = y;
    input->press_ns = ittg_view_time(view, fmax(x, view->layout.tracks.x));

    if (input->drag == ITTG_DRAG_TRACKS && measures) {
        input->drag = ITTG_DRAG_RANGE;
    } else if (input->drag == ITTG_DRAG_STRIP) {
        struct ittg_element frame = ittg_pick(view, x, y);
        if (frame.kind)
            ittg_navigate_to_frame(view, frame.index);
    } else if (input->drag == ITTG_DRAG_SCROLLBAR) {
        input->drag_grip = ittg_box_holds(thumb, x, y) ? y - thumb.y : thumb.height / 2;
        drag_scrollbar(input);
    } else if (input->drag == ITTG_DRAG_NONE) {
        press_without_drag(view, x, y);
    }
}

void ittg_input_release(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    if (input->drag == ITTG_DRAG_TRACKS && !input->moved)
        click(view, ittg_pick(view, input->press_x, input->press_y));
    if (input->drag == ITTG_DRAG_RANGE && !input->moved)
        view->range = (struct ittg_interval){0};
    input->drag = ITTG_DRAG_NONE;
    ittg_panels_release(view->panels);
}

/* Zooms at the pointer while it is on the time axis, and else at the middle. */
static void zoom(struct ittg_input *input, double steps)
{
    struct ittg_view *view = input->view;
    struct ittg_box tracks = view->layout.tracks;
    bool on_axis = input->pointer_inside && view->pointer_x >= tracks.x &&
                   view->pointer_y >= view->layout.ruler.y;
    ittg_view_zoom(view, pow(ZOOM_STEP, steps),
                   on_axis ? view->pointer_x : tracks.x + tracks.width / 2);
}

static void pan(struct ittg_view *view, double steps)
{
    ittg_view_pan(view, steps * PAN_STEP * view->layout.tracks.width);
}

static void scroll(struct ittg_view *view, double points)
{
    ittg_view_scroll_to(view, view->scroll + points);
}

void ittg_input_wheel(struct ittg_input *input, double right, double up, bool shift)
{
    struct ittg_view *view = input->view;
    struct ittg_box tracks = view->layout.tracks;
    if (view->pointer_y >= view->layout.panel.y) {
        ittg_panels_wheel(view->panels, shift ? right - up : right, shift ? 0 : up);
        return;
    }
    pan(view, right);
    if (shift || view->pointer_x < tracks.x || view->pointer_x >= ittg_box_right(tracks))
        scroll(view, -up * SCROLL_STEP);
    else
        zoom(input, up);
}

void ittg_input_character(struct ittg_input *input, gunichar character)
{
    struct ittg_view *view = input->view;
    if (ittg_panels_character(view->panels, character))
        return;
    character = g_unichar_tolower(character);
    switch (character) {
    case 'h':
        press_button(view, ITTG_BUTTON_WORST);
        break;
    case 'n':
    case 'p':
        press_button(view, character == 'n' ? ITTG_BUTTON_NEXT : ITTG_BUTTON_PREVIOUS);
        break;
    case '[':
    case ']':
        ittg_navigate_first_link(view, character == ']');
        break;
    case ',':
    case '.':
        ittg_navigate_to_neighbour(view, character == '.');
        break;
    case 'z':
        ittg_navigate_fit_selection(view);
        break;
    case 'c':
        ittg_view_fold_all(view);
        break;
    case 't':
        toggle_panel(view);
        break;
    case 'w':
    case 's':
        zoom(input, character == 'w' ? 1 : -1);
        break;
    case 'a':
    case 'd':
        pan(view, character == 'd' ? 1 : -1);
        break;
    case 'f':
        ittg_view_show_all(view);
        break;
    case '?':
        view->show_keys = !view->show_keys;
        break;
    case 'q':
        input->quit = true;
        break;
    default:
        break;
    }
}

static void escape(struct ittg_view *view)
{
    if (view->show_keys)
        view->show_keys = false;
    else if (ittg_view_has_range(view))
        view->range = (struct ittg_interval){0};
    else
        select_by_hand(view, ITTG_NO_ELEMENT);
}

void ittg_input_key(struct ittg_input *input, int key, int modifiers)
{
    struct ittg_view *view = input->view;
    if (!view->show_keys && ittg_panels_key(view->panels, key, modifiers))
        return;
    switch (key) {
    case GLFW_KEY_LEFT:
    case GLFW_KEY_RIGHT:
        pan(view, key == GLFW_KEY_RIGHT ? 1 : -1);
        break;
    case GLFW_KEY_UP:
    case GLFW_KEY_DOWN:
        scroll(view, key == GLFW_KEY_DOWN ? SCROLL_STEP : -SCROLL_STEP);
        break;
    case GLFW_KEY_PAGE_UP:
    case GLFW_KEY_PAGE_DOWN:
        scroll(view, (key == GLFW_KEY_PAGE_DOWN ? 1 : -1) * view->layout.tracks.height);
        break;
    case GLFW_KEY_HOME:
        ittg_view_scroll_to(view, 0);
        break;
    case GLFW_KEY_END:
        if (view->timeline->live)
            ittg_navigate_to_newest(view);
        else
            ittg_view_scroll_to(view, view->rows.height);
        break;
    case GLFW_KEY_ESCAPE:
        escape(view);
        break;
    default:
        break;
    }
}

void ittg_input_update_hover(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    if (input->pointer_inside && input->drag == ITTG_DRAG_NONE && !view->show_keys)
        view->hover = ittg_pick(view, view->pointer_x, view->pointer_y);
    else
        view->hover = ITTG_NO_ELEMENT;
}
