#include "hooks/thread.h"

#include "itt/foreign_collector.h"

__thread struct ittg_gl_thread ittg_gl_thread;

/* Each is filled in atomically, at its first use. */
static struct {
    uint32_t call, submission, command;
    __itt_string_handle *foreign_name;
} names[ITTG_GL_ENTRY_COUNT];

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
        facts.flags |= entry->may_stall ? ITTG_NAME_MAY_STALL : 0;
        facts.number = ITTG_API_LEVEL_MANAGED;
    }
    name = ittg_define_name_with(facts, ITTG_GL_DOMAIN, entry->name);
    __atomic_store_n(cache, name, __ATOMIC_RELAXED);
    return name;
}

uint32_t ittg_gl_thread_gpu_name(enum ittg_category category)
{
    int index = ittg_gl_thread.index;
    bool submission = category == ITTG_CATEGORY_GPU_SUBMIT;
    return name_of_call(submission ? &names[index].submission : &names[index].command, category);
}

void ittg_gl_thread_begin_foreign_task(void)
{
    int index = ittg_gl_thread.index;
    ittg_foreign_begin(ittg_gl_entries[index].name, &names[index].foreign_name);
    ittg_gl_thread.in_foreign_task = true;
}

uint32_t ittg_gl_thread_call_name(void)
{
    return name_of_call(&names[ittg_gl_thread.index].call, ITTG_CATEGORY_API);
}

void ittg_gl_thread_begin_span(void)
{
    ittg_emit_begin(ittg_gl_thread_call_name());
    ittg_gl_thread.in_span = true;
}

void ittg_gl_thread_begin_inner_span(const char *text)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, .number = ITTG_API_LEVEL_MANAGED};
    ittg_emit_begin(ittg_define_name_with(facts, ITTG_GL_DOMAIN, text));
    ittg_gl_thread.in_inner_span = true;
}

void ittg_gl_thread_end_span(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    if (thread->in_inner_span)
        ittg_emit_end();
    if (thread->in_span)
        ittg_emit_end();
    if (thread->in_foreign_task)
        ittg_foreign_end();
    thread->in_span = thread->in_inner_span = thread->in_foreign_task = false;
}

void ittg_gl_thread_abandon_span(void)
{
    struct ittg_gl_thread *thread = &ittg_gl_thread;
    for (int open = thread->in_span + thread->in_inner_span; open; open--)
        ittg_emit_abandon();
    thread->in_span = thread->in_inner_span = false;
    ittg_gl_thread_end_span();
}
