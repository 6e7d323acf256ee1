/*
 * A thread's own stream, and the hot path into it: a clock read, a few compares and stores, and no
 * lock, atomic read-modify-write or call. Everything here acts on the calling thread.
 */
#ifndef ITTG_RUNTIME_THREAD_H
#define ITTG_RUNTIME_THREAD_H

#include "runtime/clock.h"
#include "runtime/stream.h"

#define ITTG_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ITTG_SYSTEM_NAME_SIZE 16
#define ITTG_GIVEN_NAME_SIZE 64
#define ITTG_CUT_BIT (1u << 31)

/* All zero in a forked child. Other threads may clear `hot_end`, and touch nothing else. */
struct ittg_thread {
    uint64_t last_ticks; /* What the next delta counts from. */
    uint32_t *hot_end;   /* Within the chunk; or NULL, which closes the hot path. */
    uint32_t depth;
    uint32_t control; /* The header's word, as this thread last acted on it. */
    /* That word, while it says paused and no --delay or --duration can end that; else NULL. */
    const uint32_t *paused_by;
    struct ittg_stream stream;
    /* The open spans, for the next chunk's header. As three arrays they need no address sums. */
    uint64_t begin_ticks[ITTG_MAX_LISTED_SPANS];
    uint32_t names[ITTG_MAX_LISTED_SPANS];
    uint32_t owners[ITTG_MAX_LISTED_SPANS]; /* As their producer gave them, with ITTG_CUT_BIT. */
    uint64_t chores_ticks;                  /* When they are next due. */
    bool wrote_paused;
    /* In slow paths, since the program's code does not know that it calls us. */
    bool holds_signals;
    char system_name[ITTG_SYSTEM_NAME_SIZE];
    char given_name[ITTG_GIVEN_NAME_SIZE]; /* The program's, cut short. */
    uint64_t settled_ticks; /* In a ring, when its names become lasting; zero once they are. */
    unsigned exit_rounds;
    struct ittg_thread *next_free;
    struct ittg_thread *next_of_all;
    struct ittg_open_span listed[ITTG_MAX_LISTED_SPANS]; /* Scratch: the stack may be small. */
};

/* Stands in for a thread with no stream. It has no room. */
extern __attribute__((visibility("hidden"))) struct ittg_thread ittg_unattached_thread;

/*
 * From that stand-in, so that it starts as zero, as all our thread-locals must: glibc misses the
 * initial values in a thread that is being created while another loads the library. Initial-exec is
 * one load, and glibc keeps far more than our few bytes of it for libraries that are loaded late.
 */
extern __thread uintptr_t ittg_self_offset
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Never NULL. */
static inline struct ittg_thread *ittg_self(void)
{
    return (struct ittg_thread *)((uintptr_t)&ittg_unattached_thread + ittg_self_offset);
}

static inline void ittg_set_self(struct ittg_thread *thread)
{
    ittg_self_offset = (uintptr_t)thread - (uintptr_t)&ittg_unattached_thread;
}

/* For all but the commonest events. The second of each pair reads the clock itself. */
void ittg_thread_begin_at(uint32_t name, uint32_t owner, uint64_t now);
void ittg_thread_begin_slowly(uint32_t name, uint32_t owner);
void ittg_thread_end_at(uint64_t now);
void ittg_thread_end_slowly(void);

static inline bool ittg_thread_is_hot(const struct ittg_thread *thread)
{
    return ITTG_LIKELY((uintptr_t)thread->stream.writer.next <
                       (uintptr_t)__atomic_load_n(&thread->hot_end, __ATOMIC_RELAXED));
}

static inline bool ittg_name_is_short(uint32_t name)
{
    return name < 1 << ITTG_SHORT_NAME_BITS;
}

static inline void ittg_thread_push(struct ittg_thread *thread, uint64_t ticks, uint32_t name,
                                    uint32_t owner)
{
    size_t depth = thread->depth;
    if (ITTG_LIKELY(depth < ITTG_MAX_LISTED_SPANS)) {
        thread->begin_ticks[depth] = ticks;
        thread->names[depth] = name;
        thread->owners[depth] = owner;
    }
    thread->depth = depth + 1;
}

