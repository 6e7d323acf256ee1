/* An experiment is two stretches in random order, one with a speed-up and one without. They are
 * neighbours, so that the program's phases and the machine's moods affect both alike. */
#include "causal/host/conductor.h"

#include "analysis/causal/causal.h"
#include "causal/host/logbook.h"
#include "causal/host/points.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/shared_memory.h"
#include "runtime/runtime.h"
#include "util/time.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MS UINT64_C(1000000)

/* The kernel looks at the timer only at its own tick. At this rate it is then always due, even on a
 * thread that lives for less than a millisecond. */
#define TIMER_HZ 100000

#define USUAL_STRETCH_NS (50 * MS)
#define LONGEST_STRETCH_NS (8000 * MS)
#define VISITS_PER_STRETCH 12
#define LEAST_VISITS 3

/* For a program that ends before a stretch does. */
#define MOST_HALVINGS 3u

/* A point that is slower than this does not set the pace, unless all are. */
#define SLOWEST_PERIOD_NS (250 * MS)

/* Before each stretch, this part of its length lets queues and debts settle. */
#define SETTLING_DIVISOR 4

#define IDLE_POLL_NS (2 * MS)
#define SHORTEST_SLICE_NS (MS / 10)

/* The ranking is by this speed-up, so each target has it first and most often. */
#define HEADLINE_FIRST 6

/* A point's threads that are idle for this share of the time may be held to a rate. */
#define NOTABLE_IDLE_DIVISOR 10

/* A target that has not shown up in this much time is not worth another run. */
#define LONGEST_SEARCH_NS (3000 * MS)

/* About what it takes to learn the pace and the targets, and then run three experiments. */
#define VISITS_FOR_A_RESULT 100u
#define NS_FOR_A_RESULT (2000 * MS)

struct stretch {
    struct ittg_visits visits[ITTG_BOARD_POINTS];
    struct ittg_presence presence; /* If it was plain. */
};

struct ittg_conductor {
    struct ittg_experiment_plan plan;
    const struct ittg_file_header *header;
    struct ittg_shared_memory memory;
    struct ittg_board *board;
    struct ittg_sample_source *timer; /* Until the sampler takes it over. */
    struct ittg_sampler *sampler;
    struct ittg_roster *roster;
    struct ittg_logbook *logbook;

    GThread *thread;
    GMutex lock;
    GCond ended;
    bool has_ended;

    /* The thread's, during a run. */
    struct ittg_point_reader reader;
    uint64_t plain_visits[ITTG_BOARD_POINTS], plain_ns, all_ns;
    unsigned halvings;
    uint64_t watch_ns; /* How long to take samples before the next experiment. */
    unsigned experiments, stretches, crowded_stretches, late_stretches;

    /* The experiment under way, which the next run may finish. */
    struct ittg_target *target;
    uint32_t speedup_pct;
    uint64_t stretch_ns;
    bool speeds_up_next, is_half_done;
    struct stretch plain, sped_up;
};

/* ---- Stretches ---- */

/* False if the run has ended. The points have been read either way. */
static bool let_time_pass(struct ittg_conductor *conductor, uint64_t ns)
{
    uint64_t now_ns = ittg_monotonic_ns(), end_ns = now_ns + ns;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&conductor->lock);

    for (;; now_ns = ittg_monotonic_ns()) {
        bool polls = ittg_read_points(&conductor->reader);
        if (conductor->has_ended || now_ns >= end_ns)
            return !conductor->has_ended;
        uint64_t until_ns = polls ? MIN(now_ns + ITTG_POLL_NS, end_ns) : end_ns;
        g_cond_wait_until(&conductor->ended, &conductor->lock, (gint64)(until_ns / 1000) + 1);
    }
}

/* From each point's last visit before this time to its last within it. */
static bool count_visits(struct ittg_conductor *conductor, uint64_t ns,
                         struct ittg_visits visits[ITTG_BOARD_POINTS])
{
    const struct ittg_point_reader before = conductor->reader;
    bool goes_on = let_time_pass(conductor, ns);

    ittg_visits_between(&before, &conductor->reader, visits);
    return goes_on;
}

