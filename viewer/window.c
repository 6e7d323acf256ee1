/*
 * cairo draws into memory; GL only copies the result to the screen. Nothing is drawn between
 * events, so an idle window uses no CPU.
 */
#include "viewer/window.h"

#include "viewer/draw.h"
#include "viewer/input.h"
#include "viewer/panels/panels.h"
#include "viewer/picture_size.h"
#include "viewer/title.h"

#define GL_GLEXT_PROTOTYPES
#include <GLFW/glfw3.h>
#include <math.h>
#include <stdatomic.h>

struct ittg_window {
    GLFWwindow *handle;
    struct ittg_input input;
    cairo_surface_t *surface;
    ittg_window_painter *painter;
    void *painter_data;
    GLFWcursor *cursors[ITTG_DRAG_DIVIDER + 1]; /* By the drag that a press would begin. */
    gunichar key_as_latin; /* What the last key would type on a US keyboard; or zero. */
    bool stale;            /* The screen no longer shows the view. */
};

static atomic_bool woken;

/* Marks the picture as stale, as nearly every callback must, and returns the input. */
static struct ittg_input *invalidate(GLFWwindow *handle)
{
    struct ittg_window *window = glfwGetWindowUserPointer(handle);
    window->stale = true;
    return &window->input;
}

static void on_move(GLFWwindow *handle, double x, double y)
{
    struct ittg_window *window = glfwGetWindowUserPointer(handle);
    struct ittg_input *input = &window->input;
    bool hovered = input->view->hover.kind != ITTG_ELEMENT_NONE;

    /* Screen coordinates are pixels on X11 and points on Wayland. */
    int width = 0;
    glfwGetWindowSize(handle, &width, NULL);
    double to_points = input->view->layout.window.width / MAX(width, 1);
    input->pointer_inside = true;
    window->stale |= ittg_input_move(input, x * to_points, y * to_points);
    ittg_input_update_hover(input);

    glfwSetCursor(handle, window->cursors[ittg_input_drag_at_pointer(input)]);
    if (hovered || input->view->hover.kind != ITTG_ELEMENT_NONE || input->drag != ITTG_DRAG_NONE)
        window->stale = true;
}

static void on_enter(GLFWwindow *handle, int entered)
{
    invalidate(handle)->pointer_inside = entered;
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers)
{
    if (action == GLFW_PRESS)
        ittg_input_press(invalidate(handle),
                         button == GLFW_MOUSE_BUTTON_RIGHT || modifiers & GLFW_MOD_SHIFT);
    else
        ittg_input_release(invalidate(handle));
}

static void on_wheel(GLFWwindow *handle, double left, double up)
{
    bool shift =
        glfwGetKey(handle, GLFW_KEY_LEFT_SHIFT) || glfwGetKey(handle, GLFW_KEY_RIGHT_SHIFT);
    ittg_input_wheel(invalidate(handle), -left, up, shift);
}

/* On a Russian keyboard, the key in the place of H stands for H. */
static gunichar command_for(struct ittg_window *window, gunichar character)
{
    GUnicodeScript script = g_unichar_get_script(character);
    bool latin = script == G_UNICODE_SCRIPT_LATIN || script == G_UNICODE_SCRIPT_COMMON;
    return latin ? character : window->key_as_latin;
}

static void on_character(GLFWwindow *handle, unsigned character)
{
    struct ittg_window *window = glfwGetWindowUserPointer(handle);
    struct ittg_input *input = invalidate(handle);

    if (!input->view)
        input->quit |= g_unichar_tolower(command_for(window, character)) == 'q';
    else if (ittg_panels_typing(input->view->panels))
        ittg_input_character(input, character);
    else
        ittg_input_character(input, command_for(window, character));
    window->key_as_latin = 0;
}

/* GLFW numbers the keys that type by their place on a US keyboard, in ASCII. */
static gunichar as_latin(int key, bool shift)
{
    if (key < GLFW_KEY_SPACE || key > GLFW_KEY_GRAVE_ACCENT)
        return 0;
    if (!shift)
        return g_unichar_tolower((gunichar)key);
    return key == GLFW_KEY_SLASH ? '?' : (gunichar)key;
}

static void on_key(GLFWwindow *handle, int key, int scancode G_GNUC_UNUSED, int action,
                   int modifiers)
{
    struct ittg_window *window = glfwGetWindowUserPointer(handle);

    if (action == GLFW_RELEASE)
        return;
    window->key_as_latin = as_latin(key, modifiers & GLFW_MOD_SHIFT);
    if (window->input.view)
        ittg_input_key(invalidate(handle), key, modifiers);
}

static void on_expose(GLFWwindow *handle)
{
    invalidate(handle);
}

static void on_resize(GLFWwindow *handle, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
    invalidate(handle);
}

static void on_rescale(GLFWwindow *handle, float x G_GNUC_UNUSED, float y G_GNUC_UNUSED)
{
    invalidate(handle);
}

/* Gives the view and the surface the window's size. Returns the pixels in a point. */
static double match_framebuffer(struct ittg_window *window)
{
    int width = 0, height = 0;
    float scale = 1;
    glfwGetFramebufferSize(window->handle, &width, &height);
    glfwGetWindowContentScale(window->handle, &scale, NULL);
    if (window->input.view)
        ittg_view_resize(window->input.view, width, height, scale);

    if (window->surface && cairo_image_surface_get_width(window->surface) == width &&
        cairo_image_surface_get_height(window->surface) == height)
        return scale;
    cairo_surface_destroy(window->surface);
    window->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    return scale;
}

