/* A GL context with no window, for the doctor and its load. Neither links to EGL, which a system
 * may lack. One thread may call, and what it loads stays until the process ends. */
#ifndef ITTG_APPS_SELF_CHECK_EGL_H
#define ITTG_APPS_SELF_CHECK_EGL_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stdbool.h>

#define ITTG_EGL_DEFAULT_DEVICE (-1)

/* A function of EGL or GL. One of the next two must have succeeded. */
#define ITTG_GL(name) ((__typeof__(&(name)))ittg_egl_function(#name))
void *ittg_egl_function(const char *name);

/* Zero if there is no EGL. If EGL lists no devices, the default one counts. */
unsigned ittg_egl_count_devices(void);

/* Makes a context current: one of OpenGL, or else of OpenGL ES 3. */
bool ittg_egl_open(int device);

bool ittg_egl_is_embedded(void);

/* Of the context's timestamps; zero if it has none. */
int ittg_egl_timestamp_bits(void);

void ittg_egl_close(void);

#endif
