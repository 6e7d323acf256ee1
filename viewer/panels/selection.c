/* The Selection tab: all about what is selected, in sections that flow into columns. */
#include "analysis/answers/largest_parts.h"
#include "analysis/text.h"
#include "viewer/axis.h"
#include "viewer/details.h"
#include "viewer/panels/histogram.h"
#include "viewer/panels/tab.h"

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

struct selection_job {
    const struct ittg_timeline *timeline;
    const struct ittg_series *series;
    struct ittg_element element;

    struct ittg_histogram histogram;
    int64_t self_ns;
    struct ittg_parts parts;
};

struct selection_tab {
    struct ittg_element element;
    struct ittg_job *job;
    struct ittg_ui_scroll scroll;
    GArray *targets; /* Of struct ittg_element: where the rows in the picture lead. */
};

/* The columns that sections are being drawn into. */
struct sections {
    struct ittg_ui *ui;
    struct selection_tab *selection;
    struct ittg_box columns[MAX_COLUMNS]; /* What is left of each. */
    size_t column_count;
    struct ittg_box *column; /* The one that holds the current section. */
};

static void analyse_selection(void *data)
{
    struct selection_job *found = data;
    struct ittg_element element = found->element;
    struct ittg_place place = ittg_element_place(element);

    if (element.kind == ITTG_ELEMENT_FRAME) {
        found->histogram = ittg_histogram_of_frame(found->series, element.index);
    } else if (element.kind == ITTG_ELEMENT_SAMPLE) {
        found->histogram = ittg_histogram_of_sample(found->timeline, element.track, element.index);
    } else if (element.kind == ITTG_ELEMENT_STACK) {
        found->histogram = ittg_histogram_of_stack(
            found->timeline, (struct ittg_place){element.track, element.lane, element.index});
    } else if (element.kind == ITTG_ELEMENT_STATE) {
        found->histogram = ittg_histogram_of_state(found->timeline, element.track, element.index);
    } else if (element.kind == ITTG_ELEMENT_SPAN || element.kind == ITTG_ELEMENT_MARKER) {
        found->histogram = ittg_histogram_of_place(found->timeline, place);
    }
    if (element.kind == ITTG_ELEMENT_SPAN) {
        found->self_ns = ittg_span_self_ns(found->timeline, place);
        found->parts = ittg_parts_of_span(found->timeline, place);
    }
}

static void follow_link(struct ittg_ui *ui, void *state G_GNUC_UNUSED, size_t link)
{
    if (link < ui->view->links->len)
        ittg_navigate_link(ui->view, link);
}

static void go_to_element(struct ittg_ui *ui, void *state, size_t index)
{
    ittg_navigate_to(ui->view, g_array_index(((struct selection_tab *)state)->targets,
                                             struct ittg_element, index));
}

static void go_to_bin(struct ittg_ui *ui, void *state, size_t bin)
{
    const struct selection_job *found = ittg_job_result(((struct selection_tab *)state)->job);
    if (!found || !found->histogram.bins[bin].count)
        return;

    struct ittg_place place = found->histogram.bins[bin].place;
    ittg_navigate_to(
        ui->view,
        (struct ittg_element){found->element.kind, place.track == ITTG_NO_INDEX ? 0 : place.track,
                              place.lane >= ITTG_INSTANTS_LANE ? 0 : place.lane, place.index});
}

/* ---- Lines ---- */

static struct ittg_box next_line(struct sections *out)
{
    return ittg_box_take_top(out->column, ITTG_ROW_HEIGHT);
}

/* A section goes into the shortest column. Returns the line for its heading. */
static struct ittg_box begin_section(struct sections *out)
{
    out->column = out->columns;
    for (size_t i = 1; i < out->column_count; i++) {
        if (out->columns[i].y < out->column->y)
            out->column = &out->columns[i];
    }
    ittg_box_take_top(out->column, SECTION_GAP);
    return next_line(out);
}

static void add_heading(struct sections *out, const char *text)
{
    ittg_canvas_text(out->ui->canvas, begin_section(out), ITTG_STYLE(BOLD, DIM_TEXT), text);
}

/* No element gets a click with no action. */
static struct ittg_ui_click click_to(struct sections *out, struct ittg_element element)
{
    GArray *targets = out->selection->targets;

    if (!element.kind)
        return (struct ittg_ui_click){0};
    g_array_append_val(targets, element);
    return (struct ittg_ui_click){go_to_element, out->selection, targets->len - 1};
}

static struct ittg_box next_link(struct sections *out, struct ittg_ui_click click)
{
    struct ittg_box line = next_line(out);

    if (click.action)
        ittg_ui_row(out->ui, ittg_box_inset(line, -4, 0), false, click);
    return line;
}

