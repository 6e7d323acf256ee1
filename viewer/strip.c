#include "viewer/strip.h"

#include "analysis/order.h"
#include "viewer/scale.h"

#include <math.h>
#include <stdlib.h>

#define MAX_COLUMN_WIDTH 40.0
#define MAX_HEADROOM 3 /* Times the height of the usual tall column. */

static int compare_heights(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* One loading screen must not flatten every other frame. */
static double choose_ceiling_ns(const struct ittg_strip *strip)
{
    size_t count = strip->column_count;
    g_autofree int64_t *heights = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++)
        heights[i] = MAX(strip->columns[i].duration_ns, strip->columns[i].gpu_busy_ns);
    qsort(heights, count, sizeof(*heights), compare_heights);

    size_t usual = (count - 1) * 9 / 10;
    double wanted = fmin((double)heights[count - 1], MAX_HEADROOM * (double)heights[usual]);
    double step = ittg_round_step(wanted / 10);
    return (floor(wanted / step) + 1) * step;
}

void ittg_strip_fit(struct ittg_strip *strip, const struct ittg_series *series, double width,
                    double scale)
{
    size_t count = CLAMP((size_t)(width * scale), 1, series->frame_count);
    strip->column_width = fmin(width / count, MAX_COLUMN_WIDTH);
    if (count == strip->column_count)
        return;

    strip->column_count = count;
    strip->columns = g_renew(struct ittg_frame_peak, strip->columns, count);
    for (size_t i = 0; i < count; i++) {
        strip->columns[i] = ittg_frames_peak(series, i * series->frame_count / count,
                                             (i + 1) * series->frame_count / count - 1);
    }
    strip->ceiling_ns = choose_ceiling_ns(strip);
}

void ittg_strip_finish(struct ittg_strip *strip)
{
    g_free(strip->columns);
}

size_t ittg_strip_frame_at(const struct ittg_strip *strip, double x)
{
    double column = floor(x / strip->column_width);
    return strip->columns[(size_t)CLAMP(column, 0, strip->column_count - 1)].longest;
}
