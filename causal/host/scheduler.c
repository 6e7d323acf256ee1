/* An experiment is two stretches of time in random order: a "plain" one, and one with a speed-up.
 * They are neighbours, so that the program's phases and the machine's load affect both alike. */
#include "causal/host/scheduler.h"

#include "causal/host/advice.h"
#include "causal/host/point_reader.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/shared_memory.h"
#include "runtime/runtime.h"
#include "util/time.h"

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

/* After a run that ended before any stretch did, stretches are halved, up to this many times. */
#define MOST_HALVINGS 3u

/* A point that is slower than this does not set the pace, unless all are. */
#define SLOWEST_PERIOD_NS (250 * MS)

/* Before each stretch, this part of its length lets queues and debts settle. */
#define SETTLING_DIVISOR 4

#define IDLE_POLL_NS (2 * MS)
#define SHORTEST_SLICE_NS (MS / 10)

/* Targets are ranked at ITTG_HEADLINE_PCT, so each has this many experiments at it first. */
#define HEADLINE_FIRST 6

/* A target that has not shown up in this much time is not worth another run. */
#define LONGEST_SEARCH_NS (3000 * MS)

struct stretch_result {
    struct ittg_visits visits[ITTG_SHM_POINTS];
    struct ittg_presence presence; /* It is measured only in a plain stretch. */
};

struct ittg_scheduler {
    struct ittg_experiment_plan plan;
    const struct ittg_file_header *header;
    struct ittg_shared_memory memory;
    struct ittg_experiment_shm *shm;
    struct ittg_sample_source *timer; /* It is NULL once the sampler has taken it over. */
    struct ittg_module_set *modules;
    struct ittg_sampler *sampler;
    GThread *thread;
    GAsyncQueue *run_ends; /* Gets one item when the program has ended, to wake the thread. */

    /* During a run, only the scheduler's thread uses the rest. */
    bool has_ended;
    struct ittg_targets *targets;
    struct ittg_target_choice choice;
    struct ittg_experiment_writer writer;
    struct ittg_point_reader reader;
    struct ittg_advice_facts totals;
    uint64_t plain_visits[ITTG_SHM_POINTS];
    unsigned halvings;
    uint64_t sampling_ns; /* How long to take samples before the next experiment. */

    /* These describe the experiment under way, which the next run may finish. */
    struct ittg_causal_target *target;
    uint32_t speedup_pct;
    uint64_t stretch_ns;
    bool speeds_up_next, is_half_done;
    struct stretch_result plain, sped_up;
};

/* ---- Stretches ---- */

/* Reads the points as the time passes. Like its callers, it returns false once the run ends. */
static bool let_time_pass(struct ittg_scheduler *scheduler, uint64_t ns)
{
    for (uint64_t end_ns = ittg_monotonic_ns() + ns;;) {
        uint64_t now_ns = ittg_monotonic_ns();
        bool polls = ittg_point_reader_update(&scheduler->reader);
        if (scheduler->has_ended || now_ns >= end_ns)
            return !scheduler->has_ended;
        uint64_t wait_ns = MIN(polls ? ITTG_POINT_POLL_NS : UINT64_MAX, end_ns - now_ns);
        scheduler->has_ended = g_async_queue_timeout_pop(scheduler->run_ends, wait_ns / 1000 + 1);
    }
}

/* Lets the time pass, and counts from each point's last visit before it to its last within it. */
static bool count_visits(struct ittg_scheduler *scheduler, uint64_t ns,
                         struct ittg_visits visits[ITTG_SHM_POINTS])
{
    const struct ittg_point_reader before = scheduler->reader;
    bool goes_on = let_time_pass(scheduler, ns);

    ittg_point_reader_visits(&before, &scheduler->reader, visits);
    return goes_on;
}

static bool count_plainly(struct ittg_scheduler *scheduler, uint64_t ns,
                          struct stretch_result *stretch)
{
    ittg_targets_begin_baseline(scheduler->targets);
    bool goes_on = count_visits(scheduler, ns, stretch->visits);
    stretch->presence = ittg_targets_end_baseline(scheduler->targets);
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++)
        scheduler->plain_visits[i] += stretch->visits[i].count;
    return goes_on;
}

