#include "viewer/navigate.h"

#include "analysis/profile.h"
#include "analysis/text.h"

#include <math.h>

#define MIN_SEEN_WIDTH 24 /* Anything narrower is zoomed to. */
#define ZOOMED_SHARE 0.3  /* It then takes this share of the visible range. */
#define CONTEXT_PART 8    /* An eighth of a hitch is shown on each side of it. */
#define MAX_CHAIN 3
#define NEWEST_MARGIN \
    0.02 /* This share of the visible range stays empty after the newest moment. */

static const struct ittg_directed_link *first_link(const GArray *links, bool forward)
{
    for (guint i = 0; i < links->len; i++) {
        const struct ittg_directed_link *linked =
            &g_array_index(links, struct ittg_directed_link, i);
        if (linked->forward == forward)
            return linked;
    }
    return NULL;
}

/* Adds the links from a task through the GPU to a wait, or back, and none into another frame. */
static void extend_chain(struct ittg_view *view, bool forward)
{
    const struct ittg_directed_link *first = first_link(view->links, forward);
    if (!first)
        return;

    struct ittg_directed_link last = *first;
    for (int step = 0; step < MAX_CHAIN && last.kind <= ITTG_LINK_AWAITED; step++) {
        g_autoptr(GArray) further = ittg_links_of(view->timeline, last.other);
        const struct ittg_directed_link *next = first_link(further, forward);
        if (!next || next->kind > ITTG_LINK_AWAITED ||
            (int)next->kind != (int)last.kind + (forward ? 1 : -1))
            return;
        last = *next;
        g_array_append_val(view->links, last);
    }
}

void ittg_navigate_select(struct ittg_view *view, struct ittg_element element)
{
    view->selected = element;
    view->lit_frame = element.kind == ITTG_ELEMENT_FRAME ? element.index : ITTG_NO_FRAME;
    g_array_unref(view->links);
    view->links = ittg_links_of(view->timeline, ittg_element_place(element));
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
               ittg_view_x(view, time.end_ns) > ittg_box_right(tracks)) {
        double middle_ns = (double)(time.begin_ns - view->timeline->begin_ns) + length_ns / 2;
        ittg_view_pan(view, ((middle_ns - view->left_ns) / view->width_ns - 0.5) * tracks.width);
    }
}

static void reveal_row(struct ittg_view *view, struct ittg_row *row, struct ittg_element element)
{
    struct ittg_row *rows = view->rows.items;
    if (!row)
        return;
    if (rows[row->parent].omitted)
        view->rows.pinned = &rows[row->parent];
    rows[row->parent].omitted = false;
    rows[row->heading].folded = false;
    if (row != &rows[row->parent])
        rows[row->parent].folded = false;
    row->folded &= element.lane == 0 && element.kind != ITTG_ELEMENT_MARKER;
    ittg_rows_arrange(&view->rows, view->timeline);

    struct ittg_box tracks = view->layout.tracks;
    double y = ittg_view_lane_y(view, row, element.lane);
    if (y - ITTG_LANE_HEIGHT < tracks.y || y + 1.5 * ITTG_LANE_HEIGHT > ittg_box_bottom(tracks))
        ittg_view_scroll_to(view, view->scroll + y - tracks.y - tracks.height / 2);
}

static void reveal_lane(struct ittg_view *view, struct ittg_element element)
{
    reveal_row(view, ittg_view_row_of(view, element), element);
}

static void reveal_track(struct ittg_view *view, uint32_t actor)
{
    reveal_row(view, ittg_view_row_at(view, (struct ittg_place){actor, ITTG_NO_INDEX, 0}),
               ITTG_NO_ELEMENT);
}

void ittg_navigate_to(struct ittg_view *view, struct ittg_element element)
{
    ittg_navigate_select(view, element);
    if (element.kind == ITTG_ELEMENT_FRAME) {
        const struct ittg_frame *frame = &view->series->frames[element.index];
        ittg_view_show(view, frame->begin_ns, MAX(frame->end_ns, frame->gpu_end_ns));
    } else if (element.kind != ITTG_ELEMENT_NONE) {
        reveal_time(view, ittg_view_time_of(view, element), true);
        reveal_lane(view, element);
    }
}

