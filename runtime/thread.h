/* What the recorder keeps for each thread, from its first event to its exit, and threads' names. A
 * function that takes a thread is for that thread to call, unless it says otherwise. */
#ifndef ITTG_RUNTIME_THREAD_H
#define ITTG_RUNTIME_THREAD_H

#include "runtime/stream.h"

#define ITTG_SYSTEM_NAME_SIZE 16
#define ITTG_GIVEN_NAME_SIZE 64
#define ITTG_CUT_BY_PAUSE (1u << 31)

/* This is all zero in a forked child. Other threads may clear `hot_end`, and nothing else. */
struct ittg_thread {
    uint64_t last_ticks; /* The next event's delta counts from here. */
    uint32_t *hot_end;   /* The hot path may write up to here. NULL closes it. */
    uint32_t depth;
    uint32_t control; /* This is the header's control word, as the thread last acted on it. */
    /* This points to that word during a pause that no --delay or --duration can end, or is NULL. */
    const uint32_t *paused_word;
    struct ittg_stream stream;
    /* The next chunk's header lists the open spans. Three arrays need less address arithmetic. */
    uint64_t begin_ticks[ITTG_MAX_LISTED_SPANS];
    uint32_t names[ITTG_MAX_LISTED_SPANS];
    /* Each tells who began the span, as an ITT domain's id or zero. A pause adds ITTG_CUT_BY_PAUSE.
     */
    uint32_t owners[ITTG_MAX_LISTED_SPANS];
    uint64_t refresh_ticks; /* ittg_thread_refresh is next due then. */
    bool wrote_paused;
    /* Slow paths block signals, for code that does not know that it calls us. */
    bool holds_signals;
    char system_name[ITTG_SYSTEM_NAME_SIZE];
    /* This is the start of the name that the program gave. */
    char given_name[ITTG_GIVEN_NAME_SIZE];
    /* From this time its name is written where a ring never overwrites it; then zero. */
    uint64_t keep_names_ticks;
    unsigned destructor_calls;
    struct ittg_thread *next_free;
    struct ittg_thread *next_of_all;
    /* This is scratch space, since the thread's stack may be small. */
    struct ittg_open_span listed[ITTG_MAX_LISTED_SPANS];
};

/* These stand in for a thread, and have no room. The first is for a thread with no stream. The
 * second is for one in a slow path: if an instrumented malloc calls back from there, both its begin
 * and its end are dropped, so spans still nest. */
extern __attribute__((visibility("hidden"))) struct ittg_thread ittg_thread_unattached,
    ittg_thread_busy;

/* The offset of this thread's state from ittg_thread_unattached. All our thread-locals start as
 * zero: glibc misses the initial values in a thread that is being created while another loads the
 * library. Initial-exec is one load, and glibc keeps far more than our few bytes of it for
 * libraries that are loaded late. */
extern __thread uintptr_t ittg_thread_self_offset
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Returns the calling thread or a stand-in, and never NULL. */
static inline struct ittg_thread *ittg_thread_self(void)
{
    return (struct ittg_thread *)((uintptr_t)&ittg_thread_unattached + ittg_thread_self_offset);
}

static inline void ittg_thread_set_self(struct ittg_thread *thread)
{
    ittg_thread_self_offset = (uintptr_t)thread - (uintptr_t)&ittg_thread_unattached;
}

int ittg_thread_start(void);

static inline bool ittg_thread_is_attached(const struct ittg_thread *thread)
{
    return thread->stream.thread_number;
}

/* Returns the calling thread, with a stream. Returns NULL if it is busy, or without memory. */
struct ittg_thread *ittg_thread_attach(void);

/* Opens a further stream, which the calling thread writes to after ittg_thread_set_self. Returns
 * NULL without memory. */
struct ittg_thread *ittg_thread_open(void);
void ittg_thread_close(struct ittg_thread *thread);
void ittg_thread_seal_locked(struct ittg_thread *thread);

/* Any thread may call this for any other. */
static inline void ittg_thread_close_hot_path(struct ittg_thread *thread)
{
    __atomic_store_n(&thread->hot_end, NULL, __ATOMIC_RELAXED);
}

void ittg_thread_close_all_hot_paths(void);
void ittg_thread_count_lost(uint64_t events);

/* Writes a clock pair if one is due, and the thread's name if that has changed. */
void ittg_thread_refresh(struct ittg_thread *thread);
void ittg_thread_note_system_name(struct ittg_thread *thread);
void ittg_thread_set_name(const char *name);

/* Records a name that any thread gave itself before recording began. */
void ittg_thread_set_name_by_tid(uint32_t tid, const char *name);

#endif
