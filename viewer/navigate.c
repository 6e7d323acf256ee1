/*
 * Selecting things, and bringing them into sight.
 */
#include "viewer/view.h"

#include "analysis/answers/verdict.h"
#include "analysis/profile.h"
#include "analysis/text.h"

#include <math.h>

#define MIN_SEEN_WIDTH 24 /* Anything narrower is zoomed to. */
#define ZOOMED_SHARE 0.3  /* Of the visible range, what it then takes. */
#define CONTEXT_PART 8    /* Of a hitch, what is shown on each side of it. */
#define MAX_CHAIN 3

static const struct ittg_linked *first_link(const GArray *links, bool forward)
{
    for (guint i = 0; i < links->len; i++) {
        const struct ittg_linked *linked = &g_array_index(links, struct ittg_linked, i);
        if (linked->forward == forward)
            return linked;
    }
    return NULL;
}

/* From a task through the GPU to a wait, or back. It stops there: the next frame is another story.
 */
static void extend_chain(struct ittg_view *view, bool forward)
{
    const struct ittg_linked *first = first_link(view->links, forward);
    if (!first)
        return;

    struct ittg_linked last = *first;
    for (int step = 0; step < MAX_CHAIN && last.kind <= ITTG_LINK_AWAITED; step++) {
        g_autoptr(GArray) further = ittg_links_of(view->timeline, last.other);
        const struct ittg_linked *next = first_link(further, forward);
        if (!next || next->kind > ITTG_LINK_AWAITED ||
            (int)next->kind != (int)last.kind + (forward ? 1 : -1))
            return;
        last = *next;
        g_array_append_val(view->links, last);
    }
}

void ittg_view_select(struct ittg_view *view, struct ittg_target target)
{
    view->selected = target;
    view->lit_frame = target.kind == ITTG_TARGET_FRAME ? target.index : ITTG_NO_FRAME;
    g_array_unref(view->links);
    view->links = ittg_links_of(view->timeline, ittg_target_place(target));
    extend_chain(view, false);
    extend_chain(view, true);
}

/* Moves no more than it must: a jump costs the user their bearings. */
static void reveal_time(struct ittg_view *view, struct ittg_interval time, bool may_zoom_in)
{
    struct ittg_box tracks = view->layout.tracks;
    double length_ns = (double)(time.end_ns - time.begin_ns);
    double width = length_ns / view->width_ns * tracks.width;
    if (width > tracks.width) {
        ittg_view_show(view, time.begin_ns, time.end_ns);
    } else if (may_zoom_in && length_ns > 0 && width < MIN_SEEN_WIDTH) {
        int64_t margin_ns = (int64_t)(length_ns * (1 / ZOOMED_SHARE - 1) / 2);
        ittg_view_show(view, time.begin_ns - margin_ns, time.end_ns + margin_ns);
    } else if (ittg_view_x(view, time.begin_ns) < tracks.x ||
               ittg_view_x(view, time.end_ns) > ittg_right(tracks)) {
        double middle_ns = (double)(time.begin_ns - view->timeline->begin_ns) + length_ns / 2;
        ittg_view_pan(view, ((middle_ns - view->left_ns) / view->width_ns - 0.5) * tracks.width);
    }
}

static void reveal_lane(struct ittg_view *view, struct ittg_target target)
{
    struct ittg_row *row = ittg_view_row_of(view, target), *rows = view->rows.items;
    if (!row)
        return;
    if (rows[row->leader].dormant)
        view->rows.asked_for = &rows[row->leader];
    rows[row->leader].dormant = false;
    rows[row->heading].folded = false;
    if (row != &rows[row->leader])
        rows[row->leader].folded = false;
    row->folded &= target.lane == 0 && target.kind != ITTG_TARGET_MARKER;
    ittg_rows_stack(&view->rows, view->timeline);

    struct ittg_box tracks = view->layout.tracks;
    double y = ittg_view_lane_y(view, row, target.lane);
    if (y - ITTG_LANE_HEIGHT < tracks.y || y + 1.5 * ITTG_LANE_HEIGHT > ittg_bottom(tracks))
        ittg_view_scroll_to(view, view->scroll + y - tracks.y - tracks.height / 2);
}

static void reveal_track(struct ittg_view *view, uint32_t track)
{
    reveal_lane(view, (struct ittg_target){.kind = ITTG_TARGET_SPAN, .track = track});
}

static struct ittg_interval with_gpu_work(const struct ittg_frame *frame)
{
    return (struct ittg_interval){frame->begin_ns, MAX(frame->end_ns, frame->gpu_end_ns)};
}

