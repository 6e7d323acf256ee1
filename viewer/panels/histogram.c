#include "viewer/panels/histogram.h"

#include "analysis/text.h"

#include <math.h>

#define TEXT_HEIGHT 16.0
#define MIN_BAR_HEIGHT 3.0 /* The one outlier among thousands is what the user is looking for. */

static struct ittg_short_text format(const struct ittg_histogram *histogram, double value)
{
    return histogram->of_times ? ittg_format_duration((int64_t)value) : ittg_format_number(value);
}

static double x_of(const struct ittg_histogram *histogram, struct ittg_box plot, double value)
{
    return plot.x + (plot.width - 1) * ittg_histogram_axis(histogram, value);
}

/* As nearly centred on `x` as the line allows. */
static void draw_near(struct ittg_ui *ui, struct ittg_box line, double x, struct ittg_style style,
                      const char *text)
{
    double width = ittg_text_line_width(style.font, text) + 1;
    line =
        ittg_box_after(line, fmax(fmin(x - width / 2, ittg_box_right(line) - width) - line.x, 0));
    ittg_canvas_text(ui->canvas, line, style, text);
}

/* Returns the bin under the pointer, or NULL. */
static const struct ittg_histogram_bin *draw_bars(struct ittg_ui *ui, struct ittg_box plot,
                                                  const struct ittg_histogram *histogram,
                                                  struct ittg_ui_click click)
{
    const struct ittg_histogram_bin *hovered = NULL;
    size_t own = isnan(histogram->own) ? ITTG_HISTOGRAM_BINS
                                       : ittg_histogram_find_bin(histogram, histogram->own);
    double width = plot.width / ITTG_HISTOGRAM_BINS;

    for (click.argument = 0; click.argument < ITTG_HISTOGRAM_BINS; click.argument++) {
        const struct ittg_histogram_bin *bin = &histogram->bins[click.argument];
        struct ittg_box bar = ittg_box_take(&plot, width);
        if (!bin->count)
            continue;
        if (ittg_ui_row(ui, bar, false, click))
            hovered = bin;
        double height = bar.height * (double)bin->count / (double)histogram->tallest;
        ittg_box_take_top(&bar, bar.height - fmax(height, MIN_BAR_HEIGHT));
        bar.width -= 1;
        ittg_canvas_fill(ui->canvas, bar,
                         click.argument == own ? ITTG_COLOUR_ACCENT : ITTG_COLOUR_FRAME);
    }
    return hovered;
}

static void draw_axis(struct ittg_ui *ui, struct ittg_box line,
                      const struct ittg_histogram *histogram)
{
    struct ittg_style style = ITTG_STYLE(SMALL, DIM_TEXT);
    double median_x = x_of(histogram, line, histogram->median);
    g_autofree char *median =
        g_strconcat("median ", format(histogram, histogram->median).text, NULL);

    ittg_canvas_fill(ui->canvas, (struct ittg_box){line.x, line.y, line.width, 1},
                     ITTG_COLOUR_OUTLINE);
    ittg_ui_triangle(ui, (struct ittg_box){median_x, line.y, 1, 8}, ITTG_TO_UP, style.colour);
    ittg_box_take_top(&line, 6);
    ittg_box_take(&line, 10 + ittg_canvas_text(ui->canvas, line, style,
                                               format(histogram, histogram->min).text));
    line.width -= 10 + ittg_canvas_text(ui->canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT),
                                        format(histogram, histogram->max).text);
    draw_near(ui, line, median_x, style, median);
    ittg_ui_title_append(ui, "Least", format(histogram, histogram->min).text);
    ittg_ui_title_append(ui, "Median", format(histogram, histogram->median).text);
    ittg_ui_title_append(ui, "Most", format(histogram, histogram->max).text);
}

void ittg_histogram_draw(struct ittg_ui *ui, struct ittg_box box,
                         const struct ittg_histogram *histogram, struct ittg_ui_click click)
{
    struct ittg_box caption = ittg_box_take_top(&box, TEXT_HEIGHT + 2);
    struct ittg_box plot = ittg_box_take_top(&box, box.height - TEXT_HEIGHT - 6);
    const struct ittg_histogram_bin *hovered = draw_bars(ui, plot, histogram, click);

    draw_axis(ui, box, histogram);
    if (hovered) {
        struct ittg_short_text count = ittg_format_count(hovered->count);
        struct ittg_short_text min = format(histogram, hovered->min),
                               max = format(histogram, hovered->max);
        g_autofree char *text =
            g_str_equal(min.text, max.text)
                ? g_strdup_printf("%s of %s", count.text, min.text)
                : g_strdup_printf("%s from %s to %s", count.text, min.text, max.text);
        draw_near(ui, caption, ui->pointer_x, ITTG_STYLE(SMALL, TEXT), text);
        ittg_ui_title_append(ui, "Bar", text);
    }
    if (isnan(histogram->own))
        return;

    double x = x_of(histogram, plot, histogram->own);
    g_autofree char *text =
        g_strdup_printf("%s, percentile %u", format(histogram, histogram->own).text,
                        ittg_histogram_percentile(histogram));
    ittg_canvas_fill(ui->canvas, (struct ittg_box){x, plot.y - 2, 1, plot.height + 2},
                     ITTG_COLOUR_HIGHLIGHT);
    if (!hovered)
        draw_near(ui, caption, x, ITTG_STYLE(SMALL, TEXT), text);
    ittg_ui_title_append(ui, "This", text);
}
