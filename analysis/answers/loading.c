#include "analysis/answers/loading.h"

#include "util/order.h"

#define UNPLAYABLE_NS 100000000 /* Nobody plays at 10 fps. */
#define TIMES_PLAY 4
#define LEAST_STALLS 3
#define LEAST_LOADING_NS 1000000000

static int64_t duration_of(const struct ittg_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

/* How long a frame must be to count as a stall. A program that is slow throughout has none. */
static int64_t least_stall_ns(const struct ittg_series *series)
{
    double play_ns = 0, squares = 0, total_ns = 0;

    for (size_t i = series->starts_up; i < series->frame_count; i++) {
        double ns = (double)duration_of(&series->frames[i]);
        total_ns += ns;
        play_ns += ns < UNPLAYABLE_NS ? ns : 0;
        squares += ns < UNPLAYABLE_NS ? ns * ns : 0;
    }
    if (play_ns <= MIN(total_ns / 10, LEAST_LOADING_NS))
        return INT64_MAX;
    return MAX(UNPLAYABLE_NS, (int64_t)(TIMES_PLAY * squares / play_ns));
}

static void add_if_loading(GArray *loading, const struct ittg_series *series,
                           struct ittg_frame_range range, size_t stalls)
{
    if (stalls >= LEAST_STALLS &&
        series->frames[range.last].end_ns - series->frames[range.first].begin_ns >=
            LEAST_LOADING_NS)
        g_array_append_val(loading, range);
}

GArray *ittg_loading_find(const struct ittg_series *series)
{
    GArray *loading = g_array_new(false, false, sizeof(struct ittg_frame_range));
    int64_t stall_ns = least_stall_ns(series);
    struct ittg_frame_range range = {0};
    size_t stalls = 0;

    for (size_t i = series->starts_up; i < series->frame_count; i++) {
        const struct ittg_frame *frame = &series->frames[i], *last = &series->frames[range.last];
        if (duration_of(frame) < stall_ns)
            continue;
        /* Stalls belong together while they take more of the time than the frames between do. */
        if (stalls && frame->begin_ns - last->end_ns > MIN(duration_of(frame), duration_of(last))) {
            add_if_loading(loading, series, range, stalls);
            stalls = 0;
        }
        range = (struct ittg_frame_range){stalls++ ? range.first : i, i};
    }
    add_if_loading(loading, series, range, stalls);
    return loading;
}

bool ittg_loading_holds(const GArray *loading, size_t frame)
{
    const struct ittg_frame_range *all = (const struct ittg_frame_range *)loading->data;
    size_t next = ITTG_FIRST_AT_LEAST(all, loading->len, last, frame);

    return next < loading->len && all[next].first <= frame;
}
