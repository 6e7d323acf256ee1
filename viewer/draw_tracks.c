/* Draws the rows: their names and backdrops, what each holds, and the gaps in the recording. */
#include "viewer/draw_parts.h"

#include "analysis/gaps.h"
#include "analysis/text.h"
#include "viewer/details.h"
#include "viewer/draw_contents.h"

#include <inttypes.h>
#include <math.h>

#define INDENT 12
#define MIN_GAP_WIDTH 2.0
#define GAP_HATCH_SPACING 10
#define MIN_WIDTH_FOR_TIDS 150

static void draw_fold_sign(struct ittg_canvas *canvas, struct ittg_box line, bool folded)
{
    double x = line.x - 7, y = line.y + line.height / 2;
    if (!folded) {
        ittg_canvas_triangle(canvas, x, y + 3, 3.5, 5, ITTG_COLOUR_DIM_TEXT);
        return;
    }
    cairo_move_to(canvas->cr, x + 3, y);
    cairo_rel_line_to(canvas->cr, -5, -3.5);
    cairo_rel_line_to(canvas->cr, 0, 7);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_DIM_TEXT);
    cairo_fill(canvas->cr);
}

static void draw_heading(const struct ittg_view *view, struct ittg_canvas *canvas,
                         const struct ittg_row *row, struct ittg_box band)
{
    g_autofree char *pid =
        g_strdup_printf("pid %" PRIu32, view->timeline->processes[row->item].pid);
    struct ittg_box line = {ITTG_MARGIN + 6, band.y, band.width / 2, band.height};

    draw_fold_sign(canvas, line, row->folded);
    line.x += ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), row->name) + ITTG_MARGIN;
    line.x += ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), pid) + ITTG_MARGIN;
    if (!row->omitted_count)
        return;

    g_autofree char *left_out =
        g_strdup_printf("%s more %s, idle here", ittg_format_count(row->omitted_count).text,
                        row->omitted_count == 1 ? "track" : "tracks");
    line.width = ittg_box_right(view->layout.tracks) - line.x;
    ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), left_out);
}

static const char *name_below_thread(const struct ittg_track *track)
{
    return !track                                ? "samples"
           : track->kind == ITTG_TRACK_WAITS     ? "waits"
           : track->kind == ITTG_TRACK_FUNCTIONS ? "functions"
           : track->kind == ITTG_TRACK_NESTED    ? "with their own times"
                                                 : "overlapping";
}

static char *subtitle_of(const struct ittg_track *track)
{
    if (track->counter)
        return ittg_draw_counter_scale(track->counter);
    if (track->kind != ITTG_TRACK_GPU_QUEUE)
        return NULL;
    return g_strdup(track->lane_count == 0 ? "GPU queue, no times"
                    : track->approximate   ? "GPU queue, approximate"
                                           : "GPU queue");
}

static void draw_name(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_row *row, struct ittg_box band)
{
    const struct ittg_track *track =
        row->kind == ITTG_ROW_TRACK ? &view->timeline->tracks[row->item] : NULL;
    bool is_child = row != &view->rows.items[row->parent];

    /* The name of a tall track stays in sight while its lanes scroll. */
    double y = ittg_view_lane_y(view, row, 0) - row->shows_markers * ITTG_LANE_HEIGHT;
    y = fmax(y, fmin(view->layout.tracks.y, ittg_box_bottom(band) - 2 * ITTG_LANE_HEIGHT));
    struct ittg_box line =
        ittg_box_after(ittg_layout_name_line(&view->layout, y), is_child ? 2 * INDENT : INDENT);
    if (row->foldable)
        draw_fold_sign(canvas, line, row->folded);
    if (is_child) {
        ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), name_below_thread(track));
        return;
    }

    /* The aside is left out if it would repeat the end of the name, as in "thread 1234". */
    g_autofree char *tid = row->tid ? g_strdup_printf("%" PRIu32, row->tid) : NULL;
    const char *aside = row->kind == ITTG_ROW_SERIES ? "frames" : tid;
    if (aside && line.width >= MIN_WIDTH_FOR_TIDS && !g_str_has_suffix(row->name, aside))
        line.width -= ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), aside) + 6;
    ittg_canvas_text(canvas, line,
                     row->is_queue ? ITTG_STYLE(NORMAL, GPU) : ITTG_STYLE(NORMAL, TEXT), row->name);

    g_autofree char *subtitle = track && !row->folded ? subtitle_of(track) : NULL;
    line.y += ITTG_LINE_HEIGHT;
    if (subtitle)
        ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), subtitle);
}

/* Draws a thread's gaps, or the pauses if `track` is ITTG_NO_INDEX. */
static void draw_gaps(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track,
                      struct ittg_box area, bool labelled)
{
    struct ittg_gaps gaps = ittg_gaps_in(view->timeline, track);
    double x = area.x;

