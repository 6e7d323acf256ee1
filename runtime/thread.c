#include "runtime/thread.h"

#include "runtime/arena.h"
#include "runtime/definitions.h"
#include "runtime/guest.h"
#include "runtime/process.h"
#include "runtime/runtime.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A TICKS record and a long begin. */
#define LONGEST_EVENT_WORDS (1 + sizeof(struct ittg_ticks_record) / sizeof(uint32_t) + 2)

/* The stand-ins. A thread is busy while it is in a slow path: if an instrumented malloc calls
 * back from there, both its begin and its end are dropped, and nesting holds. */
static struct ittg_thread unattached, busy;

__thread struct ittg_thread *ittg_self = &unattached;

static pthread_key_t exit_key;
static struct ittg_thread *free_threads;
static uint32_t thread_count;

void ittg_count_lost(uint64_t events)
{
    size_t counter = (uintptr_t)ittg_self / sizeof(*ittg_self) % ITTG_LOSS_COUNTERS;
    __atomic_fetch_add(&ittg_process_file()->header->lost[counter].events, events,
                       __ATOMIC_RELAXED);
}

static void name_locked(const struct ittg_thread *thread, enum ittg_thread_name_source source,
                        const char *name)
{
    struct ittg_thread_name_record record = {thread->stream.thread_number, thread->stream.tid,
                                             source};
    ittg_definitions_name_thread_locked(&record, name);
}