static bool measure(struct ittg_scheduler *scheduler, bool is_plain, struct stretch_result *stretch)
{
    const struct ittg_point_reader before = scheduler->reader;
    bool goes_on = is_plain ? count_plainly(scheduler, scheduler->stretch_ns, stretch)
                            : count_visits(scheduler, scheduler->stretch_ns, stretch->visits);
    bool is_late = false;

    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        enum ittg_reading_quality reading = ittg_point_reader_judge(&before, &scheduler->reader, i);
        stretch->visits[i].count *= reading == ITTG_READING_SOUND;
        is_late |= reading == ITTG_READING_LATE;
    }
    scheduler->totals.late_stretches += is_late;
    return goes_on;
}

static void set_speedup(struct ittg_experiment_shm *shm, uint32_t pct, uint64_t until_ns)
{
    ITTG_SHM_SET(shm->speedup, pct * ITTG_SHM_ONE / 100);
    ITTG_SHM_SET(shm->until_ns, until_ns);
    ITTG_SHM_SET(shm->forgiven_ns, ITTG_SHM_GET(shm->delay_ns));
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

static bool has_any(const struct ittg_visits visits[ITTG_SHM_POINTS])
{
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        if (visits[i].count)
            return true;
    }
    return false;
}

/* Lets a new speed-up take effect. While there is no visit it waits on, for up to a stretch. */
static bool settle(struct ittg_scheduler *scheduler, struct ittg_visits visits[ITTG_SHM_POINTS])
{
    for (int part = 1; count_visits(scheduler, scheduler->stretch_ns / SETTLING_DIVISOR, visits);
         part++) {
        if (has_any(visits) || part == SETTLING_DIVISOR)
            return true;
    }
    return false;
}

static bool run_stretch(struct ittg_scheduler *scheduler, uint32_t pct,
                        struct stretch_result *stretch)
{
    struct ittg_visits settling[ITTG_SHM_POINTS];
    struct ittg_delays_record delays = {.begin_ns = ittg_monotonic_ns()};

    set_speedup(scheduler->shm, pct, delays.begin_ns + 2 * scheduler->stretch_ns + 1000 * MS);
    bool goes_on = settle(scheduler, settling) && measure(scheduler, !pct, stretch);
    set_speedup(scheduler->shm, 0, 0);
    delays.end_ns = ittg_monotonic_ns();
    if (pct)
        ittg_define_record(&(struct ittg_record){ITTG_RECORD_DELAYS, {{&delays, sizeof(delays)}}});

    /* With no visit while settling, the first interval reaches back to another speed-up or run. */
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++)
        stretch->visits[i].count *= settling[i].count != 0;
    return goes_on;
}

/* How long a stretch must be to hold enough visits. Zero if no point has been visited enough. */
static uint64_t fitting_stretch_ns(const struct ittg_scheduler *scheduler)
{
    uint64_t fastest_ns = UINT64_MAX, slowest_ns = 0;

    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        if (scheduler->plain_visits[i] < LEAST_VISITS)
            continue;
        uint64_t period_ns = scheduler->targets->plain.elapsed_ns / scheduler->plain_visits[i];
        fastest_ns = MIN(fastest_ns, period_ns);
        if (period_ns <= SLOWEST_PERIOD_NS)
            slowest_ns = MAX(slowest_ns, period_ns);
    }
    if (fastest_ns == UINT64_MAX)
        return 0;
    uint64_t period_ns = MAX(fastest_ns, slowest_ns);
    uint64_t ns = MAX(VISITS_PER_STRETCH * period_ns, USUAL_STRETCH_NS) >> scheduler->halvings;
    return MIN(MAX(ns, LEAST_VISITS * period_ns), LONGEST_STRETCH_NS);
}

/* ---- Experiments ---- */

static uint32_t choose_speedup(const struct ittg_scheduler *scheduler)
{
    static const uint32_t usual[] = {
        ITTG_HEADLINE_PCT, ITTG_HEADLINE_PCT, ITTG_HEADLINE_PCT, 25, 75, 100};
    const GArray *given = scheduler->plan.speedups;

    if (given)
        return g_array_index(given, uint32_t, g_random_int_range(0, (gint32)given->len));
    return scheduler->target->experiments < HEADLINE_FIRST
               ? ITTG_HEADLINE_PCT
               : usual[g_random_int_range(0, G_N_ELEMENTS(usual))];
}