static bool count_plainly(struct ittg_conductor *conductor, uint64_t ns, struct stretch *stretch)
{
    ittg_begin_plain_stretch(conductor->roster);
    bool goes_on = count_visits(conductor, ns, stretch->visits);
    stretch->presence = ittg_end_plain_stretch(conductor->roster);
    conductor->plain_ns += stretch->presence.elapsed_ns;
    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++)
        conductor->plain_visits[i] += stretch->visits[i].count;
    return goes_on;
}

static bool measure(struct ittg_conductor *conductor, bool is_plain, struct stretch *stretch)
{
    const struct ittg_point_reader before = conductor->reader;
    bool goes_on = is_plain ? count_plainly(conductor, conductor->stretch_ns, stretch)
                            : count_visits(conductor, conductor->stretch_ns, stretch->visits);
    bool is_late = false;

    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        enum ittg_reading reading = ittg_judge_reading(&before, &conductor->reader, i);
        stretch->visits[i].count *= reading == ITTG_READING_SOUND;
        is_late |= reading == ITTG_READING_LATE;
    }
    conductor->late_stretches += is_late;
    return goes_on;
}

static void set_speedup(struct ittg_board *board, uint32_t pct, uint64_t until_ns)
{
    ITTG_SET(board->speedup, pct * ITTG_WHOLE / 100);
    ITTG_SET(board->until_ns, until_ns);
    ITTG_SET(board->forgiven_ns, ITTG_GET(board->delay_ns));
}

/* Whether some thread on this machine is waiting for a core, other than for the caller's. */
static bool is_crowded(void)
{
    g_autofree char *load = NULL;
    g_auto(GStrv) fields =
        g_file_get_contents("/proc/loadavg", &load, NULL, NULL) ? g_strsplit(load, " ", 0) : NULL;

    return fields && g_strv_length(fields) > 3 &&
           g_ascii_strtoll(fields[3], NULL, 10) - 1 > sysconf(_SC_NPROCESSORS_ONLN);
}

static bool has_any(const struct ittg_visits visits[ITTG_BOARD_POINTS])
{
    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        if (visits[i].count)
            return true;
    }
    return false;
}

/* It goes on for longer while there is no visit, up to the length of the stretch. */
static bool settle(struct ittg_conductor *conductor, struct ittg_visits visits[ITTG_BOARD_POINTS])
{
    for (int part = 1; count_visits(conductor, conductor->stretch_ns / SETTLING_DIVISOR, visits);
         part++) {
        if (has_any(visits) || part == SETTLING_DIVISOR)
            return true;
    }
    return false;
}

static bool run_stretch(struct ittg_conductor *conductor, uint32_t pct, struct stretch *stretch)
{
    struct ittg_visits settling[ITTG_BOARD_POINTS];
    struct ittg_delays_record delays = {.begin_ns = ittg_monotonic_ns()};

    set_speedup(conductor->board, pct, delays.begin_ns + 2 * conductor->stretch_ns + 1000 * MS);
    bool goes_on = settle(conductor, settling) && measure(conductor, !pct, stretch);
    set_speedup(conductor->board, 0, 0);
    delays.end_ns = ittg_monotonic_ns();
    if (pct)
        ittg_define(&(struct ittg_record){ITTG_RECORD_DELAYS, {{&delays, sizeof(delays)}}});

    /* Otherwise the first interval would reach back to another speed-up, or another run. */
    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++)
        stretch->visits[i].count *= settling[i].count != 0;
    return goes_on;
}

/* Zero if no point has been visited enough. */
static uint64_t fitting_stretch_ns(const struct ittg_conductor *conductor)
{
    uint64_t fastest_ns = UINT64_MAX, slowest_ns = 0;

    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        if (conductor->plain_visits[i] < LEAST_VISITS)
            continue;
        uint64_t period_ns = conductor->plain_ns / conductor->plain_visits[i];
        fastest_ns = MIN(fastest_ns, period_ns);
        if (period_ns <= SLOWEST_PERIOD_NS)
            slowest_ns = MAX(slowest_ns, period_ns);
    }
    if (fastest_ns == UINT64_MAX)
        return 0;
    uint64_t period_ns = MAX(fastest_ns, slowest_ns);
    uint64_t ns = MAX(VISITS_PER_STRETCH * period_ns, USUAL_STRETCH_NS) >> conductor->halvings;
    return MIN(MAX(ns, LEAST_VISITS * period_ns), LONGEST_STRETCH_NS);
}

