/* Guesses a device's type, for APIs and captures that give only its name. Any thread may call. */
#ifndef ITTG_UTIL_RENDERER_H
#define ITTG_UTIL_RENDERER_H

#include <stdbool.h>
#include <string.h>

/* Tells whether the name is that of a driver that draws on the CPU, or is built on one. */
static inline bool ittg_renderer_is_software(const char *name)
{
    static const char *const drivers[] = {
        "llvmpipe",           "lavapipe", "softpipe", "swiftshader", "software rasterizer",
        "basic render driver"};

    for (size_t i = 0; i < sizeof(drivers) / sizeof(*drivers); i++) {
        if (strcasestr(name, drivers[i]))
            return true;
    }
    return false;
}

#endif
