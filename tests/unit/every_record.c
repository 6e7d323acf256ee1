#include "tests/unit/every_record.h"

#include "tests/unit/annotation_events.h"
#include "tests/unit/frame_events.h"
#include "tests/unit/pipeline_events.h"
#include "tests/unit/sample_events.h"

static void annotate(struct thread *thread, int64_t ns, uint32_t step)
{
    enum ittg_edge_kind kind = step % 4 < 2 ? ITTG_EDGE_BEGIN : ITTG_EDGE_END;
    struct ittg_code_record code = {cpu_ticks(ns), 4096 + step,  8, 0, step / 2,
                                    step / 2 - 1,  step / 2 % 3, 0};

    add_value(thread, ns, "load", step);
    give_id(thread, ns, ITTG_SUBJECT_SPAN, step / 4);
    describe_id(thread, ns, step / 4, "text");
    relate_span(thread, ns, step / 8);
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_NESTED, kind, 2, 0, "timed", ns - 5, 0});
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_EVENT, kind, 1, 0, "event", 0, 0});
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_WAIT, kind, 8, 0, "lock", 0, 0});
    put_record(thread,
               (struct ittg_record){ITTG_RECORD_CODE, {{&code, sizeof(code)}, {"f\0m\0s", 6}}});
}

static void add_gpu_counter(struct thread *stream, int64_t ns, const char *unit,
                            uint32_t unit_flags)
{
    struct ittg_name_facts of_name = {ITTG_CATEGORY_COUNTER, .flags = ITTG_NAME_WHOLE_DEVICE};
    struct ittg_name_facts of_unit = {ITTG_CATEGORY_UNIT, .flags = unit_flags};
    uint32_t name = name_with_facts(stream->process, of_name, "whole GPU", unit);

    add_counter_value(stream, ns, true, name,
                      name_with_facts(stream->process, of_unit, unit, "Of the GPU"),
                      ITTG_VALUE_UNSIGNED, &(union ittg_number){(uint64_t)ns % 97});
}

static void observe(struct thread *stream, struct thread *calls, int64_t ns)
{
    add_sample(stream, ns, MS, WALK_LOOP, WALK, MAIN);
    add_sample(stream, ns + MS, MS, DRAW, STRIPPED);
    add_state(stream, ns, ns + 2 * MS, (uint32_t)(ns / MS) % ITTG_STATE_COUNT);
    add_gpu_counter(stream, ns + 110, "%", 0);
    add_gpu_counter(stream, ns + 130, "bytes", ITTG_NAME_AMOUNT);
    begin_named(calls, ns, function_id(calls->process, 0x10, "ab"));
    begin_named(calls, ns + 5, function_id(calls->process, 0x20, "ab"));
    end_span(calls, ns + 10);
    end_span(calls, ns + 20);
}

/* The sampler's ids for the child's thread, and for one that has no track. */
enum {
    CHILD = SAMPLED + 1,
    TRACKLESS,
    OURS
};

static void define_causes(struct process *command, const struct thread *child)
{
    struct ittg_sampling_record sampling = {ITTG_SAMPLING_CAUSES};

    put(command->definitions, ITTG_RECORD_SAMPLING, &sampling, sizeof(sampling), NULL, NULL);
    add_sampled_thread(command, CHILD, child->process->pid, child->writer.chunk->tid, "child");
    add_sampled_thread(command, TRACKLESS, child->process->pid, 999, "pool");
    add_sampled_thread(command, OURS, child->process->pid, 1000, "child");
    struct ittg_own_thread_record own = {OURS};
    put(command->definitions, ITTG_RECORD_OWN_THREAD, &own, sizeof(own), NULL, NULL);
    define_stack(command, 1, (uint32_t[]){WALK, MAIN}, 2);
}

