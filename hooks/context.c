#include "hooks/context.h"

#include "hooks/drawable.h"
#include "hooks/thread.h"
#include "util/guest.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct ittg_handle_map contexts[ITTG_GL_SYSTEM_COUNT];
static pthread_key_t thread_exit_key;

static void lock_contexts(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_contexts(void)
{
    pthread_mutex_unlock(&mutex);
}

/* Returns a reference to the group, or to a new one if that is NULL. NULL without memory. */
static struct ittg_gl_share_group *join_group(struct ittg_gl_share_group *group)
{
    group = group ?: calloc(1, sizeof(*group));
    if (group)
        __atomic_add_fetch(&group->references, 1, __ATOMIC_RELAXED);
    return group;
}

static void leave_group(struct ittg_gl_share_group *group)
{
    if (!group || __atomic_sub_fetch(&group->references, 1, __ATOMIC_ACQ_REL))
        return;
    ittg_handle_map_finish(&group->code_objects, ittg_gl_code_object_release);
    ittg_handle_map_finish(&group->combinations, ittg_gpu_code_free);
    ittg_handle_map_finish(&group->images, free);
    free(group);
}

static void drop_reference(struct ittg_gl_context *context)
{
    if (!context || __atomic_sub_fetch(&context->references, 1, __ATOMIC_ACQ_REL))
        return;
    ittg_gl_commands_finish(&context->commands);
    ittg_gl_program_queries_finish(&context->queries);
    ittg_gl_bound_programs_finish(&context->programs);
    leave_group(context->group);
    free(context);
}

static void drop_handle(struct ittg_gl_context *context)
{
    if (context)
        __atomic_store_n(&context->is_destroyed, true, __ATOMIC_RELAXED);
    drop_reference(context);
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

/* The new context has its handle's reference. `shared` may be NULL. */
static struct ittg_gl_context *add_locked(struct ittg_gl_binding binding, void *shared)
{
    struct ittg_handle_map *map = &contexts[binding.system];
    const struct ittg_gl_context *other = ittg_handle_map_find(map, (uintptr_t)shared);
    struct ittg_gl_share_group *group = join_group(other ? other->group : NULL);
    struct ittg_gl_context *context =
        group ? ittg_handle_map_add(map, (uintptr_t)binding.handle, sizeof(*context)) : NULL;
    if (!context) {
        leave_group(group);
        return NULL;
    }
    context->binding = binding;
    context->references = 1;
    context->polling.commands = &context->commands;
    context->group = context->programs.group = context->commands.framebuffers.group = group;
    return context;
}

/* Takes a reference for the calling thread, on which the context has just become current. */
static struct ittg_gl_context *find_or_add(struct ittg_gl_binding binding)
{
    lock_contexts();
    struct ittg_gl_context *context =
        ittg_handle_map_find(&contexts[binding.system], (uintptr_t)binding.handle)
            ?: add_locked(binding, NULL);
    if (context) {
        __atomic_add_fetch(&context->references, 1, __ATOMIC_RELAXED);
        context->binding = binding;
    }
    unlock_contexts();

    if (context && !context->is_started) {
        context->is_started = true;
        ittg_gl_commands_start(&context->commands, binding.system);
    }
    return context;
}

/* NULL if the thread's context, if any, is of the other window system. */
static struct ittg_gl_context *current_of(enum ittg_gl_system system)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    return context && context->binding.system == system ? context : NULL;
}

/* What is still running is collected when the context is next current, if it ever is. */
static void submit_and_collect(struct ittg_gl_context *context)
{
    ittg_gl_commands_submit(&context->commands);
    ittg_gl_polling_collect_all(&context->polling);
}

void ittg_gl_context_before_switch(struct ittg_gl_binding binding)
{
    struct ittg_gl_context *context = current_of(binding.system);
    /* Its submission goes on. Even a question about a stamp would make the driver flush. */
    if (context && context->commands.stamps.driver.keeps_work_on_release &&
        context->commands.in_submission)
        return;
    if (context && context->binding.handle != binding.handle) {
        submit_and_collect(context);
    } else if (context && context->binding.drawable != binding.drawable) {
        ittg_gl_commands_submit(&context->commands);
        ittg_gl_polling_collect_if_due(&context->polling);
    }
}

void ittg_gl_context_switched(struct ittg_gl_binding binding)
{
    ITTG_AS_GUEST;
    if (binding.handle) {
        set_current(find_or_add(binding));
        uint32_t window = ittg_gl_drawable_use(binding.system, binding.display, binding.drawable);
        if (ittg_gl_thread.context)
            ittg_gl_thread.context->commands.window = window;
    } else if (current_of(binding.system)) {
        set_current(NULL);
    }
}

void ittg_gl_context_swapped(enum ittg_gl_system system, uintptr_t drawable)
{
    struct ittg_gl_context *context = current_of(system);
    bool is_current = context && context->binding.drawable == drawable;

    if (is_current && system == ITTG_GLX)
        ittg_gl_drawable_ask_glx(context->binding.display, context->binding.handle, drawable);
    bool has_vsync = ittg_gl_drawable_swapped(system, drawable);
    if (is_current)
        context->buffer_wait.is_due = has_vsync;
}

void ittg_gl_context_set_interval(enum ittg_gl_system system, int interval)
{
    const struct ittg_gl_context *context = current_of(system);
    if (context)
        ittg_gl_drawable_set_interval(system, context->binding.drawable, interval);
}

/* Hands over the handle's reference. */
static struct ittg_gl_context *forget(enum ittg_gl_system system, void *handle)
{
    lock_contexts();
    void *context = ittg_handle_map_remove(&contexts[system], (uintptr_t)handle);
    unlock_contexts();
    return context;
}

void ittg_gl_context_created(struct ittg_gl_binding binding, void *shared)
{
    ITTG_AS_GUEST;
    struct ittg_gl_context *stale = forget(binding.system, binding.handle);
    if (stale && stale == ittg_gl_thread.context)
        set_current(NULL);
    drop_handle(stale);

    lock_contexts();
    if (binding.handle)
        add_locked(binding, shared);
    unlock_contexts();
}

void ittg_gl_context_allocated(struct ittg_gl_context *context, GLenum target, GLenum format,
                               GLsizei width, GLsizei height, GLsizei samples)
{
    if (!context->commands.in_primitive && context->commands.list_mode != GL_COMPILE)
        ittg_gl_images_allocate(context->group,
                                ittg_gl_image_bound_to(&context->commands.stamps.driver, target),
                                format, width, height, samples);
}

void ittg_gl_context_destroy(enum ittg_gl_system system, void *handle)
{
    struct ittg_gl_context *context = current_of(system);
    if (context && context->binding.handle == handle)
        submit_and_collect(context);
    context = forget(system, handle);
    if (context)
        ittg_gl_drawable_leave(system, context->binding.drawable);
    drop_handle(context);
}

static bool drop_if_of_display(void *context, void *display)
{
    if (((struct ittg_gl_context *)context)->binding.display != display)
        return false;
    drop_handle(context);
    return true;
}

static void forget_display(enum ittg_gl_system system, void *display)
{
    lock_contexts();
    ittg_handle_map_remove_if(&contexts[system], drop_if_of_display, display);
    unlock_contexts();
    ittg_gl_drawables_forget_all_of(system, display);
}

void ittg_gl_contexts_terminate_egl_display(void *display)
{
    struct ittg_gl_context *current = current_of(ITTG_EGL);
    if (current && current->binding.display == display)
        submit_and_collect(current);
    forget_display(ITTG_EGL, display);
}

void ittg_gl_contexts_close_glx_display(void *display)
{
    const struct ittg_gl_context *current = current_of(ITTG_GLX);
    if (current && current->binding.display == display)
        set_current(NULL);
    forget_display(ITTG_GLX, display);
}
