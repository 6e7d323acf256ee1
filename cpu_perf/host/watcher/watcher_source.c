/* The watcher's thread: when it looks, and at which processes. */
#include "cpu_perf/host/watcher/watcher_source.h"

#include "capture/control.h"
#include "cpu_perf/host/watcher/watched_process.h"
#include "runtime/cpu_budget.h"
#include "runtime/frame_deadline.h"
#include "util/time.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#define MS UINT64_C(1000000)
#define NS_PER_S (1000 * MS)

#define TOTALS_PERIOD_NS (40 * MS)

/* A wake costs as much as reading ten threads, so a fast program's deadlines are not all kept. */
#define SHORTEST_NAP_NS (TOTALS_PERIOD_NS / 2)
#define DORMANT_NAP_NS (100 * MS)

/* The looks at an overdue frame grow apart, so each stall's ends are known to a part of it. */
#define SHORTEST_LOOK_PERIOD_NS (3 * MS / 2)
#define LOOK_PERIOD_PART 24

/* A program whose frame is this late has stopped drawing. */
#define STOPPED_DRAWING_NS (10 * NS_PER_S)

/* So has a series that is this late, while another goes on. */
#define ENDED_SERIES_NS NS_PER_S

/* Censuses grow apart. A ring soon loses one, and a program that draws on should not pay for them.
 */
#define CENSUS_PERIOD_PART 4
#define LONGEST_CENSUS_PERIOD_NS (4 * NS_PER_S)
#define RING_CENSUS_PERIOD_NS (250 * MS)

#define SHORTEST_FAMILY_PERIOD_NS (100 * MS)
#define LONGEST_FAMILY_PERIOD_NS (2 * NS_PER_S)

struct watcher {
    struct ittg_sample_source source;
    pthread_t thread;
    sem_t stop;
    pthread_mutex_t lock;
    GPtrArray *finished; /* Events to take, under the lock. */

    /* Only the watcher's thread uses the rest. */
    struct ittg_watch watch;
    GHashTable *processes; /* By pid. */
    GArray *siblings;      /* The caller's children that are older than the watcher. */
    struct ittg_cpu_budget ordinary_budget, overdue_budget, census_budget;
    uint64_t watched_due_ns; /* The deadline of the frame that is being looked at; or zero. */
    int watched_slot;
    uint64_t totals_ns, witnessed_ns, census_ns;
    uint64_t family_ns, family_period_ns;
    uint64_t cpu_ns; /* What the budgets have been charged. */
};

static void add_process(struct watcher *watcher, pid_t pid)
{
    if (g_hash_table_contains(watcher->processes, GINT_TO_POINTER(pid)))
        return;
    struct ittg_watched_process *process = ittg_watched_process_new(&watcher->watch, pid);
    if (process) {
        g_hash_table_insert(watcher->processes, GINT_TO_POINTER(pid), process);
        watcher->family_period_ns = 0;
    }
}

static bool is_sibling(const struct watcher *watcher, pid_t pid)
{
    for (guint i = 0; i < watcher->siblings->len; i++) {
        if (g_array_index(watcher->siblings, pid_t, i) == pid)
            return true;
    }
    return false;
}

/* Only a thread that has run can have a new child. */
static void follow_family(struct watcher *watcher, uint64_t now_ns)
{
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(pid_t));
    GHashTableIter each;

    ittg_thread_list_children(getpid(), getpid(), children);
    g_hash_table_iter_init(&each, watcher->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        ittg_watched_process_list_children(process, children);

    watcher->family_ns = now_ns;
    watcher->family_period_ns =
        MIN(2 * watcher->family_period_ns + SHORTEST_FAMILY_PERIOD_NS, LONGEST_FAMILY_PERIOD_NS);
    for (guint i = 0; i < children->len; i++) {
        if (!is_sibling(watcher, g_array_index(children, pid_t, i)))
            add_process(watcher, g_array_index(children, pid_t, i));
    }
}

static gboolean has_ended_in_round(G_GNUC_UNUSED void *pid, void *process,
                                   G_GNUC_UNUSED void *unused)
{
    return !ittg_watched_process_round(process);
}

static void finish_work(struct watcher *watcher, struct ittg_cpu_budget *budget, uint64_t now_ns)
{
    pthread_mutex_lock(&watcher->lock);
    for (guint i = 0; i < watcher->watch.events->len; i++)
        g_ptr_array_add(watcher->finished, watcher->watch.events->pdata[i]);
    pthread_mutex_unlock(&watcher->lock);
    g_ptr_array_set_size(watcher->watch.events, 0);

    uint64_t cpu_ns =
        ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - watcher->watch.search_budget.spent_ns;
    ittg_cpu_budget_spend(budget, cpu_ns - watcher->cpu_ns, now_ns);
    watcher->cpu_ns = cpu_ns;
}

