#include "analysis/answers/frame_figures.h"

#include "analysis/answers/beat.h"
#include "analysis/bulk.h"
#include "analysis/profile.h"
#include "analysis/round_rate.h"
#include "util/order.h"

#include <math.h>

/* A frame that is reported after the fact has its readings beside its edges, and not on them. */
#define EDGE_TOLERANCE_NS 100000
#define EDGE_TOLERANCE_PART 16

/* Context switches are used if they leave no more than this part of a frame unknown. */
#define UNKNOWN_PART 100

/* Walks may visit this many waits in all, and so many more for each frame that is measured. That
 * bounds the work for a file in which thousands of frames overlap. */
#define VISITS_PER_WAIT 16
#define SPARE_VISITS (1 << 22)
#define VISITS_PER_FRAME 256

/* A beat is looked for in each block of so many frames. A series' last block takes the rest too. */
#define BLOCK_FRAMES 32

enum wait_kind {
    WAIT_GPU,
    WAIT_PRESENT,
    WAIT_LOCK,
    WAITS_WITH_COLUMNS,
    WAIT_SPIN = WAITS_WITH_COLUMNS, /* These two are parts of the sleep. */
    WAIT_OTHER,
    WAIT_KINDS,
};

/* A cover is an array of these that are in order and do not overlap. */
struct interval {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t earlier_ns; /* The length of all the intervals before it. */
};

struct thread_index {
    GArray *covers[WAIT_KINDS];       /* NULL until they are needed. */
    GArray *states[ITTG_STATE_COUNT]; /* Each one's time outside the waits that have columns. */
    GArray *known;                    /* Where there is a state, in a wait or not. */
};

struct ittg_frame_meter {
    const struct ittg_timeline *timeline;
    const struct ittg_wait_graph *graph;
    struct thread_index *threads; /* By track. */
    GArray **gpu_covers;          /* By process; NULL if it has no timed work. */
    GArray *steps;
    int64_t *held_ns; /* By actor. All are zero between frames. */
    int64_t visits_left;
    bool *in_software; /* By process. */

    /* The block that was measured last. */
    const struct ittg_series *series;
    const struct ittg_frame *block;
    size_t block_count;
    struct ittg_frame_figures block_figures[2 * BLOCK_FRAMES];
};

/* ---- Covers ---- */

static GArray *new_intervals(void)
{
    return g_array_new(false, false, sizeof(struct interval));
}

static const struct interval *interval_at(const GArray *intervals, size_t index)
{
    return &g_array_index(intervals, struct interval, index);
}

ITTG_DEFINE_ORDER(compare_begins, struct interval, ITTG_BY(begin_ns))

static size_t count_ended_by(const GArray *intervals, int64_t ns)
{
    return ITTG_FIRST_AT_LEAST((struct interval *)intervals->data, intervals->len, end_ns, ns + 1);
}

static int64_t covered_through(const GArray *cover, size_t count)
{
    const struct interval *last = count ? interval_at(cover, count - 1) : NULL;
    return last ? last->earlier_ns + last->end_ns - last->begin_ns : 0;
}

/* Call it in the order of `begin_ns`. */
static void extend_cover(GArray *cover, int64_t begin_ns, int64_t end_ns)
{
    if (cover->len)
        begin_ns = MAX(begin_ns, interval_at(cover, cover->len - 1)->end_ns);
    struct interval added = {begin_ns, end_ns, .earlier_ns = covered_through(cover, cover->len)};
    if (begin_ns < end_ns)
        g_array_append_val(cover, added);
}

static int64_t covered_until(const GArray *cover, int64_t ns)
{
    size_t ended = count_ended_by(cover, ns);
    int64_t part_ns = ended < cover->len ? ns - interval_at(cover, ended)->begin_ns : 0;
    return covered_through(cover, ended) + MAX(part_ns, 0);
}