void ittg_view_go_to(struct ittg_view *view, struct ittg_target target)
{
    ittg_view_select(view, target);
    if (target.kind == ITTG_TARGET_FRAME) {
        struct ittg_interval time = with_gpu_work(&view->series->frames[target.index]);
        ittg_view_show(view, time.begin_ns, time.end_ns);
    } else if (target.kind != ITTG_TARGET_NONE) {
        reveal_time(view, ittg_view_time_of(view, target), true);
        reveal_lane(view, target);
    }
}

void ittg_view_go_to_place(struct ittg_view *view, struct ittg_place place)
{
    if (place.track != ITTG_NO_INDEX && place.lane == ITTG_NO_INDEX)
        reveal_track(view, place.track);
    else
        ittg_view_go_to(view, ittg_target_at(place));
}

void ittg_view_go_to_frame(struct ittg_view *view, size_t frame)
{
    ittg_view_explain(view, ITTG_NO_FRAME);
    ittg_view_go_to(view, ittg_frame_target(frame));
}

/* A submit call is brief, and zooming in on it would put the rest of its chain out of sight. */
static void step_to(struct ittg_view *view, struct ittg_target target)
{
    ittg_view_select(view, target);
    reveal_time(view, ittg_view_time_of(view, target), false);
    reveal_lane(view, target);
}

void ittg_view_follow(struct ittg_view *view, size_t link)
{
    struct ittg_linked linked = g_array_index(view->links, struct ittg_linked, link);
    if (linked.other.lane != ITTG_NO_INDEX) {
        step_to(view, ittg_target_at(linked.other));
        return;
    }
    reveal_time(view, (struct ittg_interval){linked.link.from_ns, linked.link.from_ns}, false);
    reveal_track(view, linked.other.track);
}

void ittg_view_follow_first(struct ittg_view *view, bool forward)
{
    const struct ittg_linked *linked = first_link(view->links, forward);
    if (linked)
        ittg_view_follow(view, (size_t)(linked - (const struct ittg_linked *)view->links->data));
}

static size_t count_of_its_kind(const struct ittg_view *view, struct ittg_target target)
{
    const struct ittg_timeline *timeline = view->timeline;
    switch (target.kind) {
    case ITTG_TARGET_SPAN:
        return timeline->tracks[target.track].lanes[target.lane].span_count;
    case ITTG_TARGET_MARKER:
        return timeline->tracks[target.track].instant_count;
    case ITTG_TARGET_FRAME:
        return view->series->frame_count;
    case ITTG_TARGET_STACK:
        return timeline->profile->threads[target.track].sample_count;
    case ITTG_TARGET_STATE:
        return timeline->profile->threads[target.track].state_count;
    default:
        return 0;
    }
}

void ittg_view_go_beside(struct ittg_view *view, bool forward)
{
    struct ittg_target target = view->selected;
    target.index += forward ? 1 : SIZE_MAX;
    if (target.index < count_of_its_kind(view, target))
        step_to(view, target);
}

void ittg_view_zoom_to_selection(struct ittg_view *view)
{
    struct ittg_interval time = ittg_view_time_of(view, view->selected);
    if (ittg_view_has_range(view)) {
        ittg_view_show(view, view->range.begin_ns, view->range.end_ns);
        return;
    }
    if (time.begin_ns < time.end_ns)
        ittg_view_show(view, time.begin_ns, time.end_ns);
    else if (view->selected.kind != ITTG_TARGET_NONE)
        reveal_time(view, time, false);
    reveal_lane(view, view->selected);
}

/* ---- Hitches ---- */

void ittg_view_explain(struct ittg_view *view, size_t frame)
{
    g_free(view->finding.text);
    view->finding = (struct ittg_finding){.frame = frame};
    if (frame == ITTG_NO_FRAME)
        return;

    const struct ittg_hitch *hitch = ittg_digest_hitch_at(view->digest, frame);
    const struct ittg_frame *times = &view->series->frames[frame];
    GString *text = g_string_new(NULL);
    if (hitch) {
        g_string_printf(text, "Hitch %zu of %zu, ", (size_t)(hitch - view->digest->hitches) + 1,
                        view->digest->hitch_count);
        view->finding.why = ittg_digest_explain(view->digest, hitch, text);
    } else {
        g_string_printf(text, "No hitch; the longest%s is frame %zu: %s",
                        ittg_view_is_start_up(view, 0) ? " after start-up" : "", frame,
                        ittg_format_duration(times->end_ns - times->begin_ns).text);
    }
    view->finding.text = g_string_free(text, false);
}

