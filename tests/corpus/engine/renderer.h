/*
 * What the scenes draw with: Vulkan on a surface that needs no display, or GL if SCENE_API is "gl".
 * One thread makes all the calls, and the first that draws opens it.
 *
 *   SCENE_VSYNC     asks for a FIFO swapchain, or is the swap interval of GL's window
 *   SCENE_REFRESH   has Vulkan asked for the refresh rate
 *
 * GL draws to a window on the test driver, and else to a pbuffer.
 */
#ifndef TESTS_CORPUS_ENGINE_RENDERER_H
#define TESTS_CORPUS_ENGINE_RENDERER_H

enum gpu_wait {
    GPU_TWO_IN_FLIGHT,
    GPU_TAKE_TURNS,    /* It waits for each frame's work before it goes on. */
    GPU_POLL_FENCE,    /* Two in flight, or one on GL, with a poll of the fence in a loop. */
    GPU_WAIT_TIMELINE, /* Two in flight, with a timeline semaphore in place of fences. */
};

/* A frame of the passes "Shadows", of one draw, and "Lighting", of that many. */
void renderer_draw_heavy(int lighting_draws, enum gpu_wait wait);

/* A frame that the GPU has no trouble with. */
void renderer_draw(void);

void renderer_replace_window(void);

/* Vulkan only. The first comes before any drawing, and the second may be on any thread. */
void renderer_allow_present_waits(void);
void renderer_wait_until_shown(int frame);

void renderer_close(void);

#endif
