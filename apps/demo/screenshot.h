/* The demo's option --screenshot. Call it from the main thread. */
#ifndef ITTG_APPS_DEMO_SCREENSHOT_H
#define ITTG_APPS_DEMO_SCREENSHOT_H

#include "apps/demo/renderer.h"

/* Reads the picture back, with one submission of its own, and writes it as a PNG file. */
void demo_screenshot_save(const struct demo_gpu *gpu, struct demo_picture picture,
                          const char *path);

#endif