static void make_round(struct watcher *watcher, enum ittg_watch_round round, uint64_t now_ns)
{
    watcher->watch.round = round;
    g_hash_table_foreach_remove(watcher->processes, has_ended_in_round, NULL);
    if (round != ITTG_ROUND_LAST_OVERDUE &&
        now_ns >= watcher->family_ns + watcher->family_period_ns)
        follow_family(watcher, now_ns);
    watcher->totals_ns = now_ns;
    finish_work(watcher,
                round == ITTG_ROUND_ORDINARY ? &watcher->ordinary_budget : &watcher->overdue_budget,
                now_ns);
}

struct deadlines {
    uint64_t slots[ITTG_DEADLINE_SLOTS];
    uint64_t next_ns; /* The earliest that has not passed; or UINT64_MAX. */
    int overdue_slot; /* That of the last one to have passed; or -1. */
};

/* There are none unless the program draws and is recorded. */
static struct deadlines read_deadlines(const struct ittg_file_header *header, uint64_t now_ns)
{
    struct deadlines read = {.next_ns = UINT64_MAX, .overdue_slot = -1};
    uint64_t resumed_ns = __atomic_load_n(&header->resumed_ns, __ATOMIC_RELAXED), passed_ns = 0;
    bool records = !ittg_control_is_paused(ittg_control_word(header)) &&
                   __atomic_load_n(&header->stop_reason, __ATOMIC_RELAXED) == ITTG_STOP_NONE;

    for (int slot = 0; records && slot < ITTG_DEADLINE_SLOTS; slot++) {
        uint64_t due_ns = __atomic_load_n(&header->frames_due_ns[slot], __ATOMIC_RELAXED);
        read.slots[slot] = due_ns;
        if (due_ns > now_ns) {
            read.next_ns = MIN(read.next_ns, due_ns);
        } else if (due_ns > MAX(passed_ns, resumed_ns)) {
            passed_ns = due_ns;
            read.overdue_slot = slot;
        }
    }
    if (read.next_ns != UINT64_MAX && now_ns - passed_ns > ENDED_SERIES_NS)
        read.overdue_slot = -1;
    return read;
}

static uint64_t watch_overdue_frame(struct watcher *watcher, uint64_t due_ns, uint64_t now_ns)
{
    uint64_t period_ns = SHORTEST_LOOK_PERIOD_NS + (now_ns - due_ns) / LOOK_PERIOD_PART;
    uint64_t allowed_ns = ittg_cpu_budget_allows_at(&watcher->overdue_budget, now_ns);

    if (now_ns - due_ns > STOPPED_DRAWING_NS)
        return now_ns + DORMANT_NAP_NS;
    /* The frame's end must still be seen in good time. */
    if (allowed_ns > now_ns)
        return MIN(allowed_ns, now_ns + MAX(period_ns, SHORTEST_NAP_NS / 2));

    bool is_first = watcher->watched_due_ns != due_ns;
    if (is_first) {
        watcher->watched_due_ns = due_ns;
        watcher->watch.frame_begin_ns = MIN(ittg_frame_deadline_begin_ns(due_ns), now_ns);
        watcher->watch.frame_end_ns = UINT64_MAX;
        /* The frame may be waiting for a process that it has just started. */
        watcher->family_period_ns = MIN(watcher->family_period_ns, SHORTEST_FAMILY_PERIOD_NS);
    }
    make_round(watcher, is_first ? ITTG_ROUND_FIRST_OVERDUE : ITTG_ROUND_OVERDUE, now_ns);
    return now_ns + period_ns;
}

static uint64_t census_period_ns(const struct watcher *watcher, uint64_t waited_ns,
                                 bool others_draw)
{
    if (others_draw)
        return waited_ns / 2;
    return MIN(waited_ns / CENSUS_PERIOD_PART, watcher->watch.header->ring_slot_size
                                                   ? RING_CENSUS_PERIOD_NS
                                                   : LONGEST_CENSUS_PERIOD_NS);
}

/* The program may be killed at any moment, and this command with it, so what a reader needs to
 * know of a freeze is written while it lasts. Returns when to come back. */
