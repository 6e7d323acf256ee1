/* Whatever happens to a file, loading it ends, and gives a timeline that keeps its promises. */
#include "analysis/export/export.h"
#include "analysis/print.h"
#include "capture/checksum.h"
#include "tests/unit/annotate.h"
#include "tests/unit/game.h"

#define ROUNDS 1500

static void annotate(struct thread *thread, int64_t ns, uint32_t step)
{
    enum ittg_edge_kind kind = step % 4 < 2 ? ITTG_EDGE_BEGIN : ITTG_EDGE_END;
    struct ittg_code_record code = {cpu_ticks(ns), 4096 + step,  8, 0, step / 2,
                                    step / 2 - 1,  step / 2 % 3, 0};

    add_value(thread, ns, "load", step);
    give_id(thread, ns, ITTG_SUBJECT_SPAN, step / 4);
    describe_id(thread, ns, step / 4, "text");
    relate_span(thread, ns, step / 8);
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_NESTED, kind, 2, 0, "timed", ns - 5, 0});
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_EVENT, kind, 1, 0, "event", 0, 0});
    add_edge(thread, ns, (struct edge){ITTG_PAIRING_WAIT, kind, 8, 0, "lock", 0, 0});
    put_record(thread,
               (struct ittg_record){ITTG_RECORD_CODE, {{&code, sizeof(code)}, {"f\0m\0s", 6}}});
}

/* Something of every kind, with few unused bytes for a change to be wasted on. */
static void write_busy_capture(struct script *script)
{
    struct thread *threads[] = {script->thread, add_thread(add_process(script, 200, "child"))};

    add_queue(threads[0]->process, 1, 1, 36);
    add_clock_pair(threads[0]->process, 1, 0, 0);
    add_queue(threads[1]->process, 1, 1, 64);
    for (uint32_t i = 0; i < 40; i++) {
        struct thread *thread = threads[i % 2];
        int64_t ms = i * 5 + (i > 20 ? 50 : 0), ns = ms * MS; /* With a hitch. */
        uint64_t at = (uint64_t)ns + 100;

        begin_task(thread, ns, "frame");
        add_task(thread, ns + 1, ns + 9, "update");
        add_marker(thread, ns + 9, "mark");
        add_submit(thread, ns + 10, 1, i + 1);
        add_work(thread, (struct gpu_work){1,
                                           i + 1,
                                           ns + 10,
                                           ns + MS,
                                           {{at + 20, at + 30, ITTG_CATEGORY_GPU_PASS, "pass"},
                                            {at + 10, at + 40, ITTG_CATEGORY_GPU_LABEL, "label"},
                                            {at, at + 50, ITTG_CATEGORY_GPU_COMMAND_BUFFER, "all"},
                                            {at, at + 60, ITTG_CATEGORY_GPU_SUBMIT, "submit"}}});
        note_times(thread, ms, ms / 2, i);
        add_present(thread, ns + 20, "vulkan", "window");
        add_itt_edge(thread, ns + 30, i % 4 < 2 ? ITTG_FRAME_BEGIN : ITTG_FRAME_END, i / 4);
        annotate(thread, ns + 31, i);
        if (i % 9 == 8)
            next_chunk(thread);
        end_span(thread, ns + 40);
    }
    finish(script);
}

static void check_lane(const struct ittg_timeline *timeline, const struct ittg_lane *lane)
{
    int64_t free_ns = timeline->begin_ns;

    assert_true(lane->span_count > 0);
    for (const struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count;
         span++) {
        assert_true(span->begin_ns >= free_ns && span->end_ns >= span->begin_ns);
        assert_true(span->name < timeline->name_count);
        assert_true(span->submit == ITTG_NO_INDEX || span->submit < timeline->submit_count);
        free_ns = span->end_ns;
    }
    assert_true(free_ns <= timeline->end_ns);
}

static void check_exports(const struct ittg_export *export)
{
    assert_true(ittg_export_perfetto(export, NULL));
    assert_true(ittg_export_chrome(export, NULL));
    assert_int_equal(ittg_export_presentmon(export, NULL), export->timeline->series_count > 0);
}

