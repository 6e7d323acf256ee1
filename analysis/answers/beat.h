/* Whether vsync or a limiter holds frames to a beat. Verdicts and replay both ask here, and
 * docs/answers.md gives the rules. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_BEAT_H
#define ITTG_ANALYSIS_ANSWERS_BEAT_H

#include "analysis/timeline.h"

struct ittg_beat_frame {
    int64_t period_ns;
    int64_t slack_ns;    /* The part of that in waits that no thread's or GPU's work explains. */
    int64_t display_ns;  /* The part of the slack that is known to be the display's. */
    int64_t gpu_sure_ns; /* Or ITTG_NO_TIME. */
};

/* Whether it has more than a trace of it. */
bool ittg_beat_frame_has_slack(const struct ittg_beat_frame *frame);

enum ittg_beat_kind {
    ITTG_BEAT_NONE,
    /* The frames are steady, but so is their work. A sleep of fixed length would look the same. */
    ITTG_BEAT_UNTRIED,
    ITTG_BEAT_KEPT,
};

struct ittg_beat {
    enum ittg_beat_kind kind;
    double period_ns; /* These two are zero if there is none. */
    double spread_ns;
    bool gpu_is_full;
};

/* Takes frames that follow one another, and how they were shown. */
struct ittg_beat ittg_beat_find(const struct ittg_beat_frame *frames, size_t count,
                                struct ittg_presentation_record shown);

/* A governor keeps a paced GPU up to 95% busy, so only more than that shows it to be the limit. */
static inline bool ittg_gpu_is_full(double busy_ns, double length_ns)
{
    return busy_ns >= 0.97 * length_ns;
}

static inline bool ittg_vsync_is_on(struct ittg_presentation_record shown)
{
    return shown.mode == ITTG_PRESENT_FIFO || shown.mode == ITTG_PRESENT_FIFO_RELAXED;
}

static inline bool ittg_vsync_is_off(struct ittg_presentation_record shown)
{
    return shown.mode == ITTG_PRESENT_IMMEDIATE || shown.mode == ITTG_PRESENT_MAILBOX;
}

#endif
