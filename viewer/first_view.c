#include "viewer/first_view.h"

#include <stdlib.h>

#define FRAMES_SHOWN 3
#define SUBMITS_SHOWN 12
#define SPANS_SHOWN 40
#define CANDIDATES 101

/* How far a stretch of frames is from what the verdict describes. */
static int64_t deviation_ns(const struct ittg_digest *digest, size_t first, size_t count)
{
    int64_t typical_ns = digest->verdict.pacing.p50_ns, sum_ns = 0;

    for (size_t i = first; i < first + count; i++) {
        const struct ittg_frame *frame = &digest->series->frames[i];
        bool odd = digest->bounds[i] != digest->verdict.pacing.typical.bound ||
                   (i > first && frame->follows_gap);
        sum_ns += llabs(frame->end_ns - frame->begin_ns - typical_ns) + odd * typical_ns;
    }
    return sum_ns;
}

/* Finds the most typical `count` frames near the middle. A tie goes to the nearest. */
static size_t typical_first_frame(const struct ittg_digest *digest, size_t count)
{
    size_t choices = digest->series->frame_count - count + 1;
    size_t middle = (choices - 1) / 2, best = middle;

    for (size_t i = 1; i < MIN(choices, CANDIDATES); i++) {
        size_t first = i % 2 ? middle + (i + 1) / 2 : middle - i / 2;
        if (deviation_ns(digest, first, count) < deviation_ns(digest, best, count))
            best = first;
    }
    return best;
}

static void show_typical_frames(struct ittg_view *view)
{
    const struct ittg_series *series = view->series;
    for (size_t count = MIN(series->frame_count, FRAMES_SHOWN); count > 0; count--) {
        size_t first = typical_first_frame(view->digest, count);
        size_t last = first + count - 1;
        ittg_view_show_frames(view, first, last);

        size_t submits = ittg_timeline_find_submit(view->timeline, series->frames[last].end_ns) -
                         ittg_timeline_find_submit(view->timeline, series->frames[first].begin_ns);
        if (submits <= SUBMITS_SHOWN)
            return;
    }
}

static void show_middle_submits(struct ittg_view *view)
{
    const struct ittg_timeline *timeline = view->timeline;
    if (timeline->submit_count <= SUBMITS_SHOWN)
        return;
    const struct ittg_submit *first =
        &timeline->submits[(timeline->submit_count - SUBMITS_SHOWN) / 2];
    const struct ittg_submit *last = first + SUBMITS_SHOWN - 1;
    ittg_view_show(view, first->submit_ns, MAX(last[1].submit_ns, last->gpu_end_ns));
}

static void show_middle_spans(struct ittg_view *view)
{
    struct ittg_lane fullest = {0};
    for (uint32_t i = 0; i < view->timeline->track_count; i++) {
        const struct ittg_track *track = &view->timeline->tracks[i];
        for (uint32_t lane = 0; lane < track->lane_count; lane++) {
            if (track->lanes[lane].span_count > fullest.span_count)
                fullest = track->lanes[lane];
        }
    }
    if (fullest.span_count <= SPANS_SHOWN)
        return;
    const struct ittg_span *first = &fullest.spans[(fullest.span_count - SPANS_SHOWN) / 2];
    ittg_view_show(view, first->begin_ns, first[SPANS_SHOWN - 1].end_ns);
}

void ittg_first_view_zoom(struct ittg_view *view)
{
    ittg_view_show_all(view);
    if (view->series && ittg_series_is_frozen(view->series))
        ittg_view_show_frames(view, view->series->frame_count - 1, view->series->frame_count - 1);
    else if (view->series)
        show_typical_frames(view);
    else if (view->timeline->submit_count > 0)
        show_middle_submits(view);
    else
        show_middle_spans(view);
}

void ittg_first_view_scroll(struct ittg_view *view)
{
    const struct ittg_timeline *timeline = view->timeline;
    if (!view->series && timeline->submit_count == 0)
        return;
    uint32_t process =
        view->series
            ? view->series->process
            : timeline->tracks[timeline->submits[timeline->submit_count / 2].queue].process;

    for (size_t i = 0; i < view->rows.count; i++) {
        if (view->rows.items[i].process == process) {
            ittg_view_scroll_to(view, view->rows.items[i].top);
            return;
        }
    }
}