/* If so, a begin is only pushed, with no time and with ITTG_CUT_BIT, and an end is only popped. */
static inline bool ittg_thread_is_still_paused(const struct ittg_thread *thread)
{
    return ITTG_LIKELY(thread->paused_by) &&
           ITTG_LIKELY(__atomic_load_n(thread->paused_by, __ATOMIC_RELAXED) == thread->control);
}

/* Only for the calling thread, while it is hot, and for a short name. */
static inline void ittg_thread_begin_hot(struct ittg_thread *thread, uint32_t name, uint32_t owner)
{
    uint32_t *next = thread->stream.writer.next;
    uint64_t now = ittg_cycles(), delta = now - thread->last_ticks;
    size_t depth = thread->depth;
    if (!ITTG_LIKELY(delta < 1 << ITTG_SHORT_DELTA_BITS) ||
        !ITTG_LIKELY(depth < ITTG_MAX_LISTED_SPANS)) {
        ittg_thread_begin_at(name, owner, now);
        return;
    }
    thread->begin_ticks[depth] = thread->last_ticks = now;
    thread->names[depth] = name;
    thread->owners[depth] = owner;
    thread->depth = depth + 1;
    ittg_chunk_commit_at(&thread->stream.writer, next, ittg_short_begin_word(name, (uint32_t)delta),
                         1);
}

/* `owner` is any number below ITTG_CUT_BIT by which a producer will know its own span. */
static inline void ittg_thread_begin_owned(uint32_t name, uint32_t owner)
{
    struct ittg_thread *thread = ittg_self();
    if (ITTG_LIKELY(ittg_name_is_short(name)) && ittg_thread_is_hot(thread))
        ittg_thread_begin_hot(thread, name, owner);
    else
        ittg_thread_begin_slowly(name, owner);
}

static inline void ittg_thread_begin(uint32_t name)
{
    ittg_thread_begin_owned(name, 0);
}

/* Only for the calling thread, while it is hot and has a span open. */
static inline void ittg_thread_end_hot(struct ittg_thread *thread)
{
    /* A longer delta would fit, but is the cue for the chores. While events come this fast, the
     * chunks' own clock pairs are enough. */
    uint64_t now = ittg_cycles(), delta = now - thread->last_ticks;
    if (!ITTG_LIKELY(delta < 1 << ITTG_SHORT_DELTA_BITS)) {
        ittg_thread_end_at(now);
        return;
    }
    thread->last_ticks = now;
    thread->depth--;
    ittg_chunk_commit(&thread->stream.writer, ittg_end_word((uint32_t)delta), 1);
}

static inline void ittg_thread_end(void)
{
    struct ittg_thread *thread = ittg_self();
    if (ittg_thread_is_hot(thread) && ITTG_LIKELY(thread->depth))
        ittg_thread_end_hot(thread);
    else
        ittg_thread_end_slowly();
}

/* False too if a pause has cut it. */
static inline bool ittg_thread_newest_is_owned_by(const struct ittg_thread *thread, uint32_t owner)
{
    size_t level = thread->depth - 1;
    return ITTG_LIKELY(level < ITTG_MAX_LISTED_SPANS) &&
           ITTG_LIKELY(thread->owners[level] == owner);
}

/* Gives up the spans above the first `depth`, which stay open in the capture. */
void ittg_thread_abandon(uint32_t depth);

/* For a producer that must see each event from now on: the calling thread is never hot again. */
void ittg_thread_stay_cold(void);

/* One flag for all threads, so that it holds in a forked child too. */
extern __attribute__((visibility("hidden"))) bool ittg_threads_cold;

static inline bool ittg_threads_are_cold(void)
{
    return __atomic_load_n(&ittg_threads_cold, __ATOMIC_RELAXED);
}

/* False if it was dropped. `events` is how many to count as lost if it cannot be written; a pause
 * loses nothing. `now` is ticks, or zero. */
bool ittg_thread_put(const struct ittg_record *record, uint64_t events, uint64_t now);
void ittg_thread_put_even_if_paused(const struct ittg_record *record, uint64_t events,
                                    uint64_t now);

void ittg_thread_set_name(const char *name);

/* For a name that a thread gave itself before recording began. */
void ittg_thread_set_name_by_tid(uint32_t tid, const char *name);

#endif