static int64_t covered_between(const GArray *cover, int64_t begin_ns, int64_t end_ns)
{
    return covered_until(cover, end_ns) - covered_until(cover, begin_ns);
}

/* ---- Indexing ---- */

/* Takes intervals in any order, and frees them. */
static GArray *cover_of(GArray *intervals)
{
    GArray *cover = new_intervals();

    ittg_bulk_sort(intervals, compare_begins);
    for (guint i = 0; i < intervals->len; i++)
        extend_cover(cover, interval_at(intervals, i)->begin_ns, interval_at(intervals, i)->end_ns);
    g_array_unref(intervals);
    return cover;
}

/* A queue works whenever it does not wait, from its first work until the end of its last. */
static void add_work_of_queue(const struct ittg_wait_graph *graph, const struct ittg_actor *queue,
                              GArray *intervals)
{
    for (size_t i = 0; i < queue->wait_count; i++) {
        const struct ittg_graph_wait *wait = &queue->waits[i];
        struct interval work = {.begin_ns = wait->end_ns,
                                .end_ns = i + 1 < queue->wait_count
                                              ? wait[1].begin_ns
                                              : graph->timeline->submits[wait->submit].gpu_end_ns};
        g_array_append_val(intervals, work);
    }
}

static void index_gpus(struct ittg_frame_meter *meter)
{
    const struct ittg_timeline *timeline = meter->timeline;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_actor *queue = &meter->graph->actors[t];
        if (!ittg_actor_is_queue(meter->graph, t) || !queue->wait_count)
            continue;
        GArray **all = &meter->gpu_covers[queue->process];
        *all = *all ?: new_intervals();
        add_work_of_queue(meter->graph, queue, *all);
    }
    for (uint32_t process = 0; process < timeline->process_count; process++) {
        if (meter->gpu_covers[process])
            meter->gpu_covers[process] = cover_of(meter->gpu_covers[process]);
    }
}

struct ittg_frame_meter *ittg_frame_meter_new(const struct ittg_timeline *timeline)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    struct ittg_frame_meter *meter = g_new(struct ittg_frame_meter, 1);

    *meter = (struct ittg_frame_meter){
        .timeline = timeline,
        .graph = graph,
        .threads = g_new0(struct thread_index, timeline->track_count),
        .gpu_covers = g_new0(GArray *, timeline->process_count),
        .steps = g_array_new(false, false, sizeof(struct ittg_path_step)),
        .held_ns = g_new0(int64_t, graph->actor_count),
        .visits_left = (int64_t)graph->wait_count * VISITS_PER_WAIT + SPARE_VISITS,
        .in_software = g_new0(bool, timeline->process_count),
    };
    for (uint32_t t = 0; t < timeline->track_count; t++)
        meter->in_software[timeline->tracks[t].process] |= timeline->tracks[t].in_software;
    index_gpus(meter);
    return meter;
}

void ittg_frame_meter_free(struct ittg_frame_meter *meter)
{
    for (uint32_t i = 0; i < meter->timeline->track_count; i++) {
        for (int kind = 0; kind < WAIT_KINDS; kind++)
            g_clear_pointer(&meter->threads[i].covers[kind], g_array_unref);
        for (int state = 0; state < ITTG_STATE_COUNT; state++)
            g_clear_pointer(&meter->threads[i].states[state], g_array_unref);
        g_clear_pointer(&meter->threads[i].known, g_array_unref);
    }
    for (uint32_t i = 0; i < meter->timeline->process_count; i++)
        g_clear_pointer(&meter->gpu_covers[i], g_array_unref);
    g_array_unref(meter->steps);
    g_free(meter->held_ns);
    g_free(meter->in_software);
    g_free(meter->threads);
    g_free(meter->gpu_covers);
    g_free(meter);
}

