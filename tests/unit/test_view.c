/* The viewer without a window: what needs millions of spans, or two loads of one run. */
#include "tests/unit/frame_events.h"
#include "viewer/draw.h"
#include "viewer/navigate.h"
#include "viewer/reload.h"

#define WIDTH 1000
#define HEIGHT 600
#define SHORT_SPANS 2000000
#define SPANS_IN_CHUNK 100

static size_t pixels_of(const struct ittg_view *view, uint32_t colour)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    ittg_draw(view, surface);

    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(surface);
    size_t y = (size_t)ittg_view_lane_y(view, &view->rows.items[1], 0) + 1, count = 0;
    for (size_t x = 0; x < WIDTH; x++)
        count += pixels[y * WIDTH + x] << 8 == (colour & ~0xffu);
    cairo_surface_destroy(surface);
    return count;
}

static void one_long_span_among_millions_shows_at_every_zoom(void **state)
{
    struct capture *capture = *state;
    int64_t ns = 0;
    for (int i = 0; i < SHORT_SPANS; i++) {
        bool is_long = i == SHORT_SPANS / 3;
        int64_t length_ns = is_long ? 10 * MS : US;
        add_task(capture->thread, ns, ns + length_ns, is_long ? "Long" : "Short");
        ns += length_ns;
        if (i % SPANS_IN_CHUNK == 0)
            next_chunk(capture->thread);
    }

    const struct ittg_timeline *timeline = load(capture);
    const struct ittg_span *span = &timeline->tracks->lanes->spans[SHORT_SPANS / 3];
    struct ittg_view view;
    ittg_view_init(&view, "capture.bin", timeline, NULL);
    ittg_view_resize(&view, WIDTH, HEIGHT, 1);
    while (view.width_ns > 100 * MS) {
        double left = ittg_view_x(&view, span->begin_ns), right = ittg_view_x(&view, span->end_ns);
        assert_near(pixels_of(&view, view.colours[span->name]), right - left, 2);
        ittg_view_zoom(&view, 1.3, left);
    }
    ittg_view_finish(&view);
}

/* Thirty frames, and a worker with two lanes. */
static const struct ittg_timeline *load_run(struct capture *capture, int64_t first_ms)
{
    struct thread *worker = add_thread(capture->process);

    for (int64_t ms = first_ms; ms < first_ms + 300; ms += 10) {
        present_at(capture->thread, ms, ms, 0);
        work_on(capture->thread, ms + 1, ms + 4, "Update");
        begin_task(worker, (ms + 1) * MS, "Job");
        work_on(worker, ms + 2, ms + 3, "Step");
        end_span(worker, (ms + 4) * MS);
    }
    return load(capture);
}

static void a_newer_load_keeps_the_zoom_the_folds_and_the_selection(void **state)
{
    void *later_capture = NULL;
    capture_set_up(&later_capture);
    const struct ittg_timeline *early = load_run(*state, 0), *later = load_run(later_capture, 100);
    struct ittg_view view;
    ittg_view_init(&view, "capture.bin", early, early->series);
    ittg_view_resize(&view, WIDTH, HEIGHT, 1);
    ittg_navigate_to_place(&view, (struct ittg_place){0, 0, 15});
    ittg_view_fold(&view, view.rows.of_track[1], true);
    int64_t left_ns = ittg_view_time(&view, 200), right_ns = ittg_view_time(&view, 900);

    ittg_reload_view(&view, later, later->series);
    assert_near(ittg_view_time(&view, 200), left_ns, 1);
    assert_near(ittg_view_time(&view, 900), right_ns, 1);
    assert_true(view.rows.items[view.rows.of_track[1]].folded);
    assert_int_equal(ittg_view_span(&view, view.selected)->begin_ns, ORIGIN_NS + 151 * MS);

    ittg_navigate_select(&view, ittg_element_of_frame(2));
    ittg_reload_view(&view, early, early->series);
    assert_int_equal(view.selected.index, 12);

    ittg_navigate_to_place(&view, (struct ittg_place){0, 0, 3});
    ittg_reload_view(&view, later, later->series);
    assert_int_equal(view.selected.kind, ITTG_ELEMENT_NONE);
    ittg_view_finish(&view);
    capture_tear_down(&later_capture);
}

static void a_thread_that_is_left_out_comes_back_when_it_is_asked_for(void **state)
{
    struct capture *capture = *state;
    work_on(capture->thread, 0, 200, "Run");
    for (int64_t ms = 0; ms < 200; ms += 10)
        work_on(add_thread(capture->process), ms, ms + 5, "Job");

    struct ittg_view view;
    ittg_view_init(&view, "capture.bin", load(capture), NULL);
    ittg_view_resize(&view, WIDTH, HEIGHT, 1);
    ittg_view_show(&view, ORIGIN_NS + 101 * MS, ORIGIN_NS + 104 * MS);
    const struct ittg_row *first_job = &view.rows.items[view.rows.of_track[1]];
    assert_true(first_job->height == 0);
    assert_int_equal(view.rows.items->omitted_count, 19);

    ittg_navigate_to_place(&view, (struct ittg_place){1, ITTG_NO_INDEX, 0});
    ittg_view_pan(&view, 10);
    assert_true(first_job->height > 0);
    assert_int_equal(view.rows.items->omitted_count, 18);
    ittg_view_finish(&view);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(one_long_span_among_millions_shows_at_every_zoom),
        CAPTURE_TEST(a_newer_load_keeps_the_zoom_the_folds_and_the_selection),
        CAPTURE_TEST(a_thread_that_is_left_out_comes_back_when_it_is_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
