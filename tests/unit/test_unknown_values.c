/* What a later release may add to a capture is skipped, and the rest is read as if it were alone.
 */
#include "tests/unit/annotation_events.h"
#include "tests/unit/sample_events.h"

#define LATER_VALUE 200
#define PUT(thread, kind, record) \
    put_record(thread, (struct ittg_record){kind, {{&(record), sizeof(record)}}})

static uint32_t later_name(struct capture *capture)
{
    return name_with_facts(capture->process,
                           (struct ittg_name_facts){.category = ITTG_CATEGORY_COUNT}, "later",
                           "later");
}

static void assert_whole(struct capture *capture, uint64_t events)
{
    assert_true(load(capture)->complete);
    assert_null(capture->timeline->warnings[0]);
    assert_int_equal(capture->timeline->events, events);
}

static void call_keeps_its_time_but_loses_an_unknown_role_or_flag(void **state)
{
    struct capture *capture = *state;
    struct ittg_name_facts plain = {.category = ITTG_CATEGORY_API};
    struct ittg_name_facts later = {ITTG_CATEGORY_API, ITTG_ROLE_COUNT,
                                    ~(uint32_t)ITTG_NAME_KNOWN_FLAGS, 0};

    begin_named(capture->thread, 0, name_with_facts(capture->process, later, "api", "call"));
    end_span(capture->thread, 30);
    begin_named(capture->thread, 40, name_with_facts(capture->process, plain, "api", "call"));
    end_span(capture->thread, 50);

    assert_whole(capture, 4);
    assert_table(capture, "api", "name, calls, total", "call 2 40;");
    assert_int_equal(capture->timeline->names[0].role, ITTG_ROLE_NONE);
}

static void span_of_an_unknown_category_leaves_its_children_to_its_parent(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "outer");
    begin_named(thread, 10, later_name(capture));
    begin_named(thread, 15, later_name(capture));
    add_task(thread, 20, 30, "inner");
    end_span(thread, 35);
    next_chunk(thread);
    add_task(thread, 40, 45, "inner");
    end_span(thread, 50);
    end_span(thread, 100);

    assert_whole(capture, 6);
    assert_table(capture, "tasks", "name, calls, total, self", "outer 1 100 85;inner 2 15 15;");
    assert_int_equal(capture->timeline->tracks->lane_count, 2);
}

static void skipped_span_is_followed_across_a_gap(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;

    begin_task(thread, 0, "outer");
    begin_named(thread, 10, later_name(capture));
    make_ring(capture);
    erase_chunk(capture, next_chunk(thread));
    end_span(thread, 50);
    end_span(thread, 100);

    assert_table(capture, "tasks", "name, calls, total", "outer 1 100;");
    assert_false(capture->timeline->damaged);
}

static void records_that_bear_such_a_name_are_skipped(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    uint32_t name = later_name(capture);
    uint64_t now = cpu_ticks(5);
    struct ittg_instant_record instant = {now, name, 0};
    struct ittg_frame_edge_record frame_edge = {now, name, ITTG_FRAME_NEXT, 0};
    struct ittg_whole_frame_record frame = {ORIGIN_NS, ORIGIN_NS + 5, name, 0};
    struct ittg_counter_record counter = {now, 1, name, name, ITTG_VALUE_UNSIGNED, 0};
    struct ittg_edge_record edge = {.ticks = now, .name = name, .pairing = ITTG_PAIRING_WAIT};
    struct ittg_metadata_record argument = {now, name, ITTG_SUBJECT_THREAD, ITTG_VALUE_UNSIGNED};

    PUT(thread, ITTG_RECORD_INSTANT, instant);
    PUT(thread, ITTG_RECORD_FRAME_EDGE, frame_edge);
    PUT(thread, ITTG_RECORD_WHOLE_FRAME, frame);
    PUT(thread, ITTG_RECORD_COUNTER, counter);
    PUT(thread, ITTG_RECORD_EDGE, edge);
    PUT(thread, ITTG_RECORD_ARGUMENT, argument);

    assert_whole(capture, 0);
    assert_int_equal(capture->timeline->argument_count, 0);
}

