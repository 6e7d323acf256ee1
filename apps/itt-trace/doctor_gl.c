/* The doctor's check of the OpenGL driver, through a context that needs no window. */
#include "apps/itt-trace/doctor_checks.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>

static void *library;
#define EGL(name) ((__typeof__(&(name)))dlsym(library, #name))

static bool make_context(EGLDisplay display)
{
    if (!EGL(eglInitialize)(display, NULL, NULL) || !EGL(eglBindAPI)(EGL_OPENGL_API))
        return false;
    EGLContext context = EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    return context && EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static bool make_any_context(void)
{
    return make_context(EGL(eglGetDisplay)(EGL_DEFAULT_DISPLAY)) ||
           (EGL(eglGetPlatformDisplay) &&
            make_context(EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)));
}

void ittg_doctor_check_gl(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    library = dlopen("libEGL.so.1", RTLD_NOW);
    if (!library || !make_any_context()) {
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GL driver",
                        "EGL gives no context to try. To run GL programs, install libegl1 and your "
                        "GPU's driver or libgl1-mesa-dri.");
        return;
    }

    PFNGLGETSTRINGPROC get_string = (PFNGLGETSTRINGPROC)EGL(eglGetProcAddress)("glGetString");
    PFNGLGETQUERYIVPROC get_query = (PFNGLGETQUERYIVPROC)EGL(eglGetProcAddress)("glGetQueryiv");
    GLint bits = 0;

    ittg_doctor_log(ITTG_DOCTOR_OK, "GL driver", "%s, OpenGL %s", get_string(GL_RENDERER),
                    get_string(GL_VERSION));
    if (get_query)
        get_query(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    if (bits)
        ittg_doctor_log(ITTG_DOCTOR_OK, "GL timestamps", "%d bits", bits);
    else
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GL timestamps",
                        "it has none, so captures will have no GPU times. Try a newer driver.");
}
