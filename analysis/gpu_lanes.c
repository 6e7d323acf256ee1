#include "analysis/gpu_lanes.h"

#include "analysis/order.h"

/* How many lanes a span looks back over for a free one. It bounds the cost where thousands of
 * spans overlap; the layout is then only less compact. */
#define SEARCHED_LANES 64

/* Each has lanes of its own, in this order. */
enum band {
    BAND_SUBMITS,
    BAND_PRIMARIES,
    BAND_NESTED,
};

static enum band band_of(const struct ittg_gpu_span *span)
{
    if (span->category == ITTG_CATEGORY_GPU_SUBMIT)
        return BAND_SUBMITS;
    if (span->category == ITTG_CATEGORY_GPU_COMMAND_BUFFER && !span->secondary)
        return BAND_PRIMARIES;
    return BAND_NESTED;
}

/* Within a band, a span comes after all that contain it. */
static int compare_spans(const void *left, const void *right)
{
    const struct ittg_gpu_span *a = left, *b = right;
    int order = ITTG_COMPARE(band_of(a), band_of(b));

    if (!order)
        order = ITTG_COMPARE(a->span.begin_ns, b->span.begin_ns);
    if (!order && band_of(a) != BAND_NESTED)
        return ITTG_COMPARE(a->span.end_ns, b->span.end_ns) ?: ITTG_COMPARE(a->order, b->order);
    if (!order)
        order = ITTG_COMPARE(b->span.end_ns, a->span.end_ns);
    return order ?: ITTG_COMPARE(a->category, b->category) ?: ITTG_COMPARE(b->order, a->order);
}

/* `outer` came earlier in the order above. */
static bool contains(const struct ittg_gpu_span *outer, const struct ittg_gpu_span *span)
{
    /* An empty span at the end of one of its own kind is its sibling. */
    bool sibling = outer->category == span->category && outer->span.end_ns == span->span.begin_ns;
    return band_of(span) == BAND_NESTED && outer->span.end_ns >= span->span.end_ns && !sibling;
}

/* `newest` holds the last span of each lane that may still be busy. */
static uint32_t choose_lane(GPtrArray *newest, const struct ittg_gpu_span *span)
{
    const struct ittg_gpu_span **lanes = (const struct ittg_gpu_span **)newest->pdata;
    guint busy = newest->len;

    while (busy && lanes[busy - 1]->span.end_ns < span->span.begin_ns)
        busy--;

    guint chosen = busy;
    for (guint i = busy; i > 0 && busy - i < SEARCHED_LANES && !contains(lanes[i - 1], span); i--) {
        if (lanes[i - 1]->span.end_ns <= span->span.begin_ns)
            chosen = i - 1;
    }
    g_ptr_array_set_size(newest, (int)MAX(busy, chosen + 1));
    newest->pdata[chosen] = (void *)span;
    return chosen;
}

void ittg_lay_out_gpu_lanes(struct ittg_track *track, GArray *spans)
{
    g_autoptr(GPtrArray) newest = g_ptr_array_new();
    uint32_t band_start = 0;

    g_array_sort(spans, compare_spans);
    struct ittg_gpu_span *all = (struct ittg_gpu_span *)spans->data;
    for (guint i = 0; i < spans->len; i++) {
        if (i && band_of(&all[i]) != band_of(&all[i - 1])) {
            band_start = track->lane_count;
            g_ptr_array_set_size(newest, 0);
        }
        all[i].lane = band_start + choose_lane(newest, &all[i]);
        track->lane_count = MAX(track->lane_count, all[i].lane + 1);
    }

    track->lanes = g_new0(struct ittg_lane, track->lane_count);
    for (guint i = 0; i < spans->len; i++)
        track->lanes[all[i].lane].span_count++;
    for (uint32_t i = 0; i < track->lane_count; i++) {
        track->lanes[i].spans = g_new(struct ittg_span, track->lanes[i].span_count);
        track->lanes[i].span_count = 0;
    }
    for (guint i = 0; i < spans->len; i++) {
        struct ittg_lane *lane = &track->lanes[all[i].lane];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): its lane was counted above. */
        lane->spans[lane->span_count++] = all[i].span;
    }
}
