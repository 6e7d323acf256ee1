#include "hooks/framebuffer_names.h"

#include "hooks/entries.h"

#include <stdio.h>
#include <stdlib.h>

/* Drivers count numbers up, so a temporary framebuffer would add a name in every frame. */
#define MAX_NUMBERED 256u

static uint32_t pass_name(const char *text)
{
    return ittg_define_name(ITTG_CATEGORY_GPU_PASS, ITTG_GL_DOMAIN, text);
}

static uint32_t unlabelled_name(struct ittg_handle_map *numbered, uint32_t framebuffer)
{
    if (!framebuffer)
        return pass_name("default framebuffer");
    uint32_t name = (uintptr_t)ittg_handle_map_find(numbered, framebuffer + 1ull);
    if (name || numbered->count == MAX_NUMBERED)
        return name ?: pass_name("other framebuffers");
    char text[32];
    snprintf(text, sizeof(text), "framebuffer %u", framebuffer);
    name = pass_name(text);
    ittg_handle_map_put(numbered, framebuffer + 1ull, (void *)(uintptr_t)name);
    return name;
}

uint32_t ittg_gl_framebuffer_name(struct ittg_gl_framebuffer_names *names, uint32_t framebuffer)
{
    uint32_t name = (uintptr_t)ittg_handle_map_find(&names->names, framebuffer + 1ull);
    if (!name) {
        const char *label = ittg_handle_map_find(&names->labels, framebuffer + 1ull);
        name = label ? pass_name(label) : unlabelled_name(&names->numbered, framebuffer);
        ittg_handle_map_put(&names->names, framebuffer + 1ull, (void *)(uintptr_t)name);
    }
    return name;
}

void ittg_gl_framebuffer_set_label(struct ittg_gl_framebuffer_names *names, uint32_t framebuffer,
                                   char *label)
{
    free(ittg_handle_map_remove(&names->labels, framebuffer + 1ull));
    ittg_handle_map_remove(&names->names, framebuffer + 1ull);
    if (label && !ittg_handle_map_put(&names->labels, framebuffer + 1ull, label))
        free(label);
}

void ittg_gl_framebuffer_names_finish(struct ittg_gl_framebuffer_names *names)
{
    ittg_handle_map_finish(&names->labels, free);
    ittg_handle_map_finish(&names->names, NULL);
    ittg_handle_map_finish(&names->numbered, NULL);
}
