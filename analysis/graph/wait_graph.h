/*
 * Who waited for whom. Threads and GPU queues are actors, each of which either works or waits. This
 * is the only place that decides what ended a wait, so verdicts, causes, arrows, exports and replay
 * cannot contradict each other. docs/answers.md gives the rules.
 *
 * The timeline owns its graph, which never changes. Any thread may read it.
 */
#ifndef ITTG_ANALYSIS_GRAPH_WAIT_GRAPH_H
#define ITTG_ANALYSIS_GRAPH_WAIT_GRAPH_H

#include "analysis/profile.h"

/* A queue that starts later than this after it could was held up by something unknown. */
#define ITTG_LAUNCH_NS 1000000

/* Frames this brief can fall between two readings of their thread's clock. */
#define ITTG_BRIEF_FRAME_NS (3 * ITTG_THREAD_TIMES_PERIOD_NS)

enum ittg_wait_source {
    ITTG_WAIT_FROM_RECORD, /* A hook, the watcher or the sampler saw it. */
    ITTG_WAIT_FROM_SPAN,   /* An API call that waits, or a wait for an ITT object. */
    ITTG_WAIT_FROM_POLLS,
    ITTG_WAIT_FROM_QUEUE,  /* A queue had nothing that it could start. */
    ITTG_WAIT_FROM_TIMING, /* No record shows it, so its times are inferred too. */
};

/* From `woken_ns` on the actor could have gone on: it waited for a core, or finished its call. */
struct ittg_graph_wait {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t woken_ns;         /* When the waker ended it. It is the begin if there is no waker. */
    int64_t waited_before_ns; /* The length of all the actor's earlier waits. */
    uint32_t waker;           /* Into actors; ITTG_NO_INDEX if nothing that is known held it up. */
    /* The work that it waited for, even if that was finished already; or ITTG_NO_INDEX. A queue's
     * wait has the submission that it then starts. */
    uint32_t submit;
    /* Into names: the call, the ITT object or the recorded object; or ITTG_NO_INDEX. */
    uint32_t name;
    enum ittg_wait_kind kind : 8;
    enum ittg_wait_source source : 8;
    bool inferred; /* Its waker is from timing, and not from a record. */
    /* The waker only happened to be in its way, as a lock's holder is. What the waker did before
     * the wait began did not hold it up. */
    bool incidental;
    union {
        const struct ittg_recorded_wait *recorded; /* From a record. */
        const struct ittg_span *span;              /* From a span. */
    };
};

static inline bool ittg_graph_wait_starts_thread(const struct ittg_graph_wait *wait)
{
    return wait->source == ITTG_WAIT_FROM_RECORD && wait->recorded->flags & ITTG_WAIT_STARTS_THREAD;
}

/* A thread's total time in the run queue, by how long it has been outside its waits. */
struct ittg_queued_total {
    int64_t unblocked_ns;
    int64_t queued_ns;
};

struct ittg_actor {
    const char *name; /* NULL for a track that is neither a thread nor a queue. */
    uint32_t process;
    uint32_t tid;                              /* Zero for a queue. */
    const struct ittg_sampled_thread *sampled; /* Or NULL. */
    /* In order, with no overlap. Where waits nest, as a driver's do within a present, the outer one
     * counts. A queue has one before each timed submission that it starts, even with no length. */
    struct ittg_graph_wait *waits;
    size_t wait_count;
    struct ittg_queued_total *queued;
    size_t queued_count;
    int64_t last_frame_end_ns; /* ITTG_NO_TIME unless it ends frames. */
    uint32_t next_beside;      /* Links a thread's track to each track beside it, in turn. */
    bool is_hooked; /* The hooks saw waits of this thread, and so most likely all of them. */
};

/* The first actors are the timeline's tracks, at the same indexes. The sampled threads that have no
 * track follow. */
struct ittg_wait_graph {
    const struct ittg_timeline *timeline;
    struct ittg_actor *actors;
    uint32_t actor_count;
    uint32_t *actor_of_sampled; /* By the profile's threads. */
    size_t wait_count;          /* Of all actors. */
};

/* The first call makes it, in time that grows with the timeline's spans and waits. */
const struct ittg_wait_graph *ittg_wait_graph_of(const struct ittg_timeline *timeline);

static inline bool ittg_actor_has_track(const struct ittg_wait_graph *graph, uint32_t actor)
{
    return actor < graph->timeline->track_count;
}

static inline bool ittg_actor_is_queue(const struct ittg_wait_graph *graph, uint32_t actor)
{
    return ittg_actor_has_track(graph, actor) &&
           graph->timeline->tracks[actor].kind == ITTG_TRACK_GPU_QUEUE;
}

/* What a span of this name waits for; ITTG_WAIT_KINDS if it is no wait. */
enum ittg_wait_kind ittg_name_wait_kind(const struct ittg_name *name);

static inline bool ittg_name_is_wait(const struct ittg_name *name)
{
    return ittg_name_wait_kind(name) != ITTG_WAIT_KINDS;
}

/* The first wait that ends after the time; `wait_count` if there is none. */
size_t ittg_actor_find_wait(const struct ittg_actor *actor, int64_t ns);

/* How long the actor was in its waits between two times. */
int64_t ittg_actor_waited_ns(const struct ittg_actor *actor, int64_t begin_ns, int64_t end_ns);

/* How long a thread was pre-empted in a time that holds none of its waits. Zero if not known. */
int64_t ittg_actor_preempted_ns(const struct ittg_actor *actor, int64_t begin_ns, int64_t end_ns);

/* How long a thread ran or was ready to, by its totals or else by its samples. Zero for NULL. */
int64_t ittg_thread_ready_ns(const struct ittg_sampled_thread *thread, int64_t begin_ns,
                             int64_t end_ns);

/* What people call the object of a wait: its name, or a lock's address. NULL if it has neither. The
 * text is not freed. */
const char *ittg_graph_wait_object(const struct ittg_timeline *timeline,
                                   const struct ittg_graph_wait *wait);

/* Where a wait's span is; ITTG_NOWHERE if it has none. */
struct ittg_place ittg_graph_wait_place(const struct ittg_wait_graph *graph, uint32_t actor,
                                        const struct ittg_graph_wait *wait);

#endif
