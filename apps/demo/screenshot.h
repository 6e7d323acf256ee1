#ifndef ITTG_APPS_DEMO_SCREENSHOT_H
#define ITTG_APPS_DEMO_SCREENSHOT_H

#include "apps/demo/renderer.h"

/* Reads the picture back, with one submission of its own, and writes it as a PNG file. */
void ittg_screenshot_save(const struct ittg_gpu *gpu, struct ittg_picture picture,
                          const char *path);

#endif
