/*
 * The known GPU load of `itt-trace doctor --self-check`: one program for Vulkan and one for GL,
 * which share load.c. They have one thread, and a failure ends them with status 1.
 *
 *   PROGRAM                 prints "devices N"
 *   PROGRAM DEVICE          prints "device TEXT", "driver TEXT" and "timestamps 0|1", then finds
 *                           the work that takes ITTG_LOAD_FRAME_NS, and prints "work N"; or 0 if
 *                           none takes that long
 *   PROGRAM DEVICE WORK     prints the first three, and then for each frame "frame BEGIN END EMPTY"
 *
 * BEGIN and END are on CLOCK_MONOTONIC, from before the GPU is given the frame until it is known to
 * be finished. EMPTY is how long the same takes with nothing to draw. A program that cannot go on
 * prints "failure TEXT", or "unusable TEXT" if the device lacks what any program would need.
 */
#ifndef ITTG_APPS_SELF_CHECK_LOAD_H
#define ITTG_APPS_SELF_CHECK_LOAD_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_LOAD_FRAMES 16
#define ITTG_LOAD_FRAME_NS 16000000
#define ITTG_LOAD_SIDE 256 /* Each draw covers a square of so many pixels. */

/* A frame's passes, in order, and how many times each repeats the draws. */
#define ITTG_LOAD_PASSES 3
#define ITTG_LOAD_HEAVY_PASS "heavy"
static const struct {
    const char *name;
    uint32_t weight;
} ittg_load_passes[ITTG_LOAD_PASSES] = {{"before", 1}, {ITTG_LOAD_HEAVY_PASS, 8}, {"after", 1}};

struct ittg_load_size {
    uint32_t turns; /* Of the loop in the fragment shader. */
    uint32_t draws; /* In a pass of weight 1. Zero makes an empty frame, which has no passes. */
};

struct ittg_load_api {
    unsigned (*count_devices)(void);
    void (*open)(unsigned device);               /* It calls ittg_load_describe. */
    void (*prepare)(struct ittg_load_size size); /* What can be done before the frame is timed. */
    void (*run)(struct ittg_load_size size);     /* It returns once the GPU has finished. */
    void (*close)(void);
};

int ittg_load_main(const struct ittg_load_api *chosen, int argc, char **argv);

void ittg_load_describe(const char *device, const char *driver, bool has_timestamps);

/* `word` is "failure" or "unusable". */
_Noreturn void ittg_load_give_up(const char *word, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
