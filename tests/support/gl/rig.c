#include "tests/support/gl/rig.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define MAX_DEVICES 16

/* Not linked, so that the programs run on a machine that has no X libraries. */
#define X11(name, ...) \
    ((__typeof__(name) *)dlsym(dlopen("libX11.so.6", RTLD_LAZY), #name))(__VA_ARGS__)

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void print_window(uint64_t from_ns)
{
    printf("window %" PRIu64 " %" PRIu64 "\n", from_ns, now_ns());
}

bool rig_is(const struct rig *rig, const char *api)
{
    return strcmp(rig->api, api) == 0;
}

/* The first device that starts. Drivers list their hardware before any software renderer. */
static EGLDisplay open_device(void)
{
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    CALL_EXTENSION(eglQueryDevicesEXT, MAX_DEVICES, devices, &count);
    for (EGLint i = 0; i < count; i++) {
        EGLDisplay display =
            CALL_EXTENSION(eglGetPlatformDisplayEXT, EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (CALL(eglInitialize, display, NULL, NULL))
            return display;
    }
    return CALL_EXTENSION(eglGetPlatformDisplayEXT, EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
}

static void open_egl(struct rig *rig)
{
    rig->egl_display = rig->x_display ? CALL(eglGetDisplay, rig->x_display) : open_device();
    require(CALL(eglInitialize, rig->egl_display, NULL, NULL), "starting EGL");
    EGLint renderable = !rig->embedded       ? EGL_OPENGL_BIT
                        : rig_is(rig, "es1") ? EGL_OPENGL_ES_BIT
                                             : EGL_OPENGL_ES2_BIT;
    EGLint surface = rig->x_display ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT;
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, renderable, EGL_SURFACE_TYPE, surface,
                             EGL_RED_SIZE,        8,          EGL_NONE};
    EGLint count = 0;
    CALL(eglChooseConfig, rig->egl_display, wanted, &rig->config, 1, &count);
    require(count == 1, "an EGL config");
}

static void open_glx(struct rig *rig)
{
    const int wanted[] = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None};
    int count = 0;
    GLXFBConfig *configs = CALL(glXChooseFBConfig, rig->x_display, 0, wanted, &count);
    require(count > 0, "a GLX config");
    rig->config = configs[0];
    X11(XFree, configs);
}

struct rig rig_open(const char *system, const char *api)
{
    struct rig rig = {system, api, .on_glx = strcmp(system, "glx") == 0, .embedded = api[0] == 'e'};
    if (rig.on_glx || strcmp(system, "egl-x11") == 0) {
        rig.x_display = X11(XOpenDisplay, NULL);
        require(rig.x_display, "an X display");
    }
    if (rig.on_glx)
        open_glx(&rig);
    else
        open_egl(&rig);
    rig.context = rig_create_context(&rig);
    rig.surface = rig_create_surface(&rig);
    rig_make_current(&rig, rig.context, rig.surface);
    printf("renderer %s\n", CALL(glGetString, GL_RENDERER));
    scene_prepare(&rig);
    return rig;
}

void rig_close(struct rig *rig)
{
    scene_check_errors();
    rig_make_current(rig, NULL, 0);
    rig_destroy_context(rig, rig->context);
    if (!rig->on_glx)
        CALL(eglTerminate, rig->egl_display);
    if (rig->x_display)
        X11(XCloseDisplay, rig->x_display);
}

void *rig_create_context(const struct rig *rig)
{
    bool core = rig_is(rig, "core");
    int major = rig->embedded ? rig->api[2] - '0' : core ? 4 : 2, minor = core ? 3 : 0;
    void *context;
    if (rig->on_glx) {
        const int wanted[] = {GLX_CONTEXT_MAJOR_VERSION_ARB,
                              major,
                              GLX_CONTEXT_MINOR_VERSION_ARB,
                              minor,
                              GLX_CONTEXT_FLAGS_ARB,
                              GLX_CONTEXT_DEBUG_BIT_ARB,
                              rig->keeps_work ? GLX_CONTEXT_RELEASE_BEHAVIOR_ARB : None,
                              GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB,
                              None};
        context = CALL_EXTENSION(glXCreateContextAttribsARB, rig->x_display, rig->config,
                                 rig->shared, True, wanted);
    } else {
        EGLint flags = rig_is(rig, "es1") ? 0 : EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR;
        const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 major,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 minor,
                                 EGL_CONTEXT_FLAGS_KHR,
                                 flags,
                                 rig->keeps_work ? EGL_CONTEXT_RELEASE_BEHAVIOR_KHR : EGL_NONE,
                                 EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR,
                                 EGL_NONE};
        CALL(eglBindAPI, rig->embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
        context = CALL(eglCreateContext, rig->egl_display, rig->config, rig->shared, wanted);
    }
    require(context, "a context");
    return context;
}

void rig_destroy_context(const struct rig *rig, void *context)
{
    if (rig->on_glx)
        CALL(glXDestroyContext, rig->x_display, context);
    else
        CALL(eglDestroyContext, rig->egl_display, context);
}

uintptr_t rig_create_surface(const struct rig *rig)
{
    const EGLint size[] = {EGL_WIDTH, RIG_SIZE, EGL_HEIGHT, RIG_SIZE, EGL_NONE};
    if (strcmp(rig->system, "egl-surfaceless") == 0)
        return 0;
    if (strcmp(rig->system, "egl-window") == 0)
        return (uintptr_t)CALL(eglCreateWindowSurface, rig->egl_display, rig->config, 0, NULL);
    if (!rig->x_display)
        return (uintptr_t)CALL(eglCreatePbufferSurface, rig->egl_display, rig->config, size);

    Window window = X11(XCreateSimpleWindow, rig->x_display, DefaultRootWindow(rig->x_display), 0,
                        0, RIG_SIZE, RIG_SIZE, 0, 0, 0);
    X11(XMapWindow, rig->x_display, window);
    if (rig->on_glx)
        return CALL(glXCreateWindow, rig->x_display, rig->config, window, NULL);
    return (uintptr_t)CALL(eglCreateWindowSurface, rig->egl_display, rig->config, window, NULL);
}

void rig_make_current(const struct rig *rig, void *context, uintptr_t surface)
{
    if (rig->on_glx)
        require(CALL(glXMakeContextCurrent, rig->x_display, surface, surface, context), "a switch");
    else
        require(CALL(eglMakeCurrent, rig->egl_display, (void *)surface, (void *)surface, context),
                "a switch");
}

void rig_swap(const struct rig *rig, uintptr_t surface)
{
    if (rig->on_glx)
        CALL(glXSwapBuffers, rig->x_display, surface);
    else if (surface)
        require(CALL(eglSwapBuffers, rig->egl_display, (void *)surface), "a swap");
    else
        CALL(glFlush);
}
