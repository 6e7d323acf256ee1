/* The window and its swapchain, which show the renderer's picture. Main thread only. */
#ifndef ITTG_APPS_DEMO_WINDOW_H
#define ITTG_APPS_DEMO_WINDOW_H

#include "apps/demo/renderer.h"

#include <stdbool.h>

struct demo_window;

/* Also initialises `gpu`, with a device that can present to the window, and then borrows it. */
struct demo_window *demo_window_create(struct demo_gpu *gpu, VkExtent2D size);

/* Handles input. False once the user has closed the window or pressed Escape. */
bool demo_window_poll(struct demo_window *window);

/* Draws a frame and presents it, exactly once. Resizes the renderer when the window changes. */
void demo_window_show(struct demo_window *window, struct demo_renderer *renderer,
                      const struct demo_scene *scene);

/* The device must be idle. */
void demo_window_destroy(struct demo_window *window);

#endif
