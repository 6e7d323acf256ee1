/* What ties spans together, what is missing between them, and the digest of their frames. */
#include "analysis/answers/digest.h"
#include "analysis/gaps.h"
#include "analysis/inspect/links.h"
#include "tests/unit/frame_events.h"
#include "tests/unit/sample_events.h"

static struct ittg_place place_of(const struct ittg_timeline *timeline, const char *text,
                                  int64_t begin_ms)
{
    for (struct ittg_place place = {0}; place.track < timeline->track_count; place.track++) {
        const struct ittg_track *track = &timeline->tracks[place.track];
        for (place.lane = 0; place.lane < track->lane_count; place.lane++) {
            const struct ittg_lane *lane = &track->lanes[place.lane];
            place.index = ittg_lane_find_span(lane, 0, ORIGIN_NS + begin_ms * MS + 1);
            const struct ittg_span *span = &lane->spans[MIN(place.index, lane->span_count - 1)];
            if (span->begin_ns == ORIGIN_NS + begin_ms * MS &&
                g_str_equal(timeline->names[span->name].text, text))
                return place;
        }
    }
    fail_msg("no %s at %d ms", text, (int)begin_ms);
    return ITTG_NOWHERE;
}

/* Each link's label, and when its other end begins or whose it is. A ? marks an inferred one. */
static void assert_links(const struct ittg_timeline *timeline, struct ittg_place place,
                         const char *expected)
{
    g_autoptr(GArray) links = ittg_links_of(timeline, place);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < links->len; i++) {
        const struct ittg_directed_link *linked =
            &g_array_index(links, struct ittg_directed_link, i);
        const struct ittg_span *span = ittg_span_at(timeline, linked->other);
        g_string_append_printf(text, "%s ", ittg_directed_link_label(linked));
        if (span)
            g_string_append_printf(text, "%d", (int)((span->begin_ns - ORIGIN_NS) / MS));
        else
            g_string_append(text, ittg_link_end_owner(timeline, linked->other));
        g_string_append(text, linked->inferred ? "?;" : ";");
    }
    assert_string_equal(text->str, expected);
}

static void a_task_leads_to_the_wait_for_its_gpu_work_and_back(void **state)
{
    struct capture *capture = *state;
    begin_task(capture->thread, 1 * MS, "Render");
    submit_pass(capture->thread, (struct submission){1, 1, 2, 4, 8, "Shadows"});
    submit_pass(capture->thread, (struct submission){1, 2, 3, 9, 12, "Lighting"});
    end_span(capture->thread, 5 * MS);
    wait_for_gpu(capture->thread, 6, 13);
    wait_for_gpu(capture->thread, 14, 15);

    const struct ittg_timeline *timeline = load(capture);
    assert_links(timeline, place_of(timeline, "Render", 1), "Submits with 2;Submits with 3;");
    assert_links(timeline, ittg_submit_call(timeline, 1), "Called in 1;GPU work 9;");
    assert_links(timeline, ittg_submit_work(timeline, 1), "Submitted by 3;Awaited in 6?;");
    assert_links(timeline, place_of(timeline, "Lighting", 9), "Submitted by 3;Awaited in 6?;");
    assert_links(timeline, place_of(timeline, "Shadows", 4), "Submitted by 2;");

    struct ittg_place wait = place_of(timeline, "vkWaitForFences", 6);
    assert_links(timeline, wait, "Waited for 9?;");
    wait.index++;
    assert_links(timeline, wait, "");
}

static void wait_for_submit(struct thread *thread, int64_t begin_ms, int64_t end_ms, uint32_t queue)
{
    begin_named(thread, begin_ms * MS,
                call_id(thread->process, ITTG_ROLE_GPU_WAIT, "vkWaitForFences"));
    mark_gpu_wait(thread, queue, 1);
    end_span(thread, end_ms * MS);
}

static void waits_lead_to_the_work_on_record_and_not_to_the_last_to_finish(void **state)
{
    struct capture *capture = *state;
    submit_pass(capture->thread, (struct submission){1, 1, 1, 2, 8, "Upload"});
    submit_pass(capture->thread, (struct submission){2, 1, 3, 9, 12, "Draw"});
    add_queue_wait(capture->thread, 2, 1, 1, 1);
    submit_pass(capture->thread, (struct submission){3, 1, 4, 5, 13, "Unrelated"});
    wait_for_submit(capture->thread, 6, 14, 2);
    wait_for_submit(capture->thread, 20, 21, 1);

    const struct ittg_timeline *timeline = load(capture);
    assert_links(timeline, place_of(timeline, "vkWaitForFences", 6), "Waited for 9;");
    assert_links(timeline, place_of(timeline, "vkWaitForFences", 20), "Waited for 2;");
    assert_links(timeline, place_of(timeline, "Upload", 2),
                 "Submitted by 1;Holds up 9;Awaited in 20;");
    assert_links(timeline, place_of(timeline, "Draw", 9),
                 "Submitted by 3;Waited for 2;Awaited in 6;");
    assert_links(timeline, place_of(timeline, "Unrelated", 5), "Submitted by 4;");
}

