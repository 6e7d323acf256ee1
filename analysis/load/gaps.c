/* From what the threads tell of pauses and missing chunks to the timeline's gaps. */
#include "analysis/gaps.h"

#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

ITTG_DEFINE_ORDER(compare_begins, struct ittg_gap, ITTG_BY(track) ?: ITTG_BY(begin_ns) ?: -ITTG_BY(end_ns))

/* Cuts them to the timeline, and joins those of a track that overlap. */
static void clip_and_join(GArray *gaps, const struct ittg_timeline *timeline)
{
    guint kept = 0;

    g_array_sort(gaps, compare_begins);
    struct ittg_gap *all = (struct ittg_gap *)gaps->data;
    for (guint i = 0; i < gaps->len; i++) {
        struct ittg_gap gap = all[i], *last = kept ? &all[kept - 1] : NULL;
        gap.begin_ns = MAX(gap.begin_ns, timeline->begin_ns);
        gap.end_ns = MIN(gap.end_ns, timeline->end_ns);
        if (gap.begin_ns >= gap.end_ns)
            continue;
        if (last && last->track == gap.track && gap.begin_ns <= last->end_ns)
            last->end_ns = MAX(last->end_ns, gap.end_ns);
        else
            all[kept++] = gap;
    }
    g_array_set_size(gaps, kept);
}

static void note_last_pause(struct ittg_loader *loader)
{
    const struct ittg_file_header *header = &loader->reader.header;
    struct ittg_gap pause = {ittg_stored_ns(header->paused_ns), ittg_stored_ns(header->resumed_ns),
                             ITTG_GAP_PAUSED, ITTG_NO_INDEX};

    if (pause.end_ns < pause.begin_ns)
        pause.end_ns = INT64_MAX;
    if (header->paused_ns)
        ittg_loader_note_gap(loader, pause);
}

/* A thread that sleeps from one pause into a later one reports the two, and all between, as one. */
static void end_pauses_at_first_resumption(GArray *gaps)
{
    int64_t resumed_ns = INT64_MAX;

    g_array_sort(gaps, compare_begins);
    for (guint i = gaps->len; i-- > 0;) {
        struct ittg_gap *gap = &g_array_index(gaps, struct ittg_gap, i);
        if (gap->kind == ITTG_GAP_PAUSED && gap->begin_ns < gap->end_ns)
            gap->end_ns = resumed_ns = MIN(gap->end_ns, resumed_ns);
    }
}

static bool touches_any(struct ittg_gaps gaps, struct ittg_gap gap)
{
    size_t next = ittg_gaps_find(gaps, gap.begin_ns);
    return next < gaps.count && gaps.items[next].begin_ns < gap.end_ns;
}

/* The longest part of a gap in which the thread has no span. */
static struct ittg_gap longest_silence(const struct ittg_track *thread, struct ittg_gap within)
{
    struct ittg_lane lane = thread->lane_count ? thread->lanes[0] : (struct ittg_lane){0};
    struct ittg_gap best = within;
    int64_t since_ns = within.begin_ns;

    best.end_ns = best.begin_ns;
    for (size_t i = ittg_lane_find_span(&lane, 0, since_ns); since_ns < within.end_ns; i++) {
        bool more = i < lane.span_count;
        int64_t until_ns = more ? MIN(lane.spans[i].begin_ns, within.end_ns) : within.end_ns;
        if (until_ns - since_ns > best.end_ns - best.begin_ns) {
            best.begin_ns = since_ns;
            best.end_ns = until_ns;
        }
        since_ns = more ? lane.spans[i].end_ns : within.end_ns;
    }
    return best;
}

/* A pause leaves no record if no recording thread lives across it, and the header keeps only the
 * last. Frames count the pauses, so they tell that there was one, and nearly when. */
static void infer_pauses(const struct ittg_timeline *timeline, GArray *inferred)
{
    int64_t reached_ns = INT64_MIN;

    for (size_t i = 0; timeline->series_count && i < timeline->series->frame_count; i++) {
        const struct ittg_frame *frame = &timeline->series->frames[i];
        struct ittg_gap between = {reached_ns, frame->begin_ns, ITTG_GAP_PAUSED, ITTG_NO_INDEX};
        reached_ns = MAX(reached_ns, frame->end_ns);
        if (!frame->follows_gap || touches_any(ittg_gaps_in(timeline, ITTG_NO_INDEX), between) ||
            touches_any(ittg_gaps_in(timeline, frame->thread), between))
            continue;
        between = longest_silence(&timeline->tracks[frame->thread], between);
        g_array_append_val(inferred, between);
    }
}

void ittg_load_gaps(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;

    note_last_pause(loader);
    end_pauses_at_first_resumption(loader->gaps);
    clip_and_join(loader->gaps, timeline);
    if (loader->reader.header.control) {
        g_autoptr(GArray) inferred = g_array_new(false, false, sizeof(struct ittg_gap));
        timeline->gaps = (struct ittg_gap *)loader->gaps->data;
        timeline->gap_count = loader->gaps->len;
        infer_pauses(timeline, inferred);
        clip_and_join(g_array_append_vals(loader->gaps, inferred->data, inferred->len), timeline);
    }
    timeline->gap_count = loader->gaps->len;
    timeline->gaps = (struct ittg_gap *)g_array_free(g_steal_pointer(&loader->gaps), false);
}
