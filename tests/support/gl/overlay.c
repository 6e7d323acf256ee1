/* Someone else's preload, such as a game overlay. It wraps a libc function through RTLD_NEXT, and
 * eglSwapBuffers by the way that OVERLAY_FINDS names: next, handle, or driver, which goes
 * round any other hook of dlsym, as MangoHud does. It counts both at exit.
 * With OVERLAY_DRAWS it draws a triangle before each swap. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))

static unsigned swaps, clock_reads;
static unsigned (*real_swap)(void *display, void *surface);

EXPORT int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static __typeof__(clock_gettime) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "clock_gettime");
    clock_reads++;
    return next(clock_id, tp);
}

__attribute__((constructor)) static void find_swap(void)
{
    const char *way = getenv("OVERLAY_FINDS") ?: "next";
    __typeof__(dlsym) *find = dlsym;
    if (strcmp(way, "driver") == 0)
        find = dlsym(dlopen("libc.so.6", RTLD_LAZY), "dlsym");
    real_swap = find(strcmp(way, "next") != 0 ? dlopen("libEGL.so.1", RTLD_LAZY) : RTLD_NEXT,
                     "eglSwapBuffers");
}

EXPORT unsigned eglSwapBuffers(void *display, void *surface);
unsigned eglSwapBuffers(void *display, void *surface)
{
    static const unsigned triangles = 4;
    void (*draw)(unsigned mode, int first, int count) =
        getenv("OVERLAY_DRAWS") ? dlsym(RTLD_DEFAULT, "glDrawArrays") : NULL;
    if (draw)
        draw(triangles, 0, 3);
    swaps++;
    return real_swap(display, surface);
}

__attribute__((destructor)) static void print_counts(void)
{
    printf("overlay-swaps %u\noverlay-clock-reads %u\n", swaps, clock_reads);
}