static void a_task_leads_to_what_woke_it_and_to_what_it_woke(void **state)
{
    enum {
        WORKER = 2,
        TRACKLESS
    };
    struct capture *capture = *state;
    struct thread *worker = add_thread(capture->process);
    work_on(capture->thread, 1, 20, "Update");
    work_on(worker, 2, 9, "Job");
    struct thread *stream = add_command(capture);
    add_sampled_thread(stream->process, WORKER, capture->process->pid, worker->writer.chunk->tid,
                       "Worker");
    add_sampled_thread(stream->process, TRACKLESS, capture->process->pid, 9999, "Loader");
    add_wait(stream,
             (struct ittg_wait_record){3 * MS, 8 * MS, 1, SAMPLED, .kind = ITTG_WAIT_CONDITION}, 0);
    add_wake(stream, WORKER, 7 * MS, 1, 0);
    add_wait(stream,
             (struct ittg_wait_record){10 * MS, 19 * MS, 2, SAMPLED, .kind = ITTG_WAIT_LOCK}, 0);
    add_wake(stream, TRACKLESS, 18 * MS, 2, 0);
    name_thread(capture->thread, "Main");

    const struct ittg_timeline *timeline = load(capture);
    struct ittg_place update = place_of(timeline, "Update", 1);
    assert_links(timeline, update, "Woken by Loader;Woken by 2;");
    assert_links(timeline, place_of(timeline, "Job", 2), "Wakes Main;");
    assert_links(timeline, (struct ittg_place){update.track, ITTG_WAITS_LANE, 0}, "Woken by 2;");
}

static void a_lost_chunk_is_a_gap_in_its_thread_only(void **state)
{
    struct capture *capture = *state;
    work_on(add_thread(capture->process), 0, 9, "Whole");
    work_on(capture->thread, 1, 2, "Before");
    next_chunk(capture->thread);
    work_on(capture->thread, 3, 4, "Lost");
    size_t lost = next_chunk(capture->thread);
    work_on(capture->thread, 5, 6, "After");
    finish(capture);
    erase_chunk(capture, lost);

    const struct ittg_timeline *timeline = load(capture);
    struct ittg_gaps gaps = ittg_gaps_in(timeline, place_of(timeline, "After", 5).track);
    assert_int_equal(gaps.count, 1);
    assert_int_equal(gaps.items->kind, ITTG_GAP_LOST);
    assert_int_equal(gaps.items->begin_ns, ORIGIN_NS + 2 * MS);
    assert_int_equal(gaps.items->end_ns, ORIGIN_NS + 4 * MS);
    assert_int_equal(timeline->gap_count, 1);
}

static void frames_show_a_pause_that_left_no_record(void **state)
{
    struct capture *capture = *state;
    for (uint16_t pauses = 0; pauses < 3; pauses++) {
        mark_frame(capture->thread, 100 * pauses, ITTG_FRAME_BEGIN, pauses);
        mark_frame(capture->thread, 100 * pauses + 10, ITTG_FRAME_END, pauses);
        work_on(capture->thread, 100 * pauses + 11, 100 * pauses + 20, "Between");
    }
    capture->header->control = 4;
    capture->header->paused_ns = ORIGIN_NS + 150 * MS;
    capture->header->resumed_ns = ORIGIN_NS + 190 * MS;

    struct ittg_gaps pauses = ittg_gaps_in(load(capture), ITTG_NO_INDEX);
    assert_int_equal(pauses.count, 2);
    assert_int_equal(pauses.items[0].begin_ns, ORIGIN_NS + 20 * MS);
    assert_int_equal(pauses.items[0].end_ns, ORIGIN_NS + 100 * MS);
    assert_int_equal(pauses.items[1].begin_ns, ORIGIN_NS + 150 * MS);
    assert_int_equal(pauses.items[1].end_ns, ORIGIN_NS + 190 * MS);
}

static void the_digest_agrees_with_a_visit_to_every_frame(void **state)
{
    struct capture *capture = *state;
    for (int64_t frame = 0, ms = 0; frame <= 150; frame++) {
        present_at(capture->thread, ms, ms, 0);
        ms += frame == 40 ? 50 : frame == 110 ? 70 : 10 + frame * 7 % 5;
    }

    const struct ittg_timeline *timeline = load(capture);
    struct ittg_digest *digest = ittg_digest_new(timeline, timeline->series);
    assert_int_equal(digest->hitch_count, 2);
    assert_int_equal(digest->worst_frame, 110);
    assert_true(ittg_digest_share_over(digest, 20 * MS) ==
                2.0 / (double)digest->verdict.pacing.frames);
    for (size_t first = 0; first < 150; first++) {
        for (size_t last = first; last < 150; last++) {
            struct ittg_frame_peak quick = ittg_digest_peak(digest, first, last);
            struct ittg_frame_peak slow = ittg_series_peak(timeline->series, first, last);
            assert_memory_equal(&quick, &slow, offsetof(struct ittg_frame_peak, follows_gap));
        }
    }
    ittg_digest_free(digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(a_task_leads_to_the_wait_for_its_gpu_work_and_back),
        CAPTURE_TEST(waits_lead_to_the_work_on_record_and_not_to_the_last_to_finish),
        CAPTURE_TEST(a_task_leads_to_what_woke_it_and_to_what_it_woke),
        CAPTURE_TEST(a_lost_chunk_is_a_gap_in_its_thread_only),
        CAPTURE_TEST(frames_show_a_pause_that_left_no_record),
        CAPTURE_TEST(the_digest_agrees_with_a_visit_to_every_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