static enum wait_kind wait_kind_of(const struct ittg_graph_wait *wait)
{
    switch (wait->kind) {
    case ITTG_WAIT_GPU:
        return WAIT_GPU;
    case ITTG_WAIT_DISPLAY:
        return WAIT_PRESENT;
    case ITTG_WAIT_LOCK:
        return WAIT_LOCK;
    case ITTG_WAIT_SPIN:
    case ITTG_WAIT_CLOCK_SPIN:
        return WAIT_SPIN;
    default:
        return WAIT_OTHER;
    }
}

static void index_thread(const struct ittg_frame_meter *meter, const struct ittg_actor *thread,
                         struct thread_index *index)
{
    const GArray *gpu_busy = meter->gpu_covers[thread->process];

    for (int kind = 0; kind < WAIT_KINDS; kind++)
        index->covers[kind] = new_intervals();
    for (size_t i = 0; i < thread->wait_count; i++) {
        const struct ittg_graph_wait *wait = &thread->waits[i];
        int64_t begin_ns = wait->begin_ns;
        /* A present waits for the GPU as long as that is busy, until the awaited work is done. */
        if (wait->kind == ITTG_WAIT_DISPLAY && gpu_busy &&
            ittg_actor_is_queue(meter->graph, wait->waker)) {
            begin_ns += covered_between(gpu_busy, begin_ns, wait->woken_ns);
            extend_cover(index->covers[WAIT_GPU], wait->begin_ns, begin_ns);
        }
        extend_cover(index->covers[wait_kind_of(wait)], begin_ns, wait->end_ns);
    }
}

/* Call it after index_thread, since it leaves the waits out of each state. */
static void index_states(const struct ittg_sampled_thread *thread, struct thread_index *index)
{
    index->known = new_intervals();
    for (int state = 0; state < ITTG_STATE_COUNT; state++)
        index->states[state] = new_intervals();

    for (size_t i = 0; thread && i < thread->state_count; i++) {
        const struct ittg_state_interval *interval = &thread->states[i];
        int64_t end_ns = interval->end_ns;
        for (int kind = 0; kind < WAITS_WITH_COLUMNS; kind++)
            end_ns -= covered_between(index->covers[kind], interval->begin_ns, interval->end_ns);
        extend_cover(index->states[interval->state], interval->begin_ns, end_ns);
        extend_cover(index->known, interval->begin_ns, interval->end_ns);
    }
}

/* ---- Measuring ---- */

/* As read_thread_times below, but exact, and only for the `outside_ns` outside the waits. */
static bool read_switches(const struct thread_index *index, const struct ittg_frame *frame,
                          int64_t outside_ns, struct ittg_thread_times *used)
{
    int64_t begin_ns = frame->begin_ns, end_ns = frame->end_ns, duration_ns = end_ns - begin_ns;
    int64_t known_ns = covered_between(index->known, begin_ns, end_ns);
    if (!known_ns || duration_ns - known_ns > duration_ns / UNKNOWN_PART)
        return false;

    int64_t blocked_ns = covered_between(index->states[ITTG_STATE_BLOCKED], begin_ns, end_ns);
    used->queued_ns = covered_between(index->states[ITTG_STATE_PREEMPTED], begin_ns, end_ns);
    used->running_ns = MAX(outside_ns - blocked_ns - used->queued_ns, 0);
    return true;
}

static size_t first_reading_from(const struct ittg_track *thread, int64_t ns)
{
    return ITTG_FIRST_AT_LEAST(thread->times, thread->times_count, time_ns, ns);
}

static int64_t growth_ns(int64_t from_ns, int64_t to_ns, double share)
{
    if (from_ns == ITTG_NO_TIME || to_ns == ITTG_NO_TIME)
        return ITTG_NO_TIME;
    return share < 1 ? (int64_t)((double)MAX(to_ns - from_ns, 0) * share) : MAX(to_ns - from_ns, 0);
}

/* The most that the thread can have run and been queued in the frame; exact if it has a reading at
 * each edge. Brief frames share the growth between their readings. False if no reading is near. */
