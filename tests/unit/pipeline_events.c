#include "tests/unit/pipeline_events.h"

#include "tests/unit/unit.h"

#define SHADERS "vertex 0badc0de"

static void put_with_name(struct thread *thread, struct ittg_record record, const char *name)
{
    char texts[64] = SHADERS;
    size_t size = sizeof(SHADERS) + strlen(name) + 1;

    assert_true(size <= sizeof(texts));
    memcpy(texts + sizeof(SHADERS), name, strlen(name) + 1);
    record.parts[2].data = texts;
    record.parts[2].size = size;
    put_record(thread, record);
}

void mark_compile(struct thread *thread, struct compiled compiled)
{
    struct ittg_compile_record record = {{.object = compiled.object}, compiled.flags, 0};

    while (record.part_count < sizeof(compiled.parts) / sizeof(uint32_t) &&
           compiled.parts[record.part_count])
        record.part_count++;
    put_with_name(thread,
                  *ITTG_RECORD_OF(ITTG_RECORD_COMPILE, record,
                                  {compiled.parts, record.part_count * sizeof(uint32_t)}),
                  compiled.name);
}

void compile_in(struct thread *thread, int64_t begin_ms, int64_t end_ms, struct compiled compiled)
{
    begin_call(thread, begin_ms * MS, "compile");
    mark_compile(thread, compiled);
    end_span(thread, end_ms * MS);
}

void rename_object(struct thread *thread, int64_t ns, uint32_t object, const char *name)
{
    struct ittg_rename_record record = {{.object = object}, cpu_ticks(ns)};
    put_with_name(thread, *ITTG_RECORD_OF(ITTG_RECORD_RENAME, record), name);
}

void describe_draw(struct thread *thread, uint32_t number)
{
    struct ittg_draws_record record = {1, number};
    struct ittg_draw_facts facts = {
        name_id(thread->process, ITTG_CATEGORY_PIPELINE, SHADERS, "sky"),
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