/* The text begins on the line that was last taken, and takes as many more as it needs. */
static void add_wrapped(struct sections *out, struct ittg_box line, struct ittg_style style,
                        const char *text)
{
    g_autofree char *start = ittg_text_line_safe(text);
    double height = ittg_ui_paragraph(out->ui, ittg_box_inset(line, 0, 1), style, start);
    ittg_box_take_top(out->column, fmax(height + 2 - ITTG_ROW_HEIGHT, 0));
}

static void add_linked_fact(struct sections *out, const char *label, const char *value,
                            struct ittg_ui_click click)
{
    struct ittg_box line = next_link(out, click);
    struct ittg_box left = ittg_box_take(&line, click.action ? LINK_LABEL_WIDTH : LABEL_WIDTH);

    left.width -= 4;
    ittg_canvas_text(out->ui->canvas, left, ITTG_STYLE(NORMAL, DIM_TEXT), label);
    ittg_ui_title_append(out->ui, label, value);
    if (click.action)
        ittg_canvas_text(out->ui->canvas, line, ITTG_STYLE(NORMAL, ACCENT), value);
    else
        add_wrapped(out, line, ITTG_STYLE(NORMAL, TEXT), value);
}

static void add_fact(struct sections *out, const char *label, const char *value)
{
    add_linked_fact(out, label, value, (struct ittg_ui_click){0});
}

static void add_share(struct sections *out, const char *name, uint32_t colour,
                      struct ittg_self_time part, int64_t whole_ns)
{
    struct ittg_canvas *canvas = out->ui->canvas;
    struct ittg_box line = next_link(out, click_to(out, ittg_element_at(part.place)));
    struct ittg_box bar = ittg_box_inset(ittg_box_take_right(&line, SHARE_WIDTH), 0, 6);
    struct ittg_short_text time = ittg_format_duration(part.self_ns);

    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_RULE);
    bar.width *= fmin((double)part.self_ns / (double)MAX(whole_ns, 1), 1);
    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_DIM_TEXT);
    line.width -= ITTG_CELL_PADDING;
    ittg_canvas_text(canvas, ittg_box_take_right(&line, FIGURE_WIDTH),
                     ITTG_RIGHT_STYLE(NORMAL, TEXT), time.text);
    ittg_canvas_text(canvas, ittg_ui_swatch(out->ui, line, colour), ITTG_STYLE(NORMAL, TEXT), name);
    ittg_ui_title_append(out->ui, name, time.text);
}

/* ---- Sections ---- */

static void add_range(struct sections *out)
{
    const struct ittg_view *view = out->ui->view;
    const struct ittg_selection *range = &out->ui->selection;
    double length_ns = (double)(range->end_ns - range->begin_ns);
    double end_ns = (double)(range->end_ns - view->timeline->begin_ns);
    g_autofree char *from = ittg_axis_format_time(end_ns - length_ns, length_ns / 1000, end_ns);
    g_autofree char *to = ittg_axis_format_time(end_ns, length_ns / 1000, end_ns);

    ittg_canvas_text(out->ui->canvas, begin_section(out), ITTG_STYLE(BOLD, TEXT), "Range");
    add_fact(out, "Length", ittg_format_duration(range->end_ns - range->begin_ns).text);
    add_fact(out, "From", from);
    add_fact(out, "To", to);
    if (range->series) {
        g_autofree char *frames =
            g_strdup_printf(range->frames.first == range->frames.last ? "%zu" : "%zu to %zu",
                            range->frames.first, range->frames.last);
        add_fact(out, "Frames", frames);
    }
}

static void add_facts(struct sections *out, const struct selection_job *found)
{
    const struct ittg_view *view = out->ui->view;
    const struct ittg_span *span = ittg_view_span(view, view->selected);
    struct ittg_details details = ittg_details_of(view, view->selected);
    struct ittg_box line = begin_section(out);

    if (span)
        line = ittg_ui_swatch(out->ui, line, view->colours[span->name]);
    add_wrapped(out, line, ITTG_STYLE(BOLD, TEXT), details.heading);
    ittg_ui_title_append(out->ui, "Name", details.heading);

    for (size_t i = 0; i < details.fact_count; i++) {
        add_fact(out, details.facts[i].label, details.facts[i].value);
        if (span && i == details.duration_fact) {
            add_fact(out, "Self time",
                     !found                           ? "…"
                     : found->self_ns == ITTG_NO_TIME ? "not known"
                                                      : ittg_format_duration(found->self_ns).text);
        }
    }
    if (span) {
        g_autoptr(GArray) path = ittg_span_path(view->timeline, ittg_element_place(view->selected));
        g_autofree char *around = g_strjoinv(ITTG_PATH_SEPARATOR, (char **)path->data);
        const struct ittg_track *track = &view->timeline->tracks[view->selected.track];
        if (track->kind != ITTG_TRACK_GPU_QUEUE)
            add_fact(out, "Track", track->name);
        if (path->len)
            add_fact(out, "Inside", around);
    }
    ittg_details_finish(&details);
}

