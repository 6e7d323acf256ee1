/*
 * All about what is selected, in sections that flow into as many columns as fit.
 */
#include "analysis/answers/parts.h"
#include "analysis/text.h"
#include "viewer/details.h"
#include "viewer/panels/histogram.h"
#include "viewer/panels/tab.h"
#include "viewer/scale.h"

#include <math.h>

#define MAX_COLUMNS 4
#define MIN_COLUMN_WIDTH 290
#define MAX_COLUMN_WIDTH 520.0
#define COLUMN_GAP 28
#define SECTION_GAP 8
#define LABEL_WIDTH 134.0
#define LINK_LABEL_WIDTH 104.0
#define FIGURE_WIDTH 64.0
#define SHARE_WIDTH 48.0
#define MAX_GPU_PARTS 4
#define MIN_PLOT_HEIGHT 90
#define MAX_PLOT_HEIGHT 170

struct findings {
    const struct ittg_timeline *timeline;
    const struct ittg_series *series;
    struct ittg_target target;

    struct ittg_standing standing;
    int64_t self_ns;
    struct ittg_parts parts;
};

struct selection {
    struct ittg_target target;
    struct ittg_job *job;
    struct ittg_scroll scroll;
    GArray *places; /* Where the rows in the picture lead. */
};

/* The picture in the making. */
struct page {
    struct ittg_ui *ui;
    struct selection *selection;
    struct ittg_box columns[MAX_COLUMNS]; /* What is left of each. */
    size_t column_count;
    struct ittg_box *column; /* Of the current section. */
};

static void find(void *data)
{
    struct findings *found = data;
    struct ittg_target target = found->target;
    struct ittg_place place = ittg_target_place(target);

    if (target.kind == ITTG_TARGET_FRAME) {
        found->standing = ittg_standing_of_frame(found->series, target.index);
    } else if (target.kind == ITTG_TARGET_SAMPLE) {
        found->standing = ittg_standing_of_sample(found->timeline, target.track, target.index);
    } else if (target.kind == ITTG_TARGET_STACK) {
        found->standing = ittg_standing_of_stack(
            found->timeline, (struct ittg_place){target.track, target.lane, target.index});
    } else if (target.kind == ITTG_TARGET_STATE) {
        found->standing = ittg_standing_of_state(found->timeline, target.track, target.index);
    } else if (place.lane != ITTG_NO_INDEX) {
        found->standing = ittg_standing_at(found->timeline, place);
    }
    if (target.kind == ITTG_TARGET_SPAN) {
        found->self_ns = ittg_span_self_ns(found->timeline, place);
        found->parts = ittg_parts_of_span(found->timeline, place);
    }
}

static void follow_link(struct ittg_ui *ui, void *state G_GNUC_UNUSED, size_t link)
{
    if (link < ui->view->links->len)
        ittg_view_follow(ui->view, link);
}

static void go_to_place(struct ittg_ui *ui, void *state, size_t index)
{
    ittg_view_go_to_place(
        ui->view, g_array_index(((struct selection *)state)->places, struct ittg_place, index));
}

static void go_to_bin(struct ittg_ui *ui, void *state, size_t bin)
{
    const struct findings *found = ittg_job_result(((struct selection *)state)->job);
    if (!found || !found->standing.bins[bin].count)
        return;

    struct ittg_place place = found->standing.bins[bin].place;
    ittg_view_go_to(
        ui->view,
        (struct ittg_target){found->target.kind, place.track == ITTG_NO_INDEX ? 0 : place.track,
                             place.lane >= ITTG_INSTANTS_LANE ? 0 : place.lane, place.index});
}

/* ---- Lines ---- */

static struct ittg_box next_line(struct page *page)
{
    return ittg_box_take_top(page->column, ITTG_ROW_HEIGHT);
}

/* It goes into the shortest column. Returns the line for its heading. */
static struct ittg_box begin_section(struct page *page)
{
    page->column = page->columns;
    for (size_t i = 1; i < page->column_count; i++) {
        if (page->columns[i].y < page->column->y)
            page->column = &page->columns[i];
    }
    ittg_box_take_top(page->column, SECTION_GAP);
    return next_line(page);
}

static void add_heading(struct page *page, const char *text)
{
    ittg_canvas_text(page->ui->canvas, begin_section(page), ITTG_STYLE(BOLD, DIM_TEXT), text);
}

/* No click at all, for nowhere. */
static struct ittg_click click_to(struct page *page, struct ittg_place place)
{
    GArray *places = page->selection->places;

    if (place.track == ITTG_NO_INDEX)
        return (struct ittg_click){0};
    g_array_append_val(places, place);
    return (struct ittg_click){go_to_place, page->selection, places->len - 1};
}