static void what_is_said_of_a_skipped_thing_goes_to_nothing_else(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    struct ittg_instant_record instant = {cpu_ticks(20), later_name(capture), 0};
    struct ittg_metadata_record argument = {
        cpu_ticks(30), name_id(capture->process, ITTG_CATEGORY_ARGUMENT, "", "size"),
        ITTG_SUBJECT_INSTANT, ITTG_VALUE_UNSIGNED};

    begin_task(thread, 0, "known");
    add_marker(thread, 10, "known");
    PUT(thread, ITTG_RECORD_INSTANT, instant);
    PUT(thread, ITTG_RECORD_ARGUMENT, argument);
    begin_named(thread, 40, later_name(capture));
    give_id(thread, 41, ITTG_SUBJECT_SPAN, 7);
    argument.subject = ITTG_SUBJECT_SPAN;
    PUT(thread, ITTG_RECORD_ARGUMENT, argument);
    end_span(thread, 50);
    relate_span(thread, 60, 7);
    end_span(thread, 70);

    assert_whole(capture, 3);
    assert_table(capture, "metadata", "key", "");
    assert_table(capture, "relations", "name, to", "known (unknown);");
}

static void gpu_span_of_an_unknown_category_is_skipped(void **state)
{
    struct capture *capture = *state;

    add_queue(capture->process, 1, 1, 64);
    add_clock_pair(capture->process, 1, 0, 0);
    add_submit(capture->thread, 10, 1, 1);
    add_work(capture->thread, (struct gpu_work){1,
                                                1,
                                                10,
                                                100,
                                                {{30, 40, ITTG_CATEGORY_COUNT, "copy"},
                                                 {20, 50, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});

    assert_whole(capture, 4);
    assert_table(capture, "gpu", "name, total, self", "submit 30 30;");
}

static void queue_of_an_unknown_kind_is_skipped(void **state)
{
    struct capture *capture = *state;

    add_gpu_track(capture->process, 1, 1, 64, LATER_VALUE);
    add_submit(capture->thread, 10, 1, 1);
    add_work(capture->thread,
             (struct gpu_work){1, 1, 10, 100, {{20, 50, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});

    assert_whole(capture, 2);
    assert_int_equal(capture->timeline->track_count, 1);
    assert_int_equal(capture->timeline->submit_count, 0);
}

static void records_with_an_unknown_enum_value_are_skipped(void **state)
{
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
    uint64_t now = cpu_ticks(5);
    struct ittg_instant_record instant = {.ticks = now, .scope = LATER_VALUE};
    struct ittg_frame_edge_record frame_edge = {.ticks = now, .edge = LATER_VALUE};
    struct ittg_counter_record counter = {.time = now, .type = LATER_VALUE};
    struct ittg_edge_record edges[] = {
        {.kind = LATER_VALUE}, {.pairing = LATER_VALUE}, {.scope = LATER_VALUE}};
    struct ittg_metadata_record arguments[] = {{.subject = LATER_VALUE}, {.type = LATER_VALUE}};
    struct ittg_code_record code = {.action = LATER_VALUE};

    PUT(thread, ITTG_RECORD_INSTANT, instant);
    PUT(thread, ITTG_RECORD_FRAME_EDGE, frame_edge);
    PUT(thread, ITTG_RECORD_COUNTER, counter);
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        PUT(thread, ITTG_RECORD_EDGE, edges[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        PUT(thread, ITTG_RECORD_ARGUMENT, arguments[i]);
    PUT(thread, ITTG_RECORD_CODE, code);

    struct thread *stream = add_command(capture);
    add_state(stream, 0, 10, LATER_VALUE);
    PUT(stream, LATER_VALUE, code);

    assert_whole(capture, 0);
    assert_int_equal(capture->timeline->track_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(call_keeps_its_time_but_loses_an_unknown_role_or_flag),
        CAPTURE_TEST(span_of_an_unknown_category_leaves_its_children_to_its_parent),
        CAPTURE_TEST(skipped_span_is_followed_across_a_gap),
        CAPTURE_TEST(records_that_bear_such_a_name_are_skipped),
        CAPTURE_TEST(what_is_said_of_a_skipped_thing_goes_to_nothing_else),
        CAPTURE_TEST(gpu_span_of_an_unknown_category_is_skipped),
        CAPTURE_TEST(queue_of_an_unknown_kind_is_skipped),
        CAPTURE_TEST(records_with_an_unknown_enum_value_are_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
