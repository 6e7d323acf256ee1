#include "viewer/reload.h"

#include "viewer/navigate.h"
#include "viewer/panels/panels.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_DRIFT_NS 1000000 /* Each load fits the clocks again, which moves times a little. */

/* Indexes change from load to load, and these keys do not. Rows that are alike go by their order.
 */
static GPtrArray *row_keys(const struct ittg_view *view)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *previous = NULL;
    size_t twins = 0;

    for (const struct ittg_row *row = view->rows.items; keys->len < view->rows.count; row++) {
        int kind = row->kind == ITTG_ROW_TRACK ? (int)view->timeline->tracks[row->item].kind : 0;
        char *key = g_strdup_printf("%" PRIu32 " %d %d %" PRIu32 " %s",
                                    view->timeline->processes[row->process].pid, row->kind, kind,
                                    row->tid, row->tid ? "" : row->name);
        twins = g_strcmp0(key, previous) == 0 ? twins + 1 : 0;
        g_ptr_array_add(keys, g_strdup_printf("%zu %s", twins, key));
        g_free(previous);
        previous = key;
    }
    return keys;
}

/* For each old row, the new one or NULL. The caller frees the array. */
static struct ittg_row **match_rows(const struct ittg_view *old, const struct ittg_view *view)
{
    g_autoptr(GPtrArray) old_keys = row_keys(old), keys = row_keys(view);
    g_autoptr(GTree) by_key = g_tree_new((GCompareFunc)g_strcmp0);
    struct ittg_row **matches = g_new0(struct ittg_row *, old->rows.count + 1);

    for (guint i = 0; i < keys->len; i++)
        g_tree_insert(by_key, keys->pdata[i], &view->rows.items[i]);
    for (guint i = 0; i < old_keys->len; i++)
        matches[i] = g_tree_lookup(by_key, old_keys->pdata[i]);
    return matches;
}

static void keep_rows(struct ittg_view *view, const struct ittg_view *old,
                      struct ittg_row *const *matches)
{
    for (size_t i = 0; i < old->rows.count; i++) {
        if (matches[i]) {
            matches[i]->folded = old->rows.items[i].folded;
            matches[i]->omitted = old->rows.items[i].omitted && matches[i]->may_omit;
        }
    }
    ittg_rows_arrange(&view->rows, view->timeline);

    size_t top = ittg_rows_at(&old->rows, old->scroll);
    view->scroll = old->scroll;
    if (old->scroll > 0 && matches[top])
        view->scroll += matches[top]->top - old->rows.items[top].top;
}

static size_t find_frame_again(const struct ittg_view *view, const struct ittg_view *old,
                               size_t frame)
{
    if (frame == ITTG_NO_FRAME || !view->series ||
        !g_str_equal(view->series->name, old->series->name))
        return ITTG_NO_FRAME;

    const struct ittg_frame *was = &old->series->frames[frame];
    frame = ittg_series_frame_at(view->series, was->begin_ns + (was->end_ns - was->begin_ns) / 2);
    return frame < view->series->frame_count ? frame : ITTG_NO_FRAME;
}

static const char *name_of(const struct ittg_view *view, struct ittg_element element)
{
    const struct ittg_span *span = ittg_view_span(view, element);
    const struct ittg_track *track = &view->timeline->tracks[element.track];
    return view->timeline->names[span ? span->name : track->instants[element.index].name].text;
}

/* Finds the span or marker that has the old selection's name and is nearest to its time. */
static struct ittg_element find_event_again(const struct ittg_view *view,
                                            const struct ittg_view *old, uint32_t track_index)
{
    const struct ittg_track *track = &view->timeline->tracks[track_index];
    struct ittg_element tried = old->selected, best = ITTG_NO_ELEMENT;
    int64_t begin_ns = ittg_view_time_of(old, tried).begin_ns, best_ns = MAX_DRIFT_NS;
    size_t count = track->instant_count, near = ittg_track_find_instant(track, 0, begin_ns);

    if (tried.kind == ITTG_ELEMENT_SPAN) {
        if (tried.lane >= track->lane_count)
            return best;
        count = track->lanes[tried.lane].span_count;
        near = ittg_lane_find_span(&track->lanes[tried.lane], 0, begin_ns);
    }
    tried.track = track_index;
    for (tried.index = near - (near > 0); tried.index < MIN(near + 2, count); tried.index++) {
        int64_t drift_ns = llabs(ittg_view_time_of(view, tried).begin_ns - begin_ns);
        if (drift_ns < best_ns && g_str_equal(name_of(view, tried), name_of(old, old->selected))) {
            best = tried;
            best_ns = drift_ns;
        }
    }
    return best;
}

static void keep_selection(struct ittg_view *view, const struct ittg_view *old,
                           struct ittg_row *const *matches)
{
    size_t lit_frame = find_frame_again(view, old, old->lit_frame);
    size_t found_frame = find_frame_again(view, old, old->explained.frame);

    if (old->selected.kind == ITTG_ELEMENT_FRAME && lit_frame != ITTG_NO_FRAME) {
        ittg_navigate_select(view, ittg_element_of_frame(lit_frame));
    } else if (old->selected.kind == ITTG_ELEMENT_SPAN ||
               old->selected.kind == ITTG_ELEMENT_MARKER) {
        const struct ittg_row *row = matches[old->rows.of_track[old->selected.track]];
        ittg_navigate_select(view, row ? find_event_again(view, old, row->item) : ITTG_NO_ELEMENT);
    }
    view->lit_frame = lit_frame;
    if (found_frame != ITTG_NO_FRAME && ittg_digest_hitch_at(view->digest, found_frame))
        ittg_navigate_explain(view, found_frame);
}

void ittg_reload_adopt(struct ittg_view *view, const struct ittg_view *fresh)
{
    struct ittg_view old = *view;

    *view = *fresh;
    view->status = old.status;
    view->panels = old.panels;
    view->layout = old.layout;
    view->scale = old.scale;
    view->pointer_x = old.pointer_x;
    view->pointer_y = old.pointer_y;
    view->show_keys = old.show_keys;
    view->range = old.range;
    if (ittg_timeline_all_events(old.timeline)) {
        view->left_ns = old.left_ns + (double)(old.timeline->begin_ns - view->timeline->begin_ns);
        view->width_ns = old.width_ns;
    }
    if (view->budget_ns != old.budget_ns)
        ittg_view_set_budget(view, old.budget_ns);

    struct ittg_row **matches = match_rows(&old, view);
    keep_rows(view, &old, matches);
    keep_selection(view, &old, matches);
    g_free(matches);
    ittg_view_arrange(view);
    if (view->panels)
        ittg_panels_reload(view->panels);
    ittg_view_finish(&old);
}

void ittg_reload_view(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const struct ittg_series *series)
{
    struct ittg_view fresh;
    ittg_view_init(&fresh, view->path, timeline, series);
    ittg_reload_adopt(view, &fresh);
}
