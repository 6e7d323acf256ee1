/* From what the threads tell of pauses and missing chunks to the timeline's gaps. */
#include "analysis/gaps.h"

#include "analysis/load/steps.h"
#include "util/order.h"

static int compare_begins(const void *left, const void *right)
{
    const struct ittg_gap *a = left, *b = right;
    int order = ITTG_COMPARE(a->track, b->track) ?: ITTG_COMPARE(a->begin_ns, b->begin_ns);
    return order ?: ITTG_COMPARE(b->end_ns, a->end_ns);
}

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

void ittg_load_gaps(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;

    note_last_pause(loader);
    end_pauses_at_first_resumption(loader->gaps);
    clip_and_join(loader->gaps, timeline);
    timeline->gap_count = loader->gaps->len;
    timeline->gaps = (struct ittg_gap *)g_array_free(g_steal_pointer(&loader->gaps), false);
}
