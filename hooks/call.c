#include "hooks/call.h"

#include "hooks/context.h"
#include "hooks/work.h"
#include "itt/collector/collector.h"
#include "itt/mirror/mirror.h"
#include "util/guest.h"

__thread struct ittg_gl_thread ittg_gl_thread;

/* Atomic, and filled in at the first use. */
static struct {
    uint32_t call, submission, command;
    __itt_string_handle *mirrored;
} names[ITTG_GL_ENTRY_COUNT];

static enum ittg_detail detail;
static bool recording; /* Atomic. */

static void start(void)
{
    ITTG_AS_GUEST;
    if (!ittg_start())
        return;
    ittg_collector_bind_modules();
    if (!ittg_records_api(ITTG_GL_DOMAIN) || !ittg_gl_contexts_start())
        return;
    detail = ittg_gl_detail();
    ittg_mirror_start(ITTG_GL_DOMAIN);
    __atomic_store_n(&recording, true, __ATOMIC_RELEASE);
}

static bool start_for(const struct ittg_gl_entry *entry)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (entry->effect != ITTG_GL_LOOK_UP)
        pthread_once(&once, start);
    return __atomic_load_n(&recording, __ATOMIC_ACQUIRE);
}

static uint32_t name_of_call(uint32_t *cache, enum ittg_category category)
{
    uint32_t name = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (name)
        return name;

    const struct ittg_gl_entry *entry = &ittg_gl_entries[ittg_gl_thread.index];
    struct ittg_name_facts facts = {.category = category};
    if (category == ITTG_CATEGORY_API) {
        facts.role = entry->role;
        facts.flags = entry->effect == ITTG_GL_FINISH ? ITTG_NAME_WAITS_FOR_ALL_WORK : 0;
        facts.number = ITTG_API_LEVEL_MANAGED;
    }
    name = ittg_name_with_facts(facts, ITTG_GL_DOMAIN, entry->name);
    __atomic_store_n(cache, name, __ATOMIC_RELAXED);
    return name;
}

uint32_t ittg_gl_gpu_name_of_call(enum ittg_category category)
{
    int index = ittg_gl_thread.index;
    bool submission = category == ITTG_CATEGORY_GPU_SUBMIT;
    return name_of_call(submission ? &names[index].submission : &names[index].command, category);
}

void ittg_gl_mirror_call(void)
{
    int index = ittg_gl_thread.index;
    ittg_mirror_begin(ittg_gl_entries[index].name, &names[index].mirrored);
    ittg_gl_thread.mirrored = true;
}

static bool is_of_window_system(const struct ittg_gl_entry *entry)
{
    return entry->name[0] == 'e' || entry->name[2] == 'X';
}

/* Stacks grow down. Where they do not tell, the kinds of call may: only a swap holds a swap, and a
 * GL command holds no change of context, which must never be missed. */
static bool is_within_outermost(const struct ittg_gl_entry *entry, uintptr_t wrapper)
{
    if (wrapper >= ittg_gl_thread.outermost)
        return false;

    const struct ittg_gl_entry *outer = &ittg_gl_entries[ittg_gl_thread.index];
    if (entry->effect == ITTG_GL_SWAP)
        return outer->effect == ITTG_GL_SWAP;
    return entry->effect == ITTG_GL_LOOK_UP || !is_of_window_system(entry) ||
           is_of_window_system(outer);
}

/* The program has left that call without returning through its wrapper. */
__attribute__((cold)) static void abandon_outermost(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->in_span)
        ittg_abandon();
    thread->in_span = false;
    ittg_gl_end_span();
    if (thread->context && thread->context->work.in_command)
        ittg_gl_work_end(thread->context);
}

void *ittg_gl_enter(int index, uintptr_t wrapper)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    const struct ittg_gl_entry *entry = &ittg_gl_entries[index];
    void *next = __atomic_load_n(&ittg_gl_onward[index].next, __ATOMIC_ACQUIRE);
    if (is_within_outermost(entry, wrapper))
        return __atomic_load_n(&ittg_gl_onward[index].bottom, __ATOMIC_ACQUIRE) ?: next;

    bool abandoned = ittg_gl_is_in_call();
    thread->outermost = wrapper;
    if (abandoned)
        abandon_outermost();
    thread->index = index;
    thread->traced = __atomic_load_n(&recording, __ATOMIC_ACQUIRE) || start_for(entry);
    if (!thread->traced) {
        thread->traced = entry->effect == ITTG_GL_LOOK_UP;
        return next;
    }

    /* Stamps lie outside the call's span, but a submission must be made within it. */
    struct ittg_gl_context *context = thread->context;
    if (context && entry->effect >= ITTG_GL_TRANSFER)
        ittg_gl_work_begin(context, entry->effect, context->targets.bound);
    if (entry->timed <= detail) {
        ittg_begin(name_of_call(&names[index].call, ITTG_CATEGORY_API));
        thread->in_span = true;
    }
    if (context && entry->effect >= ITTG_GL_FLUSH && entry->effect <= ITTG_GL_FINISH)
        ittg_gl_submit(context);
    return next;
}

void ittg_gl_end_span(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->in_span)
        ittg_end();
    if (thread->mirrored)
        ittg_mirror_end();
    thread->in_span = thread->mirrored = false;
}

void ittg_gl_leave(uintptr_t wrapper)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->outermost != wrapper)
        return;

    enum ittg_gl_effect effect = ittg_gl_entries[thread->index].effect;
    if (thread->traced) {
        struct ittg_gl_context *context = thread->context;
        ittg_gl_end_span();
        if (context && context->work.in_command)
            ittg_gl_work_end(context);
        else if (context && effect == ITTG_GL_FLUSH)
            ittg_gl_poll_if_due(context);
        else if (context && effect == ITTG_GL_SWAP)
            ittg_gl_poll_after_swap(context);
        else if (context && effect == ITTG_GL_FINISH)
            ittg_gl_poll_all(context);
    }
    bool drew = thread->traced && effect == ITTG_GL_DRAW && detail < ITTG_DETAIL_CALLS;
    thread->outermost = drew ? ITTG_GL_AFTER_DRAW : 0;
}