static bool read_thread_times(const struct ittg_track *thread, const struct ittg_frame *frame,
                              struct ittg_thread_times *used)
{
    int64_t duration_ns = frame->end_ns - frame->begin_ns;
    int64_t tolerance_ns = MIN(duration_ns / EDGE_TOLERANCE_PART, EDGE_TOLERANCE_NS);
    size_t begun = first_reading_from(thread, frame->begin_ns + tolerance_ns + 1);
    if (begun == 0)
        return false;

    const struct ittg_thread_times *before = &thread->times[begun - 1];
    bool soon_after = frame->end_ns - before->time_ns <= ITTG_BRIEF_FRAME_NS;
    size_t next = first_reading_from(thread, frame->end_ns - tolerance_ns);
    if (next == thread->times_count) {
        if (!soon_after)
            return false;
        /* The last few frames of a fast run are taken to be like those just before. */
        if (begun == 1 || before->time_ns - before[-1].time_ns > ITTG_BRIEF_FRAME_NS) {
            *used =
                (struct ittg_thread_times){.running_ns = duration_ns, .queued_ns = ITTG_NO_TIME};
            return true;
        }
        before--;
        next--;
    }

    const struct ittg_thread_times *after = &thread->times[next];
    int64_t between_ns = after->time_ns - before->time_ns;
    double share =
        between_ns <= ITTG_BRIEF_FRAME_NS ? (double)duration_ns / (double)MAX(between_ns, 1) : 1;
    used->running_ns = growth_ns(before->running_ns, after->running_ns, share);
    used->queued_ns = growth_ns(before->queued_ns, after->queued_ns, share);
    return soon_after || between_ns - duration_ns <= duration_ns + ITTG_BRIEF_FRAME_NS;
}

static struct ittg_frame_figures measure_thread(struct ittg_frame_meter *meter,
                                                const struct ittg_frame *frame)
{
    const struct ittg_actor *thread = &meter->graph->actors[frame->thread];
    struct thread_index *index = &meter->threads[frame->thread];
    int64_t waits_ns[WAIT_KINDS], outside_ns = frame->end_ns - frame->begin_ns;

    if (!index->known) {
        index_thread(meter, thread, index);
        index_states(thread->sampled, index);
    }
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        waits_ns[kind] = covered_between(index->covers[kind], frame->begin_ns, frame->end_ns);
        outside_ns -= kind < WAITS_WITH_COLUMNS ? waits_ns[kind] : 0;
    }
    struct ittg_frame_figures figures = {
        .duration_ns = frame->end_ns - frame->begin_ns,
        .gpu_wait_ns = waits_ns[WAIT_GPU],
        .present_wait_ns = waits_ns[WAIT_PRESENT],
        .lock_wait_ns = waits_ns[WAIT_LOCK],
        .cpu_busy_ns = ITTG_NO_TIME,
        .asleep_ns = ITTG_NO_TIME,
        .preempted_ns = ITTG_NO_TIME,
        .critical_thread = ITTG_NO_INDEX,
        .unexplained_ns = ITTG_NO_TIME,
    };

    struct ittg_thread_times used;
    if (!read_switches(index, frame, outside_ns, &used) &&
        !read_thread_times(&meter->timeline->tracks[frame->thread], frame, &used))
        return figures;

    /* Only time outside the waits can be busy, so a thread that spins in one adds nothing. */
    int64_t most_busy_ns = outside_ns - waits_ns[WAIT_SPIN];
    figures.cpu_busy_ns = MIN(used.running_ns, most_busy_ns);
    if (used.queued_ns != ITTG_NO_TIME) {
        figures.preempted_ns = MIN(used.queued_ns, most_busy_ns - figures.cpu_busy_ns);
        figures.cpu_busy_ns += figures.preempted_ns;
    }
    figures.asleep_ns = outside_ns - figures.cpu_busy_ns;
    figures.hidden_sleep_ns = MAX(most_busy_ns - waits_ns[WAIT_OTHER] - figures.cpu_busy_ns, 0);
    return figures;
}

