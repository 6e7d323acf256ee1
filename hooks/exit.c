#include "hooks/exit.h"

#include "hooks/context.h"
#include "hooks/libraries.h"
#include "hooks/thread.h"
#include "runtime/gpu_exit.h"
#include "util/guest.h"

#include <X11/Xlibint.h>
#include <dlfcn.h>

/* This is what C++ uses for thread_local. exit runs these before anything else. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *module);
extern ITTG_GL_HIDDEN void *__dso_handle;

static bool is_exiting; /* It is atomic. */
static struct ittg_handle_map watched_displays;

static __thread struct {
    struct ittg_gpu_exit_baseline baseline; /* It is zero until the thread is watched. */
    uint64_t unloads;
} watch __attribute__((tls_model("initial-exec")));

/* EGL's native display may be closed unseen. Of those, only GBM takes the driver with it, and it
 * unloads a library as it does. */
static bool has_driver(const struct ittg_gl_context *context)
{
    if (__atomic_load_n(&is_exiting, __ATOMIC_RELAXED) ||
        __atomic_load_n(&context->is_destroyed, __ATOMIC_RELAXED))
        return false;
    return context->binding.system == ITTG_GLX
               ? ittg_handle_map_find(&watched_displays, (uintptr_t)context->binding.display) !=
                     NULL
               : watch.unloads == ittg_gl_libraries_count_changes().unloads;
}

static void collect_if_safe(void *unused)
{
    ITTG_AS_GUEST;
    struct ittg_gl_context *context = ittg_gl_thread.context;
    (void)unused;

    /* In a call that has not returned, the driver may hold its locks. And any question makes a
     * threaded driver run the commands that it has held back, on a window that may be gone. */
    if (!context || ittg_gl_thread.outermost.address > ITTG_GL_AFTER_DRAW ||
        (context->commands.in_submission && context->binding.drawable) ||
        !ittg_gpu_exit_is_orderly(watch.baseline) || !has_driver(context))
        return;
    ittg_gl_polling_collect_all(&context->polling);
}

/* Xlib tells the newest extension first, so GLX has yet to destroy the display's contexts. */
static int close_display(Display *display, XExtCodes *codes)
{
    ITTG_AS_GUEST;
    (void)codes;
    if (ittg_gl_thread.context && ittg_gl_thread.context->binding.display == display)
        collect_if_safe(NULL);
    ittg_handle_map_remove(&watched_displays, (uintptr_t)display);
    ittg_gl_contexts_close_glx_display(display);
    return 0;
}

static void watch_display(Display *display)
{
    if (!display || ittg_handle_map_find(&watched_displays, (uintptr_t)display))
        return;
    ittg_dlsym_function *find = ittg_gl_libraries_libc_dlsym();
    void *xlib = dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(XAddExtension) *add = xlib ? find(xlib, "XAddExtension") : NULL;
    __typeof__(XESetCloseDisplay) *on_close = xlib ? find(xlib, "XESetCloseDisplay") : NULL;
    const XExtCodes *codes = add && on_close ? add(display) : NULL;

    if (codes) {
        on_close(display, codes->extension, close_display);
        ittg_handle_map_put(&watched_displays, (uintptr_t)display, display);
    }
    if (xlib)
        dlclose(xlib);
    dlerror();
}

static void note_exit(void)
{
    __atomic_store_n(&is_exiting, true, __ATOMIC_RELAXED);
}

/* A driver's own handlers are older than this one, and so run after it. */
static void watch_process(void)
{
    atexit(note_exit);
}

void ittg_gl_exit_note_driver_is_loaded(void)
{
    watch.unloads = ittg_gl_libraries_count_changes().unloads;
}

void ittg_gl_exit_watch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context)
        return;

    ITTG_AS_GUEST;
    pthread_once(&once, watch_process);
    if (context->binding.system == ITTG_GLX)
        watch_display(context->binding.display);
    else
        ittg_gl_exit_note_driver_is_loaded();
    if (!watch.baseline.pid) {
        watch.baseline = ittg_gpu_exit_take_baseline();
        __cxa_thread_atexit_impl(collect_if_safe, NULL, &__dso_handle);
    }
}
