/*
 * Issues one context's timestamp queries, and hands their results and the marks between them to
 * runtime/gpu_timing.h. It never waits for the GPU. Timestamps are the only kind of query that may
 * be issued while the program's own queries are active.
 *
 * The context must be current on the calling thread, and not between glBegin and glEnd.
 */
#ifndef ITTG_HOOKS_TIMESTAMPS_H
#define ITTG_HOOKS_TIMESTAMPS_H

#include "capture/format.h"
#include "hooks/queries.h"
#include "runtime/gpu_clock_sync.h"
#include "runtime/gpu_timing.h"

/* GL itself promises a depth of only 64. */
#define ITTG_GL_MAX_GROUPS ITTG_GPU_MAX_OPEN_SPANS

struct ittg_gl_submission {
    struct ittg_work_record work;
    uint32_t first_mark;
};

struct ittg_gl_timestamps {
    struct ittg_gl_driver driver;
    struct ittg_gpu_clock_sync clock;
    struct ittg_gl_queries queries;
    bool must_report_disjoint; /* We read and so cleared the flag, which the program has yet to see.
                                */
    uint32_t
        invalid_queries; /* This many of the oldest queries in flight have worthless results. */
    uint64_t due_ns;     /* Until then, ittg_gl_timestamps_collect_if_due does nothing. */

    bool measures_cost; /* The CPU time that stamps take is then added up. */
    uint64_t cost_ticks;

    /* These tell what has happened since the last stamp. */
    bool flushed;           /* It was flushed, so the GPU may be waiting for what follows. */
    bool computing;         /* A driver that computes apart was given a dispatch. */
    uint64_t blocked_ticks; /* A driver that holds work kept the thread waiting this long. */
    struct ittg_gl_moment {
        uint64_t ticks, ns, cpu_ns;
    } call_begin;

    /* These have not been collected. The last mark is always a stamp. */
    ittg_gpu_marks marks;
    ITTG_VECTOR(struct ittg_gl_submission) submissions;
    uint32_t ended_count; /* It is one less than their count while the last is open. */
    struct ittg_gpu_timing timing;
};

/* Starts the clock. If the context has no timer queries, `clock.id` stays zero. */
void ittg_gl_timestamps_start(struct ittg_gl_timestamps *stamps, enum ittg_gl_system system);

/* Makes no GL call, and so suits any thread. */
void ittg_gl_timestamps_finish(struct ittg_gl_timestamps *stamps);

/* Ask this before any span begins. Enough room is held back to end all that are open. */
bool ittg_gl_timestamps_have_room(struct ittg_gl_timestamps *stamps);

/* Issues the opening stamp, and begins the submission's span. */
void ittg_gl_timestamps_begin_submission(struct ittg_gl_timestamps *stamps, uint32_t track,
                                         uint32_t number);

/* `after_work` is false if the context has had no command since the last stamp. */
void ittg_gl_timestamps_issue(struct ittg_gl_timestamps *stamps, bool after_work);

/* These go around a call in which a driver that holds work may keep the thread waiting for it. The
 * second is true if that was for long enough to need a stamp of its own. */
void ittg_gl_timestamps_before_blocking(struct ittg_gl_timestamps *stamps);
bool ittg_gl_timestamps_after_blocking(struct ittg_gl_timestamps *stamps);

/* Stands in for a stamp that is needed but illegal. The spans that take its time count as lost. */
void ittg_gl_timestamps_miss(struct ittg_gl_timestamps *stamps);

/* These happen at the time of the latest stamp. Ending a submission's span ends the submission. */
void ittg_gl_timestamps_begin_span(struct ittg_gl_timestamps *stamps, enum ittg_gpu_span_kind kind);
void ittg_gl_timestamps_end_span(struct ittg_gl_timestamps *stamps, enum ittg_gpu_span_kind kind,
                                 uint32_t name);
void ittg_gl_timestamps_end_draw(struct ittg_gl_timestamps *stamps, uint32_t name,
                                 const struct ittg_draw_facts *facts);

/* These write the spans of the submissions that have finished, up to the one numbered `last`. If
 * none of those is waiting they make no GL call, since some drivers flush when asked. */
void ittg_gl_timestamps_collect(struct ittg_gl_timestamps *stamps, uint32_t last);
void ittg_gl_timestamps_collect_if_due(struct ittg_gl_timestamps *stamps, uint32_t last);

/* Reading the disjoint flag clears it, so we and the program each pass on what the other missed.
 * Returns true if the program must be told of one that we read. */
bool ittg_gl_timestamps_share_disjoint(struct ittg_gl_timestamps *stamps, bool seen_by_program);

#endif