/* ---- The critical path ---- */

static bool is_of_a_thread(enum ittg_resource resource)
{
    return resource != ITTG_RESOURCE_GPU && resource != ITTG_RESOURCE_DISPLAY &&
           resource != ITTG_RESOURCE_STALLED_GPU;
}

/* Adds up the steps. Returns how long the frame's own thread was on the path outside its waits. */
static int64_t add_up_path(struct ittg_frame_meter *meter, const struct ittg_frame *frame,
                           int64_t held_ns[ITTG_RESOURCES], struct ittg_frame_figures *figures)
{
    const struct ittg_path_step *first = (const struct ittg_path_step *)meter->steps->data;
    int64_t own_ns = 0;

    for (guint i = 0; i < meter->steps->len; i++) {
        const struct ittg_path_step *step = &first[i];
        enum ittg_resource resource = ittg_resource_of_step(meter->graph, frame, step);
        int64_t ns = step->end_ns - step->begin_ns;
        held_ns[resource] += ns;
        own_ns += step->actor == frame->thread && !step->wait ? ns : 0;
        if (is_of_a_thread(resource) &&
            (meter->held_ns[step->actor] += ns) > figures->critical_ns) {
            figures->critical_ns = meter->held_ns[step->actor];
            figures->critical_thread = step->actor;
        }
    }
    for (guint i = 0; i < meter->steps->len; i++)
        meter->held_ns[first[i].actor] = 0;
    return own_ns;
}

static void take_for_sleep(int64_t held_ns[ITTG_RESOURCES], int64_t ns)
{
    held_ns[ITTG_RESOURCE_CPU] -= ns;
    held_ns[ITTG_RESOURCE_UNKNOWN] += ns;
}

/* A driver that draws on the CPU takes a FIFO swapchain, but may have no display to wait for. */
static bool has_vsync(const struct ittg_frame_meter *meter, const struct ittg_frame *frame)
{
    return ittg_vsync_is_on(frame->presentation) &&
           !meter->in_software[meter->timeline->tracks[frame->thread].process];
}

static void measure_path(struct ittg_frame_meter *meter, const struct ittg_frame *frame,
                         struct ittg_frame_figures *figures)
{
    int64_t *held_ns = figures->held_ns;
    /* With no GPU times, a present that waits for the GPU looks like one that waits for vsync. */
    bool vsync = has_vsync(meter, frame) && frame->gpu_sure_ns != ITTG_NO_TIME;

    meter->visits_left -=
        (int64_t)ittg_walk_frame(meter->graph, frame, ITTG_WALK_FROM_LATER, meter->steps);
    int64_t own_ns = add_up_path(meter, frame, held_ns, figures);

    /* Some drivers hand out an image at once, and hold back the work that draws to it. */
    if (vsync) {
        held_ns[ITTG_RESOURCE_DISPLAY] += held_ns[ITTG_RESOURCE_STALLED_GPU];
        held_ns[ITTG_RESOURCE_STALLED_GPU] = 0;
    }
    if (figures->asleep_ns == ITTG_NO_TIME) {
        enum ittg_bound if_busy = ittg_bound_of(frame, held_ns, vsync);
        take_for_sleep(held_ns, own_ns);
        figures->bound =
            if_busy == ittg_bound_of(frame, held_ns, vsync) ? if_busy : ITTG_BOUND_UNKNOWN;
    } else {
        /* Nothing tells where the hidden sleep was, so the path has its share of it. */
        int64_t unblocked_ns =
            figures->duration_ns - ittg_actor_waited_ns(&meter->graph->actors[frame->thread],
                                                        frame->begin_ns, frame->end_ns);
        double share = (double)own_ns / (double)MAX(unblocked_ns, 1);
        take_for_sleep(held_ns, (int64_t)(share * (double)figures->hidden_sleep_ns));
        figures->bound = ittg_bound_of(frame, held_ns, vsync);
        figures->unexplained_ns =
            held_ns[ITTG_RESOURCE_UNKNOWN] + held_ns[ITTG_RESOURCE_STALLED_GPU];
    }
    figures->paced_by = ittg_pacer_of(figures->bound, held_ns, vsync);
    if (figures->bound != ITTG_BOUND_CPU && figures->bound != ITTG_BOUND_IDLE &&
        (figures->bound != ITTG_BOUND_SYNC || figures->critical_ns < held_ns[ITTG_RESOURCE_GPU]))
        figures->critical_thread = ITTG_NO_INDEX;
}

