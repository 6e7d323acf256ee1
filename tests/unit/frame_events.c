#include "tests/unit/frame_events.h"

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
    uint32_t lock = name_id(thread->process, ITTG_CATEGORY_SYNC, "mutex", name);
    struct edge edge = {ITTG_PAIRING_WAIT, .kind = ITTG_EDGE_BEGIN};

    add_named_edge(thread, begin_ms * MS, edge, lock);
    edge.kind = ITTG_EDGE_END;
    add_named_edge(thread, end_ms * MS, edge, lock);
}

void work_on(struct thread *thread, int64_t begin_ms, int64_t end_ms, const char *task)
{
    add_task(thread, begin_ms * MS, end_ms * MS, task);
}

void note_times(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms)
{
    add_thread_times(thread, ms * MS, running_ms * MS, queued_ms * MS);
}

void present_at(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms)
{
    add_present(thread, ms * MS, "vulkan", "window");
    note_times(thread, ms, running_ms, queued_ms);
}

void mark_frame(struct thread *thread, int64_t ms, enum ittg_frame_edge edge, uint16_t pauses)
{
    uint32_t series = name_id(thread->process, ITTG_CATEGORY_SERIES, "itt", "engine");
    add_frame_edge(thread, ms * MS, series, edge, pauses, 0);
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

char *table_in_ms(struct capture *capture, const char *table, const char *columns)
{
    g_autofree char *text = table_text(capture, table, columns);
    g_autoptr(GRegex) millions = g_regex_new("(?<=[0-9])000000\\b", 0, 0, NULL);

    return g_regex_replace_literal(millions, text, -1, 0, "", 0, NULL);
}