static bool plan_experiment(struct ittg_scheduler *scheduler)
{
    scheduler->stretch_ns = fitting_stretch_ns(scheduler);
    scheduler->target = scheduler->stretch_ns ? ittg_target_choice_draw(&scheduler->choice) : NULL;
    if (!scheduler->target)
        return false;
    scheduler->speedup_pct = choose_speedup(scheduler);
    scheduler->speeds_up_next = g_random_boolean();
    ittg_targets_publish(scheduler->targets, scheduler->target);
    return true;
}

static void record_experiment(struct ittg_scheduler *scheduler)
{
    struct ittg_causal_target *target = scheduler->target;
    bool counts = false;

    for (uint32_t i = 0; i < ITTG_SHM_POINTS; i++) {
        struct ittg_experiment_record record = {
            .end_ns = ittg_monotonic_ns(),
            .plain = scheduler->plain.visits[i],
            .sped_up = scheduler->sped_up.visits[i],
            .presence = scheduler->plain.presence,
            .point_kind =
                (uint16_t)(scheduler->shm->point_names[i].kind % ITTG_RECORDED_POINT_KINDS),
            .target_kind = target->kind,
            .speedup_pct = scheduler->speedup_pct};
        counts |= ittg_experiment_writer_add(&scheduler->writer, i, target, record);
    }
    scheduler->totals.experiments += counts;
    target->experiments += counts;
}

/* Samples are taken only here, between experiments. Unwinding them takes a core from the program
 * now and then, which would cost a sped-up stretch more than a plain one. */
static bool take_samples(struct ittg_scheduler *scheduler, uint64_t ns)
{
    struct stretch_result unused;

    ITTG_SHM_SET(scheduler->shm->wants_samples,
                 ittg_target_choice_sample_need(&scheduler->choice) > 0);
    bool goes_on = count_plainly(scheduler, ns, &unused);
    ITTG_SHM_SET(scheduler->shm->wants_samples, false);
    return goes_on;
}

/* Runs one stretch, or takes samples, or sits out a pause. */
static bool take_step(struct ittg_scheduler *scheduler)
{
    uint64_t owed_ns = scheduler->sampling_ns;

    scheduler->sampling_ns = 0;
    if (ittg_run_is_paused() || ittg_run_has_finished()) {
        scheduler->is_half_done = false;
        return let_time_pass(scheduler, USUAL_STRETCH_NS);
    }
    if (owed_ns || (!scheduler->is_half_done && !plan_experiment(scheduler)))
        return take_samples(scheduler, owed_ns ?: USUAL_STRETCH_NS >> scheduler->halvings);

    bool speeds_up = scheduler->speeds_up_next;
    if (!run_stretch(scheduler, speeds_up ? scheduler->speedup_pct : 0,
                     speeds_up ? &scheduler->sped_up : &scheduler->plain))
        return false;
    scheduler->totals.stretches++;
    scheduler->totals.crowded_stretches += !speeds_up && is_crowded();
    scheduler->speeds_up_next = !speeds_up;
    if (scheduler->is_half_done) {
        record_experiment(scheduler);
        double need = ittg_target_choice_sample_need(&scheduler->choice);
        scheduler->sampling_ns = (uint64_t)((double)scheduler->stretch_ns * need);
    }
    scheduler->is_half_done = !scheduler->is_half_done;
    return true;
}