void ittg_navigate_to_place(struct ittg_view *view, struct ittg_place place)
{
    if (place.track != ITTG_NO_INDEX && place.lane == ITTG_NO_INDEX)
        reveal_track(view, place.track);
    else
        ittg_navigate_to(view, ittg_element_at(place));
}

/* A submit call is brief, and zooming in on it would put the rest of its chain out of sight. */
static void step_to(struct ittg_view *view, struct ittg_element element)
{
    ittg_navigate_select(view, element);
    reveal_time(view, ittg_view_time_of(view, element), false);
    reveal_lane(view, element);
}

void ittg_navigate_link(struct ittg_view *view, size_t link)
{
    struct ittg_directed_link linked = g_array_index(view->links, struct ittg_directed_link, link);
    if (linked.other.lane != ITTG_NO_INDEX) {
        step_to(view, ittg_element_at(linked.other));
        return;
    }
    reveal_time(view, (struct ittg_interval){linked.link.from_ns, linked.link.from_ns}, false);
    reveal_track(view, linked.other.track);
}

void ittg_navigate_first_link(struct ittg_view *view, bool forward)
{
    const struct ittg_directed_link *linked = first_link(view->links, forward);
    if (linked)
        ittg_navigate_link(view,
                           (size_t)(linked - (const struct ittg_directed_link *)view->links->data));
}

static size_t count_of_its_kind(const struct ittg_view *view, struct ittg_element element)
{
    const struct ittg_timeline *timeline = view->timeline;
    switch (element.kind) {
    case ITTG_ELEMENT_SPAN:
        return timeline->tracks[element.track].lanes[element.lane].span_count;
    case ITTG_ELEMENT_MARKER:
        return timeline->tracks[element.track].instant_count;
    case ITTG_ELEMENT_FRAME:
        return view->series->frame_count;
    case ITTG_ELEMENT_STACK:
        return timeline->profile->threads[element.track].sample_count;
    case ITTG_ELEMENT_STATE:
        return timeline->profile->threads[element.track].state_count;
    default:
        return 0;
    }
}

void ittg_navigate_to_neighbour(struct ittg_view *view, bool forward)
{
    struct ittg_element element = view->selected;
    element.index += forward ? 1 : SIZE_MAX;
    if (element.index < count_of_its_kind(view, element))
        step_to(view, element);
}

void ittg_navigate_fit_selection(struct ittg_view *view)
{
    struct ittg_interval time = ittg_view_time_of(view, view->selected);
    if (ittg_view_has_range(view)) {
        ittg_view_show(view, view->range.begin_ns, view->range.end_ns);
        return;
    }
    if (time.begin_ns < time.end_ns)
        ittg_view_show(view, time.begin_ns, time.end_ns);
    else if (view->selected.kind != ITTG_ELEMENT_NONE)
        reveal_time(view, time, false);
    reveal_lane(view, view->selected);
}

void ittg_navigate_to_newest(struct ittg_view *view)
{
    double newest_ns = (double)(view->timeline->end_ns - view->timeline->begin_ns);
    ittg_navigate_select(view, ITTG_NO_ELEMENT);
    ittg_navigate_explain(view, ITTG_NO_FRAME);
    view->range = (struct ittg_interval){0};
    view->left_ns = newest_ns - view->width_ns * (1 - NEWEST_MARGIN);
}

void ittg_navigate_open_panel(struct ittg_view *view, bool open)
{
    struct ittg_box selected = ittg_view_box_of(view, view->selected);
    bool was_in_sight = selected.height > 0 && selected.y < ittg_box_bottom(view->layout.tracks);

    view->layout.panel_state = open ? ITTG_PANEL_OPEN : ITTG_PANEL_CLOSED;
    ittg_view_arrange(view);
    double covered =
        ittg_box_bottom(selected) + ITTG_LANE_HEIGHT - ittg_box_bottom(view->layout.tracks);
    if (open && was_in_sight && covered > 0)
        ittg_view_scroll_to(view, view->scroll + covered);
}

/* ---- Hitches ---- */

