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

struct ittg_thread {
    uint64_t last_ticks;   /* What the next delta counts from. */
    uint64_t chores_ticks; /* From then on, an end takes the slow path, which does the chores. */
    uint32_t depth;
    struct ittg_stream stream;
    /* For the next chunk's header. Deeper spans all land in the extra element. */
    struct ittg_open_span open[ITTG_MAX_LISTED_SPANS + 1];
    char system_name[ITTG_SYSTEM_NAME_SIZE];
    unsigned exit_rounds;
    struct ittg_thread *next_free;
};

/* Never NULL: a thread with no stream has a stand-in with no room. Initial-exec is one load, and
 * glibc keeps far more than these few bytes of it for libraries that are loaded late. */
extern __thread struct ittg_thread *ittg_self
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

void ittg_thread_begin_slowly(uint32_t name);
void ittg_thread_end_slowly(void);

static inline bool ittg_thread_try_begin(struct ittg_thread *thread, uint32_t name, uint64_t now)
{
    struct ittg_chunk_writer *writer = &thread->stream.writer;
    uint64_t delta = now - thread->last_ticks;
    if (!ITTG_LIKELY(ittg_chunk_has_room(writer, 2)))
        return false;

    if (ITTG_LIKELY(!(delta >> ITTG_SHORT_DELTA_BITS | name >> ITTG_SHORT_NAME_BITS))) {
        ittg_chunk_commit(writer, ittg_short_begin_word(name, (uint32_t)delta), 1);
    } else if (!(delta >> ITTG_DELTA_BITS)) {
        writer->next[1] = name;
        ittg_chunk_commit(writer, ittg_begin_word((uint32_t)delta), 2);
    } else {
        return false;
    }

    uint32_t depth = thread->depth++;
    struct ittg_open_span *span =
        &thread->open[depth < ITTG_MAX_LISTED_SPANS ? depth : ITTG_MAX_LISTED_SPANS];
    span->begin_ticks = thread->last_ticks = now;
    span->name = name;
    return true;
}

static inline bool ittg_thread_try_end(struct ittg_thread *thread, uint64_t now)
{
    uint64_t delta = now - thread->last_ticks;
    if (!ITTG_LIKELY(ittg_chunk_has_room(&thread->stream.writer, 1) && !(delta >> ITTG_DELTA_BITS)))
        return false;
    ittg_chunk_commit(&thread->stream.writer, ittg_end_word((uint32_t)delta), 1);
    thread->last_ticks = now;
    thread->depth -= thread->depth != 0;
    return true;
}

static inline void ittg_thread_begin(uint32_t name)
{
    if (!ITTG_LIKELY(ittg_clock_uses_cycles &&
                     ittg_thread_try_begin(ittg_self, name, ittg_cycles())))
        ittg_thread_begin_slowly(name);
}

static inline void ittg_thread_end(void)
{
    if (ITTG_LIKELY(ittg_clock_uses_cycles)) {
        uint64_t now = ittg_cycles();
        struct ittg_thread *thread = ittg_self;
        if (ITTG_LIKELY(now < thread->chores_ticks && ittg_thread_try_end(thread, now)))
            return;
    }
    ittg_thread_end_slowly();
}

/* `events` is how many to count as lost if it cannot be written. `now` is ticks, or zero. */
void ittg_thread_put(const struct ittg_record *record, uint64_t events, uint64_t now);

void ittg_thread_set_name(const char *name);

/* For a name that a thread gave itself before recording began. */
void ittg_thread_set_name_by_tid(uint32_t tid, const char *name);

/* ---- For process.c ---- */

int ittg_thread_start(void); /* Zero or an errno value. */
bool ittg_thread_is_busy(void);
void ittg_thread_seal_locked(void);
void ittg_thread_forget_all(void);

#endif
