#include "runtime/own_totals.h"

#include "capture/control.h"
#include "runtime/arena.h"
#include "runtime/cpu_budget.h"
#include "runtime/definitions.h"
#include "runtime/fd_table.h"
#include "runtime/process.h"
#include "runtime/run_control.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/thread_poll.h"
#include "util/time.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PERIOD_NS 40000000
#define BUDGET ((struct ittg_cpu_budget){.one_part_in = 1500, .most_saved_ns = 3000000})

/* A ring never overwrites a thread's definition, so it takes one for each this many bytes. */
#define RING_BYTES_PER_DEFINITION 8192

/* A forked child starts again from nothing. */
static struct {
    struct ittg_thread_poll poll;
    struct ittg_thread *writer; /* It lends its stream, which is the same for the whole process. */
    struct ittg_cpu_budget budget, search_budget;
    uint64_t due_ns, resumed_ns;
    uint32_t thread_count, definition_count;
    bool has_written;
} * own;

static bool are_wanted;

int ittg_own_totals_start(bool wanted)
{
    are_wanted = wanted;
    own = ittg_arena_allocate_unforked(sizeof(*own));
    return own ? 0 : ENOMEM;
}

bool ittg_own_totals_are_wanted(void)
{
    return __atomic_load_n(&are_wanted, __ATOMIC_RELAXED);
}

void ittg_own_totals_give_up(void)
{
    __atomic_store_n(&are_wanted, false, __ATOMIC_RELAXED);
}

static void define_thread(void *unused, struct ittg_polled_thread *thread)
{
    uint64_t most = ittg_process_is_ring()
                        ? ittg_process_file.header->size_limit / RING_BYTES_PER_DEFINITION
                        : ITTG_MAX_ID;

    (void)unused;
    if (own->definition_count >= most)
        return;
    own->definition_count++;
    thread->id = thread->id ?: ++own->thread_count;
    struct ittg_sampled_thread_record record = {thread->id, own->poll.pid, thread->tid};
    /* Readers have the process's name from its own record. */
    ittg_define_record(ITTG_RECORD_OF(ITTG_RECORD_SAMPLED_THREAD, record, {"", 1},
                                      {thread->name, strlen(thread->name) + 1}));
}

static void write_totals(void *unused, struct ittg_polled_thread *thread,
                         const struct ittg_schedstat *totals)
{
    struct ittg_thread_totals_record fields = {totals->ns, totals->running_ns, totals->queued_ns,
                                               .thread = thread->id};
    const struct ittg_record *record = ITTG_RECORD_OF(ITTG_RECORD_THREAD_TOTALS, fields);
    size_t words = ittg_record_words(record);

    (void)unused;
    if (!thread->id || totals->ns < own->resumed_ns ||
        !(own->writer = own->writer ?: ittg_thread_open()))
        return;
    struct ittg_stream *stream = &own->writer->stream;
    if (ittg_chunk_has_room(&stream->writer, words) ||
        ittg_stream_next_chunk(stream, words, 0, NULL)) {
        ittg_chunk_put_record(&stream->writer, record);
        own->has_written = true;
    }
}

/* A filter can be put on this thread at any moment. */
static bool may_open(void)
{
    if (ittg_system_is_sandboxed())
        ittg_own_totals_give_up();
    return ittg_own_totals_are_wanted();
}

/* In a container, /proc may be missing, or may number processes in another way. */
static bool proc_has_own_numbers(void)
{
    char link[16] = "";
    return readlink("/proc/self", link, sizeof(link) - 1) > 0 && atoi(link) == getpid();
}

/* In the program's table of descriptors, it might close ours and reuse their numbers. */
static bool prepare(void)
{
    static const struct ittg_poll_listener listener = {
        .on_name = define_thread, .on_totals = write_totals, .may_open = may_open};

    if (!may_open() || !ittg_fd_table_is_private())
        return false;
    if (!own->poll.pid && proc_has_own_numbers()) {
        own->poll = (struct ittg_thread_poll){.pid = (uint32_t)getpid(),
                                              .clock = CLOCK_PROCESS_CPUTIME_ID,
                                              .listener = &listener,
                                              .search_budget = &own->search_budget};
        own->search_budget = ITTG_SEARCH_BUDGET;
        own->budget = BUDGET;
    }
    return own->poll.pid;
}

static uint64_t cpu_outside_searches_ns(void)
{
    return ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - own->search_budget.spent_ns;
}

static void make_round(uint64_t now_ns)
{
    struct ittg_run_control control = ittg_run_read_control();

    own->due_ns = now_ns + PERIOD_NS;
    if (ittg_control_is_paused(control.word) || ittg_process_has_stopped())
        return;
    if (!prepare()) {
        ittg_own_totals_give_up();
        return;
    }
    own->resumed_ns = control.resumed_ns;
    uint64_t cpu_ns = cpu_outside_searches_ns();
    ittg_thread_poll_round(&own->poll, ITTG_ORDINARY_EFFORT);
    ittg_cpu_budget_spend(&own->budget, cpu_outside_searches_ns() - cpu_ns, now_ns);
    own->due_ns = ittg_cpu_budget_allows_at(&own->budget, own->due_ns);
}

bool ittg_own_totals_follow(uint64_t *wake_ns)
{
    uint64_t now_ns = ittg_monotonic_ns();

    if (!ittg_own_totals_are_wanted())
        return false;
    own->has_written = false;
    if (now_ns >= own->due_ns)
        make_round(now_ns);
    *wake_ns = MIN(*wake_ns, own->due_ns);
    return own->has_written;
}

void ittg_own_totals_leave(void)
{
    ittg_thread_poll_forget_files(&own->poll);
    if (own->writer)
        ittg_stream_seal(&own->writer->stream);
}
