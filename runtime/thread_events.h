/* How events get into the calling thread's stream. The hot path, which is inline here, is a clock
 * read, a few compares and stores, and no lock, atomic read-modify-write or call. The slow paths
 * deal with a full chunk, a long silence and a pause. */
#ifndef ITTG_RUNTIME_THREAD_EVENTS_H
#define ITTG_RUNTIME_THREAD_EVENTS_H

#include "runtime/clock.h"
#include "runtime/thread.h"

#define ITTG_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* These are the slow paths. Those without `now` read the clock themselves. */
void ittg_thread_begin_at(uint32_t name, uint32_t owner, uint64_t now);
void ittg_thread_begin_slowly(uint32_t name, uint32_t owner);
void ittg_thread_end_at(uint64_t now);
void ittg_thread_end_slowly(void);

static inline bool ittg_thread_is_hot(const struct ittg_thread *thread)
{
    return ITTG_LIKELY((uintptr_t)thread->stream.writer.next <
                       (uintptr_t)__atomic_load_n(&thread->hot_end, __ATOMIC_RELAXED));
}

static inline bool ittg_thread_name_is_short(uint32_t name)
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

/* While this holds, a begin is only pushed, with no time and ITTG_CUT_BY_PAUSE, and an end is only
 * popped. */
static inline bool ittg_thread_is_still_paused(const struct ittg_thread *thread)
{
    return ITTG_LIKELY(thread->paused_word) &&
           ITTG_LIKELY(__atomic_load_n(thread->paused_word, __ATOMIC_RELAXED) == thread->control);
}

/* The thread must be the calling one and hot, and the name must be short. */
static inline void ittg_thread_begin_hot(struct ittg_thread *thread, uint32_t name, uint32_t owner)
{
    uint32_t *next = thread->stream.writer.next;
    uint64_t now = ittg_clock_cycles(), delta = now - thread->last_ticks;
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

/* `owner` is any number below ITTG_CUT_BY_PAUSE by which a producer will know its own span. */
static inline void ittg_thread_begin_owned(uint32_t name, uint32_t owner)
{
    struct ittg_thread *thread = ittg_thread_self();
    if (ITTG_LIKELY(ittg_thread_name_is_short(name)) && ittg_thread_is_hot(thread))
        ittg_thread_begin_hot(thread, name, owner);
    else
        ittg_thread_begin_slowly(name, owner);
}

static inline void ittg_thread_begin(uint32_t name)
{
    ittg_thread_begin_owned(name, 0);
}

/* The thread must be the calling one and hot, and have a span open. */
static inline void ittg_thread_end_hot(struct ittg_thread *thread)
{
    /* A longer delta would fit, but the slow path must get its chance to write a clock pair. While
     * events come this fast, the chunks' own pairs are enough. */
    uint64_t now = ittg_clock_cycles(), delta = now - thread->last_ticks;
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
    struct ittg_thread *thread = ittg_thread_self();
    if (ittg_thread_is_hot(thread) && ITTG_LIKELY(thread->depth))
        ittg_thread_end_hot(thread);
    else
        ittg_thread_end_slowly();
}

/* Returns false too if a pause has cut the span. */
static inline bool ittg_thread_newest_is_owned_by(const struct ittg_thread *thread, uint32_t owner)
{
    size_t level = thread->depth - 1;
    return ITTG_LIKELY(level < ITTG_MAX_LISTED_SPANS) &&
           ITTG_LIKELY(thread->owners[level] == owner);
}

/* Gives up the spans above the first `depth`, which stay open in the capture. */
void ittg_thread_abandon(uint32_t depth);

/* A producer that must see each event calls this. The calling thread is never hot again. */
void ittg_thread_stay_cold(void);

/* All threads share one flag, so that it holds in a forked child too. */
extern __attribute__((visibility("hidden"))) bool ittg_thread_all_cold;

static inline bool ittg_thread_all_are_cold(void)
{
    return __atomic_load_n(&ittg_thread_all_cold, __ATOMIC_RELAXED);
}

/* Returns false if the record was dropped. If it cannot be written, `events` are counted as lost; a
 * pause loses nothing. `now` is the time in ticks, or zero if the caller has not read it. */
bool ittg_thread_put(const struct ittg_record *record, uint64_t events, uint64_t now);
void ittg_thread_put_even_if_paused(const struct ittg_record *record, uint64_t events,
                                    uint64_t now);

#endif
