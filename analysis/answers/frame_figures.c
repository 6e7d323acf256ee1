#include "analysis/answers/frame_figures.h"

#include "analysis/bulk.h"
#include "analysis/profile.h"
#include "util/order.h"

/* Frames this brief can fall between two readings of their thread's clock. */
#define BRIEF_NS (3 * ITTG_THREAD_TIMES_PERIOD_NS)

/* A frame that is reported after the fact has its readings beside its edges, and not on them. */
#define EDGE_TOLERANCE_NS 100000
#define EDGE_TOLERANCE_PART 16

/* Context switches are used if they leave no more than this part of a frame unknown. */
#define UNKNOWN_PART 100

enum wait_kind {
    WAIT_GPU,
    WAIT_RENDERING, /* The part of a present or acquire that waited for the GPU. */
    WAIT_PRESENT,
    WAIT_LOCK,
    WAIT_KINDS,
    WAIT_NONE = WAIT_KINDS,
};

struct interval {
    int64_t begin_ns;
    int64_t end_ns;
    union {
        int64_t earlier_ns;  /* In a cover: the length of all the intervals before it. */
        enum wait_kind kind; /* While a thread's waits are gathered. */
    };
};

/* A cover is an array of intervals that are in order and do not overlap. */
struct thread_index {
    const struct ittg_track *lock_waits; /* Or NULL. */
    GArray *covers[WAIT_KINDS];          /* NULL until they are needed. */
    GArray *states[ITTG_STATE_COUNT];    /* Each one's time outside the waits. */
    GArray *known;                       /* Where there is a state, in a wait or not. */
};

struct gpu_index {
    GArray *submissions; /* Of struct interval, by their ends. NULL if the process has none. */
    GArray *cover;
};

struct ittg_frame_meter {
    const struct ittg_timeline *timeline;
    struct thread_index *threads; /* By track. */
    struct gpu_index *gpus;       /* By process. */
};

const char *ittg_bound_name(enum ittg_bound bound)
{
    static const char *const names[ITTG_BOUND_COUNT] = {NULL,      "cpu",  "gpu",
                                                        "present", "sync", "idle"};
    return names[bound];
}

static enum wait_kind wait_kind_of(const struct ittg_name *name)
{
    if (name->category == ITTG_CATEGORY_SYNC)
        return WAIT_LOCK;
    if (name->role == ITTG_ROLE_GPU_WAIT)
        return WAIT_GPU;
    return name->role == ITTG_ROLE_PRESENT || name->role == ITTG_ROLE_ACQUIRE ? WAIT_PRESENT
                                                                              : WAIT_NONE;
}

/* ---- Covers ---- */

static GArray *new_intervals(void)
{
    return g_array_new(false, false, sizeof(struct interval));
}

static const struct interval *interval_at(const GArray *intervals, size_t index)
{
    return &g_array_index(intervals, struct interval, index);
}

ITTG_DEFINE_ORDER(compare_begins, struct interval, ITTG_BY(begin_ns) ?: -ITTG_BY(end_ns))
ITTG_DEFINE_ORDER(compare_ends, struct interval, ITTG_BY(end_ns))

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

static void index_gpus(struct ittg_frame_meter *meter)
{
    const struct ittg_timeline *timeline = meter->timeline;

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct gpu_index *gpu = &meter->gpus[timeline->tracks[submit->thread].process];
        struct interval work = {.begin_ns = submit->gpu_begin_ns, .end_ns = submit->gpu_end_ns};
        if (work.begin_ns == ITTG_NO_TIME)
            continue;
        gpu->submissions = gpu->submissions ?: new_intervals();
        g_array_append_val(gpu->submissions, work);
    }
    for (uint32_t process = 0; process < timeline->process_count; process++) {
        struct gpu_index *gpu = &meter->gpus[process];
        if (!gpu->submissions)
            continue;
        gpu->cover = new_intervals();
        ittg_bulk_sort(gpu->submissions, compare_begins);
        for (guint i = 0; i < gpu->submissions->len; i++) {
            const struct interval *work = interval_at(gpu->submissions, i);
            extend_cover(gpu->cover, work->begin_ns, work->end_ns);
        }
        ittg_bulk_sort(gpu->submissions, compare_ends);
    }
}

