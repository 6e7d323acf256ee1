/* Time is cut into cells of 2^shift ns, and a copy has the first span that ends in each. */
#include "analysis/inspect/thinned_lanes.h"

#include "analysis/bulk.h"

#define CELLS_PER_PIXEL 3
#define FEW_SPANS 16384 /* A lane of these is quick to draw as it is. */
#define FIRST_THINNING 16
#define LATER_THINNING 4
#define SAMPLES 4096
#define MAX_SHIFT 62

struct thinned_lane {
    struct ittg_lane lane;
    int shift;
    struct thinned_lane *coarser;
};

struct ittg_thinned_lanes {
    GHashTable *by_lane; /* Maps a lane to its finest copy. */
};

static bool opens_cell(const struct ittg_span *span, int shift)
{
    return span->end_ns >> shift != span[-1].end_ns >> shift;
}

/* Returns the least shift that keeps at most one span in `thinning`, judged from a sample. */
static int choose_shift(const struct ittg_lane *lane, size_t thinning)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1); /* A stride could fall in with the frames. */
    /* The sampled spans are counted by the least shift that would drop them. */
    size_t by_least_shift[MAX_SHIFT + 1] = {0}, kept = SAMPLES;
    int shift = 0;

    for (int i = 0; i < SAMPLES; i++) {
        size_t index = 1 + (size_t)(g_rand_double(random) * (double)(lane->span_count - 1));
        uint64_t changed = (uint64_t)(lane->spans[index].end_ns ^ lane->spans[index - 1].end_ns);
        by_least_shift[MIN(changed ? 64 - __builtin_clzll(changed) : 0, MAX_SHIFT)]++;
    }
    while ((kept -= by_least_shift[shift]) > SAMPLES / thinning)
        shift++;
    return shift;
}

static struct thinned_lane *thin_lane(const struct ittg_lane *lane, size_t thinning)
{
    struct thinned_lane *copy = g_new0(struct thinned_lane, 1);
    struct ittg_span *spans = NULL;
    size_t count = 0, capacity = 0;
    int shift = choose_shift(lane, thinning);

    for (size_t i = 0; i < lane->span_count; i++) {
        if (i && !opens_cell(&lane->spans[i], shift))
            continue;
        if (count == capacity)
            spans = ittg_bulk_grow(spans, &capacity, sizeof(*spans));
        spans[count++] = lane->spans[i];
    }
    copy->lane.spans = g_renew(struct ittg_span, spans, count);
    copy->lane.span_count = count;
    copy->shift = shift;
    if (count > FEW_SPANS && count < lane->span_count / 2)
        copy->coarser = thin_lane(&copy->lane, LATER_THINNING);
    return copy;
}

static void free_copies(void *data)
{
    for (struct thinned_lane *copy = data, *next; copy; copy = next) {
        next = copy->coarser;
        g_free(copy->lane.spans);
        g_free(copy);
    }
}

struct ittg_thinned_lanes *ittg_thinned_lanes_new(const struct ittg_timeline *timeline)
{
    struct ittg_thinned_lanes *copies = g_new(struct ittg_thinned_lanes, 1);

    copies->by_lane = g_hash_table_new_full(NULL, NULL, NULL, free_copies);
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (uint32_t i = 0; i < timeline->tracks[t].lane_count; i++) {
            struct ittg_lane *lane = &timeline->tracks[t].lanes[i];
            if (lane->span_count > FEW_SPANS)
                g_hash_table_insert(copies->by_lane, lane, thin_lane(lane, FIRST_THINNING));
        }
    }
    return copies;
}

void ittg_thinned_lanes_free(struct ittg_thinned_lanes *copies)
{
    g_hash_table_unref(copies->by_lane);
    g_free(copies);
}

const struct ittg_lane *ittg_thinned_lanes_choose(const struct ittg_thinned_lanes *copies,
                                                  const struct ittg_lane *lane, double pixel_ns)
{
    for (const struct thinned_lane *copy = g_hash_table_lookup(copies->by_lane, lane);
         copy && (double)(INT64_C(1) << copy->shift) <= pixel_ns / CELLS_PER_PIXEL;
         copy = copy->coarser)
        lane = &copy->lane;
    return lane;
}
