/* How the layer and the GL preload name the submissions of an overlay. Any thread may call. */
#ifndef ITTG_RUNTIME_OVERLAY_NAME_H
#define ITTG_RUNTIME_OVERLAY_NAME_H

#include "runtime/runtime.h"

#include <stdio.h>
#include <string.h>

/* `path` is the file that holds its code. */
static inline uint32_t ittg_define_overlay_name(const char *path)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_GPU_SUBMIT, .flags = ITTG_NAME_OF_OVERLAY};
    char text[128];

    snprintf(text, sizeof(text), "overlay %s", basename(path));
    return ittg_define_name_with(facts, NULL, text);
}

#endif
