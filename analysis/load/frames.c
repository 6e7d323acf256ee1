/* Frames: their edges paired, and their series made. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "util/order.h"

#include <string.h>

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

void ittg_load_loose_edge(struct ittg_loader *loader, const struct ittg_writer *writer,
                          const struct ittg_loaded_frame_edge *edge)
{
    const struct ittg_intact_period *period =
        &g_array_index(writer->periods, struct ittg_intact_period, edge->period);
    struct ittg_loose_edge loose = {edge->ns,
                                    writer->process,
                                    edge->series,
                                    edge->thread,
                                    edge->edge,
                                    writer,
                                    .ends_its_stream = period->end_ns == INT64_MAX};

    g_array_append_val(loader->loose_edges, loose);
}

/* Where each frame has a key, all that ended are the last of theirs. Only the latest matters. */
static void keep_loose_edges(struct ittg_loader *loader, const struct ittg_writer *writer)
{
    const struct ittg_loaded_frame_edge *all = (void *)writer->edges->data, *last_end = NULL;

    for (guint i = 0; i < writer->edges->len; i++) {
        const struct ittg_loaded_frame_edge *next = i + 1 < writer->edges->len ? &all[i + 1] : NULL;
        if (next && compare_chains(&all[i], next) == 0)
            continue;
        if (all[i].edge == ITTG_FRAME_BEGIN || all[i].edge == ITTG_FRAME_NEXT)
            ittg_load_loose_edge(loader, writer, &all[i]);
        else if (all[i].edge == ITTG_FRAME_END && (!last_end || all[i].ns > last_end->ns))
            last_end = &all[i];
        if (last_end && (!next || next->series != all[i].series))
            ittg_load_loose_edge(loader, writer, g_steal_pointer(&last_end));
    }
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
                .presentation = end->presentation,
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
    keep_loose_edges(loader, writer);
    g_free(g_array_steal(writer->edges, NULL));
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

struct ittg_frame ittg_load_unmeasured_frame(int64_t begin_ns, int64_t end_ns, uint32_t thread)
{
    return (struct ittg_frame){
        .begin_ns = begin_ns,
        .end_ns = end_ns,
        .gpu_busy_ns = ITTG_NO_TIME,
        .gpu_sure_ns = ITTG_NO_TIME,
        .draws = ITTG_NO_COUNT,
        .dispatches = ITTG_NO_COUNT,
        .gpu_begin_ns = ITTG_NO_TIME,
        .gpu_end_ns = ITTG_NO_TIME,
        .gpu_latency_ns = ITTG_NO_TIME,
        .thread = thread,
    };
}

struct ittg_series ittg_load_empty_series(const struct ittg_timeline *timeline, uint32_t process,
                                          uint32_t name_index)
{
    const struct ittg_name *name = &timeline->names[name_index];

    return (struct ittg_series){
        .source = name->domain,
        .name = name->text,
        .api_level = name->number,
        .presented = name->flags & ITTG_NAME_PRESENTED,
        .both_ends_marked = name->flags & ITTG_NAME_BOTH_ENDS_MARKED,
        .process = process,
        .name_index = name_index,
    };
}

static struct ittg_series make_series(const struct ittg_timeline *timeline,
                                      const struct ittg_paired_frame *frames, size_t count)
{
    struct ittg_series series = ittg_load_empty_series(timeline, frames->process, frames->series);

    series.frames = g_new(struct ittg_frame, count);
    series.frame_count = count;
    series.starts_up = frames->opens_series;
    series.after_pause = frames->pauses;
    for (size_t i = 0; i < count; i++) {
        series.frames[i] =
            ittg_load_unmeasured_frame(frames[i].begin_ns, frames[i].end_ns, frames[i].thread);
        series.frames[i].presentation = frames[i].presentation;
        series.frames[i].follows_gap = i && has_gap_between(&frames[i - 1], &frames[i]);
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
    ittg_load_submit_windows(timeline);
    ittg_load_frame_gpu_times(loader);
    ittg_load_frame_commands(timeline);
    ittg_load_series_order(timeline);
}
