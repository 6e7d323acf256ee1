/* Frames: their edges paired, their series made, and the GPU time that each one submitted. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "util/order.h"

#include <string.h>

/* A submit counts towards every frame that it was made in. These bound that work for a file in
 * which thousands of frames overlap. */
#define FRAMES_PER_SUBMIT 64
#define SPARE_VISITS (1u << 22)

struct gpu_range {
    int64_t submit_ns;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t doubt_ns;
    uint32_t process;
};

static int compare_chains(const struct ittg_loaded_frame_edge *a,
                          const struct ittg_loaded_frame_edge *b)
{
    return ITTG_COMPARE(a->series, b->series) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

static int compare_edges(const void *left, const void *right)
{
    const struct ittg_loaded_frame_edge *a = left, *b = right;
    return compare_chains(a, b) ?: ITTG_COMPARE(a->ns, b->ns) ?: ITTG_COMPARE(a->edge == ITTG_FRAME_BEGIN_REPEATED, b->edge == ITTG_FRAME_BEGIN_REPEATED);
}

void ittg_load_frames(struct ittg_loader *loader, struct ittg_writer *writer)
{
    ittg_bulk_sort(writer->edges, compare_edges); /* Stable, so equal times keep their order. */

    for (guint i = 1; i < writer->edges->len; i++) {
        const struct ittg_loaded_frame_edge *end =
            &g_array_index(writer->edges, struct ittg_loaded_frame_edge, i);
        const struct ittg_loaded_frame_edge *begin = end - 1;
        if (begin->edge != ITTG_FRAME_END && end->edge != ITTG_FRAME_BEGIN_REPEATED &&
            compare_chains(begin, end) == 0 && begin->pauses == end->pauses &&
            ittg_writer_lost_nothing(writer, begin->period, begin->ns, end->period, end->ns)) {
            struct ittg_paired_frame frame = {
                .begin_ns = begin->ns,
                .end_ns = end->ns,
                .process = writer->process,
                .series = end->series,
                .thread = end->thread,
                .pauses = (uint16_t)end->pauses,
                .whole_since_ns =
                    g_array_index(writer->periods, struct ittg_intact_period, begin->period)
                        .begin_ns,
            };
            bool nothing_missed = !frame.pauses && frame.whole_since_ns == INT64_MIN;
            frame.opens_series =
                end->edge == ITTG_FRAME_NEXT && (begin->edge == ITTG_FRAME_BEGIN || nothing_missed);
            g_array_append_val(loader->frames, frame);
        }
    }
    g_free(g_array_steal(writer->edges, NULL));
}

ITTG_DEFINE_ORDER(compare_submit_times, struct gpu_range, ITTG_BY(process) ?: ITTG_BY(submit_ns))
ITTG_DEFINE_ORDER(compare_gpu_times, struct gpu_range, ITTG_BY(begin_ns))

static GArray *measured_submits(const struct ittg_timeline *timeline)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct gpu_range));

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct gpu_range range = {submit->submit_ns, submit->gpu_begin_ns, submit->gpu_end_ns,
                                  submit->doubt_ns, timeline->tracks[submit->thread].process};
        if (submit->gpu_begin_ns != ITTG_NO_TIME)
            g_array_append_val(ranges, range);
    }
    ittg_bulk_sort(ranges, compare_submit_times);
    return ranges;
}

static guint first_submitted_from(const GArray *ranges, uint32_t process, int64_t ns)
{
    struct gpu_range key = {.submit_ns = ns, .process = process};
    return (guint)ittg_lower_bound(ranges->data, ranges->len, sizeof(key), &key,
                                   compare_submit_times);
}

/* Leaves them in the order of their begins. */
static int64_t length_of_union(GArray *ranges)
{
    const struct gpu_range *first = (const struct gpu_range *)ranges->data;
    int64_t covered_ns = INT64_MIN, length_ns = 0;

    ittg_bulk_sort(ranges, compare_gpu_times);
    for (const struct gpu_range *range = first; range < first + ranges->len; range++) {
        if (range->end_ns > covered_ns) {
            length_ns += range->end_ns - MAX(range->begin_ns, covered_ns);
            covered_ns = range->end_ns;
        }
    }
    return length_ns;
}

/* Takes the frame's submissions in the order of their calls, and changes them. */
static void measure_frame(struct ittg_frame *frame, GArray *ranges)
{
    struct gpu_range *first = (struct gpu_range *)ranges->data;

    frame->gpu_latency_ns = MAX(first->begin_ns - first->submit_ns, 0);
    frame->gpu_busy_ns = length_of_union(ranges);
    frame->gpu_begin_ns = first->begin_ns;
    for (struct gpu_range *range = first; range < first + ranges->len; range++) {
        frame->gpu_end_ns = MAX(frame->gpu_end_ns, range->end_ns);
        range->begin_ns += range->doubt_ns;
    }
    frame->gpu_sure_ns = length_of_union(ranges);
}

