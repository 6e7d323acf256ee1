/* The window and its swapchain, which show the renderer's picture. Main thread only. */
#ifndef ITTG_APPS_DEMO_WINDOW_H
#define ITTG_APPS_DEMO_WINDOW_H

#include "apps/demo/renderer.h"

#include <stdbool.h>

struct ittg_window;

/* Also initialises `gpu`, with a device that can present to the window, and then borrows it. */
struct ittg_window *ittg_window_create(struct ittg_gpu *gpu, VkExtent2D size);

/* Handles input. False once the user has closed the window or pressed Escape. */
bool ittg_window_poll(struct ittg_window *window);

/* Draws a frame and presents it, exactly once. Resizes the renderer when the window changes. */
void ittg_window_show(struct ittg_window *window, struct ittg_renderer *renderer,
                      const struct ittg_scene *scene);

/* The device must be idle. */
void ittg_window_destroy(struct ittg_window *window);

#endif
