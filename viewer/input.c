#include "viewer/input.h"

#include "viewer/follow.h"
#include "viewer/panels/panels.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <math.h>

#define DIVIDER_REACH 4
#define CLICK_SLOP 3
#define ZOOM_STEP 1.25
#define PAN_STEP 0.08 /* Of the visible range. */
#define SCROLL_STEP (3 * ITTG_LANE_HEIGHT)

const struct ittg_key_help ittg_key_help[] = {
    {"Wheel, W, S", "Zoom at the pointer"},
    {"Drag, A, D, ←, →", "Move along the time axis"},
    {"Shift+wheel, ↑, ↓", "Scroll the tracks"},
    {"Page Up, Page Down", "Scroll by a screen"},
    {"Home, End", "Scroll to the first or last track"},
    {"Click in the strip", "Show that frame"},
    {"Drag in the strip", "Show those frames"},
    {"F", "Fit the whole capture"},
    {"T", "Open or close the panel"},
    {"?", "Show or hide this list"},
    {"Q", "Quit"},
    {NULL, NULL},
};

static size_t strip_frame_at_pointer(const struct ittg_view *view)
{
    return ittg_strip_frame_at(&view->strip, view->pointer_x - view->layout.strip.x);
}

static void drag_strip(struct ittg_input *input)
{
    size_t frame = strip_frame_at_pointer(input->view);
    ittg_view_show_frames(input->view, MIN(frame, input->drag_frame),
                          MAX(frame, input->drag_frame));
}

static void drag_scrollbar(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    struct ittg_box bar = view->layout.scrollbar;
    double share =
        (view->pointer_y - input->drag_grip - bar.y) / (bar.height - ittg_view_thumb(view).height);
    ittg_view_scroll_to(view, share * (view->layout.rows_height - bar.height));
}

bool ittg_input_move(struct ittg_input *input, double x, double y)
{
    struct ittg_view *view = input->view;
    if (input->drag == ITTG_DRAG_TRACKS) {
        ittg_view_pan(view, view->pointer_x - x);
        ittg_view_scroll_to(view, view->scroll + view->pointer_y - y);
    }
    view->pointer_x = x;
    view->pointer_y = y;
    if (input->drag == ITTG_DRAG_STRIP)
        drag_strip(input);
    else if (input->drag == ITTG_DRAG_SCROLLBAR)
        drag_scrollbar(input);
    if (input->drag == ITTG_DRAG_DIVIDER) {
        view->layout.panel_share = 1 - y / view->layout.window.height;
        ittg_view_open_panel(view, true);
    }
    return ittg_panels_move(view->panels, x, y);
}

void ittg_input_press(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    double x = view->pointer_x;
    double y = view->pointer_y;
    struct ittg_box thumb = ittg_view_thumb(view);

    input->press_x = x;
    input->press_y = y;
    if (view->show_keys) {
        view->show_keys = false;
    } else if (fabs(y - view->layout.panel.y) <= DIVIDER_REACH) {
        input->drag = ITTG_DRAG_DIVIDER;
    } else if (ittg_box_holds(ittg_layout_panel_button(&view->layout), x, y)) {
        ittg_view_open_panel(view, view->layout.panel_state != ITTG_PANEL_OPEN);
    } else if (ittg_box_holds(view->layout.panel, x, y)) {
        ittg_panels_press(view->panels, x, y);
    } else if (view->series && ittg_box_holds(view->layout.strip, x, y)) {
        input->drag = ITTG_DRAG_STRIP;
        input->drag_frame = strip_frame_at_pointer(view);
        drag_strip(input);
    } else if (thumb.height > 0 && ittg_box_holds(view->layout.scrollbar, x, y)) {
        input->drag = ITTG_DRAG_SCROLLBAR;
        input->drag_grip = ittg_box_holds(thumb, x, y) ? y - thumb.y : thumb.height / 2;
        drag_scrollbar(input);
    } else if (y >= view->layout.ruler.y) {
        input->drag = ITTG_DRAG_TRACKS;
    }
}

void ittg_input_release(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    if (input->drag == ITTG_DRAG_TRACKS &&
        hypot(view->pointer_x - input->press_x, view->pointer_y - input->press_y) <= CLICK_SLOP)
        ittg_view_select(view, ittg_view_pick(view, input->press_x, input->press_y));
    input->drag = ITTG_DRAG_NONE;
    ittg_panels_release(view->panels);
}

/* At the pointer while it is on the time axis, and else at the middle. */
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
        ittg_panels_wheel(view->panels, right, up);
        return;
    }
    pan(view, right);
    if (shift || view->pointer_x < tracks.x || view->pointer_x >= ittg_right(tracks))
        scroll(view, -up * SCROLL_STEP);
    else
        zoom(input, up);
}

void ittg_input_character(struct ittg_input *input, gunichar character)
{
    struct ittg_view *view = input->view;
    if (ittg_panels_character(view->panels, character))
        return;
    switch (g_unichar_tolower(character)) {
    case 't':
        ittg_view_open_panel(view, view->layout.panel_state != ITTG_PANEL_OPEN);
        break;
    case 'w':
        zoom(input, 1);
        break;
    case 's':
        zoom(input, -1);
        break;
    case 'a':
        pan(view, -1);
        break;
    case 'd':
        pan(view, 1);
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

void ittg_input_key(struct ittg_input *input, int key, int modifiers)
{
    struct ittg_view *view = input->view;
    if (ittg_panels_key(view->panels, key, modifiers))
        return;
    switch (key) {
    case GLFW_KEY_LEFT:
        pan(view, -1);
        break;
    case GLFW_KEY_RIGHT:
        pan(view, 1);
        break;
    case GLFW_KEY_UP:
        scroll(view, -SCROLL_STEP);
        break;
    case GLFW_KEY_DOWN:
        scroll(view, SCROLL_STEP);
        break;
    case GLFW_KEY_PAGE_UP:
        scroll(view, -view->layout.tracks.height);
        break;
    case GLFW_KEY_PAGE_DOWN:
        scroll(view, view->layout.tracks.height);
        break;
    case GLFW_KEY_HOME:
        ittg_view_scroll_to(view, 0);
        break;
    case GLFW_KEY_END:
        if (view->timeline->live)
            ittg_follow_return(view);
        else
            ittg_view_scroll_to(view, view->layout.rows_height);
        break;
    case GLFW_KEY_ESCAPE:
        view->show_keys = false;
        break;
    default:
        break;
    }
}

void ittg_input_update_hover(struct ittg_input *input)
{
    struct ittg_view *view = input->view;
    if (input->pointer_inside && input->drag == ITTG_DRAG_NONE && !view->show_keys)
        view->hover = ittg_view_pick(view, view->pointer_x, view->pointer_y);
    else
        view->hover = (struct ittg_target){.kind = ITTG_TARGET_NONE};
}
