/*
 * A counter's track: its value as steps, on a scale that holds zero and the whole capture. A pixel
 * with several samples shows their true lowest and highest, so no spike is lost.
 */
#include "viewer/draw_contents.h"

#include "analysis/text.h"

#include <math.h>

#define FILL_ALPHA 0x48

struct counter_plot {
    struct ittg_canvas *canvas;
    struct ittg_box box;
    struct ittg_extremes scale;
    uint32_t colour;
};

static struct ittg_extremes scale_of(const struct ittg_counter_track *counter)
{
    struct ittg_extremes all = ittg_counter_extremes(counter, 0, counter->samples.count);
    return (struct ittg_extremes){fmin(all.min, 0), fmax(all.max, 0)};
}

static struct counter_plot plot_of(const struct ittg_view *view, struct ittg_canvas *canvas,
                                   uint32_t track)
{
    const struct ittg_counter_track *counter = view->timeline->tracks[track].counter;
    const struct ittg_row *row = &view->rows.items[view->rows.of_track[track]];
    struct ittg_box box = view->layout.tracks;

    box.y = ittg_view_lane_y(view, row, 0);
    box.height = row->lanes * ITTG_LANE_HEIGHT - 1;
    return (struct counter_plot){canvas, box, scale_of(counter), view->colours[counter->name]};
}

static double y_of(const struct counter_plot *plot, double value)
{
    double half_range = plot->scale.max / 2 - plot->scale.min / 2; /* The whole may overflow. */
    double share = half_range > 0 ? (value / 2 - plot->scale.min / 2) / half_range : 0;
    return ittg_canvas_snap(plot->canvas, ittg_box_bottom(plot->box) - share * plot->box.height);
}

/* The fill is faint from zero to the values, and bright from the lowest of them to the highest. */
static void draw_values(const struct counter_plot *plot, double left, double right,
                        struct ittg_extremes values)
{
    if (values.min > values.max || right <= left)
        return;
    double top = y_of(plot, values.max), bottom = y_of(plot, values.min), zero = y_of(plot, 0);
    struct ittg_box area = {left, fmin(top, zero), right - left,
                            fmax(bottom, zero) - fmin(top, zero)};

    ittg_canvas_fill(plot->canvas, area, ittg_colour_alpha(plot->colour, FILL_ALPHA));
    ittg_canvas_fill(plot->canvas, (struct ittg_box){left, top, right - left, bottom - top + 1},
                     plot->colour);
}

void ittg_draw_counter(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t track)
{
    const struct ittg_counter_track *counter = view->timeline->tracks[track].counter;
    struct counter_plot plot = plot_of(view, canvas, track);
    double x = ittg_canvas_snap(canvas, plot.box.x), right = ittg_box_right(plot.box);
    size_t next = ittg_counter_find_sample(counter, 0, ittg_view_time(view, x) - 1);

    while (x < right) {
        bool more = next < counter->samples.count;
        int64_t change_ns = more ? ittg_counter_sample_ns(counter, next) : counter->end_ns;
        double change_x = floor(ittg_view_x(view, change_ns) * view->scale) / view->scale;
        size_t holding = next - (next > 0);

        draw_values(&plot, x, fmin(change_x, right), ittg_counter_extremes(counter, holding, next));
        x = fmax(x, change_x);
        if (!more || x >= right)
            break;

        double pixel_end = x + 1 / view->scale;
        next = ittg_counter_find_sample(counter, next + 1, ittg_view_time(view, pixel_end) - 1);
        draw_values(&plot, x, pixel_end, ittg_counter_extremes(counter, holding, next));
        x = pixel_end;
    }
}

void ittg_draw_counter_mark(const struct ittg_view *view, struct ittg_canvas *canvas,
                            struct ittg_element element)
{
    struct ittg_sample sample = ittg_packed_sample_at(
        &view->timeline->tracks[element.track].counter->samples, element.index);
    struct counter_plot plot = plot_of(view, canvas, element.track);

    cairo_new_path(canvas->cr);
    cairo_arc(canvas->cr, ittg_view_x(view, sample.time_ns),
              y_of(&plot, (double)ittg_sample_value(&sample)), 3, 0, 2 * G_PI);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_HIGHLIGHT);
    cairo_fill(canvas->cr);
}

char *ittg_draw_counter_scale(const struct ittg_counter_track *counter)
{
    struct ittg_extremes scale = scale_of(counter);
    return g_strdup_printf("%s to %s %s", ittg_format_number(scale.min).text,
                           ittg_format_number(scale.max).text, counter->unit);
}
