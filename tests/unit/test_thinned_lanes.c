/* A thinned lane must look like the whole one. */
#include "analysis/inspect/thinned_lanes.h"
#include "tests/unit/capture_fixture.h"

#define SPANS 400000

/* Bursts of short spans, with idle time and now and then a long span between. */
static void add_crowd(struct thread *thread)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_TASK, "engine", "job");

    for (int64_t i = 0, ns = 0; i < SPANS; i++) {
        begin_named(thread, ns += g_rand_int_range(random, 0, i % 997 ? 50 : 200000), name);
        end_span(thread, ns += g_rand_int_range(random, 0, i % 4001 ? 100 : 1000000));
    }
}

static void check_likeness(const struct ittg_lane *lane, const struct ittg_lane *copy,
                           double pixel_ns)
{
    size_t next = 0;

    for (const struct ittg_span *span = lane->spans; span < lane->spans + SPANS; span++) {
        if (next < copy->span_count && memcmp(span, &copy->spans[next], sizeof(*span)) == 0)
            next++;
        else
            assert_true(next &&
                        (double)(span->end_ns - copy->spans[next - 1].end_ns) < pixel_ns / 3);
    }
    assert_int_equal(next, copy->span_count);
}

static void no_long_span_or_lone_span_is_lost_at_any_zoom(void **state)
{
    struct capture *capture = *state;

    add_crowd(capture->thread);
    const struct ittg_timeline *timeline = load(capture);
    const struct ittg_lane *lane = timeline->tracks->lanes;
    struct ittg_thinned_lanes *thinned_lanes = ittg_thinned_lanes_new(timeline);

    for (int64_t pixel_ns = 1; pixel_ns < SECONDS; pixel_ns *= 5)
        check_likeness(lane, ittg_thinned_lanes_choose(thinned_lanes, lane, (double)pixel_ns),
                       (double)pixel_ns);
    assert_ptr_equal(ittg_thinned_lanes_choose(thinned_lanes, lane, 100), lane);

    double whole_ns = (double)(timeline->end_ns - timeline->begin_ns);
    assert_in_range(ittg_thinned_lanes_choose(thinned_lanes, lane, whole_ns / 2000)->span_count,
                    1000, SPANS / 16);
    ittg_thinned_lanes_free(thinned_lanes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(no_long_span_or_lone_span_is_lost_at_any_zoom),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