static struct ittg_frame_figures measure_alone(struct ittg_frame_meter *meter,
                                               const struct ittg_frame *frame)
{
    struct ittg_frame_figures figures = measure_thread(meter, frame);

    meter->visits_left += VISITS_PER_FRAME;
    if (meter->visits_left > 0)
        measure_path(meter, frame, &figures);
    return figures;
}

/* ---- The beat ---- */

/* Sleep that no wait shows may be a wait for a core that is yet to be counted, so it is no slack.
 */
static struct ittg_beat_frame beat_frame_of(const struct ittg_frame *frame,
                                            const struct ittg_frame_figures *figures,
                                            bool in_software)
{
    const int64_t *held_ns = figures->held_ns;
    int64_t unknown_ns = figures->asleep_ns == ITTG_NO_TIME
                             ? 0
                             : MAX(held_ns[ITTG_RESOURCE_UNKNOWN] - figures->hidden_sleep_ns, 0);

    /* Such a driver's present copies the picture, which takes much the same time in each frame. */
    return (struct ittg_beat_frame){figures->duration_ns,
                                    held_ns[ITTG_RESOURCE_DISPLAY] + held_ns[ITTG_RESOURCE_TIME] +
                                        held_ns[ITTG_RESOURCE_STALLED_GPU] + unknown_ns,
                                    in_software ? 0 : held_ns[ITTG_RESOURCE_DISPLAY],
                                    frame->gpu_sure_ns};
}

/* The hooks see a limiter's sleep, so under vsync any other wait is the driver's. */
static enum ittg_pacer pacer_of_block(const struct ittg_frame_meter *meter,
                                      const struct ittg_beat_frame *frames,
                                      const struct ittg_frame *middle)
{
    bool sleeps_show = has_vsync(meter, middle) && meter->graph->actors[middle->thread].is_hooked;
    double slack_ns = 0, display_ns = 0;

    for (size_t i = 0; i < meter->block_count; i++) {
        const int64_t *held_ns = meter->block_figures[i].held_ns;
        slack_ns += (double)frames[i].slack_ns;
        display_ns += (double)(sleeps_show ? frames[i].slack_ns - held_ns[ITTG_RESOURCE_TIME]
                                           : held_ns[ITTG_RESOURCE_DISPLAY]);
    }
    return 2 * display_ns > slack_ns && !ittg_vsync_is_off(middle->presentation)
               ? ITTG_PACER_VSYNC
               : ITTG_PACER_LIMITER;
}

static void set_bound(struct ittg_frame_figures *figures, enum ittg_bound bound,
                      enum ittg_pacer pacer)
{
    figures->bound = bound;
    figures->paced_by = pacer;
    if (bound != ITTG_BOUND_IDLE && bound != ITTG_BOUND_CPU)
        figures->critical_thread = ITTG_NO_INDEX;
}

/* A sleep that holds frames to no rate, such as the millisecond of many main loops, is one more
 * cost of theirs. Twice as much work then matters more. */
static bool outworks_its_sleep(const struct ittg_frame_figures *figures, struct ittg_beat beat)
{
    return figures->paced_by == ITTG_PACER_LIMITER &&
           3 * figures->held_ns[ITTG_RESOURCE_CPU] >= 2 * figures->duration_ns &&
           (!beat.kind || (beat.kind == ITTG_BEAT_UNTRIED &&
                           !ittg_rate_is_round(beat.period_ns, ITTG_RATE_ERROR)));
}

