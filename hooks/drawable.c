#include "hooks/drawable.h"

#include "hooks/entries.h"
#include "itt/foreign_collector.h"
#include "util/guest.h"
#include "util/handle_map.h"

#include <stdio.h>
#include <stdlib.h>

struct drawable_series {
    void *display;
    uint32_t name;
    __itt_domain *foreign_domain;
    bool is_left; /* Its context was destroyed, and it has not been used since. */
};

uint32_t ittg_gl_drawable_count;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ittg_handle_map drawables[ITTG_GL_SYSTEM_COUNT];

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

static struct drawable_series *find_or_start(struct ittg_handle_map *map, void *display,
                                             uintptr_t drawable)
{
    struct drawable_series *series = ittg_handle_map_find(map, drawable);
    if (series && series->is_left) {
        series->is_left = false;
        ittg_emit_window_change(series->name, true);
    }
    if (series || !drawable)
        return series;
    ITTG_AS_GUEST;
    series = ittg_handle_map_add(map, drawable, sizeof(*series));
    if (!series)
        return NULL;
    char text[32];
    snprintf(text, sizeof(text), "window %u",
             __atomic_fetch_add(&ittg_gl_drawable_count, 1, __ATOMIC_RELAXED));
    struct ittg_name_facts facts = {ITTG_CATEGORY_SERIES, .flags = ITTG_NAME_PRESENTED,
                                    .number = ITTG_API_LEVEL_MANAGED};
    *series = (struct drawable_series){display, ittg_define_name_with(facts, ITTG_GL_DOMAIN, text),
                                       ittg_foreign_open_series(text), false};
    ittg_emit_frame_edge(series->name, ITTG_FRAME_BEGIN, NULL);
    return series;
}

uint32_t ittg_gl_drawable_use(enum ittg_gl_system system, void *display, uintptr_t drawable)
{
    lock_drawables();
    const struct drawable_series *series = find_or_start(&drawables[system], display, drawable);
    uint32_t name = series ? series->name : 0;
    unlock_drawables();
    return name;
}

/* GLX may swap a drawable that was never current. Its first frame is then of no length. */
void ittg_gl_drawable_swapped(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    const struct drawable_series *found = find_or_start(&drawables[system], NULL, drawable);
    struct drawable_series series = found ? *found : (struct drawable_series){0};
    unlock_drawables();
    if (series.name) {
        ittg_emit_frame_edge(series.name, ITTG_FRAME_NEXT, NULL);
        ittg_foreign_next_frame(series.foreign_domain);
    }
}

static void leave(struct drawable_series *series)
{
    if (!series || series->is_left)
        return;
    series->is_left = true;
    ittg_emit_window_change(series->name, false);
}

void ittg_gl_drawable_leave(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    leave(ittg_handle_map_find(&drawables[system], drawable));
    unlock_drawables();
}

void ittg_gl_drawable_forget(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    struct drawable_series *series = ittg_handle_map_remove(&drawables[system], drawable);
    leave(series);
    free(series);
    unlock_drawables();
}

static bool free_if_of_display(void *series, void *display)
{
    if (((struct drawable_series *)series)->display != display)
        return false;
    leave(series);
    free(series);
    return true;
}

void ittg_gl_drawables_forget_all_of(void *egl_display)
{
    lock_drawables();
    ittg_handle_map_remove_if(&drawables[ITTG_EGL], free_if_of_display, egl_display);
    unlock_drawables();
}
