#include "analysis/answers/loading.h"

#include "analysis/query.h"
#include "util/order.h"

#define UNPLAYABLE_NS 100000000 /* Nobody plays at 10 fps. */
#define TIMES_PLAY 4
#define LEAST_STALLS 3
#define LEAST_STALLS_AT_START 2
#define LEAST_LOADING_NS 1000000000

static int64_t duration_of(const struct ittg_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

static size_t finished_count(const struct ittg_series *series)
{
    return series->frame_count - ittg_series_is_frozen(series);
}

/* How long a frame must be to count as a stall. A program that is slow throughout has none. */
static int64_t least_stall_ns(const struct ittg_series *series)
{
    double play_ns = 0, squares = 0, total_ns = 0;

    for (size_t i = series->starts_up; i < finished_count(series); i++) {
        double ns = (double)duration_of(&series->frames[i]);
        total_ns += ns;
        play_ns += ns < UNPLAYABLE_NS ? ns : 0;
        squares += ns < UNPLAYABLE_NS ? ns * ns : 0;
    }
    if (play_ns <= MIN(total_ns / 10, LEAST_LOADING_NS))
        return INT64_MAX;
    return MAX(UNPLAYABLE_NS, (int64_t)(TIMES_PLAY * squares / play_ns));
}

/* Before the game has first run smoothly, fewer stalls tell, and the frames before them count. */
static void add_if_loading(GArray *loading, const struct ittg_series *series,
                           struct ittg_frame_range range, size_t stalls, bool has_played)
{
    range.first = has_played ? range.first : series->starts_up;
    if (stalls >= (has_played ? LEAST_STALLS : LEAST_STALLS_AT_START) &&
        series->frames[range.last].end_ns - series->frames[range.first].begin_ns >=
            LEAST_LOADING_NS)
        g_array_append_val(loading, range);
}

GArray *ittg_loading_find(const struct ittg_series *series)
{
    GArray *loading = g_array_new(false, false, sizeof(struct ittg_frame_range));
    int64_t stall_ns = least_stall_ns(series), stalled_ns = 0, smooth_ns = 0;
    struct ittg_frame_range range = {0};
    bool has_played = false;
    size_t stalls = 0;

    for (size_t i = series->starts_up; i < finished_count(series); i++) {
        const struct ittg_frame *frame = &series->frames[i], *last = &series->frames[range.last];
        int64_t ns = duration_of(frame);
        if (ns < stall_ns) {
            smooth_ns = MIN(smooth_ns + ns, ITTG_MAX_NS);
            continue;
        }
        /* Stalls belong together while they take more of the time than the frames between do. */
        if (smooth_ns >
            (has_played ? MIN(ns, duration_of(last)) : MIN(stalled_ns + ns, LEAST_LOADING_NS))) {
            add_if_loading(loading, series, range, stalls, has_played);
            has_played = true;
            stalls = 0;
        }
        range = (struct ittg_frame_range){stalls++ ? range.first : i, i};
        stalled_ns = MIN(stalled_ns + ns, ITTG_MAX_NS);
        smooth_ns = 0;
    }
    add_if_loading(loading, series, range, stalls, has_played);
    return loading;
}

bool ittg_loading_holds(const GArray *loading, size_t frame)
{
    const struct ittg_frame_range *all = (const struct ittg_frame_range *)loading->data;
    size_t next = ITTG_FIRST_AT_LEAST(all, loading->len, last, frame);

    return next < loading->len && all[next].first <= frame;
}
