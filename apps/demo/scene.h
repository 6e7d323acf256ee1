/*
 * What the C code and the shaders agree on. The scene is a pool of hexagonal columns that ripple
 * like water, with a flock of fireflies above it. Y is up, and columns are one unit apart.
 */
#ifndef ITTG_APPS_DEMO_SCENE_H
#define ITTG_APPS_DEMO_SCENE_H

#define ITTG_POOL_SIDE 40
#define ITTG_COLUMNS (ITTG_POOL_SIDE * ITTG_POOL_SIDE)
#define ITTG_COLUMN_VERTICES 10
#define ITTG_WAVE_GROUP_SIZE 64
#define ITTG_FIREFLIES 600

#define ITTG_BINDING_SCENE 0
#define ITTG_BINDING_WAVES 1
#define ITTG_BINDING_SHADOW 2 /* From here on, what each pass drew, in the order of the passes. */
#define ITTG_BINDING_LIT 3
#define ITTG_BINDING_MIST 4
#define ITTG_BINDING_BLOOM_ACROSS 5
#define ITTG_BINDING_BLOOM 6
#define ITTG_BINDINGS 7

#ifndef VULKAN /* Defined by the GLSL compiler. */

#include <stdint.h>

typedef float ittg_vec4 __attribute__((vector_size(16)));

/* One frame's input: the uniform block of shaders/world.glsl. */
struct ittg_scene {
    ittg_vec4 eye;
    ittg_vec4 forward;
    ittg_vec4 right; /* `right` and `up` reach the picture's edges at one unit from the eye. */
    ittg_vec4 up;
    ittg_vec4 splash; /* Where the pool is pushed down; y says how hard. */
    float time_s;
    uint32_t parity; /* Which of the two wave states this frame writes. */
    uint32_t gpu_load;
    ittg_vec4 fireflies[ITTG_FIREFLIES]; /* w is the brightness. */
};

#endif
#endif
