/* The Vulkan side of renderer.h. */
#ifndef TESTS_CORPUS_ENGINE_SWAPCHAIN_H
#define TESTS_CORPUS_ENGINE_SWAPCHAIN_H

#include "tests/corpus/engine/renderer.h"

void swapchain_draw(int lighting_draws, enum gpu_wait wait);
void swapchain_replace(void);
void swapchain_allow_present_waits(void);
void swapchain_wait_until_shown(int frame);
void swapchain_close(void);

#endif