static void paint(struct ittg_window *window, double scale)
{
    struct ittg_box box = {0, 0, cairo_image_surface_get_width(window->surface) / scale,
                           cairo_image_surface_get_height(window->surface) / scale};
    struct ittg_canvas canvas;
    ittg_canvas_init(&canvas, window->surface, scale);
    ittg_canvas_fill(&canvas, box, ITTG_COLOUR_BACKGROUND);
    if (window->painter)
        window->painter(&canvas, box, window->painter_data);
    ittg_canvas_finish(&canvas);
}

static void present(struct ittg_window *window)
{
    int width = cairo_image_surface_get_width(window->surface);
    int height = cairo_image_surface_get_height(window->surface);
    glViewport(0, 0, width, height);
    glWindowPos2i(0, height);
    glPixelZoom(1, -1);
    glDrawPixels(width, height, GL_BGRA, GL_UNSIGNED_BYTE,
                 cairo_image_surface_get_data(window->surface));
    glfwSwapBuffers(window->handle);
}

static void redraw(struct ittg_window *window)
{
    window->stale = false;
    double scale = match_framebuffer(window);
    if (!window->input.view) {
        paint(window, scale);
        present(window);
        return;
    }
    ittg_input_update_hover(&window->input);
    ittg_draw(window->input.view, window->surface);
    present(window);

    g_autofree char *title = ittg_title_of_view(window->input.view);
    glfwSetWindowTitle(window->handle, title);
}

static GLFWwindow *open_window(int width, int height)
{
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_ALPHA_BITS, 0);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "itt-gpuview");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "itt-gpuview");
    return glfwCreateWindow(width, height, "itt-gpuview", NULL, NULL);
}

struct ittg_window *ittg_window_open(int width, int height, GError **error)
{
    GLFWwindow *handle = open_window(width, height);
    if (!handle) {
        const char *cause = NULL;
        glfwGetError(&cause);
        g_set_error(error, ITTG_ERROR, 0,
                    "cannot open a window (%s). With no display, write the picture with "
                    "--export OUT.png, or read the figures with `itt-trace report`.",
                    cause ? cause : "no cause given");
        glfwTerminate();
        return NULL;
    }

    struct ittg_window *window = g_new(struct ittg_window, 1);
    *window = (struct ittg_window){.handle = handle, .stale = true};
    window->cursors[ITTG_DRAG_RANGE] = glfwCreateStandardCursor(GLFW_HRESIZE_CURSOR);
    window->cursors[ITTG_DRAG_DIVIDER] = glfwCreateStandardCursor(GLFW_VRESIZE_CURSOR);
    glfwSetWindowUserPointer(handle, window);
    glfwSetCharCallback(handle, on_character);
    glfwSetKeyCallback(handle, on_key);
    glfwSetWindowRefreshCallback(handle, on_expose);
    glfwSetFramebufferSizeCallback(handle, on_resize);
    glfwSetWindowContentScaleCallback(handle, on_rescale);
    glfwSetWindowSizeLimits(handle, ITTG_MIN_WIDTH, ITTG_MIN_HEIGHT, GLFW_DONT_CARE,
                            GLFW_DONT_CARE);
    glfwMakeContextCurrent(handle);
    glfwSwapInterval(1);
    return window;
}

void ittg_window_close(struct ittg_window *window)
{
    if (window->input.view)
        g_clear_pointer(&window->input.view->panels, ittg_panels_free);
    cairo_surface_destroy(window->surface);
    glfwTerminate();
    g_free(window);
}

void ittg_window_paint_with(struct ittg_window *window, ittg_window_painter *painter, void *data,
                            const char *title)
{
    glfwSetWindowTitle(window->handle, title);
    window->painter = painter;
    window->painter_data = data;
    window->stale = true;
}

void ittg_window_set_view(struct ittg_window *window, struct ittg_view *view)
{
    window->input.view = view;
    window->stale = true;
    view->layout.panel_state = ITTG_PANEL_CLOSED;
    match_framebuffer(window);
    view->panels = ittg_panels_new(view, ittg_window_wake);

    glfwSetCursorPosCallback(window->handle, on_move);
    glfwSetCursorEnterCallback(window->handle, on_enter);
    glfwSetMouseButtonCallback(window->handle, on_button);
    glfwSetScrollCallback(window->handle, on_wheel);
}

bool ittg_window_step(struct ittg_window *window, double timeout_s)
{
    if (atomic_exchange(&woken, false) || window->stale)
        redraw(window);
    if (isinf(timeout_s))
        glfwWaitEvents();
    else
        glfwWaitEventsTimeout(timeout_s);
    return !window->input.quit && !glfwWindowShouldClose(window->handle);
}

bool ittg_window_is_dragging(const struct ittg_window *window)
{
    return window->input.drag != ITTG_DRAG_NONE;
}

void ittg_window_invalidate(struct ittg_window *window)
{
    window->stale = true;
}

void ittg_window_wake(void)
{
    atomic_store(&woken, true);
    glfwPostEmptyEvent();
}