/* ---- Experiments ---- */

static uint32_t choose_speedup(const struct ittg_conductor *conductor)
{
    static const uint32_t usual[] = {
        ITTG_HEADLINE_PCT, ITTG_HEADLINE_PCT, ITTG_HEADLINE_PCT, 25, 75, 100};
    const GArray *given = conductor->plan.speedups;

    if (given)
        return g_array_index(given, uint32_t, g_random_int_range(0, (gint32)given->len));
    return conductor->target->experiments < HEADLINE_FIRST
               ? ITTG_HEADLINE_PCT
               : usual[g_random_int_range(0, G_N_ELEMENTS(usual))];
}

static bool plan_experiment(struct ittg_conductor *conductor)
{
    conductor->stretch_ns = fitting_stretch_ns(conductor);
    conductor->target = conductor->stretch_ns ? ittg_choose_target(conductor->roster) : NULL;
    if (!conductor->target)
        return false;
    conductor->speedup_pct = choose_speedup(conductor);
    conductor->speeds_up_next = g_random_boolean();
    ittg_aim_at(conductor->roster, conductor->target);
    return true;
}

static void record_experiment(struct ittg_conductor *conductor)
{
    struct ittg_target *target = conductor->target;
    bool counts = false;

    for (uint32_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        struct ittg_experiment_record record = {
            .end_ns = ittg_monotonic_ns(),
            .plain = conductor->plain.visits[i],
            .sped_up = conductor->sped_up.visits[i],
            .presence = conductor->plain.presence,
            .point_kind =
                (uint16_t)(conductor->board->point_names[i].kind % ITTG_RECORDED_POINT_KINDS),
            .target_kind = target->kind,
            .speedup_pct = conductor->speedup_pct};
        counts |= ittg_log_experiment(conductor->logbook, i, target, record);
    }
    conductor->experiments += counts;
    target->experiments += counts;
}

/* Samples are taken only here, between experiments. Unwinding them takes a core from the program
 * now and then, which would cost a sped-up stretch more than a plain one. */
static bool watch(struct ittg_conductor *conductor, uint64_t ns)
{
    struct stretch unused;

    ITTG_SET(conductor->board->wants_samples, ittg_roster_sample_need(conductor->roster) > 0);
    bool goes_on = count_plainly(conductor, ns, &unused);
    ITTG_SET(conductor->board->wants_samples, false);
    return goes_on;
}

/* False if the run has ended. */
static bool take_step(struct ittg_conductor *conductor)
{
    uint64_t owed_ns = conductor->watch_ns;

    conductor->watch_ns = 0;
    if (ittg_is_paused() || ittg_has_finished()) {
        conductor->is_half_done = false;
        return let_time_pass(conductor, USUAL_STRETCH_NS);
    }
    if (owed_ns || (!conductor->is_half_done && !plan_experiment(conductor)))
        return watch(conductor, owed_ns ?: USUAL_STRETCH_NS >> conductor->halvings);

    bool speeds_up = conductor->speeds_up_next;
    if (!run_stretch(conductor, speeds_up ? conductor->speedup_pct : 0,
                     speeds_up ? &conductor->sped_up : &conductor->plain))
        return false;
    conductor->stretches++;
    conductor->crowded_stretches += !speeds_up && is_crowded();
    conductor->speeds_up_next = !speeds_up;
    if (conductor->is_half_done) {
        record_experiment(conductor);
        conductor->watch_ns =
            (uint64_t)((double)conductor->stretch_ns * ittg_roster_sample_need(conductor->roster));
    }
    conductor->is_half_done = !conductor->is_half_done;
    return true;
}

/* What a program does before its first progress is not worth an experiment. */
static bool await_progress(struct ittg_conductor *conductor)
{
    struct ittg_visits visits[ITTG_BOARD_POINTS];

    while (count_visits(conductor, IDLE_POLL_NS, visits)) {
        conductor->plan.show_progress(conductor->experiments, conductor->plan.data);
        if (has_any(visits))
            return true;
    }
    return false;
}

