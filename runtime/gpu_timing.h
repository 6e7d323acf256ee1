/*
 * Turns the marks and timestamps of one GPU queue into spans in the capture, for any graphics API.
 *
 * To time an API, a producer:
 *  1. Starts a clock for each device (runtime/gpu_clock_sync.h), and defines each queue's track.
 *  2. Lists marks in the order of the GPU's work: where spans begin and end, and a stamp wherever
 *     it has told the GPU to write a timestamp. A stamp's slot is the producer's own number for it.
 *  3. Calls ittg_emit_submit as it submits that work.
 *  4. Calls ittg_gpu_timing_add_submission once it finds the work finished, in the order of
 *     submission. It never waits for the GPU.
 *
 * A mark takes its time from the next stamp in its submission, or from the last if none follows.
 * Marks with no work between them can thus share a stamp, or wait for a place where one is legal.
 *
 * A span that lacks a time is left out. It counts as two lost events if a stamp could not be read,
 * or if its begin was forgotten. It does not count if a stamp was never asked for: the producer
 * then explains that in a note, or counts the loss itself.
 *
 * Nothing here takes a lock. One thread at a time may use a queue's state.
 */
#ifndef ITTG_RUNTIME_GPU_TIMING_H
#define ITTG_RUNTIME_GPU_TIMING_H

#include "capture/format.h"
#include "runtime/clock.h"
#include "util/vector.h"

/* The slot of a stamp that was never asked for. The marks that take its time have none. */
#define ITTG_GPU_NO_SLOT UINT32_MAX

/* Past this depth the outermost begin is forgotten, so labels that never end do no harm. */
#define ITTG_GPU_MAX_OPEN_SPANS 128u

enum ittg_gpu_mark_kind {
    ITTG_GPU_MARK_STAMP,
    ITTG_GPU_MARK_NEXT, /* The marks after it are of a submission `step` numbers further on. */
    ITTG_GPU_MARK_BEGIN,
    ITTG_GPU_MARK_END,   /* It ends the innermost open span of its kind, if there is one. */
    ITTG_GPU_MARK_POINT, /* It is a span of no length. */
    ITTG_GPU_MARK_GAP,   /* Untimed work ran here, after the submission's last stamp. */
    ITTG_GPU_MARK_FACT,  /* Only ittg_gpu_marks_end_draw makes these. */
};

/* Spans of one kind nest. Those of different kinds may overlap in any way. */
enum ittg_gpu_span_kind {
    ITTG_GPU_SPAN_SUBMIT,
    ITTG_GPU_SPAN_BUFFER,
    ITTG_GPU_SPAN_PASS,
    ITTG_GPU_SPAN_LABEL,
    ITTG_GPU_SPAN_QUEUE_LABEL,
    ITTG_GPU_SPAN_COMMAND,
    ITTG_GPU_SPAN_KINDS,
};

struct ittg_gpu_mark {
    uint8_t kind, span_kind;
    uint16_t
        slot_count; /* It is the producer's, if a stamp fills several. A fact has its unit here. */
    union {
        uint32_t slot; /* A stamp has this. */
        uint32_t step;
        uint32_t fact;
        uint32_t name; /* An end's name, unless it is zero, replaces that of its begin. */
    };
};

typedef ITTG_VECTOR(struct ittg_gpu_mark) ittg_gpu_marks;

#define ITTG_GPU_STAMP(number) ((struct ittg_gpu_mark){ITTG_GPU_MARK_STAMP, 0, 1, {number}})
#define ITTG_GPU_BEGIN(span, name) ((struct ittg_gpu_mark){ITTG_GPU_MARK_BEGIN, span, 0, {name}})
#define ITTG_GPU_END(span, name) ((struct ittg_gpu_mark){ITTG_GPU_MARK_END, span, 0, {name}})
#define ITTG_GPU_POINT(name) ((struct ittg_gpu_mark){ITTG_GPU_MARK_POINT, 0, 0, {name}})

/* The end of a draw or a dispatch takes this many marks, which must stay together. */
#define ITTG_GPU_FACT_MARKS 4u
#define ITTG_GPU_DRAW_END_MARKS (ITTG_GPU_FACT_MARKS + 1)