/* A chain of waits across two processes, from the first thread to the one with no track. */
static void add_waits(struct thread *stream, int64_t ns, uint32_t step)
{
    uint32_t file = name_id(stream->process, ITTG_CATEGORY_WAIT_OBJECT, "", "cave.pak");
    int64_t begin_ns = ns + 3 * MS, end_ns = ns + 5 * MS;

    add_wait(stream,
             (struct ittg_wait_record){begin_ns, end_ns, 8, SAMPLED, 1, 0, ITTG_WAIT_PIPE,
                                       ITTG_OBJECT_IS_SHARED},
             0);
    add_wake(stream, CHILD, end_ns - 1000, 8, ITTG_OBJECT_IS_SHARED);
    add_wait(
        stream,
        (struct ittg_wait_record){begin_ns, end_ns - 2000, 16, CHILD, .kind = ITTG_WAIT_CONDITION},
        24);
    add_wake(stream, TRACKLESS, end_ns - 4000, 16, step % 2 ? ITTG_WAKE_ENDS_ALL : 0);
    add_wake(stream, TRACKLESS, end_ns - 3000, 24, 0);
    add_wait(stream,
             (struct ittg_wait_record){ns, begin_ns + MS, 0, TRACKLESS, 1, file,
                                       (step + ITTG_WAIT_FILE_READ) % ITTG_WAIT_KINDS, step % 4},
             0);
    add_thread_totals(stream, TRACKLESS, ns, ns / 4, step * 1000);
}

static void add_gpu_waits(struct thread *thread, int64_t ms, uint32_t submit)
{
    uint32_t call = call_id(thread->process, ITTG_ROLE_GPU_WAIT, "vkWaitSemaphores");

    add_queue_wait(thread, 1, submit, 1, submit - 2);
    add_gpu_polls(thread, ms * MS + 50, ms * MS + 170, call, 1, submit);
    begin_named(thread, ms * MS + 200, call);
    mark_gpu_wait(thread, 1, submit);
    end_span(thread, ms * MS + 300);
}

static void add_experiments(struct thread *definitions, int64_t ns)
{
    struct ittg_target_record target = {{MS, 4 * MS}, ITTG_RECORDED_LINE, 1000};

    for (uint64_t i = 0; i < 3; i++) {
        struct ittg_experiment_record experiment = {
            ORIGIN_NS + ns,     {10, MS}, {12 + i, MS}, {MS, 2 * MS}, ITTG_RECORDED_LATENCY,
            ITTG_RECORDED_LINE, 50};
        define_experiment(definitions->process, experiment, "request", "a.c:1");
    }
    put(definitions, ITTG_RECORD_TARGET, &target, sizeof(target), "a.c:1", NULL);
    define_delays(definitions->process, ns, ns + 100);
    put(definitions, ITTG_RECORD_ADVICE, NULL, 0, "Try\x1b again.", NULL);
}

static void add_pipelines(struct thread *thread, int64_t ms, uint32_t submit)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_GPU_PASS, .flags = ITTG_NAME_NUMBERED_BY_ORDER};
    uint32_t pass = name_with_facts(thread->process, facts, "", "8x8 depth only");
    uint64_t at = (uint64_t)(ms + 2) * MS;

    compile_in(thread, ms, ms + 1, (struct compiled){1, "shader", .parts = {0}});
    compile_in(thread, ms + 1, ms + 2, (struct compiled){2, "pipeline", .parts = {1}});
    rename_object(thread, (ms + 2) * MS, 2, "sky");
    submit_draws(thread, (struct timed_draws){submit, (ms + 2) * MS, 2, 100, 50});
    add_work_spans(
        thread, 1, submit, (ms + 2) * MS, (ms + 3) * MS,
        (struct ittg_work_span[]){{at, at + 100, pass, 0}, {at + 100, at + 200, pass, 0}}, 2);
}

/* Inlined frames, generated code with a name, and a module's fault. */
static void add_late_names(struct thread *stream, uint32_t pid, int64_t ns)
{
    struct process *command = stream->process;
    uint32_t walk = function_id(command, 0x20, "ab"), inlined = add_symbol(command, 0, "step<a>()");
    struct ittg_place_record place = {.address = 0x7000, .id = STRIPPED + 1};
    struct ittg_generated_place_record generated = {place.address, .pid = pid, .function = inlined};
    struct ittg_module_fault_record fault = {ITTG_MODULE_LOST};

    for (uint16_t level = 0; level < 2; level++) {
        struct ittg_source_frame_record frame = {0, walk, level ? inlined : walk, 7,
                                                 .level = level};
        put(command->definitions, ITTG_RECORD_SOURCE_FRAME, &frame, sizeof(frame), "game.c", NULL);
    }
    put(command->definitions, ITTG_RECORD_PLACE, &place, sizeof(place), "", NULL);
    put(command->definitions, ITTG_RECORD_GENERATED_PLACE, &generated, sizeof(generated), NULL,
        NULL);
    put(command->definitions, ITTG_RECORD_MODULE_FAULT, &fault, sizeof(fault), "/opt/game", "ab");
    add_sample(stream, ns, MS, place.id, WALK, MAIN);
}

