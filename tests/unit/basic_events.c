#include "tests/unit/basic_events.h"

uint32_t name_id(struct process *process, enum ittg_category category, const char *domain,
                 const char *text)
{
    struct ittg_name_facts facts = {.category = category};

    if (category == ITTG_CATEGORY_API || category == ITTG_CATEGORY_SERIES)
        facts.number = g_str_equal(domain, "gl")       ? ITTG_API_LEVEL_MANAGED
                       : g_str_equal(domain, "vulkan") ? ITTG_API_LEVEL_EXPLICIT
                                                       : ITTG_API_LEVEL_NONE;
    if (category == ITTG_CATEGORY_SERIES)
        facts.flags = facts.number ? ITTG_NAME_PRESENTED : ITTG_NAME_BOTH_ENDS_MARKED;
    return name_with_facts(process, facts, domain, text);
}

uint32_t call_id(struct process *process, enum ittg_role role, const char *text)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, role, 0, ITTG_API_LEVEL_EXPLICIT};
    return name_with_facts(process, facts, "vulkan", text);
}

void begin_task(struct thread *thread, int64_t ns, const char *text)
{
    begin_named(thread, ns, name_id(thread->process, ITTG_CATEGORY_TASK, "engine", text));
}

void begin_call(struct thread *thread, int64_t ns, const char *text)
{
    begin_named(thread, ns, name_id(thread->process, ITTG_CATEGORY_API, "vulkan", text));
}

void add_task(struct thread *thread, int64_t begin_ns, int64_t end_ns, const char *text)
{
    begin_task(thread, begin_ns, text);
    end_span(thread, end_ns);
}

void add_marker(struct thread *thread, int64_t ns, const char *text)
{
    add_instant(thread, ns, name_id(thread->process, ITTG_CATEGORY_MARKER, "engine", text));
}

void add_present(struct thread *thread, int64_t ns, const char *source, const char *series)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_SERIES, source, series);
    add_frame_edge(thread, ns, name, ITTG_FRAME_NEXT, 0, 0);
}

void add_itt_edge(struct thread *thread, int64_t ns, enum ittg_frame_edge edge, uint64_t key)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_SERIES, "itt", "engine");
    add_frame_edge(thread, ns, name, edge, 0, key);
}

void add_gpu_track(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits,
                   enum ittg_queue_kind kind)
{
    g_autofree char *name = g_strdup_printf("queue%u", id);

    define_gpu_clock(process, (struct ittg_clock_record){ns_per_tick, id, valid_bits, 0, 0},
                     "Scripted GPU");
    define_gpu_queue(process, (struct ittg_track_record){id, kind, id, valid_bits}, name);
}

void add_queue(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits)
{
    add_gpu_track(process, id, ns_per_tick, valid_bits, ITTG_QUEUE_EXPLICIT);
}

void add_submit(struct thread *thread, int64_t ns, uint32_t queue, uint32_t number)
{
    begin_call(thread, ns, "vkQueueSubmit");
    mark_submit(thread, queue, number);
    end_span(thread, ns + 1);
}

void add_work(struct thread *thread, struct gpu_work work)
{
    struct ittg_work_span spans[G_N_ELEMENTS(work.spans)];
    uint32_t count = 0;

    for (; count < G_N_ELEMENTS(spans) && work.spans[count].text; count++) {
        const struct gpu_span *span = &work.spans[count];
        uint32_t name = name_id(thread->process, span->category, "", span->text);
        spans[count] = (struct ittg_work_span){span->begin_ticks, span->end_ticks, name, 0};
    }
    add_work_spans(thread, work.queue, work.number, work.submitted_ns, work.seen_ns, spans, count);
}