/* Adds them. `name` is as for any end. The list must have room. */
static inline void ittg_gpu_marks_end_draw(ittg_gpu_marks *marks, uint32_t name,
                                           const struct ittg_draw_facts *facts)
{
    const uint32_t words[] = {facts->pipeline, facts->call, facts->count, facts->instances};
    for (uint32_t i = 0; i < ITTG_GPU_FACT_MARKS; i++)
        marks->items[marks->count++] =
            (struct ittg_gpu_mark){ITTG_GPU_MARK_FACT, 0, facts->unit, {words[i]}};
    marks->items[marks->count++] = ITTG_GPU_END(ITTG_GPU_SPAN_COMMAND, name);
}

/* The counts of a draw or a dispatch. Its other facts are left zero. */
static inline struct ittg_draw_facts ittg_gpu_draw_size(enum ittg_draw_unit unit, uint64_t count,
                                                        uint32_t instances)
{
    return (struct ittg_draw_facts){.count = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX,
                                    .instances = instances,
                                    .unit = unit};
}

static inline struct ittg_draw_facts ittg_gpu_grid_size(enum ittg_draw_unit unit, uint32_t x,
                                                        uint32_t y, uint32_t z)
{
    return ittg_gpu_draw_size(unit,
                              (uint64_t)ittg_gpu_draw_size(unit, (uint64_t)x * y, 1).count * z, 1);
}

/* For adding up the cost of stamps. The clock may step back when a thread changes core. */
static inline uint64_t ittg_gpu_ticks_since(uint64_t ticks)
{
    uint64_t now = ittg_clock_now();
    return now > ticks ? now - ticks : 0;
}

/* The same for one stamp. One that takes over some 50 µs has waited for a core, or on a software
 * driver for the drawing before it, and that time is no cost of ours. */
static inline uint64_t ittg_gpu_stamp_ticks_since(uint64_t ticks)
{
    const uint64_t most = 1u << 17, passed = ittg_gpu_ticks_since(ticks);
    return passed < most ? passed : most;
}

/* Adds a mark that shares the stamp with which the list ends. The list must have room for it. */
static inline void ittg_gpu_marks_share_stamp(ittg_gpu_marks *marks, struct ittg_gpu_mark mark)
{
    struct ittg_gpu_mark *end = &marks->items[marks->count++];
    end[0] = end[-1];
    end[-1] = mark;
}

/* One queue's state. Zero is a queue that has run nothing, and there is nothing to free. */
struct ittg_gpu_timing {
    struct ittg_work_record work; /* The latest submission. */
    struct ittg_gpu_span_edge {
        uint64_t ticks;
        uint32_t name;
        enum {
            ITTG_GPU_TIME_UNASKED,
            ITTG_GPU_TIME_LOST,
            ITTG_GPU_TIME_KNOWN
        } state;
    } last_stamp;
    uint32_t issue; /* A reader sets it, if it knows when its stamp was issued. */
    struct ittg_gpu_open_spans {
        uint32_t depth, remembered;
        struct ittg_gpu_span_edge begins[ITTG_GPU_MAX_OPEN_SPANS]; /* A ring, indexed by depth. */
    } open[ITTG_GPU_SPAN_KINDS];
};

/* Is called once for each stamp that has a slot, in order. False if the timestamp is missing. */
typedef bool ittg_gpu_stamp_reader(void *source, uint32_t slot, uint64_t *ticks);

/* Writes the spans that end in a finished submission. They may have begun in an earlier one. */
void ittg_gpu_timing_add_submission(struct ittg_gpu_timing *timing,
                                    const struct ittg_work_record *work,
                                    const struct ittg_gpu_mark *marks, uint32_t count,
                                    ittg_gpu_stamp_reader *read, void *source);

/* For a mark, other than a stamp, that belongs at the end of the submission that was added last. */
void ittg_gpu_timing_add_late_mark(struct ittg_gpu_timing *timing, struct ittg_gpu_mark mark);

/* For when the GPU's clock has jumped. The spans that are open are counted as lost as they end. */
void ittg_gpu_timing_lose_open_spans(struct ittg_gpu_timing *timing);

#endif