void ittg_navigate_explain(struct ittg_view *view, size_t frame)
{
    g_free(view->explained.text);
    g_free(view->explained.lines);
    view->explained = (struct ittg_explained_frame){.frame = frame};
    if (frame == ITTG_NO_FRAME)
        return;

    const struct ittg_hitch *hitch = ittg_digest_hitch_at(view->digest, frame);
    const struct ittg_frame *times = &view->series->frames[frame];
    GString *text = g_string_new(NULL);
    if (hitch) {
        g_string_printf(text, "Hitch %zu of %zu, ", (size_t)(hitch - view->digest->hitches) + 1,
                        view->digest->hitch_count);
        view->explained.why = ittg_digest_explain(view->digest, hitch, text);
        view->explained.cause = ittg_cause_mark_of(view->timeline, &view->explained.why.cause);
        view->explained.meanwhile =
            ittg_cause_mark_of(view->timeline, &view->explained.why.meanwhile);
    } else {
        g_string_printf(text, "No hitch;\nthe longest%s is frame %zu: %s",
                        ittg_view_is_start_up(view, 0) ? " after start-up" : "", frame,
                        ittg_format_duration(times->end_ns - times->begin_ns).text);
    }
    view->explained.lines = g_string_free(text, false);
    view->explained.text = g_strdelimit(g_strdup(view->explained.lines), "\n", ' ');
}

/* The box reaches from the upper thread's name to the tag below the lower lane. */
static struct ittg_box box_around_lanes(const struct ittg_view *view, struct ittg_element one,
                                        struct ittg_element other)
{
    const struct ittg_row *a = ittg_view_row_of(view, one), *b = ittg_view_row_of(view, other);
    double top = ittg_view_row_y(view, &view->rows.items[MIN(a->parent, b->parent)]);
    double lane_y =
        fmax(ittg_view_lane_y(view, a, one.lane), ittg_view_lane_y(view, b, other.lane));
    return (struct ittg_box){.y = top, .height = lane_y + 2.5 * ITTG_LANE_HEIGHT - top};
}

/* The tracks between them are folded, but only if that is needed and is enough. */
static void reveal_together(struct ittg_view *view, struct ittg_element one,
                            struct ittg_element other)
{
    struct ittg_row *a = ittg_view_row_of(view, one), *b = ittg_view_row_of(view, other);
    if (!a || !b)
        return;

    struct ittg_box tracks = view->layout.tracks;
    g_autoptr(GPtrArray) folded = g_ptr_array_new();
    if (box_around_lanes(view, one, other).height > tracks.height) {
        for (size_t i = MIN(a->parent, b->parent) + 1; i < MAX(a->parent, b->parent); i++) {
            struct ittg_row *row = &view->rows.items[i];
            if (ittg_rows_is_foldable_track(&view->rows, i) && !row->folded) {
                row->folded = true;
                g_ptr_array_add(folded, row);
            }
        }
        ittg_rows_arrange(&view->rows, view->timeline);
    }

    struct ittg_box both = box_around_lanes(view, one, other);
    if (both.height <= tracks.height) {
        ittg_view_scroll_to(view, view->scroll + fmin(both.y - tracks.y, 0) +
                                      fmax(ittg_box_bottom(both) - ittg_box_bottom(tracks), 0));
        return;
    }
    for (guint i = 0; i < folded->len; i++)
        ((struct ittg_row *)folded->pdata[i])->folded = false;
    ittg_rows_arrange(&view->rows, view->timeline);
}

/* Samples stay folded, since their row is as tall as the run's deepest stack. */
static struct ittg_element element_to_reveal(const struct ittg_view *view,
                                             struct ittg_cause_mark mark)
{
    if (mark.element.kind == ITTG_ELEMENT_STACK && ittg_view_row_of(view, mark.element)->folded)
        mark.element.lane = 0;
    return mark.element;
}

static void reveal_cause(struct ittg_view *view)
{
    struct ittg_element cause = element_to_reveal(view, view->explained.cause);
    struct ittg_element meanwhile = element_to_reveal(view, view->explained.meanwhile);

    reveal_track(view, view->series->frames[view->explained.frame].thread);
    if (view->explained.why.cause.kind && !cause.kind)
        reveal_track(view, view->explained.why.cause.step.actor);
    reveal_lane(view, meanwhile);
    reveal_lane(view, cause);
    reveal_together(view, cause, meanwhile);
}

