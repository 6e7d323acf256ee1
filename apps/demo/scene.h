/*
 * What the C code and the shaders agree on. The scene is a pool of hexagonal columns that ripple
 * like water, with a flock of fireflies above it. Y is up, and columns are one unit apart.
 */
#ifndef ITTG_APPS_DEMO_SCENE_H
#define ITTG_APPS_DEMO_SCENE_H

#define DEMO_POOL_SIDE 40
#define DEMO_COLUMNS (DEMO_POOL_SIDE * DEMO_POOL_SIDE)
#define DEMO_COLUMN_VERTICES 10
#define DEMO_WAVE_GROUP_SIZE 64
#define DEMO_FIREFLIES 600

#define DEMO_BINDING_SCENE 0
#define DEMO_BINDING_WAVES 1
#define DEMO_BINDING_SHADOW 2 /* From here on, what each pass drew, in the order of the passes. */
#define DEMO_BINDING_LIT 3
#define DEMO_BINDING_MIST 4
#define DEMO_BINDING_BLOOM_ACROSS 5
#define DEMO_BINDING_BLOOM 6
#define DEMO_BINDINGS 7

#ifndef VULKAN /* Defined by the GLSL compiler. */

#include <stdint.h>

typedef float demo_vec4 __attribute__((vector_size(16)));

/* One frame's input: the uniform block of shaders/world.glsl. */
struct demo_scene {
    demo_vec4 eye;
    demo_vec4 forward;
    demo_vec4 right; /* `right` and `up` reach the picture's edges at one unit from the eye. */
    demo_vec4 up;
    demo_vec4 splash; /* Where the pool is pushed down; y says how hard. */
    float time_s;
    uint32_t parity; /* Which of the two wave states this frame writes. */
    uint32_t gpu_load;
    demo_vec4 fireflies[DEMO_FIREFLIES]; /* w is the brightness. */
};

#endif
#endif