/* Threads are often named after they start, so this is looked at again with each clock pair. */
static void follow_system_name_locked(struct ittg_thread *thread)
{
    ITTG_AS_GUEST;
    char name[ITTG_SYSTEM_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    if (memcmp(name, thread->system_name, sizeof(name)) != 0) {
        memcpy(thread->system_name, name, sizeof(name));
        name_locked(thread, ITTG_THREAD_NAMED_BY_SYSTEM, name);
    }
}

static struct ittg_thread *attach(void)
{
    ITTG_AS_GUEST;
    ittg_process_lock();
    struct ittg_thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    else
        thread = ittg_arena_allocate(sizeof(*thread));
    if (thread) {
        *thread = (struct ittg_thread){.stream = {.writer_number = ittg_definitions_writer_locked(),
                                                  .thread_number = ++thread_count,
                                                  .tid = (uint32_t)gettid()}};
        follow_system_name_locked(thread);
    }
    ittg_process_unlock();

    if (!thread || pthread_setspecific(exit_key, thread) != 0)
        ittg_process_stop(ENOMEM);
    return thread;
}

__attribute__((noinline)) static struct ittg_thread *open_chunk(size_t words)
{
    struct ittg_thread *thread = ittg_self;
    if (thread == &busy || (!thread->stream.writer.chunk && ittg_process_has_stopped()))
        return NULL;

    ITTG_AS_GUEST;
    ittg_self = &busy;
    if (thread == &unattached)
        thread = attach();
    if (thread)
        ittg_stream_next_chunk(&thread->stream, words, thread->depth, thread->open);
    bool opened = thread && thread->stream.writer.chunk;
    if (opened) {
        thread->last_ticks = thread->stream.writer.chunk->base_ticks;
        ittg_space_tend();
    }
    if (thread)
        thread->hot_end = ittg_clock_uses_cycles ? thread->stream.writer.end : NULL;
    ittg_self = thread ? thread : &unattached;
    return opened ? thread : NULL;
}

/* Returns the thread with room for `words`, or NULL if the event must be dropped. */
static struct ittg_thread *make_room(size_t words)
{
    struct ittg_thread *thread = ittg_self;
    bool has_room =
        ittg_chunk_has_room(&thread->stream.writer, words) && thread->stream.writer.chunk;
    return ITTG_LIKELY(has_room) ? thread : open_chunk(words);
}

/* Moves the thread's time to `ticks`, and returns the delta for the event that must follow. */
static uint32_t advance(struct ittg_thread *thread, uint64_t ticks)
{
    uint64_t delta = ticks - thread->last_ticks;
    thread->last_ticks = ticks;
    if (ITTG_LIKELY(!(delta >> ITTG_DELTA_BITS)))
        return (uint32_t)delta;

    struct ittg_ticks_record record = {ticks};
    ittg_chunk_put_record(&thread->stream.writer,
                          &(struct ittg_record){ITTG_RECORD_TICKS, {{&record, sizeof(record)}}});
    return 0;
}

/* Never waits: a thread that finds the lock taken tries again at its next event. */
static void do_chores(struct ittg_thread *thread, uint64_t now)
{
    if (now < thread->chores_ticks)
        return;
    ittg_self = &busy;
    if (ittg_process_try_lock()) {
        thread->chores_ticks = ittg_definitions_keep_time_locked();
        follow_system_name_locked(thread);
        ittg_process_unlock();
    }
    ittg_self = thread;
}

void ittg_thread_begin_at(uint32_t name, uint64_t now)
{
    struct ittg_thread *thread = make_room(LONGEST_EVENT_WORDS);
    if (!thread) {
        ittg_count_lost(1);
        return;
    }

    struct ittg_chunk_writer *writer = &thread->stream.writer;
    uint32_t delta = advance(thread, now);
    if (thread->depth < ITTG_MAX_LISTED_SPANS)
        thread->open[thread->depth] = (struct ittg_open_span){.begin_ticks = now, .name = name};
    thread->depth++;
    if (delta >> ITTG_SHORT_DELTA_BITS | name >> ITTG_SHORT_NAME_BITS) {
        writer->next[1] = name;
        ittg_chunk_commit(writer, ittg_begin_word(delta), 2);
    } else {
        ittg_chunk_commit(writer, ittg_short_begin_word(name, delta), 1);
    }
}

/* A begin reads the clock after making room, and an end before, so that our own work stays out of
 * the span. */
void ittg_thread_begin_slowly(uint32_t name)
{
    if (make_room(LONGEST_EVENT_WORDS))
        ittg_thread_begin_at(name, ittg_clock_ticks());
    else
        ittg_count_lost(1);
}

void ittg_thread_end_at(uint64_t now)
{
    struct ittg_thread *thread = make_room(LONGEST_EVENT_WORDS);
    if (!thread) {
        ittg_count_lost(1);
        return;
    }
    uint32_t delta = advance(thread, now);
    thread->depth -= thread->depth != 0;
    ittg_chunk_commit(&thread->stream.writer, ittg_end_word(delta), 1);
    do_chores(thread, now);
}

void ittg_thread_end_slowly(void)
{
    ittg_thread_end_at(ittg_clock_ticks());
}

void ittg_thread_put(const struct ittg_record *record, uint64_t events, uint64_t now)
{
    struct ittg_thread *thread = make_room(ittg_record_words(record));
    if (!thread) {
        ittg_count_lost(events);
        return;
    }
    ittg_chunk_put_record(&thread->stream.writer, record);
    do_chores(thread, now);
}

void ittg_thread_set_name(const char *name)
{
    const struct ittg_thread *thread = make_room(0);
    if (!thread)
        return;
    ittg_process_lock();
    name_locked(thread, ITTG_THREAD_NAMED_BY_PROGRAM, name);
    ittg_process_unlock();
}

void ittg_thread_set_name_by_tid(uint32_t tid, const char *name)
{
    struct ittg_thread_name_record record = {.tid = tid, .source = ITTG_THREAD_NAMED_BY_PROGRAM};
    ittg_process_lock();
    ittg_definitions_name_thread_locked(&record, name);
    ittg_process_unlock();
}

static void seal_locked(struct ittg_thread *thread)
{
    follow_system_name_locked(thread);
    thread->hot_end = NULL;
    ittg_stream_seal(&thread->stream);
}

void ittg_thread_seal_locked(void)
{
    if (ittg_self != &unattached)
        seal_locked(ittg_self);
}

static void detach(void *pointer)
{
    /* Wait for a late round of destructors: the program's own may still end tasks. */
    struct ittg_thread *thread = pointer;
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
        pthread_setspecific(exit_key, thread) == 0)
        return;

    ittg_self = &busy;
    ittg_process_lock();
    seal_locked(thread);
    thread->next_free = free_threads;
    free_threads = thread;
    ittg_process_unlock();
    ittg_self = &unattached;
}

int ittg_thread_start(void)
{
    return pthread_key_create(&exit_key, detach);
}

bool ittg_thread_is_busy(void)
{
    return ittg_self == &busy;
}

void ittg_thread_forget_all(void)
{
    ittg_self = &unattached;
    pthread_setspecific(exit_key, NULL);
    thread_count = 0;
}
