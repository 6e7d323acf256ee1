#include "hooks/drawable.h"

#include "hooks/entries.h"
#include "hooks/vsync.h"
#include "itt/foreign_collector.h"
#include "util/guest.h"
#include "util/handle_map.h"

#include <stdio.h>
#include <stdlib.h>

struct drawable_series {
    void *display;
    uint32_t name; /* Zero until its first frame begins. */
    __itt_domain *foreign_domain;
    bool is_left; /* Its context was destroyed, and it has not been used since. */
    struct ittg_presentation_record presentation;
    bool is_egl_window;
    bool was_asked; /* GLX has had its say on `presentation`. */
    bool has_interval;
    int interval; /* The program's last. */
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

static struct drawable_series *find_or_add(struct ittg_handle_map *map, uintptr_t drawable)
{
    struct drawable_series *series = ittg_handle_map_find(map, drawable);
    if (series || !drawable)
        return series;
    ITTG_AS_GUEST;
    return ittg_handle_map_add(map, drawable, sizeof(*series));
}

static struct drawable_series *find_or_start(struct ittg_handle_map *map, void *display,
                                             uintptr_t drawable)
{
    struct drawable_series *series = find_or_add(map, drawable);
    if (series && series->is_left) {
        series->is_left = false;
        ittg_emit_window_change(series->name, true);
    }
    if (!series || series->name)
        return series;
    ITTG_AS_GUEST;
    char text[32];
    snprintf(text, sizeof(text), "window %u",
             __atomic_fetch_add(&ittg_gl_drawable_count, 1, __ATOMIC_RELAXED));
    struct ittg_name_facts facts = {ITTG_CATEGORY_SERIES, .flags = ITTG_NAME_PRESENTED,
                                    .number = ITTG_API_LEVEL_MANAGED};
    series->display = display;
    series->name = ittg_define_name_with(facts, ITTG_GL_DOMAIN, text);
    series->foreign_domain = ittg_foreign_open_series(text);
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
bool ittg_gl_drawable_swapped(enum ittg_gl_system system, uintptr_t drawable)
{
    lock_drawables();
    const struct drawable_series *found = find_or_start(&drawables[system], NULL, drawable);
    struct drawable_series series = found ? *found : (struct drawable_series){0};
    unlock_drawables();
    if (series.name) {
        ittg_emit_present(series.name, series.presentation);
        ittg_foreign_next_frame(series.foreign_domain);
    }
    return series.presentation.interval;
}

static void set_interval(struct drawable_series *series, int interval)
{
    if (series->has_interval && series->interval == interval)
        return;
    series->has_interval = true;
    series->interval = interval;
    series->was_asked = false;
    if (!ittg_gl_vsync_is_overridden())
        ittg_gl_vsync_set_interval(&series->presentation, interval);
}

void ittg_gl_drawable_add_egl_window(void *display, uintptr_t surface)
{
    lock_drawables();
    struct drawable_series *series = find_or_add(&drawables[ITTG_EGL], surface);
    if (series) {
        series->display = display;
        series->is_egl_window = true;
        set_interval(series, 1);
    }
    unlock_drawables();
}

/* EGL takes a negative interval for zero. */
void ittg_gl_drawable_set_interval(enum ittg_gl_system system, uintptr_t drawable, int interval)
{
    lock_drawables();
    struct drawable_series *series = find_or_add(&drawables[system], drawable);
    if (series && (system == ITTG_GLX || series->is_egl_window))
        set_interval(series, system == ITTG_EGL && interval < 0 ? 0 : interval);
    unlock_drawables();
}

/* The lock is not held while GLX answers, which may take the X server. */
void ittg_gl_drawable_ask_glx(void *display, void *context, uintptr_t drawable)
{
    lock_drawables();
    struct drawable_series *series = ittg_handle_map_find(&drawables[ITTG_GLX], drawable);
    bool is_due = series && !series->was_asked;
    struct ittg_presentation_record shown =
        is_due ? series->presentation : (struct ittg_presentation_record){0};
    unlock_drawables();
    if (!is_due)
        return;

    ittg_gl_vsync_ask_glx(&shown, display, context, drawable);
    lock_drawables();
    if ((series = ittg_handle_map_find(&drawables[ITTG_GLX], drawable))) {
        series->presentation = shown;
        series->was_asked = true;
    }
    unlock_drawables();
}

static void leave(struct drawable_series *series)
{
    if (!series || !series->name || series->is_left)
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

void ittg_gl_drawables_forget_all_of(enum ittg_gl_system system, void *display)
{
    lock_drawables();
    ittg_handle_map_remove_if(&drawables[system], free_if_of_display, display);
    unlock_drawables();
}
