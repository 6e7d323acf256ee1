#include "runtime/emit.h"

#include "runtime/background.h"
#include "runtime/definitions.h"
#include "runtime/frame_deadline.h"
#include "runtime/listener.h"
#include "runtime/on_hitch.h"
#include "runtime/process.h"
#include "runtime/run_control.h"
#include "runtime/thread_events.h"
#include "runtime/thread_times.h"

#include <sys/param.h>

/* Keeps a record well within an ordinary chunk. */
#define MAX_SPANS_PER_RECORD 128u

void ittg_emit_begin(uint32_t name)
{
    ittg_thread_begin(name);
}

void ittg_emit_end(void)
{
    ittg_thread_end();
}

void ittg_emit_abandon(void)
{
    const struct ittg_thread *thread = ittg_thread_self();
    uint32_t depth = thread->depth;

    while (depth && depth <= ITTG_MAX_LISTED_SPANS &&
           thread->owners[depth - 1] & ~ITTG_CUT_BY_PAUSE)
        depth--;
    if (depth)
        ittg_thread_abandon(depth - 1);
}

void ittg_emit_instant(uint32_t name, enum ittg_scope scope)
{
    struct ittg_instant_record instant = {ittg_clock_ticks(), name, scope};
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_INSTANT, instant), 1, instant.ticks);
}

void ittg_emit_mark(const char *text)
{
    struct ittg_instant_record instant = {ittg_clock_ticks(),
                                          ittg_define_name(ITTG_CATEGORY_MARKER, "control", text),
                                          ITTG_SCOPE_GLOBAL};
    ittg_thread_put_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_INSTANT, instant), 1, 0);
}

void ittg_emit_even_if_paused(const struct ittg_record *record)
{
    ittg_thread_put_even_if_paused(record, 1, 0);
}

void ittg_emit_lost(uint64_t events)
{
    ittg_thread_count_lost(events);
}

static void count_frame(uint32_t series)
{
    ITTG_TELL_LISTENER(progress(series, ITTG_PROGRESS_FRAME));
    ittg_background_note_frame();
    __atomic_fetch_add(&ittg_process_file.header->frames, 1, __ATOMIC_RELAXED);
}

static void put_frame_edge(uint32_t series, enum ittg_frame_edge edge,
                           const struct ittg_frame_key *key, struct ittg_presentation_record shown)
{
    static const struct ittg_frame_key no_key;
    struct ittg_frame_edge_record frame = {ittg_clock_ticks(), series, edge,
                                           (uint16_t)ittg_run_pause_count()};
    key = key ?: &no_key;
    bool keyed = key->parts[0] | key->parts[1] | key->parts[2];
    const struct ittg_record *record =
        ITTG_RECORD_OF(ITTG_RECORD_FRAME_EDGE, frame, {key, keyed ? sizeof(*key) : 0});
    if (!ittg_thread_put(record, 1, frame.ticks))
        return;
    if (shown.mode || shown.refresh_ns)
        ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_PRESENTATION, shown), 0, 0);
    if (edge != ITTG_FRAME_BEGIN)
        count_frame(series);
    uint64_t now_ns = ittg_monotonic_ns();
    ittg_frame_deadline_note(series, edge, keyed, now_ns, ittg_thread_self()->stream.tid);
    ittg_thread_times_note(frame.ticks, now_ns);

    struct ittg_long_frame hitch;
    if (ittg_on_hitch_check_edge(&frame, key, &hitch)) {
        ittg_on_hitch_keep(hitch.begin_ns, hitch.end_ns);
        frame.ticks = hitch.begin_ticks;
        frame.edge = ITTG_FRAME_BEGIN_REPEATED;
        /* If the record goes into a new chunk, that slot must be kept too. */
        uint32_t chunks = ittg_thread_self()->stream.sequence;
        ittg_thread_put(record, 0, 0);
        if (ittg_thread_self()->stream.sequence != chunks)
            ittg_on_hitch_keep(hitch.begin_ns, hitch.end_ns);
    }
}