static void add_rare_records(struct thread *thread, int64_t ns)
{
    struct process *process = thread->process;

    name_thread(thread, "=\"é\x1b\xff");
    put(process->definitions, ITTG_RECORD_NOTE, NULL, 0, "Left out", "something");
    add_experiments(process->definitions, ns);
    add_whole_frame(thread, ns, ns + MS, name_id(process, ITTG_CATEGORY_SERIES, "itt", "late"));
    add_edge(thread, ns, EDGE(OVERLAPPED, BEGIN, 5, .name = "stream"));
    add_edge(thread, ns, EDGE(REGION, BEGIN, 6, .name = "level"));
    add_edge(thread, ns + 1, EDGE(WAIT, RELEASE, 8, .name = "lock"));
    add_edge(thread, ns + 2, EDGE(OVERLAPPED, END, 5, .name = "stream"));
    add_edge(thread, ns + 3, EDGE(REGION, END, 6, .name = "level"));
    begin_task(thread, ns + 4, "across a pause");
    add_pause(thread, ns + 10, ns + 20, 1);
    end_span(thread, ns + 30);
}

void write_every_record(struct capture *capture, uint32_t steps)
{
    struct thread *threads[] = {capture->thread, add_thread(add_process(capture, 200, "child"))};
    struct thread *stream = add_command(capture), *calls = add_thread(capture->process);

    add_queue(threads[0]->process, 1, 1, 36);
    add_clock_pair(threads[0]->process, 1, 0, 0);
    add_queue(threads[1]->process, 1, 1, 64);
    define_causes(stream->process, threads[1]);
    for (uint32_t i = 0; i < steps; i++) {
        struct thread *thread = threads[i % 2];
        int64_t ms = i * 5 + (i > steps / 2 ? 50 : 0), ns = ms * MS; /* That makes a hitch. */
        struct ittg_command_counts_record counts = {i, 1};
        uint64_t at = (uint64_t)ns + 100;

        begin_task(thread, ns, "frame");
        add_task(thread, ns + 1, ns + 9, "update");
        add_marker(thread, ns + 9, "mark");
        begin_call(thread, ns + 10, "vkQueueSubmit");
        mark_submit(thread, 1, i + 1);
        uint32_t target = name_id(thread->process, ITTG_CATEGORY_SERIES, "vulkan", "window");
        put(thread, ITTG_RECORD_SUBMIT_TARGET, &target, sizeof(target), NULL, NULL);
        put(thread, ITTG_RECORD_COMMAND_COUNTS, &counts, sizeof(counts), NULL, NULL);
        end_span(thread, ns + 11);
        add_work(thread, (struct gpu_work){1,
                                           i + 1,
                                           ns + 10,
                                           ns + MS,
                                           {{at + 20, at + 30, ITTG_CATEGORY_GPU_PASS, "pass"},
                                            {at + 10, at + 40, ITTG_CATEGORY_GPU_LABEL, "label"},
                                            {at, at + 50, ITTG_CATEGORY_GPU_COMMAND_BUFFER, "all"},
                                            {at, at + 60, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});
        note_times(thread, ms, ms / 2, i);
        add_present(thread, ns + 20, "vulkan", "window");
        add_itt_edge(thread, ns + 30, i % 4 < 2 ? ITTG_FRAME_BEGIN : ITTG_FRAME_END, i / 4);
        annotate(thread, ns + 31, i);
        observe(stream, calls, ns);
        add_waits(stream, ns, i);
        if (i % 9 == 8)
            next_chunk(thread);
        end_span(thread, ns + 40);
        add_gpu_waits(thread, ms, i + 1);
        wait_for_gpu(thread, ms + 1, ms + 2);
        wait_in_present(thread, ms + 2, ms + 3);
    }
    add_rare_records(threads[0], (steps * 5 + 50) * MS);
    add_pipelines(threads[0], steps * 5 + 52, steps + 1);
    add_late_names(stream, capture->process->pid, (steps * 5 + 56) * MS);
    finish(capture);
}
