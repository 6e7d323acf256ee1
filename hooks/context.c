#include "hooks/context.h"

#include "hooks/call.h"
#include "hooks/drawable.h"
#include "util/guest.h"

#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ittg_gl_map contexts[ITTG_GL_SYSTEM_COUNT];
static pthread_key_t thread_exit_key;

static void lock_contexts(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_contexts(void)
{
    pthread_mutex_unlock(&mutex);
}

static void drop_reference(struct ittg_gl_context *context)
{
    if (!context || __atomic_sub_fetch(&context->references, 1, __ATOMIC_ACQ_REL))
        return;
    ittg_gl_timer_finish(&context->timer);
    ittg_gl_work_finish(&context->work);
    ittg_gl_targets_finish(&context->targets);
    free(context);
}

/* Takes over a reference. */
static void set_current(struct ittg_gl_context *context)
{
    drop_reference(ittg_gl_thread.context);
    ittg_gl_thread.context = context;
    pthread_setspecific(thread_exit_key, context);
}

static void release_at_thread_exit(void *context)
{
    (void)context;
    set_current(NULL);
}

bool ittg_gl_contexts_start(void)
{
    return ittg_gl_drawables_start() &&
           pthread_key_create(&thread_exit_key, release_at_thread_exit) == 0 &&
           pthread_atfork(lock_contexts, unlock_contexts, unlock_contexts) == 0;
}

static void define_track(struct ittg_gl_context *context)
{
    static uint32_t track_count;

    struct ittg_gl_timer *timer = &context->timer;
    ittg_gl_timer_start(timer, context->binding.system);
    if (!timer->clock.id)
        context->work.why_untimed = "A GL context has no timer queries, so its work has no GPU "
                                    "times. They need GL 3.3, GL_ARB_timer_query or "
                                    "GL_EXT_disjoint_timer_query.";

    struct ittg_track_record track = {.kind = ITTG_QUEUE_CONTEXT,
                                      .clock = timer->clock.id,
                                      .valid_bits =
                                          timer->clock.id ? timer->driver.timestamp_bits : 64};
    char name[32];
    snprintf(name, sizeof(name), "GL context %u",
             __atomic_fetch_add(&track_count, 1, __ATOMIC_RELAXED));
    ittg_define_track(&track, name);
    context->track = timer->work.track = track.id;
}

/* With a reference for the calling thread, on which the context has just become current. */
static struct ittg_gl_context *find_or_add(struct ittg_gl_binding binding)
{
    struct ittg_gl_map *map = &contexts[binding.system];
    lock_contexts();
    struct ittg_gl_context *context = (void *)ittg_gl_map_find(map, (uintptr_t)binding.handle);
    bool known = context;
    if (known) {
        __atomic_add_fetch(&context->references, 1, __ATOMIC_RELAXED);
    } else if ((context = calloc(1, sizeof(*context)))) {
        context->references = 2;
        context->work.detail = ittg_gl_detail();
        if (!ittg_gl_map_put(map, (uintptr_t)binding.handle, (uintptr_t)context)) {
            free(context);
            context = NULL;
        }
    }
    if (context)
        context->binding = binding;
    unlock_contexts();

    if (context && !known && context->work.detail > ITTG_DETAIL_FRAMES)
        define_track(context);
    return context;
}

/* NULL if the thread's context, if any, is of the other window system. */
static struct ittg_gl_context *current_of(enum ittg_gl_system system)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    return context && context->binding.system == system ? context : NULL;
}

/* What is still running is collected when the context is next current, if it ever is. */
static void wind_up(struct ittg_gl_context *context)
{
    ittg_gl_submit(context);
    ittg_gl_poll_all(context);
}

void ittg_gl_before_switch(struct ittg_gl_binding binding)
{
    struct ittg_gl_context *context = current_of(binding.system);
    if (context && context->binding.handle != binding.handle) {
        wind_up(context);
    } else if (context && context->binding.drawable != binding.drawable) {
        ittg_gl_submit(context);
        ittg_gl_poll_if_due(context);
    }
}

void ittg_gl_switched(struct ittg_gl_binding binding)
{
    ITTG_AS_GUEST;
    if (binding.handle) {
        set_current(find_or_add(binding));
        ittg_gl_drawable_use(binding.system, binding.display, binding.drawable);
    } else if (current_of(binding.system)) {
        set_current(NULL);
    }
}

/* Hands over the handle's reference. */
static struct ittg_gl_context *forget(enum ittg_gl_system system, void *handle)
{
    lock_contexts();
    void *context = (void *)ittg_gl_map_remove(&contexts[system], (uintptr_t)handle);
    unlock_contexts();
    return context;
}

void ittg_gl_context_created(enum ittg_gl_system system, void *handle)
{
    struct ittg_gl_context *stale = forget(system, handle);
    if (stale && stale == ittg_gl_thread.context)
        set_current(NULL);
    drop_reference(stale);
}

void ittg_gl_context_destroy(enum ittg_gl_system system, void *handle)
{
    struct ittg_gl_context *context = current_of(system);
    if (context && context->binding.handle == handle)
        wind_up(context);
    drop_reference(forget(system, handle));
}

void ittg_gl_display_terminate(void *egl_display)
{
    struct ittg_gl_context *current = current_of(ITTG_EGL);
    if (current && current->binding.display == egl_display)
        wind_up(current);

    struct ittg_gl_map *map = &contexts[ITTG_EGL];
    lock_contexts();
    for (size_t i = map->count; i-- > 0;) {
        if (((struct ittg_gl_context *)map->items[i].value)->binding.display == egl_display)
            drop_reference((void *)ittg_gl_map_remove(map, map->items[i].key));
    }
    unlock_contexts();
    ittg_gl_drawables_forget_all_of(egl_display);
}
