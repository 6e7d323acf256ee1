#include "viewer/strip.h"

#include "analysis/answers/verdict.h"
#include "util/order.h"
#include "viewer/axis.h"

#include <math.h>
#include <stdlib.h>

#define MAX_COLUMN_WIDTH 40.0
#define MARK_REACH 7
#define MAX_HEADROOM 3 /* The axis is at most this many times a usual tall column. */

static double round_ceiling_ns(double wanted_ns)
{
    double step = ittg_axis_step(wanted_ns / 10);
    return (floor(wanted_ns / step) + 1) * step;
}

/* One loading screen must not flatten every other frame. */
static double choose_ceiling_ns(const struct ittg_strip *strip)
{
    size_t count = strip->column_count;
    g_autofree int64_t *heights = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++)
        heights[i] = MAX(strip->columns[i].peak.duration_ns, strip->columns[i].peak.gpu_sure_ns);
    qsort(heights, count, sizeof(*heights), ittg_compare_times);

    size_t usual = (count - 1) * 9 / 10;
    return round_ceiling_ns(
        fmin((double)heights[count - 1], MAX_HEADROOM * (double)heights[usual]));
}

static void cut_into_columns(struct ittg_strip *strip, const struct ittg_digest *digest,
                             size_t count)
{
    size_t frames = digest->series->frame_count;

    strip->column_count = count;
    strip->columns = g_renew(struct ittg_strip_column, strip->columns, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * frames / count, last = (i + 1) * frames / count - 1;
        strip->columns[i] = (struct ittg_strip_column){
            ittg_digest_peak(digest, first, last), ittg_digest_typical(digest, first, last),
            ittg_digest_worst_hitch(digest, first, last)};
    }
    strip->usual_ceiling_ns = choose_ceiling_ns(strip);
}

void ittg_strip_fit(struct ittg_strip *strip, const struct ittg_digest *digest, int64_t budget_ns,
                    double width, double scale)
{
    size_t count = CLAMP((size_t)(width * scale), 1, digest->series->frame_count);
    if (count != strip->column_count)
        cut_into_columns(strip, digest, count);
    strip->column_width = fmin(width / count, MAX_COLUMN_WIDTH);
    strip->ceiling_ns = strip->usual_ceiling_ns;
    if ((double)budget_ns <= MAX_HEADROOM * strip->ceiling_ns)
        strip->ceiling_ns = fmax(strip->ceiling_ns, round_ceiling_ns((double)budget_ns));
}

void ittg_strip_finish(struct ittg_strip *strip)
{
    g_free(strip->columns);
}

static size_t column_at(const struct ittg_strip *strip, double x)
{
    double column = floor(x / strip->column_width);
    return (size_t)CLAMP(column, 0, strip->column_count - 1);
}

size_t ittg_strip_frame_at(const struct ittg_strip *strip, double x)
{
    return strip->columns[column_at(strip, x)].peak.longest;
}

const struct ittg_hitch *ittg_strip_hitch_near(const struct ittg_strip *strip, double x)
{
    const struct ittg_hitch *worst = NULL;
    double reach = fmax(MARK_REACH - strip->column_width / 2, 0);

    for (size_t i = column_at(strip, x - reach); i <= column_at(strip, x + reach); i++) {
        const struct ittg_hitch *hitch = strip->columns[i].hitch;
        if (hitch && (!worst || ittg_hitch_compare(hitch, worst) < 0))
            worst = hitch;
    }
    return worst;
}
