#include "tests/unit/pipeline_events.h"

#include "tests/unit/unit.h"

static uint32_t pipeline_id(struct process *process, const char *name)
{
    return name_id(process, ITTG_CATEGORY_PIPELINE, "vertex 0badc0de", name);
}

void mark_compile(struct thread *thread, struct compiled compiled)
{
    struct ittg_compile_record record = {
        compiled.object, pipeline_id(thread->process, compiled.name), compiled.flags};
    size_t count = 0;

    while (count < sizeof(compiled.parts) / sizeof(uint32_t) && compiled.parts[count])
        count++;
    put_record(thread, *ITTG_RECORD_OF(ITTG_RECORD_COMPILE, record,
                                       {compiled.parts, count * sizeof(uint32_t)}));
}

void compile_in(struct thread *thread, int64_t begin_ms, int64_t end_ms, struct compiled compiled)
{
    begin_call(thread, begin_ms * MS, "compile");
    mark_compile(thread, compiled);
    end_span(thread, end_ms * MS);
}

void rename_object(struct thread *thread, int64_t ns, uint32_t object, const char *name)
{
    struct ittg_rename_record record = {cpu_ticks(ns), object, pipeline_id(thread->process, name)};
    put_record(thread, *ITTG_RECORD_OF(ITTG_RECORD_RENAME, record));
}

void describe_draw(struct thread *thread, uint32_t number)
{
    struct ittg_draws_record record = {1, number};
    struct ittg_draw_facts facts = {pipeline_id(thread->process, "sky"),
                                    call_id(thread->process, ITTG_ROLE_NONE, "vkCmdDraw"),
                                    3,
                                    1,
                                    ITTG_DRAW_VERTICES,
                                    0};
    put_record(thread, *ITTG_RECORD_OF(ITTG_RECORD_DRAWS, record, {&facts, sizeof(facts)}));
}

void submit_draws(struct thread *thread, struct timed_draws draws)
{
    struct ittg_command_counts_record counts = {draws.count, 0};
    struct ittg_stamp_cost_record cost = {cpu_ticks(draws.stamps_ns) - cpu_ticks(0)};
    int64_t end_ns = draws.submit_ns + draws.count * draws.draw_ns;
    struct gpu_work work = {1, draws.number, draws.submit_ns, .seen_ns = end_ns};

    begin_call(thread, draws.submit_ns, "vkQueueSubmit");
    mark_submit(thread, 1, draws.number);
    put_record(thread, *ITTG_RECORD_OF(ITTG_RECORD_COMMAND_COUNTS, counts));
    put_record(thread, *ITTG_RECORD_OF(ITTG_RECORD_STAMP_COST, cost));
    end_span(thread, draws.submit_ns + 1);
    for (int64_t ns = draws.submit_ns; ns < end_ns; ns += draws.draw_ns) {
        work.spans[0] = (struct gpu_span){ns, ns + draws.draw_ns, ITTG_CATEGORY_GPU_DRAW, "sky"};
        add_work(thread, work);
        describe_draw(thread, draws.number);
    }
    work.spans[0] = (struct gpu_span){draws.submit_ns, end_ns, ITTG_CATEGORY_GPU_SUBMIT, "queue"};
    add_work(thread, work);
}