static struct ittg_box next_link(struct page *page, struct ittg_click click)
{
    struct ittg_box line = next_line(page);

    if (click.action)
        ittg_ui_row(page->ui, ittg_box_inset(line, -4, 0), false, click);
    return line;
}

/* It begins on the line that was last taken, and takes as many more as it needs. */
static void add_wrapped(struct page *page, struct ittg_box line, struct ittg_style style,
                        const char *text)
{
    g_autofree char *start = ittg_one_line(text);
    double height = ittg_ui_paragraph(page->ui, ittg_box_inset(line, 0, 1), style, start);
    ittg_box_take_top(page->column, fmax(height + 2 - ITTG_ROW_HEIGHT, 0));
}

static void add_linked_fact(struct page *page, const char *label, const char *value,
                            struct ittg_click click)
{
    struct ittg_box line = next_link(page, click);
    struct ittg_box left = ittg_box_take(&line, click.action ? LINK_LABEL_WIDTH : LABEL_WIDTH);

    left.width -= 4;
    ittg_canvas_text(page->ui->canvas, left, ITTG_STYLE(NORMAL, DIM_TEXT), label);
    ittg_ui_tell(page->ui, label, value);
    if (click.action)
        ittg_canvas_text(page->ui->canvas, line, ITTG_STYLE(NORMAL, ACCENT), value);
    else
        add_wrapped(page, line, ITTG_STYLE(NORMAL, TEXT), value);
}

static void add_fact(struct page *page, const char *label, const char *value)
{
    add_linked_fact(page, label, value, (struct ittg_click){0});
}

static void add_share(struct page *page, const char *name, uint32_t colour,
                      struct ittg_self_time part, int64_t whole_ns)
{
    struct ittg_canvas *canvas = page->ui->canvas;
    struct ittg_box line = next_link(page, click_to(page, part.place));
    struct ittg_box bar = ittg_box_inset(ittg_box_take_right(&line, SHARE_WIDTH), 0, 6);
    struct ittg_short_text time = ittg_format_duration(part.self_ns);

    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_RULE);
    bar.width *= fmin((double)part.self_ns / (double)MAX(whole_ns, 1), 1);
    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_DIM_TEXT);
    line.width -= ITTG_CELL_PADDING;
    ittg_canvas_text(canvas, ittg_box_take_right(&line, FIGURE_WIDTH),
                     ITTG_RIGHT_STYLE(NORMAL, TEXT), time.text);
    ittg_canvas_text(canvas, ittg_ui_swatch(page->ui, line, colour), ITTG_STYLE(NORMAL, TEXT),
                     name);
    ittg_ui_tell(page->ui, name, time.text);
}

/* ---- Sections ---- */

static void add_range(struct page *page)
{
    const struct ittg_view *view = page->ui->view;
    const struct ittg_selection *range = &page->ui->selection;
    double length_ns = (double)(range->end_ns - range->begin_ns);
    double end_ns = (double)(range->end_ns - view->timeline->begin_ns);
    g_autofree char *from = ittg_format_moment(end_ns - length_ns, length_ns / 1000, end_ns);
    g_autofree char *to = ittg_format_moment(end_ns, length_ns / 1000, end_ns);

    ittg_canvas_text(page->ui->canvas, begin_section(page), ITTG_STYLE(BOLD, TEXT), "Range");
    add_fact(page, "Length", ittg_format_duration(range->end_ns - range->begin_ns).text);
    add_fact(page, "From", from);
    add_fact(page, "To", to);
    if (range->series) {
        g_autofree char *frames =
            g_strdup_printf(range->frames.first == range->frames.last ? "%zu" : "%zu to %zu",
                            range->frames.first, range->frames.last);
        add_fact(page, "Frames", frames);
    }
}

static void add_facts(struct page *page, const struct findings *found)
{
    const struct ittg_view *view = page->ui->view;
    const struct ittg_span *span = ittg_view_span(view, view->selected);
    struct ittg_details details = ittg_details_of(view, view->selected);
    struct ittg_box line = begin_section(page);

    if (span)
        line = ittg_ui_swatch(page->ui, line, view->colours[span->name]);
    add_wrapped(page, line, ITTG_STYLE(BOLD, TEXT), details.heading);
    ittg_ui_tell(page->ui, "Name", details.heading);

    bool self_due = span;
    for (size_t i = 0; i < details.fact_count; i++) {
        add_fact(page, details.facts[i].label, details.facts[i].value);
        if (self_due && g_str_equal(details.facts[i].label, "Duration")) {
            self_due = false;
            add_fact(page, "Self time",
                     !found                           ? "…"
                     : found->self_ns == ITTG_NO_TIME ? "not known"
                                                      : ittg_format_duration(found->self_ns).text);
        }
    }
    if (span) {
        g_autofree char *around =
            ittg_surroundings_of(view->timeline, ittg_target_place(view->selected));
        const struct ittg_track *track = &view->timeline->tracks[view->selected.track];
        if (track->kind != ITTG_TRACK_GPU_QUEUE)
            add_fact(page, "Track", track->name);
        if (around)
            add_fact(page, "Inside", around);
    }
    ittg_details_finish(&details);
}

