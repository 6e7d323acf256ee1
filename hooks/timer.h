/*
 * Times spans of one context's GPU work, and never waits for the GPU.
 *
 * Stamps, begins and ends go into one list, in order. A begin or an end takes the time of the last
 * stamp before it, so several may share one. Once a submission's last stamp has a result, the list
 * is read up to there and the spans are written. Only timestamp queries are used, since those may
 * be issued while the program's own queries are active.
 *
 * The context must be current on the calling thread, and not between glBegin and glEnd.
 */
#ifndef ITTG_HOOKS_TIMER_H
#define ITTG_HOOKS_TIMER_H

#include "capture/format.h"
#include "hooks/clock.h"
#include "hooks/queries.h"

/* GL itself promises only 64. */
#define ITTG_GL_MAX_GROUPS 128u

/* A lane holds one open span at a time. */
enum ittg_gl_lane {
    ITTG_GL_SUBMISSION_LANE,
    ITTG_GL_PASS_LANE,
    ITTG_GL_COMMAND_LANE,
    ITTG_GL_FIRST_GROUP_LANE,
    ITTG_GL_LANE_COUNT = ITTG_GL_FIRST_GROUP_LANE + ITTG_GL_MAX_GROUPS,
};

struct ittg_gl_timer {
    struct ittg_gl_driver driver;
    struct ittg_gl_clock clock;
    struct ittg_gl_queries queries;
    bool owes_disjoint; /* We read and so cleared the flag, which the program has yet to see. */

    struct ittg_gl_mark *marks;
    uint32_t mark_count, mark_capacity;
    bool open[ITTG_GL_LANE_COUNT]; /* As of the end of the list. */

    /* As of the start of the list. */
    struct ittg_work_record work;
    uint64_t latest_ticks;
    uint64_t begin_ticks[ITTG_GL_LANE_COUNT];
};

/* Defines the clock, if the context has a timer; clock.id tells. */
void ittg_gl_timer_start(struct ittg_gl_timer *timer, enum ittg_gl_system system);

/* Whether spans may begin. Enough is held back to end all that are open. */
bool ittg_gl_timer_has_room(struct ittg_gl_timer *timer);

void ittg_gl_timer_stamp(struct ittg_gl_timer *timer);

/* For where a stamp is needed and illegal. The spans that depend on it are counted as lost. */
void ittg_gl_timer_skip_stamp(struct ittg_gl_timer *timer);

/* Takes the opening stamp itself. */
void ittg_gl_timer_begin_submission(struct ittg_gl_timer *timer, uint32_t number);
void ittg_gl_timer_begin(struct ittg_gl_timer *timer, enum ittg_gl_lane lane);

/* The lane must be open. */
void ittg_gl_timer_end(struct ittg_gl_timer *timer, enum ittg_gl_lane lane, uint32_t name);

/* Writes the spans of the submissions that have finished, up to the one numbered `last`. If none of
 * those is waiting, it makes no GL call. Some drivers flush when asked. */
void ittg_gl_timer_collect(struct ittg_gl_timer *timer, uint32_t last);

/* Voids the stamps in flight, since the GPU's clock has been upset. */
void ittg_gl_timer_distrust(struct ittg_gl_timer *timer);

/* Makes no GL call, and so suits any thread. */
void ittg_gl_timer_finish(struct ittg_gl_timer *timer);

#endif
