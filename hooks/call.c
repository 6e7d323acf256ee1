#include "hooks/call.h"

#include "hooks/context.h"
#include "hooks/lists.h"
#include "hooks/overlay.h"
#include "hooks/waits.h"
#include "itt/collector/collector.h"
#include "itt/foreign_collector.h"
#include "util/guest.h"

static enum ittg_detail detail;
static bool recording; /* It is read and written atomically. */

static void start(void)
{
    ITTG_AS_GUEST;
    if (!ittg_runtime_start())
        return;
    ittg_collector_bind_modules();
    if (!ittg_runtime_records_api(ITTG_GL_DOMAIN) || !ittg_gl_contexts_start())
        return;
    detail = ittg_gl_entries_detail();
    ittg_gl_overlay_find();
    ittg_foreign_start(ITTG_GL_DOMAIN);
    __atomic_store_n(&recording, true, __ATOMIC_RELEASE);
}

static bool start_for(const struct ittg_gl_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (entry->effect != ITTG_GL_LOOK_UP)
        pthread_once(&once, start);
    return __atomic_load_n(&recording, __ATOMIC_ACQUIRE);
}

/* Where the stack does not tell, the kinds of call may: only a swap holds a swap, and a
 * GL command holds no change of context, which must never be missed. */
static bool is_within_outermost(const struct ittg_gl_entry *entry, uintptr_t wrapper)
{
    if (!ittg_gpu_frame_holds(ittg_gl_thread.outermost, wrapper))
        return false;

    const struct ittg_gl_entry *outer = &ittg_gl_entries[ittg_gl_thread.index];
    if (entry->effect == ITTG_GL_SWAP)
        return outer->effect == ITTG_GL_SWAP;
    return entry->effect == ITTG_GL_LOOK_UP || !entry->of_window_system || outer->of_window_system;
}

/* The driver may still hold its locks, so it is not called until the program calls it again. */
static void leave_by_unwinding(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->inner_calls) {
        thread->inner_calls--;
    } else {
        ittg_gl_thread_abandon_span();
        thread->outermost.address = ITTG_GL_UNWOUND;
    }
}

ITTG_GPU_DEFINE_PERSONALITY(ittg_gl_personality, leave_by_unwinding())

/* The program has left the last call without returning through its wrapper. A callback does that
 * for an error, after which a glBegin has begun nothing. */
__attribute__((cold)) static void abandon_last_call(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    ittg_gl_thread_abandon_span();
    thread->inner_calls = 0;
    if (!thread->context)
        return;

    struct ittg_gl_commands *commands = &thread->context->commands;
    thread->context->buffer_wait.is_timed = false;
    if (ittg_gl_entries[thread->index].effect == ITTG_GL_OPEN_PRIMITIVE &&
        commands->opens_primitive)
        ittg_gl_lists_leave_primitive(commands);
    else if (commands->in_command)
        ittg_gl_commands_end(commands);
}

/* A swap shows the submission that it ends. If a flush or a fence has done that, it needs a record.
 */
static void end_submission(struct ittg_gl_commands *commands, enum ittg_gl_effect effect)
{
    if (effect == ITTG_GL_SWAP && !commands->in_submission)
        ittg_gl_waits_for_all_work();
    ittg_gl_commands_submit(commands);
}

void *ittg_gl_call_enter(int index, struct ittg_gpu_frame wrapper)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    const struct ittg_gl_entry *entry = &ittg_gl_entries[index];
    void *next = __atomic_load_n(&ittg_gl_entry_targets[index].next, __ATOMIC_ACQUIRE);
    bool abandoned = thread->outermost.address > ITTG_GL_AFTER_DRAW;
    if (__builtin_expect(abandoned, false) && is_within_outermost(entry, wrapper.address)) {
        thread->inner_calls++;
        return __atomic_load_n(&ittg_gl_entry_targets[index].bottom, __ATOMIC_ACQUIRE) ?: next;
    }

    thread->outermost = wrapper;
    if (abandoned)
        abandon_last_call();
    thread->index = index;
    thread->traced = __atomic_load_n(&recording, __ATOMIC_ACQUIRE) || start_for(entry);
    if (!thread->traced) {
        thread->traced = entry->effect == ITTG_GL_LOOK_UP;
        return next;
    }

    /* Stamps lie outside the call's span, but a submission must be made within it. */
    struct ittg_gl_context *context = thread->context;
    if (context && context->commands.doubts_primitive && entry->is_illegal_in_primitive)
        ittg_gl_lists_leave_primitive(&context->commands);
    if (context && entry->effect >= ITTG_GL_TRANSFER) {
        if (ittg_gl_overlay.size)
            ittg_gl_commands_set_owner(&context->commands, ittg_gl_overlay_holds(wrapper.caller));
        ittg_gl_commands_begin(&context->commands, entry->effect,
                               context->commands.bound_framebuffer);
    }
    if (entry->timed <= detail)
        ittg_gl_thread_begin_span();
    if (context && entry->effect >= ITTG_GL_FLUSH && entry->effect <= ITTG_GL_FINISH)
        end_submission(&context->commands, entry->effect);
    bool dispatches = entry->effect == ITTG_GL_DISPATCH;
    if (context && (dispatches || entry->effect >= ITTG_GL_DRAW) &&
        !context->programs.is_settled[dispatches])
        ittg_gl_bound_programs_settle(&context->programs, &context->commands, dispatches);
    if (context && context->buffer_wait.is_due && entry->effect >= ITTG_GL_PAINT &&
        !context->commands.bound_framebuffer)
        ittg_gl_buffer_wait_begin(&context->buffer_wait);
    return next;
}

void ittg_gl_call_leave(uintptr_t wrapper)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->outermost.address != wrapper) {
        thread->inner_calls -= thread->inner_calls != 0;
        return;
    }

    enum ittg_gl_effect effect = ittg_gl_entries[thread->index].effect;
    if (thread->traced) {
        struct ittg_gl_context *context = thread->context;
        if (context && context->buffer_wait.is_timed)
            ittg_gl_buffer_wait_end(&context->buffer_wait);
        ittg_gl_thread_end_span();
        if (context && context->commands.in_command)
            ittg_gl_commands_end(&context->commands);
        else if (context && effect == ITTG_GL_FLUSH)
            ittg_gl_polling_collect_if_due(&context->polling);
        else if (context && effect == ITTG_GL_SWAP)
            ittg_gl_polling_after_swap(&context->polling);
        else if (context && effect == ITTG_GL_FINISH)
            ittg_gl_polling_collect_all(&context->polling);
    }
    /* With an overlay, the next draw may not be the program's. */
    bool drew = thread->traced && effect == ITTG_GL_DRAW && detail < ITTG_DETAIL_CALLS &&
                !ittg_gl_overlay.size;
    thread->outermost.address = drew ? ITTG_GL_AFTER_DRAW : 0;
}