    for (size_t i = 0; x < ittg_box_right(area); i++) {
        size_t first = ittg_gaps_find(gaps, ittg_view_time(view, x));
        if ((i = MAX(i, first)) >= gaps.count)
            break;
        const struct ittg_gap *gap = &gaps.items[i];
        struct ittg_box box =
            ittg_view_box_between(view, gap->begin_ns, gap->end_ns, area.y, area.height);
        box.width = fmax(box.width, MIN_GAP_WIDTH);
        x = ittg_box_right(box);

        ittg_canvas_fill(canvas, box, ittg_colour_alpha(ITTG_COLOUR_WARNING_PANEL, 0xb0));
        ittg_canvas_hatch(canvas, box, GAP_HATCH_SPACING,
                          ittg_colour_alpha(ITTG_COLOUR_WARNING, 0x28));
        ittg_canvas_outline(canvas, ittg_box_inset(box, 0, track == ITTG_NO_INDEX ? -1 : 0),
                            ittg_colour_alpha(ITTG_COLOUR_WARNING, 0x70));
        box.y = fmax(box.y, view->layout.tracks.y) + 3;
        box.height = ITTG_LANE_HEIGHT;
        if (labelled)
            ittg_draw_label(view, canvas, box, ITTG_COLOUR_WARNING, ittg_details_gap_heading(gap),
                            gap->end_ns - gap->begin_ns);
    }
}

static void draw_contents(const struct ittg_view *view, struct ittg_canvas *canvas,
                          const struct ittg_row *row, struct ittg_box box)
{
    const struct ittg_timeline *timeline = view->timeline;

    ittg_draw_frame_lines(view, canvas, box);
    if (row->kind == ITTG_ROW_SERIES) {
        ittg_draw_frames(view, canvas, &timeline->series[row->item],
                         (struct ittg_box){box.x, ittg_view_lane_y(view, row, 0), box.width,
                                           ITTG_LANE_HEIGHT - 1});
    } else if (row->kind == ITTG_ROW_SAMPLES) {
        ittg_draw_samples(view, canvas, row);
    } else if (timeline->tracks[row->item].counter) {
        ittg_draw_counter(view, canvas, row->item);
    } else {
        ittg_draw_events(view, canvas, row);
        if (row->source != ITTG_NO_INDEX)
            draw_gaps(view, canvas, row->source, box, row->source == row->item);
    }
}

static void draw_row(const struct ittg_view *view, struct ittg_canvas *canvas,
                     const struct ittg_row *row)
{
    struct ittg_box tracks = view->layout.tracks;
    double y = ittg_view_row_y(view, row);
    double top = fmax(y, tracks.y - ITTG_LANE_HEIGHT * 2);
    double bottom = fmin(y + row->height, ittg_box_bottom(tracks) + ITTG_LANE_HEIGHT * 2);
    struct ittg_box band = {0, top, view->layout.window.width, bottom - top};

    if (row->is_queue)
        ittg_canvas_fill(canvas, band, ITTG_COLOUR_QUEUE);
    if (row == &view->rows.items[row->parent])
        ittg_canvas_fill(canvas, (struct ittg_box){0, top - 1, band.width, 1}, ITTG_COLOUR_RULE);
    if (row->kind == ITTG_ROW_PROCESS) {
        draw_heading(view, canvas, row, band);
        return;
    }
    draw_name(view, canvas, row, band);
    ittg_canvas_push_clip(canvas, tracks);
    draw_contents(view, canvas, row, (struct ittg_box){tracks.x, top, tracks.width, band.height});
    ittg_canvas_pop_clip(canvas);
}

static void draw_no_events(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box line = {ITTG_MARGIN, view->layout.tracks.y + ITTG_MARGIN,
                            view->layout.window.width - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
    bool experiments = ittg_view_has_only_experiments(view);

    ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT),
                     experiments ? "This capture has experiments, and no tracks."
                                 : "This capture has no events.");
    line.y += ITTG_LINE_HEIGHT;
    ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT),
                     !experiments   ? "Events come from a program's Vulkan, GL and ITT calls."
                     : view->panels ? "Press 5 for their results."
                                    : "The window, or itt-trace report, shows their results.");
}

void ittg_draw_tracks(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    if (!ittg_timeline_all_events(view->timeline)) {
        draw_no_events(view, canvas);
        return;
    }

    ittg_canvas_push_clip(canvas, ittg_layout_band(layout, layout->tracks));
    double top = round(view->scroll), end = top + layout->tracks.height;
    for (size_t i; top < end && (i = ittg_rows_at(&view->rows, top)) < view->rows.count;) {
        draw_row(view, canvas, &view->rows.items[i]);
        top = view->rows.items[i].top + view->rows.items[i].height;
    }
    struct ittg_box rule = {0, layout->tracks.y + top - round(view->scroll) - 1,
                            layout->window.width, 1};
    ittg_canvas_fill(canvas, rule, ITTG_COLOUR_RULE);
    ittg_canvas_pop_clip(canvas);

    ittg_canvas_push_clip(canvas, layout->tracks);
    draw_gaps(view, canvas, ITTG_NO_INDEX, layout->tracks, true);
    ittg_canvas_pop_clip(canvas);

    struct ittg_box thumb = ittg_view_scroll_thumb(view);
    if (thumb.height > 0)
        ittg_canvas_fill_rounded(canvas, ittg_box_inset(thumb, 3, 2), 3, ITTG_COLOUR_OUTLINE);
}
