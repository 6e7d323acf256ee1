/* What GLX and EGL tell of vsync, and the wait for it that a driver puts outside the swap. Any
 * thread, for its own current context. */
#ifndef ITTG_HOOKS_VSYNC_H
#define ITTG_HOOKS_VSYNC_H

#include "hooks/driver.h"
#include "runtime/runtime.h"

/* Takes an interval as the program gives it: a negative one lets late frames tear. */
void ittg_gl_vsync_set_interval(struct ittg_presentation_record *shown, int interval);

/* Replaces what is known with what GLX says of the current drawable, where it has a way to. */
void ittg_gl_vsync_ask_glx(struct ittg_presentation_record *shown, void *display, void *context,
                           uintptr_t drawable);

/* Whether the user has told the driver to ignore the program's interval. */
bool ittg_gl_vsync_is_overridden(void);

/* Mesa's swap returns at once, and the first command that paints the window then waits for a free
 * buffer. This follows that command. It starts as zeros. */
struct ittg_gl_buffer_wait {
    bool is_due; /* Vsync is on, and nothing has painted the window since its swap. */
    bool is_timed;
    uint64_t begin_ticks, begin_ns, cpu_ns;
};

/* These go around the command. The second records a wait for the display, if the thread blocked. */
void ittg_gl_buffer_wait_begin(struct ittg_gl_buffer_wait *wait);
void ittg_gl_buffer_wait_end(struct ittg_gl_buffer_wait *wait);

#endif
