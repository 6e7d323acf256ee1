/* What a frozen program was doing: where each thread was, who waited for whom, and what the GPU had
 * not finished. docs/freezes.md gives the rules. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_FREEZE_H
#define ITTG_ANALYSIS_ANSWERS_FREEZE_H

#include "analysis/answers/cause.h"

enum ittg_frozen_state {
    ITTG_FROZEN_UNKNOWN,
    ITTG_FROZEN_RUNNING,
    ITTG_FROZEN_BLOCKED,
    ITTG_FROZEN_POLLING, /* It was mostly asleep, but woke again and again. */
};

struct ittg_frozen_thread {
    uint32_t actor;
    enum ittg_frozen_state state;
    enum ittg_wait_kind kind; /* ITTG_WAIT_KINDS unless it is known to have waited. */
    const char *object;       /* These two may be NULL. They last as long as the timeline. */
    const char *call;         /* The API call in which it waited for the GPU or the display. */
    int64_t since_ns;         /* When its last wait began, if it was blocked; else ITTG_NO_TIME. */
    struct ittg_place span;   /* The innermost that was open; or ITTG_NOWHERE. */
    uint32_t stack;           /* Both into the profile's frames, or ITTG_NO_INDEX. */
    uint32_t function;        /* The one of that stack that is fit to name. */
    uint32_t holder_tid;      /* The thread that it waited for; or zero. */
    uint32_t holder;          /* That one's place in `threads`; ITTG_NO_INDEX if it was gone. */
    bool is_deadlocked;       /* It is in a circle of those. */
};

/* The submissions of one queue that were never seen to finish. */
struct ittg_pending_work {
    uint32_t oldest; /* Into submits. */
    uint32_t count;
};

struct ittg_freeze {
    const struct ittg_timeline *timeline;
    const struct ittg_series *series;
    const struct ittg_frame *frame;
    /* Of struct ittg_frozen_thread. The frame's comes first, and then each one's holder. */
    GArray *threads;
    /* The chain of holders from the frame's thread; or else one that ends in a deadlock or at the
     * GPU, or the only thread that ran. Nothing on record ties those to the frame's thread. */
    guint first_suspect, suspect_end;
    GArray *pending; /* Of struct ittg_pending_work, the oldest first. */
};

/* The series must have an unfinished frame. Clear the result before the timeline is freed. */
struct ittg_freeze ittg_freeze_of(const struct ittg_timeline *timeline,
                                  const struct ittg_series *series);
void ittg_freeze_clear(struct ittg_freeze *freeze);

static inline struct ittg_frozen_thread *ittg_freeze_thread(const struct ittg_freeze *freeze,
                                                            guint index)
{
    return &g_array_index(freeze->threads, struct ittg_frozen_thread, index);
}

/* The last of the suspects. */
const struct ittg_frozen_thread *ittg_freeze_culprit(const struct ittg_freeze *freeze);

/* Where a thread was, as the cause of a hitch. Its length is that of the frame. */
struct ittg_cause ittg_freeze_cause(const struct ittg_freeze *freeze,
                                    const struct ittg_frozen_thread *thread);

/* "running", "blocked" or "polling"; NULL if it is unknown. */
const char *ittg_frozen_state_name(enum ittg_frozen_state state);

#endif