/* From Linux 6.12, a thread with a short time slice takes the core as soon as it wakes. Else one
 * that shares the program's core would read Coz's counters mostly while the program sleeps. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } attributes; /* The kernel's sched_attr, which only the newest libc declares. */

    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof(attributes), 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.slice_ns = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *conduct(void *data)
{
    struct ittg_conductor *conductor = data;
    unsigned stretches = conductor->stretches;
    uint64_t begin_ns = ittg_monotonic_ns();

    ask_for_short_slices();
    for (bool goes_on = await_progress(conductor); goes_on; goes_on = take_step(conductor))
        conductor->plan.show_progress(conductor->experiments, conductor->plan.data);
    ittg_flush_logbook(conductor->logbook);
    conductor->all_ns += ittg_monotonic_ns() - begin_ns;
    if (conductor->stretches == stretches) {
        conductor->halvings = MIN(conductor->halvings + 1, MOST_HALVINGS);
        conductor->is_half_done = false;
    }
    return NULL;
}

/* ---- Advice ---- */

static void advise(const char *text)
{
    ittg_define(&(struct ittg_record){ITTG_RECORD_ADVICE, {{text, strlen(text) + 1}}});
}

static void advise_each(char **texts)
{
    for (; *texts; texts++)
        advise(*texts);
}

static uint64_t most_visits(const struct ittg_conductor *conductor)
{
    uint64_t most = 0;

    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++)
        most = MAX(most, conductor->reader.points[i].so_far.count);
    return most;
}

static void advise_on_idling(const struct ittg_conductor *conductor)
{
    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        const struct ittg_board_name *name = &conductor->board->point_names[i];
        g_autofree char *point = ittg_board_text(name);
        if (!point || name->kind == ITTG_RECORDED_LATENCY ||
            ITTG_GET(conductor->board->points[i].idle_ns) <
                conductor->all_ns / NOTABLE_IDLE_DIVISOR)
            continue;
        g_autofree char *text = g_strdup_printf(
            "The threads that reach \"%s\" often wait for a clock, for I/O or for a core. If a "
            "limiter or a fixed load sets their rate, its gains are false: run the program flat "
            "out.",
            point);
        advise(text);
    }
}

static void advise_on_shortfall(const struct ittg_conductor *conductor)
{
    uint64_t visits = most_visits(conductor);
    g_autofree char *text = NULL;

    if (visits <= VISITS_FOR_A_RESULT)
        text = g_strdup_printf(
            "Too few visits for an experiment: the busiest progress point had %" G_GUINT64_FORMAT
            ", and a result takes over %u. Run the program for longer or with --repeat, or put a "
            "progress point in an inner loop.",
            visits, VISITS_FOR_A_RESULT);
    else if (conductor->all_ns < NS_FOR_A_RESULT)
        text = g_strdup_printf("Too little time for an experiment: the program ran for %.2f s, and "
                               "a result takes a few seconds. Run it for longer, or with --repeat.",
                               (double)conductor->all_ns / (1000 * MS));
    advise(text
               ?: "No experiment was finished: the visits came in short bursts, or while "
                  "recording was paused. Keep the program at work for a few seconds on end.");
}

