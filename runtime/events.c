/* The producers' events, as records in the calling thread's stream. */
#include "runtime/process.h"
#include "runtime/runtime.h"
#include "runtime/thread.h"

/* Keeps a record well within an ordinary chunk. */
#define MAX_SPANS_PER_RECORD 128u

bool ittg_is_paused(void)
{
    return __atomic_load_n(&ittg_process_file()->header->control, __ATOMIC_RELAXED) & 1;
}

void ittg_begin(uint32_t name)
{
    ittg_thread_begin(name);
}

void ittg_end(void)
{
    ittg_thread_end();
}

void ittg_instant(uint32_t name, enum ittg_scope scope)
{
    struct ittg_instant_record instant = {ittg_clock_ticks(), name, scope};
    ittg_thread_put(&(struct ittg_record){ITTG_RECORD_INSTANT, {{&instant, sizeof(instant)}}}, 1,
                    instant.ticks);
}

static void count_frame(void)
{
    if (!ittg_process_has_stopped())
        __atomic_fetch_add(&ittg_process_file()->header->frames, 1, __ATOMIC_RELAXED);
}

void ittg_frame_edge(uint32_t series, enum ittg_frame_edge edge, const struct ittg_frame_key *key)
{
    struct ittg_frame_edge_record frame = {ittg_clock_ticks(), series, edge};
    bool keyed = key && (key->parts[0] | key->parts[1] | key->parts[2]);
    ittg_thread_put(
        &(struct ittg_record){ITTG_RECORD_FRAME_EDGE,
                              {{&frame, sizeof(frame)}, {key, keyed ? sizeof(*key) : 0}}},
        1, frame.ticks);
    if (edge != ITTG_FRAME_BEGIN)
        count_frame();
}

void ittg_whole_frame(uint32_t series, uint64_t begin_ns, uint64_t end_ns)
{
    struct ittg_whole_frame_record frame = {
        .begin_ns = begin_ns, .end_ns = end_ns, .series = series};
    ittg_thread_put(&(struct ittg_record){ITTG_RECORD_WHOLE_FRAME, {{&frame, sizeof(frame)}}}, 2,
                    0);
    count_frame();
}

void ittg_submit(uint32_t track, uint32_t number)
{
    struct ittg_submit_record submit = {track, number};
    ittg_thread_put(&(struct ittg_record){ITTG_RECORD_SUBMIT, {{&submit, sizeof(submit)}}}, 0, 0);
}

void ittg_command_counts(uint32_t draws, uint32_t dispatches)
{
    struct ittg_command_counts_record counts = {draws, dispatches};
    ittg_thread_put(&(struct ittg_record){ITTG_RECORD_COMMAND_COUNTS, {{&counts, sizeof(counts)}}},
                    0, 0);
}

void ittg_work(const struct ittg_work_record *work, const struct ittg_work_span *spans,
               size_t span_count)
{
    while (span_count) {
        size_t count = span_count < MAX_SPANS_PER_RECORD ? span_count : MAX_SPANS_PER_RECORD;
        ittg_thread_put(
            &(struct ittg_record){ITTG_RECORD_WORK,
                                  {{work, sizeof(*work)}, {spans, count * sizeof(*spans)}}},
            2 * count, work->seen_ticks);
        spans += count;
        span_count -= count;
    }
}