/* A frame that keeps the beat is paced even with no slack, since samples may miss a short spin.
 * That holds only among frames that have some: the rest may be another phase with the same rate. */
static void judge_block(struct ittg_frame_meter *meter)
{
    const struct ittg_frame *middle = &meter->block[meter->block_count / 2];
    struct ittg_beat_frame frames[2 * BLOCK_FRAMES];
    size_t first = SIZE_MAX, last = 0;

    for (size_t i = 0; i < meter->block_count; i++) {
        frames[i] = beat_frame_of(&meter->block[i], &meter->block_figures[i],
                                  meter->in_software[meter->series->process]);
        if (ittg_beat_frame_has_slack(&frames[i])) {
            first = MIN(first, i);
            last = i;
        }
    }
    struct ittg_beat beat = ittg_beat_find(frames, meter->block_count, middle->presentation);
    enum ittg_pacer pacer = pacer_of_block(meter, frames, middle);

    for (size_t i = 0; i < meter->block_count; i++) {
        struct ittg_frame_figures *figures = &meter->block_figures[i];
        if (beat.kind == ITTG_BEAT_KEPT && figures->bound && i >= first && i <= last &&
            fabs((double)figures->duration_ns - beat.period_ns) <= beat.period_ns / 4)
            set_bound(figures, pacer == ITTG_PACER_VSYNC ? ITTG_BOUND_PRESENT : ITTG_BOUND_IDLE,
                      pacer);
        else if (beat.gpu_is_full && figures->paced_by == ITTG_PACER_VSYNC)
            set_bound(figures, ITTG_BOUND_GPU, ITTG_PACER_NONE); /* It only rounds frames up. */
        else if (outworks_its_sleep(figures, beat))
            set_bound(figures, ITTG_BOUND_CPU, ITTG_PACER_NONE);
    }
}

static bool is_among(const struct ittg_frame *frame, const struct ittg_frame *first, size_t count)
{
    return (uintptr_t)frame - (uintptr_t)first < count * sizeof(*frame);
}

/* NULL for a frame that the caller has made up. */
static const struct ittg_series *series_of(const struct ittg_frame_meter *meter,
                                           const struct ittg_frame *frame)
{
    const struct ittg_timeline *timeline = meter->timeline;

    if (meter->series && is_among(frame, meter->series->frames, meter->series->frame_count))
        return meter->series;
    for (uint32_t i = 0; i < timeline->series_count; i++) {
        if (is_among(frame, timeline->series[i].frames, timeline->series[i].frame_count))
            return &timeline->series[i];
    }
    return NULL;
}

static void measure_block(struct ittg_frame_meter *meter, const struct ittg_series *series,
                          size_t index)
{
    size_t last_block = MAX(series->frame_count / BLOCK_FRAMES, 1) - 1;
    size_t block = MIN(index / BLOCK_FRAMES, last_block), first = block * BLOCK_FRAMES;

    meter->series = series;
    meter->block = &series->frames[first];
    meter->block_count = block == last_block ? series->frame_count - first : BLOCK_FRAMES;
    for (size_t i = 0; i < meter->block_count; i++)
        meter->block_figures[i] = measure_alone(meter, &meter->block[i]);
    judge_block(meter);
}

struct ittg_frame_figures ittg_frame_meter_measure(struct ittg_frame_meter *meter,
                                                   const struct ittg_frame *frame)
{
    if (!is_among(frame, meter->block, meter->block_count)) {
        const struct ittg_series *series = series_of(meter, frame);
        if (!series)
            return measure_alone(meter, frame);
        measure_block(meter, series, (size_t)(frame - series->frames));
    }
    return meter->block_figures[frame - meter->block];
}