static void explain_and_show(struct ittg_view *view, size_t frame)
{
    ittg_navigate_explain(view, frame);
    struct ittg_element cause = view->explained.cause.element;
    struct ittg_interval time = ittg_view_time_of(view, ittg_element_of_frame(frame));
    int64_t context_ns = (time.end_ns - time.begin_ns) / CONTEXT_PART;

    /* One sample says less than the frame does. */
    bool selects_cause = cause.kind && cause.kind != ITTG_ELEMENT_STACK;
    ittg_navigate_select(view, selects_cause ? cause : ittg_element_of_frame(frame));
    view->lit_frame = frame;
    ittg_view_show(view, time.begin_ns - context_ns, time.end_ns + context_ns);
    reveal_cause(view);
}

void ittg_navigate_to_frame(struct ittg_view *view, size_t frame)
{
    if (ittg_digest_hitch_at(view->digest, frame)) {
        explain_and_show(view, frame);
    } else {
        ittg_navigate_explain(view, ITTG_NO_FRAME);
        ittg_navigate_to(view, ittg_element_of_frame(frame));
    }
}

void ittg_navigate_to_worst_hitch(struct ittg_view *view)
{
    explain_and_show(view, view->digest->worst_frame);
}

void ittg_navigate_step_hitch(struct ittg_view *view, bool forward)
{
    const struct ittg_digest *digest = view->digest;
    struct ittg_box tracks = view->layout.tracks;
    if (!digest->hitch_count) {
        explain_and_show(view, digest->worst_frame);
        return;
    }

    size_t from =
        ittg_series_find_frame(view->series, 0, ittg_view_time(view, tracks.x + tracks.width / 2));
    if (view->explained.frame != ITTG_NO_FRAME) {
        const struct ittg_frame *shown = &view->series->frames[view->explained.frame];
        if (ittg_view_x(view, shown->end_ns) > tracks.x &&
            ittg_view_x(view, shown->begin_ns) < ittg_box_right(tracks))
            from = view->explained.frame + forward;
    }
    size_t next = ittg_digest_find_hitch(digest, from) + (forward ? 0 : digest->hitch_count - 1);
    explain_and_show(view, digest->hitches[next % digest->hitch_count].index);
}

void ittg_navigate_explain_worst(struct ittg_view *view, struct ittg_frame_range frames)
{
    const struct ittg_hitch *worst =
        ittg_digest_worst_hitch(view->digest, frames.first, frames.last);
    if (worst) {
        ittg_navigate_explain(view, worst->index);
        reveal_cause(view);
    }
}

void ittg_navigate_to_destination(struct ittg_view *view, const struct ittg_destination *to)
{
    const struct ittg_name_instance *instance = &to->instance;
    struct ittg_place place = instance->place;

    if (to->series && to->series == view->series) {
        ittg_navigate_to_frame(view, place.index);
        ittg_navigate_select(view, ittg_element_of_frame(place.index));
    } else if (instance->sampled) {
        int64_t margin_ns = instance->end_ns - instance->begin_ns;
        ittg_navigate_to(view, ittg_element_of_instance(instance));
        ittg_view_show(view, instance->begin_ns - margin_ns, instance->end_ns + margin_ns);
    } else if (place.lane != ITTG_NO_INDEX) {
        ittg_navigate_to_place(view, place);
    } else if (place.track != ITTG_NO_INDEX && view->timeline->tracks[place.track].counter) {
        ittg_navigate_to(view,
                         (struct ittg_element){ITTG_ELEMENT_SAMPLE, place.track, 0, place.index});
    } else if (instance->begin_ns != ITTG_NO_TIME) {
        int64_t margin_ns = instance->end_ns > instance->begin_ns ? 0 : (int64_t)view->width_ns / 2;
        ittg_view_show(view, instance->begin_ns - margin_ns, instance->end_ns + margin_ns);
        if (place.track != ITTG_NO_INDEX)
            ittg_navigate_to_place(view, place);
    }
}
