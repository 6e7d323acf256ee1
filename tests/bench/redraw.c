/*
 * bench-redraw SMALL LARGE: draws two captures in turn at 1920x1080, with the viewer's own code.
 * For each zoom and round it prints the zoom's name and the two times in milliseconds.
 *
 * Both show the same length of time, or else all that they have. Each round is at another place
 * and a slightly different zoom, as when the user moves, so that no cache has it ready.
 */
#include "analysis/load/load.h"
#include "viewer/draw.h"

#include <stdio.h>

#define ROUNDS 21
#define WIDTH 1920
#define HEIGHT 1080

static const struct zoom {
    const char *name;
    double width_s;
} zooms[] = {{"everything", 1e9}, {"40 s", 40},    {"12 s", 12},   {"4 s", 4},
             {"400 ms", 0.4},     {"40 ms", 0.04}, {"4 ms", 4e-3}, {"400 us", 4e-4}};

static double redraw_ms(struct ittg_view *view, cairo_surface_t *surface, double width_s, int round)
{
    const struct ittg_timeline *timeline = view->timeline;
    double length_ns = (double)(timeline->end_ns - timeline->begin_ns);
    double width_ns = MIN(width_s * 1e9, length_ns) * (1 - 0.003 * round);
    int64_t left_ns = timeline->begin_ns + (int64_t)((length_ns - width_ns) * round / ROUNDS);

    /* Narrow views start at the same point of a frame, so that they have as much to draw. */
    if (view->series && width_s < 1) {
        size_t frame = view->series->frame_count * round / (2 * ROUNDS);
        left_ns = view->series->frames[frame].begin_ns + 3000000;
    }
    ittg_view_show(view, left_ns, left_ns + (int64_t)width_ns);
    int64_t begin_us = g_get_monotonic_time();
    ittg_draw(view, surface);
    return (double)(g_get_monotonic_time() - begin_us) / 1e3;
}

int main(int argc, char **argv)
{
    struct ittg_timeline *timelines[2];
    struct ittg_view views[2];

    for (int i = 0; i < 2; i++) {
        timelines[i] = argc == 3 ? ittg_timeline_load(argv[1 + i], NULL) : NULL;
        if (!timelines[i]) {
            fputs("usage: bench-redraw SMALL LARGE, which are captures\n", stderr);
            return 2;
        }
        ittg_view_init(&views[i], argv[1 + i], timelines[i], timelines[i]->series);
        ittg_view_resize(&views[i], WIDTH, HEIGHT, 1);
    }

    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    for (int round = 0; round <= ROUNDS; round++) {
        for (const struct zoom *zoom = zooms; zoom < zooms + G_N_ELEMENTS(zooms); zoom++) {
            double small_ms = redraw_ms(&views[0], surface, zoom->width_s, round);
            double large_ms = redraw_ms(&views[1], surface, zoom->width_s, round);
            if (round > 0) /* The first loads the fonts. */
                printf("%s,%f,%f\n", zoom->name, small_ms, large_ms);
        }
    }
    cairo_surface_destroy(surface);
    for (int i = 0; i < 2; i++) {
        ittg_view_finish(&views[i]);
        ittg_timeline_free(timelines[i]);
    }
    return 0;
}