static void give_advice(struct ittg_conductor *conductor)
{
    g_auto(GStrv) missing = ittg_explain_missing_targets(conductor->roster);
    g_auto(GStrv) ambiguous = ittg_explain_ambiguous_targets(conductor->roster);
    g_auto(GStrv) dropped = ittg_explain_dropped_experiments(conductor->logbook);
    bool was_often_late = conductor->late_stretches > conductor->stretches / 4;

    if (!ITTG_GET(conductor->board->is_joined))
        advise(
            "No process took part in the experiments. The program must be linked dynamically, "
            "not set-user-id, and not in a sandbox or behind a script that replaces LD_PRELOAD.");
    else if (!most_visits(conductor))
        advise(
            "The program reached no progress point. Presents, swaps and ITT frames are such; or "
            "put OMNITRACE_CAUSAL_PROGRESS, from <omnitrace/causal.h>, where a unit of work ends.");
    else if (!conductor->experiments && !was_often_late &&
             (!*missing || !fitting_stretch_ns(conductor)))
        advise_on_shortfall(conductor);
    else
        advise_each(missing);
    advise_each(ambiguous);
    if (was_often_late)
        advise("Many experiments on latency are left out: this command had to wait for a core, and "
               "could not read the counters of COZ_BEGIN and COZ_END on time. Leave it a core, or "
               "use OMNITRACE_CAUSAL_BEGIN and OMNITRACE_CAUSAL_END.");
    advise_each(dropped);
    if (ITTG_GET(conductor->board->has_spare_names))
        advise("Experiments have room for 64 progress points and about 1,000 names of tasks. The "
               "later ones are left out.");
    /* Half the stretches are looked at, so this is half of those. */
    if (conductor->experiments && conductor->crowded_stretches > conductor->stretches / 4)
        advise("More threads were ready to run than there are cores, which distorts experiments. "
               "Stop other work, or give the program fewer threads.");
    if (conductor->experiments)
        advise_on_idling(conductor);
}

/* ---- Runs ---- */

struct ittg_conductor *ittg_conductor_new(const struct ittg_experiment_plan *plan,
                                          const struct ittg_file_header *header,
                                          char ***environment)
{
    struct ittg_shared_memory memory;
    if (!ittg_shared_memory_open(&memory, sizeof(struct ittg_board), header->run_id,
                                 ITTG_BOARD_VARIABLE, environment))
        return NULL;
    struct ittg_sample_source *timer = ittg_mailbox_open(header->run_id, TIMER_HZ, environment);
    if (!timer) {
        ittg_shared_memory_close(&memory);
        return NULL;
    }

    struct ittg_conductor *conductor = g_new(struct ittg_conductor, 1);
    *conductor =
        (struct ittg_conductor){.plan = *plan,
                                .header = header,
                                .memory = memory,
                                .board = memory.bytes,
                                .timer = timer,
                                .roster = ittg_roster_new(memory.bytes, plan->kind, plan->wanted),
                                .reader.board = memory.bytes};
    conductor->logbook = ittg_logbook_new(conductor->board, conductor->roster);
    g_mutex_init(&conductor->lock);
    g_cond_init(&conductor->ended);
    return conductor;
}

bool ittg_conductor_begin_run(struct ittg_conductor *conductor, GError **error)
{
    if (conductor->timer)
        conductor->sampler =
            ittg_sampler_start(g_steal_pointer(&conductor->timer), conductor->header,
                               ittg_roster_listener(conductor->roster), error);
    ittg_drop_requests(conductor->board);
    conductor->has_ended = false;
    if (conductor->sampler)
        conductor->thread = g_thread_try_new("experiments", conduct, conductor, error);
    return conductor->thread;
}

bool ittg_conductor_end_run(struct ittg_conductor *conductor)
{
    if (!conductor->thread)
        return false;
    g_mutex_lock(&conductor->lock);
    conductor->has_ended = true;
    g_cond_signal(&conductor->ended);
    g_mutex_unlock(&conductor->lock);
    g_thread_join(g_steal_pointer(&conductor->thread));

    bool lacks_target = !conductor->target && conductor->plain_ns > LONGEST_SEARCH_NS &&
                        !ittg_roster_may_find_target(conductor->roster);
    return most_visits(conductor) && !lacks_target && !ittg_withholds_all(conductor->logbook) &&
           !ittg_has_finished();
}

unsigned ittg_conductor_finish(struct ittg_conductor *conductor)
{
    unsigned experiments = conductor->experiments;

    if (conductor->sampler) {
        ittg_sampler_stop(conductor->sampler);
        ittg_record_targets(conductor->roster);
        give_advice(conductor);
    }
    if (conductor->timer)
        conductor->timer->close(conductor->timer);
    ittg_logbook_free(conductor->logbook);
    ittg_roster_free(conductor->roster);
    ittg_shared_memory_close(&conductor->memory);
    g_cond_clear(&conductor->ended);
    g_mutex_clear(&conductor->lock);
    g_free(conductor);
    return experiments;
}
