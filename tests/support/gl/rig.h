/*
 * Contexts, surfaces and something to draw, the same on GLX and EGL.
 *
 * A program prints lines for the tests to read, each a word and then values:
 *   renderer NAME; call NAME COUNT; pixels HASH; complaint TEXT, for a GL error or debug message;
 *   window FROM_NS TO_NS, around work that it has waited for.
 */
#ifndef TESTS_SUPPORT_GL_RIG_H
#define TESTS_SUPPORT_GL_RIG_H

#include "tests/support/gl/functions.h"

#include <stdint.h>

#define RIG_SIZE 64

struct rig {
    const char
        *system; /* glx, egl-x11, egl-pbuffer, egl-surfaceless; or egl-window, on the null driver */
    const char *api; /* core, compatibility, es1, es2 or es3 */
    bool on_glx, embedded;
    bool keeps_work; /* A new context is not flushed as it is released. */
    Display *x_display;
    EGLDisplay egl_display;
    void *config;
    void *shared;      /* A new context shares the objects of this one, unless it is NULL. */
    void *context;     /* The first of each, made current by rig_open. */
    uintptr_t surface; /* Zero if surfaceless. */
};

struct rig rig_open(const char *system, const char *api);
void rig_close(struct rig *rig);
bool rig_is(const struct rig *rig, const char *api);

void *rig_create_context(const struct rig *rig);
void rig_destroy_context(const struct rig *rig, void *context);
uintptr_t rig_create_surface(const struct rig *rig);
void rig_make_current(const struct rig *rig, void *context, uintptr_t surface);
void rig_swap(const struct rig *rig, uintptr_t surface);

/* Readies the current context for scene_draw, and has its debug messages printed. */
void scene_prepare(const struct rig *rig);

/* One draw call that covers the target. Its cost grows with `rounds`, except on GLES 1. */
void scene_draw(const struct rig *rig, int rounds);
void scene_clear(void);

/* A new framebuffer, left bound. */
GLuint scene_create_target(void);
GLuint scene_link(const struct rig *rig, GLenum stage, const char *body, const char *vertex_body);
void scene_print_pixels(void);
void scene_check_errors(void);

uint64_t now_ns(void);
void print_window(uint64_t from_ns);

#endif
