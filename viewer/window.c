/*
 * cairo draws into memory; GL only copies the result to the screen. Nothing is drawn between
 * events, so an idle window uses no CPU.
 */
#include "viewer/window.h"

#include "viewer/details.h"
#include "viewer/draw.h"
#include "viewer/input.h"

#define GL_GLEXT_PROTOTYPES
#include <GLFW/glfw3.h>

struct window {
    GLFWwindow *handle;
    struct ittg_input input;
    cairo_surface_t *surface;
    bool stale; /* The screen no longer shows the view. */
};

/* For the callbacks, nearly all of which change the picture. */
static struct ittg_input *touch(GLFWwindow *handle)
{
    struct window *window = glfwGetWindowUserPointer(handle);
    window->stale = true;
    return &window->input;
}

static void on_move(GLFWwindow *handle, double x, double y)
{
    struct window *window = glfwGetWindowUserPointer(handle);
    struct ittg_input *input = &window->input;
    bool hovered = input->view->hover.kind != ITTG_TARGET_NONE;

    /* Screen coordinates are pixels on X11 and points on Wayland. */
    int width = 0;
    glfwGetWindowSize(handle, &width, NULL);
    double to_points = input->view->layout.window.width / MAX(width, 1);
    input->pointer_inside = true;
    ittg_input_move(input, x * to_points, y * to_points);
    ittg_input_update_hover(input);

    if (hovered || input->view->hover.kind != ITTG_TARGET_NONE || input->drag != ITTG_DRAG_NONE)
        window->stale = true;
}

static void on_enter(GLFWwindow *handle, int entered)
{
    touch(handle)->pointer_inside = entered;
}

static void on_button(GLFWwindow *handle, int button G_GNUC_UNUSED, int action,
                      int modifiers G_GNUC_UNUSED)
{
    if (action == GLFW_PRESS)
        ittg_input_press(touch(handle));
    else
        ittg_input_release(touch(handle));
}

static void on_wheel(GLFWwindow *handle, double left, double up)
{
    bool shift =
        glfwGetKey(handle, GLFW_KEY_LEFT_SHIFT) || glfwGetKey(handle, GLFW_KEY_RIGHT_SHIFT);
    ittg_input_wheel(touch(handle), -left, up, shift);
}

static void on_character(GLFWwindow *handle, unsigned character)
{
    ittg_input_character(touch(handle), character);
}

static void on_key(GLFWwindow *handle, int key, int scancode G_GNUC_UNUSED, int action,
                   int modifiers G_GNUC_UNUSED)
{
    if (action != GLFW_RELEASE)
        ittg_input_key(touch(handle), key);
}

static void on_expose(GLFWwindow *handle)
{
    touch(handle);
}

static void on_resize(GLFWwindow *handle, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
    touch(handle);
}

static void on_rescale(GLFWwindow *handle, float x G_GNUC_UNUSED, float y G_GNUC_UNUSED)
{
    touch(handle);
}

static void follow_size(struct window *window)
{
    int width = 0;
    int height = 0;
    float scale = 1;
    glfwGetFramebufferSize(window->handle, &width, &height);
    glfwGetWindowContentScale(window->handle, &scale, NULL);
    ittg_view_resize(window->input.view, width, height, scale);

    if (window->surface && cairo_image_surface_get_width(window->surface) == width &&
        cairo_image_surface_get_height(window->surface) == height)
        return;
    cairo_surface_destroy(window->surface);
    window->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
}

static void redraw(struct window *window)
{
    window->stale = false;
    follow_size(window);
    ittg_input_update_hover(&window->input);
    ittg_draw(window->input.view, window->surface);

    int width = cairo_image_surface_get_width(window->surface);
    int height = cairo_image_surface_get_height(window->surface);
    glViewport(0, 0, width, height);
    glWindowPos2i(0, height);
    glPixelZoom(1, -1);
    glDrawPixels(width, height, GL_BGRA, GL_UNSIGNED_BYTE,
                 cairo_image_surface_get_data(window->surface));
    glfwSwapBuffers(window->handle);

    g_autofree char *title = ittg_view_title(window->input.view);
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

static void listen_to(struct window *window)
{
    glfwSetWindowUserPointer(window->handle, window);
    glfwSetCursorPosCallback(window->handle, on_move);
    glfwSetCursorEnterCallback(window->handle, on_enter);
    glfwSetMouseButtonCallback(window->handle, on_button);
    glfwSetScrollCallback(window->handle, on_wheel);
    glfwSetCharCallback(window->handle, on_character);
    glfwSetKeyCallback(window->handle, on_key);
    glfwSetWindowRefreshCallback(window->handle, on_expose);
    glfwSetFramebufferSizeCallback(window->handle, on_resize);
    glfwSetWindowContentScaleCallback(window->handle, on_rescale);
}

bool ittg_window_run(struct ittg_view *view, int width, int height, GError **error)
{
    struct window window = {
        .handle = open_window(width, height),
        .input.view = view,
        .stale = true,
    };
    if (!window.handle) {
        const char *cause = NULL;
        glfwGetError(&cause);
        g_set_error(error, ITTG_ERROR, 0,
                    "cannot open a window (%s). With no display, write the picture with "
                    "--export OUT.png, or read the figures with `itt-trace report`.",
                    cause ? cause : "no cause given");
        glfwTerminate();
        return false;
    }

    listen_to(&window);
    glfwSetWindowSizeLimits(window.handle, ITTG_MIN_WIDTH, ITTG_MIN_HEIGHT, GLFW_DONT_CARE,
                            GLFW_DONT_CARE);
    glfwMakeContextCurrent(window.handle);
    glfwSwapInterval(1);
    while (!window.input.quit && !glfwWindowShouldClose(window.handle)) {
        if (window.stale)
            redraw(&window);
        glfwWaitEvents();
    }
    cairo_surface_destroy(window.surface);
    glfwTerminate();
    return true;
}