static void add_links(struct sections *out, const GArray *links)
{
    const struct ittg_timeline *timeline = out->ui->view->timeline;

    add_heading(out, "Links");
    for (guint i = 0; i < links->len; i++) {
        const struct ittg_directed_link *linked =
            &g_array_index(links, struct ittg_directed_link, i);
        const char *owner = ittg_link_end_owner(timeline, linked->other);
        const struct ittg_span *span = ittg_span_at(timeline, linked->other);
        const char *name = span ? out->ui->view->labels[span->name] : owner;
        g_autoptr(GString) text = g_string_new(name);
        if (span)
            g_string_append_printf(text, ", %s",
                                   ittg_format_duration(span->end_ns - span->begin_ns).text);
        if (linked->other.track != out->selection->element.track && !g_str_equal(name, owner))
            g_string_append_printf(text, ", on %s", owner);
        if (linked->inferred)
            g_string_prepend(text, "(inferred) ");
        add_linked_fact(out, ittg_directed_link_label(linked), text->str,
                        (struct ittg_ui_click){follow_link, NULL, i});
    }
}

static void add_parts(struct sections *out, const char *heading, struct ittg_parts parts)
{
    const struct ittg_view *view = out->ui->view;
    const struct ittg_span *span = ittg_view_span(view, view->selected);
    struct ittg_interval time = ittg_view_time_of(view, view->selected);

    if (parts.count)
        add_heading(out, heading);
    for (size_t i = 0; i < parts.count; i++) {
        uint32_t name = parts.parts[i].name;
        bool outside = name == ITTG_NO_INDEX;
        const char *text = outside                      ? "(outside every span)"
                           : span && name == span->name ? "(itself)"
                                                        : view->labels[name];
        add_share(out, text, outside ? ITTG_COLOUR_CROWD : view->colours[name], parts.parts[i],
                  time.end_ns - time.begin_ns);
    }
}

static void add_cause(struct sections *out, const char *label, const struct ittg_cause *cause)
{
    if (!cause->kind)
        return;
    g_autofree char *text =
        g_strdup_printf("%s, +%s", cause->name, ittg_format_duration(cause->ns).text);
    add_linked_fact(out, label, text,
                    click_to(out, ittg_cause_mark_of(out->ui->view->timeline, cause).element));
}

static void add_frame(struct sections *out, size_t index)
{
    const struct ittg_view *view = out->ui->view;
    const struct ittg_explainer *explainer = &view->digest->explainer;
    const struct ittg_hitch *hitch = ittg_digest_hitch_at(view->digest, index);

    if (hitch) {
        struct ittg_explanation why = ittg_hitch_explain(explainer, view->series, hitch);
        if (why.cause.kind)
            add_heading(out, "Why it is a hitch");
        add_cause(out, "Grew most", &why.cause);
        add_cause(out, "Meanwhile", &why.meanwhile);
    }
    add_parts(out, "Where its thread's time went",
              ittg_parts_largest(ittg_self_times_of_frame(explainer->self_times, view->series,
                                                          index, ITTG_WORKER_FRAME_THREAD)));
    struct ittg_parts gpu = ittg_parts_largest(
        ittg_self_times_of_frame(explainer->self_times, view->series, index, ITTG_WORKER_GPU));
    gpu.count = MIN(gpu.count, MAX_GPU_PARTS);
    add_parts(out, "On the GPU meanwhile", gpu);
}

static void add_standing(struct sections *out, const struct selection_job *found, double height)
{
    const struct ittg_histogram *histogram = &found->histogram;
    enum ittg_element_kind kind = found->element.kind;
    struct ittg_short_text count = ittg_format_count(histogram->count);
    g_autofree char *heading =
        g_strdup_printf("Among %s %s", count.text,
                        kind == ITTG_ELEMENT_FRAME    ? "frames"
                        : kind == ITTG_ELEMENT_SAMPLE ? "samples"
                        : kind == ITTG_ELEMENT_MARKER ? "times since the one before"
                        : kind == ITTG_ELEMENT_STACK  ? "runs of samples in it"
                        : kind == ITTG_ELEMENT_STATE  ? "such times of its thread"
                                                      : "of its name");
    struct ittg_box line = begin_section(out);

    ittg_box_take(&line,
                  ittg_canvas_text(out->ui->canvas, line, ITTG_STYLE(BOLD, DIM_TEXT), heading));
    if (histogram->of_times && line.width > 60)
        ittg_canvas_text(out->ui->canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), "log scale");
    ittg_ui_title_append(out->ui, "Among", count.text);
    ittg_histogram_draw(out->ui, ittg_box_take_top(out->column, height), histogram,
                        (struct ittg_ui_click){go_to_bin, out->selection, 0});
}

