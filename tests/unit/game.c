#include "tests/unit/game.h"

#include "capture/format.h"

static void put_struct(struct thread *thread, unsigned kind, const void *fields, size_t size)
{
    put_record(thread, (struct ittg_record){kind, {{fields, size}}});
}

static void wait_in(struct thread *thread, enum ittg_role role, const char *call, int64_t begin_ms,
                    int64_t end_ms)
{
    begin_named(thread, begin_ms * MS, call_id(thread->process, role, call));
    end_span(thread, end_ms * MS);
}

void wait_for_gpu(struct thread *thread, int64_t begin_ms, int64_t end_ms)
{
    wait_in(thread, ITTG_ROLE_GPU_WAIT, "vkWaitForFences", begin_ms, end_ms);
}

void wait_in_acquire(struct thread *thread, int64_t begin_ms, int64_t end_ms)
{
    wait_in(thread, ITTG_ROLE_ACQUIRE, "vkAcquireNextImageKHR", begin_ms, end_ms);
}

void wait_in_present(struct thread *thread, int64_t begin_ms, int64_t end_ms)
{
    wait_in(thread, ITTG_ROLE_PRESENT, "vkQueuePresentKHR", begin_ms, end_ms);
}

void wait_for_lock(struct thread *thread, int64_t begin_ms, int64_t end_ms, const char *name)
{
    struct ittg_edge_record edge = {
        .ticks = cpu_ticks(begin_ms * MS),
        .name = name_id(thread->process, ITTG_CATEGORY_SYNC, "mutex", name),
        .kind = ITTG_EDGE_BEGIN,
        .pairing = ITTG_PAIRING_WAIT,
    };

    put_struct(thread, ITTG_RECORD_EDGE, &edge, sizeof(edge));
    edge.ticks = cpu_ticks(end_ms * MS);
    edge.kind = ITTG_EDGE_END;
    put_struct(thread, ITTG_RECORD_EDGE, &edge, sizeof(edge));
}

void work_on(struct thread *thread, int64_t begin_ms, int64_t end_ms, const char *task)
{
    add_task(thread, begin_ms * MS, end_ms * MS, task);
}

void note_times(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms)
{
    struct ittg_thread_times_record times = {cpu_ticks(ms * MS), (uint64_t)(running_ms * MS),
                                             queued_ms < 0 ? ITTG_QUEUED_UNKNOWN
                                                           : (uint64_t)(queued_ms * MS)};
    put_struct(thread, ITTG_RECORD_THREAD_TIMES, &times, sizeof(times));
}

void present_at(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms)
{
    add_present(thread, ms * MS, "vulkan", "window");
    note_times(thread, ms, running_ms, queued_ms);
}

void mark_frame(struct thread *thread, int64_t ms, enum ittg_frame_edge edge, uint16_t pauses)
{
    struct ittg_frame_edge_record record = {
        cpu_ticks(ms * MS), name_id(thread->process, ITTG_CATEGORY_SERIES, "itt", "engine"), edge,
        pauses};
    put_struct(thread, ITTG_RECORD_FRAME_EDGE, &record, sizeof(record));
}

static void submit_to(struct thread *thread, struct submission submission,
                      enum ittg_queue_kind kind)
{
    uint64_t begin = (uint64_t)(submission.begin_ms * MS), end = (uint64_t)(submission.end_ms * MS);

    if (submission.number == 1) {
        add_gpu_track(thread->process, submission.queue, 1, 64, kind);
        add_clock_pair(thread->process, submission.queue, 0, 0);
    }
    add_submit(thread, submission.submit_ms * MS, submission.queue, submission.number);
    add_work(thread, (struct gpu_work){submission.queue,
                                       submission.number,
                                       MIN(submission.begin_ms, submission.submit_ms) * MS,
                                       submission.end_ms * MS,
                                       {{begin, end, ITTG_CATEGORY_GPU_DRAW, "vkCmdDraw"},
                                        {begin, end, ITTG_CATEGORY_GPU_PASS, submission.pass},
                                        {begin, end, ITTG_CATEGORY_GPU_LABEL, "scene"},
                                        {begin, end, ITTG_CATEGORY_GPU_SUBMIT, "submission"}}});
}

void submit_pass(struct thread *thread, struct submission submission)
{
    submit_to(thread, submission, ITTG_QUEUE_EXPLICIT);
}

void submit_gl_pass(struct thread *thread, struct submission submission)
{
    submit_to(thread, submission, ITTG_QUEUE_CONTEXT);
}

char *table_in_ms(struct script *script, const char *table, const char *columns)
{
    g_autofree char *text = table_text(script, table, columns);
    g_autoptr(GRegex) millions = g_regex_new("(?<=[0-9])000000\\b", 0, 0, NULL);

    return g_regex_replace_literal(millions, text, -1, 0, "", 0, NULL);
}