static void add_links(struct page *page, const GArray *links)
{
    const struct ittg_timeline *timeline = page->ui->view->timeline;

    add_heading(page, "Links");
    for (guint i = 0; i < links->len; i++) {
        const struct ittg_linked *linked = &g_array_index(links, struct ittg_linked, i);
        const struct ittg_track *track = &timeline->tracks[linked->other.track];
        const struct ittg_span *span = ittg_span_at(timeline, linked->other);
        const char *name = span ? page->ui->view->labels[span->name] : track->name;
        bool elsewhere =
            linked->other.track != page->selection->target.track && !g_str_equal(name, track->name);
        g_autofree char *text =
            g_strconcat(name, span ? ", " : "",
                        span ? ittg_format_duration(span->end_ns - span->begin_ns).text : "",
                        elsewhere ? ", on " : NULL, track->name, NULL);
        add_linked_fact(page, ittg_linked_label(linked), text,
                        (struct ittg_click){follow_link, NULL, i});
    }
}

static void add_parts(struct page *page, const char *heading, struct ittg_parts parts)
{
    const struct ittg_view *view = page->ui->view;
    const struct ittg_span *span = ittg_view_span(view, view->selected);
    struct ittg_interval time = ittg_view_time_of(view, view->selected);

    if (parts.count)
        add_heading(page, heading);
    for (size_t i = 0; i < parts.count; i++) {
        uint32_t name = parts.parts[i].name;
        bool outside = name == ITTG_NO_INDEX;
        const char *text = outside                      ? "(outside every span)"
                           : span && name == span->name ? "(itself)"
                                                        : view->labels[name];
        add_share(page, text, outside ? ITTG_COLOUR_CROWD : view->colours[name], parts.parts[i],
                  time.end_ns - time.begin_ns);
    }
}

static void add_cause(struct page *page, const char *label, const struct ittg_cause *cause)
{
    if (!cause->kind)
        return;
    g_autofree char *text =
        g_strdup_printf("%s, +%s", cause->name, ittg_format_duration(cause->ns).text);
    add_linked_fact(page, label, text, click_to(page, cause->place));
}

static void add_frame(struct page *page, size_t index)
{
    const struct ittg_view *view = page->ui->view;
    const struct ittg_explainer *explainer = &view->digest->explainer;
    const struct ittg_hitch *hitch = ittg_digest_hitch_at(view->digest, index);

    if (hitch) {
        struct ittg_explanation why = ittg_explain_hitch(explainer, view->series, hitch);
        if (why.cause.kind)
            add_heading(page, "Why it is a hitch");
        add_cause(page, "Grew most", &why.cause);
        add_cause(page, "Meanwhile", &why.meanwhile);
    }
    add_parts(page, "Where its thread's time went",
              ittg_largest_parts(
                  ittg_tally(explainer->tallier, view->series, index, ITTG_WORKER_FRAME_THREAD)));
    struct ittg_parts gpu =
        ittg_largest_parts(ittg_tally(explainer->tallier, view->series, index, ITTG_WORKER_GPU));
    gpu.count = MIN(gpu.count, MAX_GPU_PARTS);
    add_parts(page, "On the GPU meanwhile", gpu);
}

static void add_standing(struct page *page, const struct findings *found, double height)
{
    const struct ittg_standing *standing = &found->standing;
    enum ittg_target_kind kind = found->target.kind;
    struct ittg_short_text count = ittg_format_count(standing->count);
    g_autofree char *heading =
        g_strdup_printf("Among %s %s", count.text,
                        kind == ITTG_TARGET_FRAME    ? "frames"
                        : kind == ITTG_TARGET_SAMPLE ? "samples"
                        : kind == ITTG_TARGET_MARKER ? "times since the one before"
                        : kind == ITTG_TARGET_STACK  ? "runs of samples in it"
                        : kind == ITTG_TARGET_STATE  ? "such times of its thread"
                                                     : "of its name");
    struct ittg_box line = begin_section(page);

    ittg_box_take(&line,
                  ittg_canvas_text(page->ui->canvas, line, ITTG_STYLE(BOLD, DIM_TEXT), heading));
    if (standing->of_times && line.width > 60)
        ittg_canvas_text(page->ui->canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), "log scale");
    ittg_ui_tell(page->ui, "Among", count.text);
    ittg_draw_histogram(page->ui, ittg_box_take_top(page->column, height), standing,
                        (struct ittg_click){go_to_bin, page->selection, 0});
}

