#include "analysis/compare/slices.h"

#include "analysis/stats.h"
#include "util/order.h"

#include <math.h>

#define ONE_PREEMPTION_NS 10e6

/* An unbroken time within one slice. They are in order, with no overlap. */
struct slice_piece {
    int64_t begin_ns;
    int64_t end_ns;
    size_t slice;
};

size_t ittg_slices_of_frame(const struct ittg_slices *slices, size_t frame)
{
    return (frame - slices->first_frame) * slices->count / slices->frame_count;
}

static void cut(struct ittg_slices *slices, const struct ittg_frame *frames)
{
    struct slice_piece *last = NULL;

    for (size_t i = slices->first_frame; i < slices->first_frame + slices->frame_count; i++) {
        size_t slice = ittg_slices_of_frame(slices, i);
        if (!last || last->slice != slice || frames[i].follows_gap) {
            int64_t begin_ns = !last                   ? frames[i].begin_ns
                               : frames[i].follows_gap ? MAX(last->end_ns, frames[i].begin_ns)
                                                       : last->end_ns;
            g_array_append_val(slices->pieces, ((struct slice_piece){begin_ns, begin_ns, slice}));
            last = &g_array_index(slices->pieces, struct slice_piece, slices->pieces->len - 1);
        }
        slices->total_ns += (double)MAX(frames[i].end_ns - last->end_ns, 0);
        last->end_ns = MAX(last->end_ns, frames[i].end_ns);
        slices->frames[slice]++;
    }
}

static const struct slice_piece *first_piece_after(const struct ittg_slices *slices, int64_t ns)
{
    const struct slice_piece *pieces = (const struct slice_piece *)slices->pieces->data;
    size_t index = ITTG_FIRST_AT_LEAST(pieces, slices->pieces->len, end_ns, ns + 1);

    return index < slices->pieces->len ? &pieces[index] : NULL;
}

size_t ittg_slices_at(const struct ittg_slices *slices, int64_t ns)
{
    const struct slice_piece *piece = first_piece_after(slices, ns);
    return piece && piece->begin_ns <= ns ? piece->slice : slices->count;
}

double ittg_slices_spread(const struct ittg_slices *slices, int64_t begin_ns, int64_t end_ns,
                          double amount, double *sums)
{
    const struct slice_piece *piece =
        begin_ns < end_ns ? first_piece_after(slices, begin_ns) : NULL;
    double total = 0;

    for (;
         piece && piece < &g_array_index(slices->pieces, struct slice_piece, slices->pieces->len) &&
         piece->begin_ns < end_ns;
         piece++) {
        int64_t overlap_ns = MIN(end_ns, piece->end_ns) - MAX(begin_ns, piece->begin_ns);
        double part = amount * (double)overlap_ns / (double)(end_ns - begin_ns);
        sums[piece->slice] += part;
        total += part;
    }
    return total;
}

bool ittg_slices_add_clock(const struct ittg_slices *slices, const struct ittg_wait_graph *graph,
                           uint32_t actor, double *running_ns, double *queued_ns)
{
    const struct ittg_sampled_thread *sampled = graph->actors[actor].sampled;
    const struct ittg_thread_times *times = sampled ? sampled->totals : NULL;
    size_t count = sampled ? sampled->totals_count : 0;

    if (ittg_actor_has_track(graph, actor) && graph->timeline->tracks[actor].times_count > 1) {
        times = graph->timeline->tracks[actor].times;
        count = graph->timeline->tracks[actor].times_count;
    }
    for (size_t i = 1; i < count; i++) {
        const struct ittg_thread_times *from = &times[i - 1], *to = &times[i];
        if (to->running_ns > from->running_ns)
            ittg_slices_spread(slices, from->time_ns, to->time_ns,
                               (double)(to->running_ns - from->running_ns), running_ns);
        if (from->queued_ns != ITTG_NO_TIME && to->queued_ns > from->queued_ns)
            ittg_slices_spread(slices, from->time_ns, to->time_ns,
                               (double)(to->queued_ns - from->queued_ns), queued_ns);
    }
    return count > 1;
}

double ittg_slices_sum(const struct ittg_slices *slices, const double *values)
{
    double sum = 0;

    for (size_t i = 0; i < slices->count; i++)
        sum += values[i];
    return sum;
}

double ittg_slices_sure_ns(const struct ittg_slices *slices, size_t slice, double ns)
{
    double crowding = slices->crowding[slice];
    double frame_ns = slices->total_ns / (double)slices->frame_count;

    /* A long time takes its share of the waits, and a short one may take a whole one. */
    return fmin(ns / crowding, fmax(ns - fmin(frame_ns * (crowding - 1), ONE_PREEMPTION_NS), 0));
}

/* A wait for a core is booked only once it is over, so a slice's neighbours count too. */
static void raise_crowding(struct ittg_slices *slices, const double *running_ns,
                           const double *queued_ns)
{
    for (size_t i = 0; i < slices->count; i++) {
        double running = 0, queued = 0;
        for (size_t near = i - MIN(i, 1); near < MIN(i + 2, slices->count); near++) {
            running += running_ns[near];
            queued += queued_ns[near];
        }
        slices->crowding[i] = fmax(slices->crowding[i], 1 + queued / fmax(running, 1));
    }
}

/* It is that of the frames' own thread or that of all threads, whichever is worse. */
static void find_crowding(struct ittg_slices *slices, const struct ittg_wait_graph *graph,
                          uint32_t frame_thread)
{
    double running_ns[ITTG_SLICES] = {0}, queued_ns[ITTG_SLICES] = {0};

    ittg_slices_add_clock(slices, graph, frame_thread, running_ns, queued_ns);
    raise_crowding(slices, running_ns, queued_ns);
    for (uint32_t i = 0; i < graph->actor_count; i++) {
        if (i != frame_thread)
            ittg_slices_add_clock(slices, graph, i, running_ns, queued_ns);
    }
    raise_crowding(slices, running_ns, queued_ns);
    slices->queued_ns = ittg_slices_sum(slices, queued_ns);
}

struct ittg_slices ittg_slices_of(const struct ittg_wait_graph *graph,
                                  const struct ittg_selection *selection)
{
    struct ittg_slices slices = {.pieces = g_array_new(false, false, sizeof(struct slice_piece))};
    if (!selection->series)
        return slices;

    slices.first_frame = ittg_stats_first_frame(selection);
    slices.frame_count = ittg_stats_last_frame(selection) - slices.first_frame + 1;
    slices.count = MIN(slices.frame_count, ITTG_SLICES);
    cut(&slices, selection->series->frames);
    find_crowding(&slices, graph, selection->series->frames[selection->frames.last].thread);
    return slices;
}

void ittg_slices_clear(struct ittg_slices *slices)
{
    g_clear_pointer(&slices->pieces, g_array_unref);
}