struct ittg_frame_meter *ittg_frame_meter_new(const struct ittg_timeline *timeline)
{
    struct ittg_frame_meter *meter = g_new(struct ittg_frame_meter, 1);

    meter->timeline = timeline;
    meter->threads = g_new0(struct thread_index, timeline->track_count);
    meter->gpus = g_new0(struct gpu_index, timeline->process_count);
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        if (track->kind == ITTG_TRACK_WAITS && track->tid)
            meter->threads[track->thread].lock_waits = track;
    }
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
    for (uint32_t i = 0; i < meter->timeline->process_count; i++) {
        g_clear_pointer(&meter->gpus[i].submissions, g_array_unref);
        g_clear_pointer(&meter->gpus[i].cover, g_array_unref);
    }
    g_free(meter->threads);
    g_free(meter->gpus);
    g_free(meter);
}

/* A wait that never ended is left out: it would swallow every later frame. */
static void gather_waits(const struct ittg_timeline *timeline, const struct ittg_track *track,
                         GArray *waits)
{
    for (uint32_t i = 0; track && i < track->lane_count; i++) {
        const struct ittg_span *span = track->lanes[i].spans;
        for (const struct ittg_span *end = span + track->lanes[i].span_count; span < end; span++) {
            struct interval wait = {span->begin_ns, span->end_ns,
                                    .kind = wait_kind_of(&timeline->names[span->name])};
            if (wait.kind != WAIT_NONE && !span->open)
                g_array_append_val(waits, wait);
        }
    }
}

/* The GPU's busy time during a call, up to the last submission that finished within it. A call
 * that returns with all of them still running cannot have waited for any. */
static int64_t rendering_awaited_ns(const struct gpu_index *gpu, int64_t begin_ns, int64_t end_ns)
{
    size_t ended = gpu->submissions ? count_ended_by(gpu->submissions, end_ns) : 0;
    int64_t last_ns = ended ? interval_at(gpu->submissions, ended - 1)->end_ns : begin_ns;
    return last_ns > begin_ns ? covered_between(gpu->cover, begin_ns, last_ns) : 0;
}

/* Where waits nest, as a fence's may within a buffer swap, the outer one counts. */
static void index_thread(const struct ittg_frame_meter *meter, const struct ittg_track *track,
                         struct thread_index *index)
{
    g_autoptr(GArray) waits = new_intervals();
    int64_t now_ns = INT64_MIN;

    gather_waits(meter->timeline, track, waits);
    gather_waits(meter->timeline, index->lock_waits, waits);
    ittg_bulk_sort(waits, compare_begins);
    for (int kind = 0; kind < WAIT_KINDS; kind++)
        index->covers[kind] = new_intervals();

