/* What a later release may add to a capture is skipped, and the rest is read as if it were alone.
 */
#include "tests/unit/annotate.h"
#include "tests/unit/sampled.h"

#define LATER_VALUE 200
#define PUT(thread, kind, record) \
    put_record(thread, (struct ittg_record){kind, {{&(record), sizeof(record)}}})

static uint32_t later_name(struct script *script)
{
    return name_with_facts(script->process,
                           (struct ittg_name_facts){.category = ITTG_CATEGORY_COUNT}, "later",
                           "later");
}

static void assert_whole(struct script *script, uint64_t events)
{
    assert_true(load(script)->complete);
    assert_null(script->timeline->warnings[0]);
    assert_int_equal(script->timeline->events, events);
}

static void call_keeps_its_time_but_loses_an_unknown_role_or_flag(void **state)
{
    struct script *script = *state;
    struct ittg_name_facts plain = {.category = ITTG_CATEGORY_API};
    struct ittg_name_facts later = {ITTG_CATEGORY_API, ITTG_ROLE_COUNT,
                                    ~(uint32_t)ITTG_NAME_KNOWN_FLAGS, 0};

    begin_named(script->thread, 0, name_with_facts(script->process, later, "api", "call"));
    end_span(script->thread, 30);
    begin_named(script->thread, 40, name_with_facts(script->process, plain, "api", "call"));
    end_span(script->thread, 50);

    assert_whole(script, 4);
    assert_table(script, "api", "name, calls, total", "call 2 40;");
    assert_int_equal(script->timeline->names[0].role, ITTG_ROLE_NONE);
}

static void span_of_an_unknown_category_leaves_its_children_to_its_parent(void **state)
{
    struct script *script = *state;
    struct thread *thread = script->thread;

    begin_task(thread, 0, "outer");
    begin_named(thread, 10, later_name(script));
    begin_named(thread, 15, later_name(script));
    add_task(thread, 20, 30, "inner");
    end_span(thread, 35);
    next_chunk(thread);
    add_task(thread, 40, 45, "inner");
    end_span(thread, 50);
    end_span(thread, 100);

    assert_whole(script, 6);
    assert_table(script, "tasks", "name, calls, total, self", "outer 1 100 85;inner 2 15 15;");
    assert_int_equal(script->timeline->tracks->lane_count, 2);
}

static void skipped_span_is_followed_across_a_gap(void **state)
{
    struct script *script = *state;
    struct thread *thread = script->thread;

    begin_task(thread, 0, "outer");
    begin_named(thread, 10, later_name(script));
    make_ring(script);
    erase_chunk(script, next_chunk(thread));
    end_span(thread, 50);
    end_span(thread, 100);

    assert_table(script, "tasks", "name, calls, total", "outer 1 100;");
    assert_false(script->timeline->damaged);
}

static void records_that_bear_such_a_name_are_skipped(void **state)
{
    struct script *script = *state;
    struct thread *thread = script->thread;
    uint32_t name = later_name(script);
    uint64_t now = cpu_ticks(5);
    struct ittg_instant_record instant = {now, name, 0};
    struct ittg_frame_edge_record frame_edge = {now, name, ITTG_FRAME_NEXT, 0};
    struct ittg_whole_frame_record frame = {ORIGIN_NS, ORIGIN_NS + 5, name, 0};
    struct ittg_counter_record counter = {now, 1, name, name, ITTG_VALUE_UNSIGNED, 0};
    struct ittg_edge_record edge = {.ticks = now, .name = name, .pairing = ITTG_PAIRING_WAIT};
    struct ittg_remark_record argument = {now, name, ITTG_SUBJECT_THREAD, ITTG_VALUE_UNSIGNED};

    PUT(thread, ITTG_RECORD_INSTANT, instant);
    PUT(thread, ITTG_RECORD_FRAME_EDGE, frame_edge);
    PUT(thread, ITTG_RECORD_WHOLE_FRAME, frame);
    PUT(thread, ITTG_RECORD_COUNTER, counter);
    PUT(thread, ITTG_RECORD_EDGE, edge);
    PUT(thread, ITTG_RECORD_ARGUMENT, argument);

    assert_whole(script, 0);
    assert_int_equal(script->timeline->argument_count, 0);
}

static void gpu_span_of_an_unknown_category_is_skipped(void **state)
{
    struct script *script = *state;

    add_queue(script->process, 1, 1, 64);
    add_clock_pair(script->process, 1, 0, 0);
    add_submit(script->thread, 10, 1, 1);
    add_work(script->thread, (struct gpu_work){1,
                                               1,
                                               10,
                                               100,
                                               {{30, 40, ITTG_CATEGORY_COUNT, "copy"},
                                                {20, 50, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});

    assert_whole(script, 4);
    assert_table(script, "gpu", "name, total, self", "submit 30 30;");
}

static void queue_of_an_unknown_kind_is_skipped(void **state)
{
    struct script *script = *state;

    add_gpu_track(script->process, 1, 1, 64, LATER_VALUE);
    add_submit(script->thread, 10, 1, 1);
    add_work(script->thread,
             (struct gpu_work){1, 1, 10, 100, {{20, 50, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});

    assert_whole(script, 2);
    assert_int_equal(script->timeline->track_count, 1);
    assert_int_equal(script->timeline->submit_count, 0);
}

static void records_with_an_unknown_enum_value_are_skipped(void **state)
{
    struct script *script = *state;
    struct thread *thread = script->thread;
    uint64_t now = cpu_ticks(5);
    struct ittg_instant_record instant = {.ticks = now, .scope = LATER_VALUE};
    struct ittg_frame_edge_record frame_edge = {.ticks = now, .edge = LATER_VALUE};
    struct ittg_counter_record counter = {.time = now, .type = LATER_VALUE};
    struct ittg_edge_record edges[] = {
        {.kind = LATER_VALUE}, {.pairing = LATER_VALUE}, {.scope = LATER_VALUE}};
    struct ittg_remark_record arguments[] = {{.subject = LATER_VALUE}, {.type = LATER_VALUE}};
    struct ittg_code_record code = {.action = LATER_VALUE};

    PUT(thread, ITTG_RECORD_INSTANT, instant);
    PUT(thread, ITTG_RECORD_FRAME_EDGE, frame_edge);
    PUT(thread, ITTG_RECORD_COUNTER, counter);
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        PUT(thread, ITTG_RECORD_EDGE, edges[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        PUT(thread, ITTG_RECORD_ARGUMENT, arguments[i]);
    PUT(thread, ITTG_RECORD_CODE, code);

    struct thread *stream = add_command(script);
    add_state(stream, 0, 10, LATER_VALUE);
    PUT(stream, LATER_VALUE, code);

    assert_whole(script, 0);
    assert_int_equal(script->timeline->track_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(call_keeps_its_time_but_loses_an_unknown_role_or_flag),
        SCRIPTED_TEST(span_of_an_unknown_category_leaves_its_children_to_its_parent),
        SCRIPTED_TEST(skipped_span_is_followed_across_a_gap),
        SCRIPTED_TEST(records_that_bear_such_a_name_are_skipped),
        SCRIPTED_TEST(gpu_span_of_an_unknown_category_is_skipped),
        SCRIPTED_TEST(queue_of_an_unknown_kind_is_skipped),
        SCRIPTED_TEST(records_with_an_unknown_enum_value_are_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
