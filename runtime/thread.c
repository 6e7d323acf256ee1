#include "runtime/thread.h"

#include "runtime/arena.h"
#include "runtime/clock.h"
#include "runtime/definitions.h"
#include "runtime/fd_table.h"
#include "runtime/frame_deadline.h"
#include "runtime/process.h"
#include "util/guest.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* This is about half a second. Keeping the names of shorter-lived threads would fill any ring. */
#define SHORT_LIFE_TICKS (UINT64_C(1) << 30)

struct ittg_thread ittg_thread_unattached;
struct ittg_thread ittg_thread_busy;

__thread uintptr_t ittg_thread_self_offset;

static pthread_key_t exit_key;

static struct {
    struct ittg_thread *all; /* This only grows, so it can be walked without the lock. */
    struct ittg_thread *free;
    uint32_t count;
} * threads;

void ittg_thread_count_lost(uint64_t events)
{
    size_t counter =
        (uintptr_t)ittg_thread_self() / sizeof(struct ittg_thread) % ITTG_LOSS_COUNTERS;
    __atomic_fetch_add(&ittg_process_file.header->lost[counter].events, events, __ATOMIC_RELAXED);
}

static void name_locked(const struct ittg_thread *thread, enum ittg_thread_name_source source,
                        const char *name)
{
    struct ittg_thread_name_record record = {thread->stream.thread_number, thread->stream.tid,
                                             source};
    ittg_definitions_name_thread_locked(&record, name, !thread->keep_names_ticks);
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

void ittg_thread_note_system_name(struct ittg_thread *thread)
{
    ittg_process_lock();
    follow_system_name_locked(thread);
    ittg_process_unlock();
}

static void keep_names_if_due_locked(struct ittg_thread *thread)
{
    if (!thread->keep_names_ticks || ittg_clock_ticks() < thread->keep_names_ticks)
        return;
    thread->keep_names_ticks = 0;
    if (*thread->given_name)
        name_locked(thread, ITTG_THREAD_NAMED_BY_PROGRAM, thread->given_name);
    else
        name_locked(thread, ITTG_THREAD_NAMED_BY_SYSTEM, thread->system_name);
}

/* This never waits: a thread that finds the lock taken tries again at its next event. */
void ittg_thread_refresh(struct ittg_thread *thread)
{
    ITTG_HOLD_SIGNALS_IF(thread->holds_signals);
    ittg_thread_set_self(&ittg_thread_busy);
    if (ittg_process_try_lock()) {
        thread->refresh_ticks = ittg_definitions_put_due_pair_locked();
        follow_system_name_locked(thread);
        keep_names_if_due_locked(thread);
        ittg_process_unlock();
    }
    ittg_thread_set_self(thread);
}

static struct ittg_thread *take_free_locked(void)
{
    struct ittg_thread *thread = threads->free;
    if (thread) {
        threads->free = thread->next_free;
        size_t first = offsetof(struct ittg_thread, depth);
        memset((char *)thread + first, 0, offsetof(struct ittg_thread, next_free) - first);
    } else if ((thread = ittg_arena_allocate_unforked(sizeof(*thread)))) {
        thread->next_of_all = threads->all;
        __atomic_store_n(&threads->all, thread, __ATOMIC_SEQ_CST);
    }
    return thread;
}

struct ittg_thread *ittg_thread_open(void)
{
    ittg_process_lock();
    struct ittg_thread *thread = take_free_locked();
    if (thread)
        thread->stream = (struct ittg_stream){.writer_number = ittg_definitions_writer_locked(),
                                              .thread_number = ++threads->count,
                                              .tid = (uint32_t)gettid()};
    ittg_process_unlock();

    if (thread && ittg_process_is_ring())
        thread->keep_names_ticks = ittg_clock_ticks() + SHORT_LIFE_TICKS;
    return thread;
}

void ittg_thread_close_all_hot_paths(void)
{
    struct ittg_thread *thread = __atomic_load_n(&threads->all, __ATOMIC_SEQ_CST);
    for (; thread; thread = thread->next_of_all)
        ittg_thread_close_hot_path(thread);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void ittg_thread_set_name(const char *name)
{
    struct ittg_thread *thread = ittg_thread_attach();
    if (!thread)
        return;
    strncpy(thread->given_name, name, sizeof(thread->given_name) - 1);
    ittg_process_lock();
    name_locked(thread, ITTG_THREAD_NAMED_BY_PROGRAM, name);
    ittg_process_unlock();
}

void ittg_thread_set_name_by_tid(uint32_t tid, const char *name)
{
    struct ittg_thread_name_record record = {.tid = tid, .source = ITTG_THREAD_NAMED_BY_PROGRAM};
    ittg_process_lock();
    ittg_definitions_name_thread_locked(&record, name, true);
    ittg_process_unlock();
}

void ittg_thread_seal_locked(struct ittg_thread *thread)
{
    if (!thread->stream.writer.chunk)
        return;
    follow_system_name_locked(thread);
    ittg_thread_close_hot_path(thread);
    ittg_stream_seal(&thread->stream);
}

void ittg_thread_close(struct ittg_thread *thread)
{
    ittg_process_lock();
    ittg_thread_seal_locked(thread);
    thread->next_free = threads->free;
    threads->free = thread;
    ittg_process_unlock();
}

static void detach(void)
{
    struct ittg_thread *thread = ittg_thread_self();
    if (!ittg_thread_is_attached(thread))
        return;
    pthread_setspecific(exit_key, NULL);
    ittg_thread_set_self(&ittg_thread_busy);
    ittg_thread_close(thread);
    ittg_thread_set_self(&ittg_thread_unattached);
}

struct ittg_thread *ittg_thread_attach(void)
{
    if (ittg_thread_is_attached(ittg_thread_self()))
        return ittg_thread_self();
    if (ittg_thread_self() == &ittg_thread_busy)
        return NULL;

    ITTG_AS_GUEST;
    ittg_thread_set_self(&ittg_thread_busy);
    struct ittg_thread *thread = ittg_thread_open();
    if (!thread || pthread_setspecific(exit_key, thread) != 0)
        ittg_process_stop(ENOMEM);
    ittg_fd_table_at_end(detach); /* Sealing may need the program's descriptors. */
    ittg_thread_set_self(thread ?: &ittg_thread_unattached);
    return thread;
}

static void detach_at_exit(void *pointer)
{
    /* Wait for a late round of destructors: the program's own may still end tasks. */
    struct ittg_thread *thread = pointer;
    if (!ittg_thread_is_attached(thread) ||
        (++thread->destructor_calls < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
         pthread_setspecific(exit_key, thread) == 0))
        return;
    ittg_frame_deadline_end_thread(thread->stream.tid);
    detach();
}

int ittg_thread_start(void)
{
    threads = ittg_arena_allocate_unforked(sizeof(*threads));
    return threads ? pthread_key_create(&exit_key, detach_at_exit) : ENOMEM;
}