    for (guint i = 0; i < waits->len; i++) {
        const struct interval *wait = interval_at(waits, i);
        int64_t begin_ns = MAX(wait->begin_ns, now_ns);
        if (wait->kind == WAIT_PRESENT) {
            int64_t awaited_ns =
                rendering_awaited_ns(&meter->gpus[track->process], begin_ns, wait->end_ns);
            extend_cover(index->covers[WAIT_RENDERING], begin_ns, begin_ns + awaited_ns);
            begin_ns += awaited_ns;
        }
        extend_cover(index->covers[wait->kind], begin_ns, wait->end_ns);
        now_ns = MAX(now_ns, wait->end_ns);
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
        for (int kind = 0; kind < WAIT_KINDS; kind++)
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
    bool soon_after = frame->end_ns - before->time_ns <= BRIEF_NS;
    size_t next = first_reading_from(thread, frame->end_ns - tolerance_ns);
    if (next == thread->times_count) {
        if (!soon_after)
            return false;
        /* The last few frames of a fast run are taken to be like those just before. */
        if (begun == 1 || before->time_ns - before[-1].time_ns > BRIEF_NS) {
            *used =
                (struct ittg_thread_times){.running_ns = duration_ns, .queued_ns = ITTG_NO_TIME};
            return true;
        }
        before--;
        next--;
    }

    const struct ittg_thread_times *after = &thread->times[next];
    int64_t between_ns = after->time_ns - before->time_ns;
    double share = between_ns <= BRIEF_NS ? (double)duration_ns / (double)MAX(between_ns, 1) : 1;
    used->running_ns = growth_ns(before->running_ns, after->running_ns, share);
    used->queued_ns = growth_ns(before->queued_ns, after->queued_ns, share);
    return soon_after || between_ns - duration_ns <= duration_ns + BRIEF_NS;
}

static bool fills_most(int64_t part_ns, int64_t duration_ns)
{
    return part_ns >= duration_ns - duration_ns / 5; /* 0.8, rounded up. */
}

/* `outside_ns` is the time outside all waits, of which `cpu_ns` was not sleep. */
static enum ittg_bound bound_of(const struct ittg_frame *frame, const int64_t waits_ns[WAIT_KINDS],
                                int64_t outside_ns, int64_t cpu_ns)
{
    int64_t duration_ns = frame->end_ns - frame->begin_ns;
    int64_t gpu_ns = frame->gpu_sure_ns != ITTG_NO_TIME
                         ? frame->gpu_sure_ns
                         : waits_ns[WAIT_GPU] + waits_ns[WAIT_RENDERING];

    if (fills_most(gpu_ns, duration_ns) && gpu_ns >= cpu_ns)
        return duration_ns ? ITTG_BOUND_GPU : ITTG_BOUND_CPU;
    if (fills_most(cpu_ns, duration_ns))
        return ITTG_BOUND_CPU;
    if (fills_most(cpu_ns + gpu_ns, duration_ns))
        return ITTG_BOUND_SYNC;

    /* Rendering that a present outlasted is no rival to it: the call would have blocked anyway. */
    int64_t other_wait_ns = MAX(MAX(waits_ns[WAIT_GPU], waits_ns[WAIT_LOCK]), outside_ns - cpu_ns);
    return waits_ns[WAIT_PRESENT] >= other_wait_ns ? ITTG_BOUND_PRESENT : ITTG_BOUND_IDLE;
}

struct ittg_frame_figures ittg_frame_meter_measure(struct ittg_frame_meter *meter,
                                                   const struct ittg_frame *frame)
{
    const struct ittg_track *thread = &meter->timeline->tracks[frame->thread];
    struct thread_index *index = &meter->threads[frame->thread];
    int64_t waits_ns[WAIT_KINDS], outside_ns = frame->end_ns - frame->begin_ns;

    if (!index->known) {
        index_thread(meter, thread, index);
        index_states(ittg_profile_thread_of(meter->timeline, frame->thread), index);
    }
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        waits_ns[kind] = covered_between(index->covers[kind], frame->begin_ns, frame->end_ns);
        outside_ns -= waits_ns[kind];
    }
    struct ittg_frame_figures figures = {
        .duration_ns = frame->end_ns - frame->begin_ns,
        .gpu_wait_ns = waits_ns[WAIT_GPU] + waits_ns[WAIT_RENDERING],
        .present_wait_ns = waits_ns[WAIT_PRESENT],
        .lock_wait_ns = waits_ns[WAIT_LOCK],
        .cpu_busy_ns = ITTG_NO_TIME,
        .asleep_ns = ITTG_NO_TIME,
        .preempted_ns = ITTG_NO_TIME,
    };

    struct ittg_thread_times used;
    if (!read_switches(index, frame, outside_ns, &used) &&
        !read_thread_times(thread, frame, &used)) {
        enum ittg_bound if_busy = bound_of(frame, waits_ns, outside_ns, outside_ns);
        figures.bound =
            if_busy == bound_of(frame, waits_ns, outside_ns, 0) ? if_busy : ITTG_BOUND_UNKNOWN;
        return figures;
    }

    /* Only time outside the waits can be busy, so a driver that spins in one adds nothing. */
    figures.cpu_busy_ns = MIN(used.running_ns, outside_ns);
    if (used.queued_ns != ITTG_NO_TIME) {
        figures.preempted_ns = MIN(used.queued_ns, outside_ns - figures.cpu_busy_ns);
        figures.cpu_busy_ns += figures.preempted_ns;
    }
    figures.asleep_ns = outside_ns - figures.cpu_busy_ns;
    figures.bound = bound_of(frame, waits_ns, outside_ns, figures.cpu_busy_ns);
    return figures;
}
