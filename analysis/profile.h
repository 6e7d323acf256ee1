/* What was seen of threads from outside: samples, states, waits and wakes. It is the timeline's,
 * and never changes. */
#ifndef ITTG_ANALYSIS_PROFILE_H
#define ITTG_ANALYSIS_PROFILE_H

#include "analysis/timeline.h"

struct ittg_source_position {
    const char *file; /* NULL if it is not known. */
    uint32_t line;    /* Zero if it is not known. */
};

/* One frame of a stack. Equal stacks share their frames, and a caller comes before its callees. */
struct ittg_stack_frame {
    uint32_t caller;   /* Into frames; ITTG_NO_INDEX for the outermost that was found. */
    uint32_t function; /* Into names. Its domain is the module's file name. */
    struct ittg_source_position position; /* Of the instruction. */
    bool is_inlined;
};

struct ittg_stack_sample {
    int64_t time_ns;
    uint32_t weight_ns; /* The CPU time that it stands for. */
    uint32_t frame;     /* The innermost. */
};

struct ittg_state_interval {
    int64_t begin_ns;
    int64_t end_ns;
    enum ittg_thread_state state;
};

/* As struct ittg_wait_record. graph/wait_graph.h says what ended it. */
struct ittg_recorded_wait {
    int64_t begin_ns;
    int64_t end_ns;
    uint64_t object;
    uint64_t relocked; /* The key of a condition's lock; or zero. */
    uint32_t frame;    /* The innermost of its stack; or ITTG_NO_INDEX. */
    uint32_t name;     /* Into names; or ITTG_NO_INDEX. */
    enum ittg_wait_kind kind;
    uint32_t flags;
};

struct ittg_recorded_wake {
    int64_t ns;
    uint64_t object;
    uint32_t thread; /* Into the profile's threads. */
    uint32_t flags;
};

/* A thread that the sampler saw, whether or not it recorded anything itself. */
struct ittg_sampled_thread {
    uint32_t process; /* Into processes. */
    uint32_t tid;
    const char *name;
    bool has_track;
    struct ittg_stack_sample *samples; /* In time order. */
    size_t sample_count;
    /* In time order, with no overlap. Between them, and with the timer, the state is not known. */
    struct ittg_state_interval *states;
    size_t state_count;
    struct ittg_recorded_wait *waits; /* By their begins. They may overlap. */
    size_t wait_count;
    struct ittg_thread_times *totals; /* In time order. */
    size_t totals_count;
    /* The last look at it in a freeze; its `end_ns` is zero if there was none. If the thread was
     * blocked, this has ITTG_WAIT_UNFINISHED and is among its waits too. */
    struct ittg_recorded_wait glimpse;
    uint32_t holder_tid; /* As in struct ittg_glimpse_record. */
};

struct ittg_profile {
    struct ittg_sampled_thread *threads;
    uint32_t thread_count;
    struct ittg_stack_frame *frames;
    uint32_t frame_count;
    uint32_t *thread_of_track;                /* Into threads, or ITTG_NO_INDEX. */
    struct ittg_source_position *definitions; /* Of functions, by name; `definition_count` long. */
    uint32_t definition_count;
    struct ittg_recorded_wake *wakes; /* In no order. */
    size_t wake_count;
    uint32_t sampling_flags; /* Of enum ittg_sampling_flags. */
};

/* Where the function with this name begins. */
struct ittg_source_position ittg_profile_function_position(const struct ittg_timeline *timeline,
                                                           uint32_t name);

/* The sampler's view of a thread's track; NULL if it has none. */
const struct ittg_sampled_thread *ittg_profile_thread_of(const struct ittg_timeline *timeline,
                                                         uint32_t track);

/* The first sample at or after the time; `sample_count` if there is none. */
size_t ittg_profile_find_sample(const struct ittg_sampled_thread *thread, int64_t time_ns);

/* A sample stands for its weight of time before it, but for none before the previous one. */
int64_t ittg_profile_sample_begin_ns(const struct ittg_sampled_thread *thread, size_t index);

/* The frames of a stack, from the outermost. Returns how many there are. */
uint32_t ittg_profile_stack(const struct ittg_profile *profile, uint32_t innermost,
                            uint32_t frames[ITTG_MAX_SAMPLE_DEPTH]);

/* A new array: by thread, the most that this returns for any of its samples. */
uint32_t *ittg_profile_deepest_stacks(const struct ittg_profile *profile);

/* The first interval that ends after the time; `state_count` if there is none. */
size_t ittg_profile_find_state(const struct ittg_sampled_thread *thread, int64_t time_ns);

struct ittg_state_times {
    int64_t ns[ITTG_STATE_COUNT];
    uint64_t entries[ITTG_STATE_COUNT]; /* How many intervals of each began in that time. */
    int64_t known_ns;                   /* The sum of `ns`. Zero if nothing was measured. */
};

/* How a thread spent a stretch of time. `thread` may be NULL. */
struct ittg_state_times ittg_profile_state_times(const struct ittg_sampled_thread *thread,
                                                 int64_t begin_ns, int64_t end_ns);

void ittg_profile_free(struct ittg_profile *profile);

#endif