static void check_timeline(struct script *script)
{
    static const char *const tables[] = {"summary",  "frames",    "submits", "gpu",      "api",
                                         "tasks",    "markers",   "regions", "counters", "sync",
                                         "metadata", "relations", "jit",     "verdicts", "hitches"};
    const struct ittg_timeline *timeline = script->timeline;
    FILE *nowhere = fopen("/dev/null", "we");

    assert_true(timeline->complete || timeline->warnings[0]);
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (uint32_t i = 0; i < timeline->tracks[t].lane_count; i++)
            check_lane(timeline, &timeline->tracks[t].lanes[i]);
    }
    for (uint32_t i = 0; i < timeline->name_count; i++)
        assert_true(g_utf8_validate(timeline->names[i].text, -1, NULL));
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        assert_int_equal(timeline->tracks[submit->queue].kind, ITTG_TRACK_GPU_QUEUE);
        assert_true(submit->gpu_begin_ns == ITTG_NO_TIME ||
                    submit->gpu_begin_ns >= submit->submit_ns);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        struct ittg_table *table =
            ittg_report_table(ittg_find_report(tables[i], NULL), timeline, &script->selection);
        ittg_print_text(nowhere, table, (struct ittg_text_layout){.max_rows = 2});
        ittg_table_free(table);
    }
    check_exports(&(struct ittg_export){
        .out = nowhere, .timeline = timeline, .selection = &script->selection});
    fclose(nowhere);
}

static uint32_t random_below(GRand *random, size_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)limit);
}

static size_t used_size(const struct ittg_chunk_header *chunk)
{
    return ittg_chunk_overhead(chunk->depth) + chunk->used;
}

static void change_a_word(struct script *script, const uint8_t *original, GRand *random)
{
    static const uint32_t extremes[] = {0, 1, 2, 64, INT32_MAX, 1u << 31, UINT32_MAX, 0x7ff80000};
    size_t offset =
        (1 + random_below(random, script->size / ITTG_BLOCK_SIZE - 1)) * ITTG_BLOCK_SIZE;
    size_t size = used_size((const struct ittg_chunk_header *)(original + offset));
    uint32_t *word = (uint32_t *)(script->bytes + offset) + random_below(random, size / 4);

    if (g_rand_boolean(random))
        *word ^= 1u << random_below(random, 32);
    else
        *word = extremes[random_below(random, G_N_ELEMENTS(extremes))];
}

/* So that the changes get past the reader, to the code that interprets them. */
static void forge_checksums(struct script *script)
{
    for (size_t offset = ITTG_BLOCK_SIZE; offset < script->size; offset += ITTG_BLOCK_SIZE) {
        struct ittg_chunk_header *chunk = chunk_at(script, offset);
        if (chunk->listed > ITTG_MAX_LISTED_SPANS || chunk->used % 4 ||
            used_size(chunk) > ITTG_BLOCK_SIZE)
            continue;
        const char *words = (const char *)chunk + ittg_chunk_overhead(chunk->depth);
        chunk->header_checksum = ittg_chunk_header_checksum(chunk, script->header->run_id);
        chunk->words_checksum = ittg_checksum(chunk->header_checksum, words, chunk->used);
    }
}

static void corrupt_repeatedly(struct script *script, bool forge)
{
    write_busy_capture(script);
    g_autofree uint8_t *original = g_memdup2(script->bytes, script->size);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint64_t events = load(script)->events;

    assert_true(script->timeline->complete);
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(script->bytes, original, script->size);
        for (uint32_t changes = 1 + random_below(random, 12); changes > 0; changes--)
            change_a_word(script, original, random);
        if (forge)
            forge_checksums(script);
        load(script);
        check_timeline(script);
        if (!forge)
            assert_true(script->timeline->damaged || script->timeline->events == events);
    }
}

static void random_damage_loses_nothing_unnoticed(void **state)
{
    corrupt_repeatedly(*state, false);
}

static void random_damage_behind_valid_checksums_is_survived(void **state)
{
    corrupt_repeatedly(*state, true);
}

static void random_counters_in_the_header_are_survived(void **state)
{
    struct script *script = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    write_busy_capture(script);
    uint64_t events = load(script)->events;
    for (int round = 0; round < 100; round++) {
        make_supervised(script, ITTG_EXIT_UNKNOWN, 0);
        for (size_t i = offsetof(struct ittg_file_header, claimed); i < ITTG_BLOCK_SIZE; i++)
            script->bytes[i] = (uint8_t)g_rand_int(random);
        script->header->exit_kind %= 5;
        assert_int_equal(load(script)->events, events);
        check_timeline(script);
    }
}

static void cut_is_never_taken_for_damage(void **state)
{
    struct script *script = *state;
    uint64_t events = 0;

    write_busy_capture(script);
    for (size_t size = ITTG_BLOCK_SIZE; size < script->size; size += 37) {
        save(script, size);
        assert_non_null(load_saved(script));
        assert_false(script->timeline->damaged);
        assert_false(script->timeline->complete);
        assert_true(script->timeline->events >= events);
        events = script->timeline->events;
        check_timeline(script);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(random_damage_loses_nothing_unnoticed),
        SCRIPTED_TEST(random_damage_behind_valid_checksums_is_survived),
        SCRIPTED_TEST(random_counters_in_the_header_are_survived),
        SCRIPTED_TEST(cut_is_never_taken_for_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