static void measure_gpu_busy(struct ittg_loader *loader)
{
    const struct ittg_timeline *timeline = loader->timeline;
    g_autoptr(GArray) ranges = measured_submits(timeline);
    g_autoptr(GArray) in_frame = g_array_new(false, false, sizeof(struct gpu_range));
    uint64_t visits_left = (uint64_t)ranges->len * FRAMES_PER_SUBMIT + SPARE_VISITS;

    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        for (size_t i = 0; i < series->frame_count; i++) {
            struct ittg_frame *frame = &series->frames[i];
            guint first = first_submitted_from(ranges, series->process, frame->begin_ns);
            guint count = first_submitted_from(ranges, series->process, frame->end_ns) - first;
            if (count > visits_left) {
                ittg_loader_warn(loader,
                                 "So many frames overlap that some were given no GPU time.");
                return;
            }
            if (count == 0)
                continue;
            visits_left -= count;
            g_array_set_size(in_frame, 0);
            g_array_append_vals(in_frame, &g_array_index(ranges, struct gpu_range, first), count);
            measure_frame(frame, in_frame);
        }
    }
}

static int compare_series_of_frames(const struct ittg_paired_frame *a,
                                    const struct ittg_paired_frame *b)
{
    return ITTG_COMPARE(a->process, b->process) ?: ITTG_COMPARE(a->series, b->series);
}

ITTG_DEFINE_ORDER(compare_frames, struct ittg_paired_frame,
                  compare_series_of_frames(a, b) ?: ITTG_BY(begin_ns))

static bool has_gap_between(const struct ittg_paired_frame *earlier,
                            const struct ittg_paired_frame *later)
{
    return earlier->pauses != later->pauses || (later->whole_since_ns > earlier->end_ns &&
                                                later->whole_since_ns != earlier->whole_since_ns);
}

static struct ittg_series make_series(const struct ittg_timeline *timeline,
                                      const struct ittg_paired_frame *frames, size_t count)
{
    const struct ittg_name *name = &timeline->names[frames->series];
    struct ittg_series series = {
        .source = name->domain,
        .name = name->text,
        .api_level = name->number,
        .presented = name->flags & ITTG_NAME_PRESENTED,
        .both_ends_marked = name->flags & ITTG_NAME_BOTH_ENDS_MARKED,
        .process = frames->process,
        .frames = g_new(struct ittg_frame, count),
        .frame_count = count,
        .starts_up = frames->opens_series,
        .name_index = frames->series,
        .after_pause = frames->pauses,
    };

    for (size_t i = 0; i < count; i++) {
        series.frames[i] = (struct ittg_frame){
            .begin_ns = frames[i].begin_ns,
            .end_ns = frames[i].end_ns,
            .gpu_busy_ns = ITTG_NO_TIME,
            .gpu_sure_ns = ITTG_NO_TIME,
            .draws = ITTG_NO_COUNT,
            .dispatches = ITTG_NO_COUNT,
            .gpu_begin_ns = ITTG_NO_TIME,
            .gpu_end_ns = ITTG_NO_TIME,
            .gpu_latency_ns = ITTG_NO_TIME,
            .thread = frames[i].thread,
            .follows_gap = i && has_gap_between(&frames[i - 1], &frames[i]),
        };
    }
    return series;
}

void ittg_load_series(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;
    GArray *all = g_array_new(false, false, sizeof(struct ittg_series));

    ittg_bulk_sort(loader->frames, compare_frames);
    const struct ittg_paired_frame *frames = (const struct ittg_paired_frame *)loader->frames->data;
    for (guint first = 0, end; first < loader->frames->len; first = end) {
        end = first + 1;
        while (end < loader->frames->len &&
               compare_series_of_frames(&frames[first], &frames[end]) == 0)
            end++;
        while (first < end && frames[first].begin_ns < loader->horizon_ns)
            first++;
        if (first == end)
            continue;
        struct ittg_series series = make_series(timeline, &frames[first], end - first);
        g_array_append_val(all, series);
    }
    ittg_load_replaced_windows(all);
    timeline->series_count = all->len;
    timeline->series = (struct ittg_series *)g_array_free(all, false);
    g_free(g_array_steal(loader->frames, NULL));
    measure_gpu_busy(loader);
    ittg_load_frame_commands(timeline);
    ittg_load_series_order(timeline);
}