static struct ittg_target target_of(const struct ittg_cause *cause)
{
    return cause->kind ? ittg_target_at(cause->place) : ITTG_NOTHING;
}

/* From the upper thread's name to the tag below the lower lane. */
static struct ittg_box box_around_lanes(const struct ittg_view *view, struct ittg_target one,
                                        struct ittg_target other)
{
    const struct ittg_row *a = ittg_view_row_of(view, one), *b = ittg_view_row_of(view, other);
    double top = ittg_view_row_y(view, &view->rows.items[MIN(a->leader, b->leader)]);
    double lane_y =
        fmax(ittg_view_lane_y(view, a, one.lane), ittg_view_lane_y(view, b, other.lane));
    return (struct ittg_box){.y = top, .height = lane_y + 2.5 * ITTG_LANE_HEIGHT - top};
}

/* The tracks between them are folded, but only if that is needed and is enough. */
static void reveal_together(struct ittg_view *view, struct ittg_target one,
                            struct ittg_target other)
{
    struct ittg_row *a = ittg_view_row_of(view, one), *b = ittg_view_row_of(view, other);
    if (!a || !b)
        return;

    struct ittg_box tracks = view->layout.tracks;
    g_autoptr(GPtrArray) folded = g_ptr_array_new();
    if (box_around_lanes(view, one, other).height > tracks.height) {
        for (size_t i = MIN(a->leader, b->leader) + 1; i < MAX(a->leader, b->leader); i++) {
            struct ittg_row *row = &view->rows.items[i];
            if (row->kind == ITTG_ROW_TRACK && row->leader == i && row->foldable && !row->folded) {
                row->folded = true;
                g_ptr_array_add(folded, row);
            }
        }
        ittg_rows_stack(&view->rows, view->timeline);
    }

    struct ittg_box both = box_around_lanes(view, one, other);
    if (both.height <= tracks.height) {
        ittg_view_scroll_to(view, view->scroll + fmin(both.y - tracks.y, 0) +
                                      fmax(ittg_bottom(both) - ittg_bottom(tracks), 0));
        return;
    }
    for (guint i = 0; i < folded->len; i++)
        ((struct ittg_row *)folded->pdata[i])->folded = false;
    ittg_rows_stack(&view->rows, view->timeline);
}

static void reveal_cause(struct ittg_view *view)
{
    struct ittg_target cause = target_of(&view->finding.why.cause);
    struct ittg_target meanwhile = target_of(&view->finding.why.meanwhile);

    reveal_track(view, view->series->frames[view->finding.frame].thread);
    reveal_lane(view, meanwhile);
    reveal_lane(view, cause);
    reveal_together(view, cause, meanwhile);
}

void ittg_view_go_to_hitch(struct ittg_view *view, size_t frame)
{
    ittg_view_explain(view, frame);
    struct ittg_target cause = target_of(&view->finding.why.cause);
    struct ittg_interval time = ittg_view_time_of(view, ittg_frame_target(frame));
    int64_t context_ns = (time.end_ns - time.begin_ns) / CONTEXT_PART;

    ittg_view_select(view, cause.kind ? cause : ittg_frame_target(frame));
    view->lit_frame = frame;
    ittg_view_show(view, time.begin_ns - context_ns, time.end_ns + context_ns);
    reveal_cause(view);
}

void ittg_view_step_hitch(struct ittg_view *view, bool forward)
{
    const struct ittg_digest *digest = view->digest;
    struct ittg_box tracks = view->layout.tracks;
    if (!digest->hitch_count) {
        ittg_view_go_to_hitch(view, digest->worst_frame);
        return;
    }

    size_t from =
        ittg_find_frame(view->series, 0, ittg_view_time(view, tracks.x + tracks.width / 2));
    if (view->finding.frame != ITTG_NO_FRAME) {
        const struct ittg_frame *shown = &view->series->frames[view->finding.frame];
        if (ittg_view_x(view, shown->end_ns) > tracks.x &&
            ittg_view_x(view, shown->begin_ns) < ittg_right(tracks))
            from = view->finding.frame + forward;
    }
    size_t next = ittg_digest_find_hitch(digest, from) + (forward ? 0 : digest->hitch_count - 1);
    ittg_view_go_to_hitch(view, digest->hitches[next % digest->hitch_count].index);
}

void ittg_view_explain_worst(struct ittg_view *view, struct ittg_frame_range frames)
{
    const struct ittg_hitch *worst =
        ittg_digest_worst_hitch(view->digest, frames.first, frames.last);
    if (worst) {
        ittg_view_explain(view, worst->index);
        reveal_cause(view);
    }
}