/* The histogram's room is kept for it, so that no link moves when it comes. */
static void add_selected(struct sections *out, double height)
{
    const struct selection_job *found = ittg_job_result(out->selection->job);
    struct ittg_element element = out->selection->element;

    add_facts(out, found);
    if (!found) {
        add_heading(out, "Working…");
        ittg_box_take_top(out->column, height);
        ittg_ui_title_append(out->ui, "Working…", "");
    } else if (found->histogram.count > (isnan(found->histogram.own) ? 0 : 1)) {
        add_standing(out, found, height);
    }
    if (out->ui->view->links->len)
        add_links(out, out->ui->view->links);
    if (element.kind == ITTG_ELEMENT_FRAME)
        add_frame(out, element.index);
    else if (found)
        add_parts(out, "Where its time went", found->parts);
}

static void follow_selection(struct ittg_ui *ui, struct selection_tab *selection)
{
    static const struct ittg_job_kind kind = {sizeof(struct selection_job), analyse_selection,
                                              NULL};
    const struct ittg_view *view = ui->view;
    struct ittg_element now = view->selected;

    /* A folded row of samples shows their innermost functions. */
    if (now.kind == ITTG_ELEMENT_STACK && ittg_view_row_of(view, now)->folded)
        now.lane = ITTG_NO_INDEX;
    if (!ittg_element_equal(selection->element, now)) {
        ittg_job_drop(&selection->job);
        selection->scroll.y = 0;
    }
    selection->element = now;
    if (!selection->job && now.kind != ITTG_ELEMENT_NONE)
        selection->job = ittg_job_start(
            ui->pool, &kind, &(struct selection_job){view->timeline, view->series, .element = now});
}

/* Counts the sections that are known without the job, so that few sections get wide columns. */
static int columns_wanted(const struct ittg_view *view)
{
    struct ittg_element element = view->selected;
    bool has_parts = element.kind == ITTG_ELEMENT_SPAN &&
                     view->timeline->tracks[element.track].kind == ITTG_TRACK_THREAD;
    int count = 2 + has_parts + (view->links->len > 0) + ittg_view_has_range(view);
    return element.kind == ITTG_ELEMENT_FRAME ? MAX_COLUMNS : MIN(count, MAX_COLUMNS);
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    struct selection_tab *selection = state;
    bool selected = ui->view->selected.kind != ITTG_ELEMENT_NONE;

    follow_selection(ui, selection);
    if (!selected && !ittg_view_has_range(ui->view)) {
        ittg_ui_message(ui, box, "Nothing is selected",
                        "Click a span, a marker, a counter or a frame. Drag along the ruler to "
                        "measure a range, and to limit the other tabs to it.");
        return;
    }
    selection->targets = selection->targets
                             ? g_array_set_size(selection->targets, 0)
                             : g_array_new(false, false, sizeof(struct ittg_element));

    struct ittg_box room = ittg_ui_begin_scroll(ui, &selection->scroll, box);
    room = ittg_box_after(room, ITTG_MARGIN);
    room.width += COLUMN_GAP - ITTG_MARGIN - 6;
    struct sections out = {ui, selection,
                           .column_count =
                               (size_t)CLAMP(room.width / (MIN_COLUMN_WIDTH + COLUMN_GAP), 1,
                                             columns_wanted(ui->view))};
    double width =
        fmin(floor(room.width / (double)out.column_count) - COLUMN_GAP, MAX_COLUMN_WIDTH);
    for (size_t i = 0; i < out.column_count; i++) {
        out.columns[i] = ittg_box_take(&room, width);
        ittg_box_take(&room, COLUMN_GAP);
    }

    if (selected)
        add_selected(&out, CLAMP(box.height - ITTG_ROW_HEIGHT - 2 * SECTION_GAP, MIN_PLOT_HEIGHT,
                                 MAX_PLOT_HEIGHT));
    if (ittg_view_has_range(ui->view))
        add_range(&out);

    double bottom = 0;
    for (size_t i = 0; i < out.column_count; i++)
        bottom = fmax(bottom, out.columns[i].y - room.y);
    ittg_ui_end_scroll(ui, &selection->scroll, 0, bottom + SECTION_GAP / 2.0);
}

static void forget(void *state)
{
    ittg_job_drop(&((struct selection_tab *)state)->job);
}

static void finish(void *state)
{
    g_clear_pointer(&((struct selection_tab *)state)->targets, g_array_unref);
}

const struct ittg_tab ittg_selection_tab = {
    "Selection", sizeof(struct selection_tab), draw, forget, .finish = finish,
};
