/* Threads coming and going, and their names. A function that takes a thread is for that thread to
 * call, unless it says otherwise. */
#ifndef ITTG_RUNTIME_THREAD_LIFE_H
#define ITTG_RUNTIME_THREAD_LIFE_H

#include "runtime/thread.h"

/* Stands in for a thread while it is in a slow path: if an instrumented malloc calls back from
 * there, both its begin and its end are dropped, and nesting holds. */
extern __attribute__((visibility("hidden"))) struct ittg_thread ittg_busy_thread;

int ittg_thread_start(void); /* Zero or an errno value. */

static inline bool ittg_thread_is_attached(const struct ittg_thread *thread)
{
    return thread->stream.thread_number;
}

/* The calling thread, which is given a stream if it has none. NULL if it is busy or cannot be. */
struct ittg_thread *ittg_thread_attach(void);

/* A further stream for the calling thread, which writes to it after ittg_set_self(). NULL without
 * memory. */
struct ittg_thread *ittg_thread_open(void);
void ittg_thread_close(struct ittg_thread *thread);

/* Any thread may call these two. */
static inline void ittg_thread_close_hot_path(struct ittg_thread *thread)
{
    __atomic_store_n(&thread->hot_end, NULL, __ATOMIC_RELAXED);
}

void ittg_thread_close_all_hot_paths(void);

void ittg_thread_note_system_name(struct ittg_thread *thread);
void ittg_thread_do_due_chores(struct ittg_thread *thread);

/* Clock pairs, and a look at the thread's name. `now` is ticks, or zero. */
static inline void ittg_thread_do_chores(struct ittg_thread *thread, uint64_t now)
{
    if (now >= thread->chores_ticks)
        ittg_thread_do_due_chores(thread);
}

/* Ends the calling thread's stream, as its exit would. */
void ittg_thread_detach(void);

/* For the calling thread, as the process exits. */
void ittg_thread_seal_locked(void);

#endif
