#include "hooks/drawable.h"

#include "hooks/call.h"
#include "hooks/map.h"
#include "itt/mirror/mirror.h"
#include "util/guest.h"

#include <stdio.h>
#include <stdlib.h>

struct series {
    void *display;
    uint32_t name;
    __itt_domain *mirror;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ittg_gl_map drawables[ITTG_GL_SYSTEM_COUNT];

static void lock_drawables(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_drawables(void)
{
    pthread_mutex_unlock(&mutex);
}

bool ittg_gl_drawables_start(void)
{
    return pthread_atfork(lock_drawables, unlock_drawables, unlock_drawables) == 0;
}

static struct series *find_or_start(struct ittg_gl_map *map, void *display, uintptr_t drawable)
{
    static uint32_t series_count;

    struct series *series = (struct series *)ittg_gl_map_find(map, drawable);
    if (series || !drawable)
        return series;
    ITTG_AS_GUEST;
    series = malloc(sizeof(*series));
    if (!series || !ittg_gl_map_put(map, drawable, (uintptr_t)series)) {
        free(series);
        return NULL;
    }
    char text[32];
    snprintf(text, sizeof(text), "window %u", series_count++);
    *series = (struct series){
        display,
        ittg_name_with_facts((struct ittg_name_facts){ITTG_CATEGORY_SERIES,
                                                      .flags = ITTG_NAME_PRESENTED,
                                                      .number = ITTG_API_LEVEL_MANAGED},
                             ITTG_GL_DOMAIN, text),
        ittg_mirror_open_series(text)};
    ittg_frame_edge(series->name, ITTG_FRAME_BEGIN, NULL);
    return series;
}

void ittg_gl_drawable_use(enum ittg_gl_system system, void *display, uintptr_t drawable)
{
    lock_drawables();
    find_or_start(&drawables[system], display, drawable);
    unlock_drawables();
}

/* GLX may swap a drawable that was never current. Its first frame is then of no length. */
void ittg_gl_drawable_swapped(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    const struct series *found = find_or_start(&drawables[system], NULL, drawable);
    struct series series = found ? *found : (struct series){0};
    unlock_drawables();
    if (series.name) {
        ittg_frame_edge(series.name, ITTG_FRAME_NEXT, NULL);
        ittg_mirror_next_frame(series.mirror);
    }
}

void ittg_gl_drawable_forget(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    free((void *)ittg_gl_map_remove(&drawables[system], drawable));
    unlock_drawables();
}

void ittg_gl_drawables_forget_all_of(void *egl_display)
{
    struct ittg_gl_map *map = &drawables[ITTG_EGL];
    lock_drawables();
    for (size_t i = map->count; i-- > 0;) {
        if (((struct series *)map->items[i].value)->display == egl_display)
            free((void *)ittg_gl_map_remove(map, map->items[i].key));
    }
    unlock_drawables();
}