static uint64_t witness_freeze(struct watcher *watcher)
{
    uint64_t now_ns = ittg_monotonic_ns(), since_ns = 0;
    struct deadlines read = read_deadlines(watcher->watch.header, now_ns);

    for (int slot = 0; slot < ITTG_DEADLINE_SLOTS; slot++) {
        uint64_t begin_ns = ittg_frame_deadline_begin_ns(read.slots[slot]);
        if (read.slots[slot] < now_ns && begin_ns + ITTG_LONG_OVERDUE_NS < now_ns)
            since_ns = MAX(since_ns, begin_ns);
    }
    if (!since_ns)
        return UINT64_MAX;

    uint64_t period_ns = ittg_sign_of_life_period_ns(now_ns - since_ns);
    if (now_ns < watcher->witnessed_ns + period_ns)
        return watcher->witnessed_ns + period_ns;
    bool takes_census =
        now_ns >= watcher->census_ns +
                      census_period_ns(watcher, now_ns - since_ns, read.next_ns != UINT64_MAX) &&
        ittg_cpu_budget_allows_at(&watcher->census_budget, now_ns) == now_ns;
    GHashTableIter each;

    g_hash_table_iter_init(&each, watcher->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        ittg_watched_process_witness(process, takes_census);
    watcher->witnessed_ns = now_ns;
    watcher->census_ns = takes_census ? now_ns : watcher->census_ns;
    finish_work(watcher, &watcher->census_budget, now_ns);
    return now_ns + period_ns;
}

/* Returns when to come back. */
static uint64_t watch(struct watcher *watcher)
{
    uint64_t now_ns = ittg_monotonic_ns();
    struct deadlines read = read_deadlines(watcher->watch.header, now_ns);
    uint64_t overdue_ns = read.overdue_slot < 0 ? 0 : read.slots[read.overdue_slot];
    uint64_t next_ns = CLAMP(read.next_ns, now_ns + SHORTEST_NAP_NS, now_ns + DORMANT_NAP_NS);

    if (watcher->watched_due_ns && watcher->watched_due_ns != overdue_ns) {
        uint64_t due_ns = read.slots[watcher->watched_slot];
        watcher->watch.frame_end_ns = due_ns && due_ns != watcher->watched_due_ns
                                          ? ittg_frame_deadline_begin_ns(due_ns)
                                          : now_ns;
        make_round(watcher, ITTG_ROUND_LAST_OVERDUE, now_ns);
        watcher->watched_due_ns = 0;
    }
    if (overdue_ns) {
        uint64_t look_ns = watch_overdue_frame(watcher, overdue_ns, now_ns);
        watcher->watched_slot = read.overdue_slot;
        return read.next_ns == UINT64_MAX ? look_ns : MIN(look_ns, next_ns);
    }
    if (read.next_ns == UINT64_MAX)
        return next_ns;

    /* Totals are read at a wake that the deadline needs anyway, where there is one. */
    if (now_ns + SHORTEST_NAP_NS / 2 >= watcher->totals_ns + TOTALS_PERIOD_NS &&
        ittg_cpu_budget_allows_at(&watcher->ordinary_budget, now_ns) == now_ns)
        make_round(watcher, ITTG_ROUND_ORDINARY, now_ns);
    /* Where wakes are dear, deadlines give way before totals do. */
    return ittg_cpu_budget_is_half_full(&watcher->ordinary_budget, now_ns)
               ? next_ns
               : MAX(next_ns, now_ns + TOTALS_PERIOD_NS);
}

static void *run(void *data)
{
    struct watcher *watcher = data;
    struct timespec until;

    pthread_setname_np(pthread_self(), "watcher");
    do {
        uint64_t look_ns = watch(watcher), witness_ns = witness_freeze(watcher);
        uint64_t ns = MIN(look_ns, witness_ns);
        until = (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    } while (sem_clockwait(&watcher->stop, CLOCK_MONOTONIC, &until) != 0);
    return NULL;
}

static uint64_t take(struct ittg_sample_source *source, GPtrArray *events)
{
    struct watcher *watcher = (struct watcher *)source;

    pthread_mutex_lock(&watcher->lock);
    for (guint i = 0; i < watcher->finished->len; i++)
        g_ptr_array_add(events, watcher->finished->pdata[i]);
    g_ptr_array_set_size(watcher->finished, 0);
    pthread_mutex_unlock(&watcher->lock);
    return 0;
}

static void free_watcher(struct watcher *watcher)
{
    g_hash_table_unref(watcher->processes);
    g_array_unref(watcher->siblings);
    g_ptr_array_extend_and_steal(watcher->finished, watcher->watch.events);
    g_ptr_array_set_free_func(watcher->finished, g_free);
    g_ptr_array_unref(watcher->finished);
    g_free(watcher);
}

static void close_source(struct ittg_sample_source *source)
{
    struct watcher *watcher = (struct watcher *)source;

    sem_post(&watcher->stop);
    pthread_join(watcher->thread, NULL);
    free_watcher(watcher);
}

struct ittg_sample_source *ittg_watcher_source_open(const struct ittg_file_header *header,
                                                    pid_t program)
{
    struct watcher *watcher = g_new(struct watcher, 1);

    *watcher = (struct watcher){
        .source = {.take = take, .close = close_source},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .finished = g_ptr_array_new(),
        .watch = {.header = header,
                  .events = g_ptr_array_new(),
                  .search_budget = ITTG_SEARCH_BUDGET},
        .processes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ittg_watched_process_free),
        .siblings = g_array_new(false, false, sizeof(pid_t)),
        .ordinary_budget = {.one_part_in = 700, .most_saved_ns = 4 * MS},
        .overdue_budget = {.one_part_in = 200, .most_saved_ns = 60 * MS},
        .census_budget = {.one_part_in = 200, .most_saved_ns = 100 * MS},
    };
    sem_init(&watcher->stop, false, 0);
    ittg_thread_list_children(getpid(), getpid(), watcher->siblings);
    add_process(watcher, program);

    int error = pthread_create(&watcher->thread, NULL, run, watcher);
    if (!error)
        return &watcher->source;
    free_watcher(watcher);
    errno = error;
    return NULL;
}