/* What a program does before its first progress is not worth an experiment. */
static bool await_progress(struct ittg_scheduler *scheduler)
{
    struct ittg_visits visits[ITTG_SHM_POINTS];

    while (count_visits(scheduler, IDLE_POLL_NS, visits)) {
        scheduler->plan.show_progress(scheduler->totals.experiments, scheduler->plan.data);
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

static void *run_experiments(void *data)
{
    struct ittg_scheduler *scheduler = data;
    struct ittg_advice_facts *totals = &scheduler->totals;
    unsigned stretches = totals->stretches;
    uint64_t begin_ns = ittg_monotonic_ns();

    ask_for_short_slices();
    for (bool goes_on = await_progress(scheduler); goes_on; goes_on = take_step(scheduler))
        scheduler->plan.show_progress(scheduler->totals.experiments, scheduler->plan.data);
    ittg_experiment_writer_flush(&scheduler->writer);
    totals->elapsed_ns += ittg_monotonic_ns() - begin_ns;
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++)
        totals->most_visits = MAX(totals->most_visits, scheduler->reader.points[i].so_far.count);
    if (totals->stretches == stretches) {
        scheduler->halvings = MIN(scheduler->halvings + 1, MOST_HALVINGS);
        scheduler->is_half_done = false;
    }
    return NULL;
}

/* ---- Runs ---- */

struct ittg_scheduler *ittg_scheduler_new(const struct ittg_experiment_plan *plan,
                                          const struct ittg_file_header *header,
                                          char ***environment)
{
    struct ittg_shared_memory memory;
    if (!ittg_shared_memory_open(&memory, sizeof(struct ittg_experiment_shm), header->run_id,
                                 ITTG_EXPERIMENT_SHM_VARIABLE, environment))
        return NULL;
    struct ittg_sample_source *timer =
        ittg_timer_source_open(header->run_id, TIMER_HZ, environment);
    if (!timer) {
        ittg_shared_memory_close(&memory);
        return NULL;
    }

    struct ittg_targets *targets = ittg_targets_new(memory.bytes);
    struct ittg_scheduler *scheduler = g_new(struct ittg_scheduler, 1);
    *scheduler = (struct ittg_scheduler){.plan = *plan,
                                         .header = header,
                                         .memory = memory,
                                         .shm = memory.bytes,
                                         .timer = timer,
                                         .modules = ittg_module_set_new(false),
                                         .run_ends = g_async_queue_new(),
                                         .targets = targets,
                                         .choice = {targets, plan->kind, plan->wanted},
                                         .writer.targets = targets,
                                         .reader.shm = memory.bytes};
    return scheduler;
}

bool ittg_scheduler_begin_run(struct ittg_scheduler *scheduler, GError **error)
{
    struct ittg_sampling_plan sampling = {
        .header = scheduler->header,
        .modules = scheduler->modules,
        .listener = {ittg_targets_add_sample, scheduler->targets}};

    if (scheduler->timer) {
        GPtrArray *sources = g_ptr_array_new();
        g_ptr_array_add(sources, g_steal_pointer(&scheduler->timer));
        scheduler->sampler = ittg_sampler_start(sources, &sampling, error);
    }
    ittg_shm_drop_requests(scheduler->shm);
    scheduler->has_ended = false;
    if (scheduler->sampler)
        scheduler->thread = g_thread_try_new("experiments", run_experiments, scheduler, error);
    return scheduler->thread;
}

bool ittg_scheduler_end_run(struct ittg_scheduler *scheduler)
{
    if (!scheduler->thread)
        return false;
    g_async_queue_push(scheduler->run_ends, scheduler);
    g_thread_join(g_steal_pointer(&scheduler->thread));

    bool lacks_target = !scheduler->target &&
                        scheduler->targets->plain.elapsed_ns > LONGEST_SEARCH_NS &&
                        !ittg_target_choice_may_succeed(&scheduler->choice);
    return scheduler->totals.most_visits && !lacks_target &&
           !ittg_experiment_writer_dropped_all(&scheduler->writer) && !ittg_run_has_finished();
}

unsigned ittg_scheduler_finish(struct ittg_scheduler *scheduler)
{
    unsigned experiments = scheduler->totals.experiments;

    if (scheduler->sampler) {
        ittg_sampler_stop(scheduler->sampler);
        ittg_experiment_writer_add_targets(&scheduler->writer);
        scheduler->totals.knows_pace = fitting_stretch_ns(scheduler) != 0;
        ittg_advice_write(&scheduler->totals, scheduler->choice, &scheduler->writer);
    }
    if (scheduler->timer)
        scheduler->timer->close(scheduler->timer);
    ittg_experiment_writer_clear(&scheduler->writer);
    ittg_targets_free(scheduler->targets);
    ittg_module_set_free(scheduler->modules);
    ittg_shared_memory_close(&scheduler->memory);
    g_async_queue_unref(scheduler->run_ends);
    g_free(scheduler);
    return experiments;
}
