#include "hooks/vsync.h"

#include "hooks/thread.h"
#include "util/guest.h"
#include "util/time.h"

#include <GL/glx.h>
#include <limits.h>
#include <stdlib.h>

/* A shorter time off the CPU is more likely an interrupt than a wait. */
#define LEAST_WAIT_NS 50000

void ittg_gl_vsync_set_interval(struct ittg_presentation_record *shown, int interval)
{
    shown->mode = interval < 0 ? ITTG_PRESENT_FIFO_RELAXED
                  : interval   ? ITTG_PRESENT_FIFO
                               : ITTG_PRESENT_IMMEDIATE;
    shown->interval = (uint16_t)(llabs(interval) < UINT16_MAX ? llabs(interval) : UINT16_MAX);
}

bool ittg_gl_vsync_is_overridden(void)
{
    return getenv("vblank_mode") || getenv("__GL_SYNC_TO_VBLANK");
}

/* ---- Asking GLX ---- */

static const char *list_extensions(Display *display, GLXContext context)
{
    PFNGLXQUERYCONTEXTPROC query_context = ittg_gl_entry_real("glXQueryContext");
    __typeof__(glXQueryExtensionsString) *list = ittg_gl_entry_real("glXQueryExtensionsString");
    int screen = 0;

    return query_context && list && query_context(display, context, GLX_SCREEN, &screen) == Success
               ? list(display, screen)
               : NULL;
}

/* GetProcAddress gives a stub for any name, so only the list tells whether a function is real. */
static void *look_up(const char *extensions, const char *extension, const char *name)
{
    void *(*get_proc_address)(const char *name) = ittg_gl_entry_real("glXGetProcAddressARB");

    return get_proc_address && ittg_gl_driver_lists(extensions, extension) ? get_proc_address(name)
                                                                           : NULL;
}

static void ask_interval(struct ittg_presentation_record *shown, const char *extensions,
                         Display *display, GLXDrawable drawable)
{
    PFNGLXGETSWAPINTERVALMESAPROC get =
        look_up(extensions, "GLX_MESA_swap_control", "glXGetSwapIntervalMESA");
    PFNGLXQUERYDRAWABLEPROC query = look_up(extensions, "GLX_EXT_swap_control", "glXQueryDrawable");
    int sign = shown->mode == ITTG_PRESENT_FIFO_RELAXED ? -1 : 1;
    unsigned interval = UINT_MAX;

    /* Mesa's own function needs no answer from the X server. */
    if (get)
        interval = (unsigned)abs(get());
    else if (query)
        query(display, drawable, GLX_SWAP_INTERVAL_EXT, &interval);
    if (interval <= INT_MAX)
        ittg_gl_vsync_set_interval(shown, sign * (int)interval);
}

void ittg_gl_vsync_ask_glx(struct ittg_presentation_record *shown, void *display, void *context,
                           uintptr_t drawable)
{
    ITTG_AS_GUEST;
    const char *extensions = list_extensions(display, context);
    PFNGLXGETMSCRATEOMLPROC get_rate =
        look_up(extensions, "GLX_OML_sync_control", "glXGetMscRateOML");
    int32_t refreshes = 0, seconds = 0;

    ask_interval(shown, extensions, display, drawable);
    if (get_rate && shown->interval && !shown->refresh_ns &&
        get_rate(display, drawable, &refreshes, &seconds) && seconds > 0 && refreshes >= seconds)
        shown->refresh_ns = (uint32_t)(INT64_C(1000000000) * seconds / refreshes);
}

/* ---- The wait for a free buffer ---- */

void ittg_gl_buffer_wait_begin(struct ittg_gl_buffer_wait *wait)
{
    wait->is_due = false;
    wait->is_timed = true;
    wait->cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    wait->begin_ns = ittg_monotonic_ns();
    wait->begin_ticks = ittg_clock_now();
}

void ittg_gl_buffer_wait_end(struct ittg_gl_buffer_wait *wait)
{
    uint64_t ticks = ittg_clock_now() - wait->begin_ticks;
    uint64_t length_ns = ittg_monotonic_ns() - wait->begin_ns;

    wait->is_timed = false;
    if (length_ns < LEAST_WAIT_NS)
        return;

    /* The driver needs the buffer first, and what it then does on the CPU is work. */
    uint64_t ran_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - wait->cpu_ns;
    if (length_ns < ran_ns + LEAST_WAIT_NS)
        return;
    double blocked = (double)(length_ns - ran_ns) / (double)length_ns;
    ittg_emit_gpu_wait(&(struct ittg_gpu_wait_record){
        .begin_ticks = wait->begin_ticks,
        .end_ticks = wait->begin_ticks + (uint64_t)(blocked * (double)ticks),
        .number = ITTG_GPU_WAIT_FOR_DISPLAY,
        .call = ittg_gl_thread_call_name(),
    });
}
