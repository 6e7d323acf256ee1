#include "apps/self_check/egl.h"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stddef.h>

#define MOST_DEVICES 16

static __typeof__(eglGetProcAddress) *look_up;
static EGLDeviceEXT devices[MOST_DEVICES];
static EGLint device_count;
static EGLDisplay display;
static bool is_embedded;

void *ittg_egl_function(const char *name)
{
    return (void *)look_up(name);
}

static bool load(void)
{
    void *library = dlopen("libEGL.so.1", RTLD_NOW);

    look_up = library ? dlsym(library, "eglGetProcAddress") : NULL;
    return look_up && ITTG_GL(eglInitialize);
}

static void list_devices(void)
{
    if (!ITTG_GL(eglQueryDevicesEXT) ||
        !ITTG_GL(eglQueryDevicesEXT)(MOST_DEVICES, devices, &device_count))
        device_count = 0;
}

unsigned ittg_egl_count_devices(void)
{
    if (!load())
        return 0;
    list_devices();
    return device_count ? device_count : 1;
}

static bool make_context(EGLenum api, const EGLint *version)
{
    if (!ITTG_GL(eglBindAPI)(api))
        return false;
    EGLContext context =
        ITTG_GL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    is_embedded = api == EGL_OPENGL_ES_API;
    return context && ITTG_GL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static bool open_display(EGLDisplay wanted)
{
    static const EGLint desktop[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    static const EGLint embedded[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};

    display = wanted;
    return ITTG_GL(eglInitialize)(display, NULL, NULL) &&
           (make_context(EGL_OPENGL_API, desktop) || make_context(EGL_OPENGL_ES_API, embedded) ||
            make_context(EGL_OPENGL_API, NULL));
}

static bool open_platform(EGLenum platform, void *native)
{
    return ITTG_GL(eglGetPlatformDisplayEXT) &&
           open_display(ITTG_GL(eglGetPlatformDisplayEXT)(platform, native, NULL));
}

bool ittg_egl_open(int device)
{
    if (!load())
        return false;
    if (device != ITTG_EGL_DEFAULT_DEVICE)
        list_devices();
    if (device_count)
        return device < device_count && open_platform(EGL_PLATFORM_DEVICE_EXT, devices[device]);
    return open_display(ITTG_GL(eglGetDisplay)(EGL_DEFAULT_DISPLAY)) ||
           open_platform(EGL_PLATFORM_SURFACELESS_MESA, NULL);
}

bool ittg_egl_is_embedded(void)
{
    return is_embedded;
}

int ittg_egl_timestamp_bits(void)
{
    PFNGLGETQUERYIVPROC get = ittg_egl_function(is_embedded ? "glGetQueryivEXT" : "glGetQueryiv");
    GLint bits = 0;

    if (get)
        get(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    ITTG_GL(glGetError)(); /* Without timestamps, asking is an error. */
    return bits;
}

void ittg_egl_close(void)
{
    ITTG_GL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    ITTG_GL(eglTerminate)(display);
}
