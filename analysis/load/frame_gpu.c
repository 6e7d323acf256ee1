/* The GPU time that each frame submitted. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* A submit counts towards every frame that it was made in. These bound that work for a file in
 * which thousands of frames overlap. */
#define FRAMES_PER_SUBMIT 64
#define SPARE_VISITS (1u << 22)

struct timed_submit {
    int64_t submit_ns;
    uint32_t process;
    uint32_t index;
};

struct gpu_range {
    int64_t begin_ns;
    int64_t end_ns;
};

struct frame_work {
    const struct ittg_timeline *timeline;
    GArray *busy; /* Both of struct gpu_range. The second leaves out all lulls. */
    GArray *sure;
    int64_t visits_left;
};

ITTG_DEFINE_ORDER(compare_submit_times, struct timed_submit, ITTG_BY(process) ?: ITTG_BY(submit_ns))
ITTG_DEFINE_ORDER(compare_gpu_times, struct gpu_range, ITTG_BY(begin_ns))

static GArray *timed_submits(const struct ittg_timeline *timeline)
{
    GArray *all = g_array_new(false, false, sizeof(struct timed_submit));

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct timed_submit timed = {submit->submit_ns, timeline->tracks[submit->thread].process,
                                     i};
        if (submit->gpu_begin_ns != ITTG_NO_TIME)
            g_array_append_val(all, timed);
    }
    ittg_bulk_sort(all, compare_submit_times);
    return all;
}

static guint first_submitted_from(const GArray *all, uint32_t process, int64_t ns)
{
    struct timed_submit key = {.submit_ns = ns, .process = process};
    return (guint)ittg_lower_bound(all->data, all->len, sizeof(key), &key, compare_submit_times);
}

static void add_range(GArray *ranges, int64_t begin_ns, int64_t end_ns)
{
    struct gpu_range range = {begin_ns, end_ns};
    if (begin_ns < end_ns)
        g_array_append_val(ranges, range);
}

/* Empties the array. */
static int64_t take_union_ns(GArray *ranges)
{
    int64_t covered_ns = INT64_MIN, length_ns = 0;

    ittg_bulk_sort(ranges, compare_gpu_times);
    for (guint i = 0; i < ranges->len; i++) {
        const struct gpu_range *range = &g_array_index(ranges, struct gpu_range, i);
        if (range->end_ns > covered_ns) {
            length_ns += range->end_ns - MAX(range->begin_ns, covered_ns);
            covered_ns = range->end_ns;
        }
    }
    g_array_set_size(ranges, 0);
    return length_ns;
}

/* Takes a frame's submissions in the order of their calls. */
static void add_submit(struct frame_work *work, struct ittg_frame *frame,
                       const struct ittg_submit *submit)
{
    const struct ittg_track *queue = &work->timeline->tracks[submit->queue];
    int64_t busy_from_ns = submit->gpu_begin_ns, sure_from_ns = busy_from_ns;

    if (frame->gpu_begin_ns == ITTG_NO_TIME) {
        frame->gpu_latency_ns = MAX(ittg_submit_latency_ns(submit), 0);
        frame->gpu_begin_ns = submit->gpu_begin_ns;
    }
    frame->gpu_begin_ns = MIN(frame->gpu_begin_ns, submit->gpu_begin_ns);
    frame->gpu_end_ns = MAX(frame->gpu_end_ns, submit->gpu_end_ns);

    for (size_t i = ittg_queue_find_lull(queue, submit->gpu_begin_ns);
         i < queue->lull_count && queue->lulls[i].begin_ns < submit->gpu_end_ns; i++) {
        const struct ittg_gpu_lull *lull = &queue->lulls[i];
        add_range(work->sure, sure_from_ns, lull->begin_ns);
        sure_from_ns = lull->end_ns;
        if (lull->is_idle) {
            add_range(work->busy, busy_from_ns, lull->begin_ns);
            busy_from_ns = lull->end_ns;
        }
        work->visits_left--;
    }
    add_range(work->busy, busy_from_ns, submit->gpu_end_ns);
    add_range(work->sure, sure_from_ns, submit->gpu_end_ns);
}

static void measure_frame(struct frame_work *work, const GArray *timed,
                          const struct ittg_series *series, struct ittg_frame *frame)
{
    guint end = first_submitted_from(timed, series->process, frame->end_ns);

    for (guint i = first_submitted_from(timed, series->process, frame->begin_ns); i < end; i++) {
        const struct ittg_submit *submit =
            &work->timeline->submits[g_array_index(timed, struct timed_submit, i).index];
        if (ittg_series_counts_submit(series, submit))
            add_submit(work, frame, submit);
        work->visits_left--;
    }
    if (frame->gpu_begin_ns == ITTG_NO_TIME)
        return;

    int64_t busy_ns = take_union_ns(work->busy);
    frame->gpu_sure_ns = take_union_ns(work->sure);
    /* A time that is mostly in doubt is no measurement. */
    if (busy_ns - frame->gpu_sure_ns <= frame->gpu_sure_ns)
        frame->gpu_busy_ns = busy_ns;
}

void ittg_load_frame_gpu_times(struct ittg_loader *loader)
{
    const struct ittg_timeline *timeline = loader->timeline;
    g_autoptr(GArray) timed = timed_submits(timeline);
    g_autoptr(GArray) busy = g_array_new(false, false, sizeof(struct gpu_range));
    g_autoptr(GArray) sure = g_array_new(false, false, sizeof(struct gpu_range));
    struct frame_work work = {timeline, busy, sure,
                              (int64_t)timed->len * FRAMES_PER_SUBMIT + SPARE_VISITS};

    for (uint32_t t = 0; t < timeline->track_count; t++)
        work.visits_left += (int64_t)timeline->tracks[t].lull_count * FRAMES_PER_SUBMIT;
    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        for (size_t i = 0; i < series->frame_count; i++) {
            if (work.visits_left < 0) {
                ittg_loader_warn(loader,
                                 "So many frames overlap that some were given no GPU time.");
                return;
            }
            measure_frame(&work, timed, series, &series->frames[i]);
        }
    }
}
