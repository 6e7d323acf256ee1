/* A series of frames for each window, pbuffer or other surface. Any thread. */
#ifndef ITTG_HOOKS_DRAWABLE_H
#define ITTG_HOOKS_DRAWABLE_H

#include "hooks/driver.h"

#include <stdint.h>

/* Call once, before the rest. False on failure. */
bool ittg_gl_drawables_start(void);

/* How many have had a series so far. It is atomic. */
extern __attribute__((visibility("hidden"))) uint32_t ittg_gl_drawable_count;

/* Begins the first frame, unless the drawable is already known. Returns its series, or zero. */
uint32_t ittg_gl_drawable_use(enum ittg_gl_system system, void *display, uintptr_t drawable);

/* Ends a frame. True if vsync is known to be on. */
bool ittg_gl_drawable_swapped(enum ittg_gl_system system, uintptr_t drawable);

/* An EGL window starts with an interval of one, and no other kind of surface has vsync. */
void ittg_gl_drawable_add_egl_window(void *display, uintptr_t surface);
void ittg_gl_drawable_set_interval(enum ittg_gl_system system, uintptr_t drawable, int interval);

/* For the current drawable. It asks only at first, and after a change of the interval. */
void ittg_gl_drawable_ask_glx(void *display, void *context, uintptr_t drawable);

/* Another drawable may then have the same handle. */
void ittg_gl_drawable_forget(enum ittg_gl_system system, uintptr_t drawable);
void ittg_gl_drawables_forget_all_of(enum ittg_gl_system system, void *display);

/* Its context is being destroyed. For a plain X window, that is the only sign that it closes. */
void ittg_gl_drawable_leave(enum ittg_gl_system system, uintptr_t drawable);

#endif