void ittg_emit_window_change(uint32_t series, bool is_open)
{
    struct ittg_frame_edge_record change = {
        ittg_clock_ticks(), series, is_open ? ITTG_FRAME_WINDOW_REOPENED : ITTG_FRAME_WINDOW_CLOSED,
        (uint16_t)ittg_run_pause_count()};

    ittg_thread_put_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_FRAME_EDGE, change), 0, 0);
    ittg_frame_deadline_note(series, change.edge, false, ittg_monotonic_ns(),
                             ittg_thread_self()->stream.tid);
}

void ittg_emit_frame_edge(uint32_t series, enum ittg_frame_edge edge,
                          const struct ittg_frame_key *key)
{
    put_frame_edge(series, edge, key, (struct ittg_presentation_record){0});
}

void ittg_emit_present(uint32_t series, struct ittg_presentation_record presentation)
{
    put_frame_edge(series, ITTG_FRAME_NEXT, NULL, presentation);
}

void ittg_emit_whole_frame(uint32_t series, uint64_t begin_ns, uint64_t end_ns)
{
    struct ittg_whole_frame_record frame = {
        .begin_ns = begin_ns, .end_ns = end_ns, .series = series, .pauses = ittg_run_pause_count()};
    if (ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_WHOLE_FRAME, frame), 2, 0)) {
        count_frame(series);
        uint64_t now_ns = ittg_monotonic_ns();
        ittg_frame_deadline_note(series, ITTG_FRAME_NEXT, false, now_ns,
                                 ittg_thread_self()->stream.tid);
        ittg_thread_times_note(ittg_clock_ticks(), now_ns);
        ittg_on_hitch_keep(begin_ns, end_ns);
    }
}

void ittg_emit_submit(uint32_t track, uint32_t number)
{
    struct ittg_submit_record submit = {track, number};
    if (ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_SUBMIT, submit), 0, 0))
        ittg_background_note_submit();
}

void ittg_emit_submit_target(uint32_t series)
{
    struct ittg_submit_target_record target = {series};
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_SUBMIT_TARGET, target), 0, 0);
}

void ittg_emit_command_counts(uint32_t draws, uint32_t dispatches, uint64_t stamp_ticks)
{
    struct ittg_command_counts_record counts = {draws, dispatches};
    struct ittg_stamp_cost_record cost = {stamp_ticks};
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_COMMAND_COUNTS, counts), 0, 0);
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_STAMP_COST, cost), 0, 0);
}

void ittg_emit_record(const struct ittg_record *record)
{
    ittg_thread_put(record, 0, 0);
}

void ittg_emit_gpu_wait(const struct ittg_gpu_wait_record *wait)
{
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_GPU_WAIT, *wait), 0, 0);
}

void ittg_emit_queue_wait(const struct ittg_queue_wait_record *wait)
{
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_QUEUE_WAIT, *wait), 0, 0);
}

void ittg_emit_draws(const struct ittg_work_record *work, const struct ittg_draw_facts *draws,
                     size_t count)
{
    struct ittg_draws_record fields = {work->track, work->number};
    ittg_thread_put_even_if_paused(
        ITTG_RECORD_OF(ITTG_RECORD_DRAWS, fields, {draws, count * sizeof(*draws)}), 0, 0);
}

void ittg_emit_work(const struct ittg_work_record *work, const struct ittg_work_span *spans,
                    size_t span_count)
{
    while (span_count) {
        size_t count = MIN(span_count, MAX_SPANS_PER_RECORD);
        ittg_thread_put_even_if_paused(
            ITTG_RECORD_OF(ITTG_RECORD_WORK, *work, {spans, count * sizeof(*spans)}), 2 * count,
            work->seen_ticks);
        spans += count;
        span_count -= count;
    }
}