/* The histogram's room is kept for it, so that no link moves when it comes. */
static void add_selected(struct page *page, double height)
{
    const struct findings *found = ittg_job_result(page->selection->job);
    struct ittg_target target = page->selection->target;

    add_facts(page, found);
    if (!found) {
        add_heading(page, "Working…");
        ittg_box_take_top(page->column, height);
        ittg_ui_tell(page->ui, "Working…", "");
    } else if (found->standing.count > (isnan(found->standing.own) ? 0 : 1)) {
        add_standing(page, found, height);
    }
    if (page->ui->view->links->len)
        add_links(page, page->ui->view->links);
    if (target.kind == ITTG_TARGET_FRAME)
        add_frame(page, target.index);
    else if (found)
        add_parts(page, "Where its time went", found->parts);
}

static void follow_selection(struct ittg_ui *ui, struct selection *selection)
{
    static const struct ittg_job_kind kind = {sizeof(struct findings), find, NULL};
    const struct ittg_view *view = ui->view;
    struct ittg_target now = view->selected;

    /* A folded row of samples shows their innermost functions. */
    if (now.kind == ITTG_TARGET_STACK && ittg_view_row_of(view, now)->folded)
        now.lane = ITTG_NO_INDEX;
    if (!ittg_same_target(selection->target, now)) {
        ittg_job_drop(&selection->job);
        selection->scroll.y = 0;
    }
    selection->target = now;
    if (!selection->job && now.kind != ITTG_TARGET_NONE)
        selection->job = ittg_job_start(
            ui->workers, &kind, &(struct findings){view->timeline, view->series, .target = now});
}

/* One for each section, as far as that is known at once, so that few sections get wide ones. */
static int columns_wanted(const struct ittg_view *view)
{
    struct ittg_target target = view->selected;
    bool has_parts = target.kind == ITTG_TARGET_SPAN &&
                     view->timeline->tracks[target.track].kind == ITTG_TRACK_THREAD;
    int count = 2 + has_parts + (view->links->len > 0) + ittg_view_has_range(view);
    return target.kind == ITTG_TARGET_FRAME ? MAX_COLUMNS : MIN(count, MAX_COLUMNS);
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    struct selection *selection = state;
    bool selected = ui->view->selected.kind != ITTG_TARGET_NONE;

    follow_selection(ui, selection);
    if (!selected && !ittg_view_has_range(ui->view)) {
        ittg_ui_message(ui, box, "Nothing is selected",
                        "Click a span, a marker, a counter or a frame. Drag along the ruler to "
                        "measure a range, and to limit the other tabs to it.");
        return;
    }
    selection->places = selection->places ? g_array_set_size(selection->places, 0)
                                          : g_array_new(false, false, sizeof(struct ittg_place));

    struct ittg_box room = ittg_ui_begin_scroll(ui, &selection->scroll, box);
    room = ittg_box_after(room, ITTG_MARGIN);
    room.width += COLUMN_GAP - ITTG_MARGIN - 6;
    struct page page = {ui, selection,
                        .column_count = (size_t)CLAMP(room.width / (MIN_COLUMN_WIDTH + COLUMN_GAP),
                                                      1, columns_wanted(ui->view))};
    double width =
        fmin(floor(room.width / (double)page.column_count) - COLUMN_GAP, MAX_COLUMN_WIDTH);
    for (size_t i = 0; i < page.column_count; i++) {
        page.columns[i] = ittg_box_take(&room, width);
        ittg_box_take(&room, COLUMN_GAP);
    }

    if (selected)
        add_selected(&page, CLAMP(box.height - ITTG_ROW_HEIGHT - 2 * SECTION_GAP, MIN_PLOT_HEIGHT,
                                  MAX_PLOT_HEIGHT));
    if (ittg_view_has_range(ui->view))
        add_range(&page);

    double bottom = 0;
    for (size_t i = 0; i < page.column_count; i++)
        bottom = fmax(bottom, page.columns[i].y - room.y);
    ittg_ui_end_scroll(ui, &selection->scroll, 0, bottom + SECTION_GAP / 2.0);
}

static void forget(void *state)
{
    ittg_job_drop(&((struct selection *)state)->job);
}

static void finish(void *state)
{
    g_clear_pointer(&((struct selection *)state)->places, g_array_unref);
}

const struct ittg_tab ittg_selection_tab = {
    "Selection", sizeof(struct selection), draw, forget, .finish = finish,
};
