#include "analysis/load/lane_layout.h"

#include "analysis/bulk.h"
#include "util/order.h"

/* How many lanes a span looks back over for a free one. It bounds the cost where thousands of
 * spans overlap; the layout is then only less compact. */
#define SEARCHED_LANES 64

/* Each has lanes of its own, in this order. */
enum band {
    BAND_SUBMITS,
    BAND_PRIMARIES,
    BAND_NESTED,
    BAND_COUNT,
};

struct open_lane {
    struct ittg_lane lane;
    size_t capacity;
    GArray *draws; /* Of struct ittg_draw. It is NULL until a span has one, and may be short. */
    enum ittg_category category; /* Of its last span. */
};

struct ittg_lane_layout {
    GArray *lanes[BAND_COUNT]; /* Of struct open_lane. */
    guint busy[BAND_COUNT];    /* The lanes from here on are free. */
};

static enum band band_of(const struct ittg_layout_span *span)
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
    const struct ittg_layout_span *a = left, *b = right;
    int order = ITTG_COMPARE(band_of(a), band_of(b));

    if (!order)
        order = ITTG_COMPARE(a->span.begin_ns, b->span.begin_ns);
    if (!order && band_of(a) != BAND_NESTED)
        return ITTG_COMPARE(a->span.end_ns, b->span.end_ns) ?: ITTG_COMPARE(a->order, b->order);
    if (!order)
        order = ITTG_COMPARE(b->span.end_ns, a->span.end_ns);
    return order ?: ITTG_COMPARE(a->category, b->category) ?: ITTG_COMPARE(b->order, a->order);
}

static int64_t last_end_ns(const struct open_lane *open)
{
    return open->lane.spans[open->lane.span_count - 1].end_ns;
}

/* Whether the lane's last span does, which came earlier in the order above. */
static bool contains(const struct open_lane *outer, const struct ittg_layout_span *span)
{
    /* An empty span at the end of one of its own kind is its sibling. */
    bool sibling = outer->category == span->category && last_end_ns(outer) == span->span.begin_ns;
    return band_of(span) == BAND_NESTED && last_end_ns(outer) >= span->span.end_ns && !sibling;
}

/* Within its band. */
static guint choose_lane(struct ittg_lane_layout *layout, const struct ittg_layout_span *span)
{
    const struct open_lane *lanes = (const struct open_lane *)layout->lanes[band_of(span)]->data;
    guint busy = layout->busy[band_of(span)];

    while (busy && last_end_ns(&lanes[busy - 1]) < span->span.begin_ns)
        busy--;

    guint chosen = busy;
    for (guint i = busy; i > 0 && busy - i < SEARCHED_LANES && !contains(&lanes[i - 1], span);
         i--) {
        if (last_end_ns(&lanes[i - 1]) <= span->span.begin_ns)
            chosen = i - 1;
    }
    layout->busy[band_of(span)] = MAX(busy, chosen + 1);
    return chosen;
}

struct ittg_lane_layout *ittg_lane_layout_new(void)
{
    struct ittg_lane_layout *layout = g_new0(struct ittg_lane_layout, 1);

    for (int band = 0; band < BAND_COUNT; band++)
        layout->lanes[band] = g_array_new(false, true, sizeof(struct open_lane));
    return layout;
}

/* It belongs to the lane's next span. */
static void add_draw(struct open_lane *open, const struct ittg_draw *draw)
{
    open->draws = open->draws ?: g_array_new(false, true, sizeof(*draw));
    g_array_append_vals(g_array_set_size(open->draws, (guint)open->lane.span_count), draw, 1);
}

void ittg_lane_layout_add(struct ittg_lane_layout *layout, GArray *spans)
{
    ittg_bulk_sort(spans, compare_spans);
    for (guint i = 0; i < spans->len; i++) {
        struct ittg_layout_span *span = &g_array_index(spans, struct ittg_layout_span, i);
        GArray *lanes = layout->lanes[band_of(span)];
        span->lane = choose_lane(layout, span);
        if (span->lane == lanes->len)
            g_array_set_size(lanes, lanes->len + 1);

        struct open_lane *open = &g_array_index(lanes, struct open_lane, span->lane);
        if (open->lane.span_count == open->capacity)
            open->lane.spans =
                ittg_bulk_grow(open->lane.spans, &open->capacity, sizeof(span->span));
        if (span->draw && span->draw->is_known)
            add_draw(open, span->draw);
        open->lane.spans[open->lane.span_count++] = span->span;
        open->category = span->category;
    }
}

void ittg_lane_layout_finish(struct ittg_lane_layout *layout, struct ittg_track *track)
{
    GArray *all = g_array_new(false, false, sizeof(struct ittg_lane));

    for (int band = 0; band < BAND_COUNT; band++) {
        for (guint i = 0; i < layout->lanes[band]->len; i++) {
            const struct open_lane *open = &g_array_index(layout->lanes[band], struct open_lane, i);
            struct ittg_lane lane = open->lane;
            if (open->draws)
                lane.draws = (struct ittg_draw *)g_array_free(
                    g_array_set_size(open->draws, (guint)lane.span_count), false);
            lane.spans = g_renew(struct ittg_span, lane.spans, lane.span_count);
            g_array_append_val(all, lane);
        }
        g_array_unref(layout->lanes[band]);
    }
    track->lane_count = all->len;
    track->lanes = (struct ittg_lane *)g_array_free(all, false);
    g_free(layout);
}

void ittg_lane_layout_all(struct ittg_track *track, GArray *spans)
{
    struct ittg_lane_layout *layout = ittg_lane_layout_new();

    ittg_lane_layout_add(layout, spans);
    for (guint i = 0; i < spans->len; i++) {
        struct ittg_layout_span *span = &g_array_index(spans, struct ittg_layout_span, i);
        for (enum band band = 0; band < band_of(span); band++)
            span->lane += layout->lanes[band]->len;
    }
    ittg_lane_layout_finish(layout, track);
}
