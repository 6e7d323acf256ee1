/* What the reader refuses, what it leaves out, and what it still hands over. */
#include "capture/checksum.h"
#include "capture/reader.h"
#include "tests/unit/script.h"

#include <unistd.h>

static void assert_refused(const char *path, const char *cause)
{
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];

    assert_false(ittg_reader_open(&reader, path, error));
    assert_contains(error, cause);
}

/* Tasks a, b and c, in a chunk each. Returns the offset of b's. */
static size_t write_three_chunks(struct script *script)
{
    add_task(script->thread, 0, 30, "a");
    next_chunk(script->thread);
    add_task(script->thread, 30, 50, "b");
    size_t middle = next_chunk(script->thread);
    add_task(script->thread, 50, 60, "c");
    finish(script);
    return middle;
}

static void assert_damaged(struct script *script, const char *cause, const char *tasks_left)
{
    assert_true(load(script)->damaged);
    assert_false(script->timeline->complete);
    assert_warned(script, cause);
    assert_table(script, "tasks", "name", tasks_left);
}

static void empty_file_is_refused(void **state)
{
    struct script *script = *state;

    save(script, 0);
    assert_refused(script->path, "empty");
}

static void foreign_file_is_refused_however_short(void **state)
{
    struct script *script = *state;
    const size_t sizes[] = {2, 8, 100, script->size};

    memcpy(script->bytes, "\x89PNG\r\n\x1a\n", sizeof(script->header->magic));
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        save(script, sizes[i]);
        assert_refused(script->path, "not an itt-trace capture");
    }
}

static void newer_file_is_refused_whatever_follows_its_version(void **state)
{
    struct script *script = *state;

    script->header->version = 3;
    save(script, script->size);
    assert_refused(script->path, "newer itt-trace (format version 3");
    save(script, offsetof(struct ittg_file_header, flags));
    assert_refused(script->path, "newer itt-trace (format version 3");
}

static void any_flipped_bit_of_the_fixed_header_is_refused(void **state)
{
    struct script *script = *state;

    for (size_t bit = 8 * offsetof(struct ittg_file_header, flags);
         bit < 8 * offsetof(struct ittg_file_header, claimed); bit++) {
        script->bytes[bit / 8] ^= 1 << bit % 8;
        save(script, script->size);
        assert_refused(script->path, "the header is damaged");
        script->bytes[bit / 8] ^= 1 << bit % 8;
    }
}

static void only_regular_files_are_read(G_GNUC_UNUSED void **state)
{
    int ends[2];

    assert_refused("/", "a folder");
    assert_refused("/dev/null", "not a regular file");
    assert_int_equal(pipe(ends), 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", ends[0]);
    assert_refused(path, "not a regular file");
    close(ends[0]);
    close(ends[1]);
    assert_refused(path, "No such file");
}

static void any_changed_byte_of_a_sealed_chunk_loses_that_chunk_alone(void **state)
{
    struct script *script = *state;
    size_t middle = write_three_chunks(script);
    size_t size = sizeof(struct ittg_chunk_header) + chunk_at(script, middle)->used;

    for (size_t i = middle; i < middle + size; i++) {
        script->bytes[i] ^= 0x10;
        assert_damaged(script, "damaged", "a;c;");
        script->bytes[i] ^= 0x10;
    }
    assert_true(load(script)->complete);
}

static void damage_is_reported_with_its_place(void **state)
{
    struct script *script = *state;
    size_t middle = write_three_chunks(script);
    g_autofree char *cause = g_strdup_printf("at byte %zu, a chunk fails its checksum", middle);

    script->bytes[middle + sizeof(struct ittg_chunk_header)] ^= 1;
    assert_damaged(script, cause, "a;c;");
}

static void zeroed_chunk_is_missed_in_a_plain_file(void **state)
{
    struct script *script = *state;

    erase_chunk(script, write_three_chunks(script));
    assert_damaged(script, "chunks are missing", "a;c;");
}

static void zeroed_last_chunk_is_missed_too(void **state)
{
    struct script *script = *state;

    erase_chunk(script, write_three_chunks(script) + ITTG_BLOCK_SIZE);
    assert_damaged(script, "chunks are missing", "a;b;");
}

static void copied_chunk_counts_once(void **state)
{
    struct script *script = *state;
    size_t middle = write_three_chunks(script);

    memcpy(script->bytes + script->size, chunk_at(script, middle), ITTG_BLOCK_SIZE);
    script->size += ITTG_BLOCK_SIZE;
    assert_damaged(script, "appears twice", "a;b;c;");
    assert_table(script, "tasks", "calls", "1;1;1;");
}

static void chunk_of_another_run_is_left_out(void **state)
{
    struct script *script = *state;
    struct ittg_chunk_header *chunk = chunk_at(script, write_three_chunks(script));

    chunk->header_checksum = ittg_chunk_header_checksum(chunk, script->header->run_id + 1);
    chunk->words_checksum = ittg_checksum(chunk->header_checksum, chunk + 1, chunk->used);
    assert_damaged(script, "header fails its check", "a;c;");
}

static void chunks_are_read_in_sequence_wherever_they_lie(void **state)
{
    struct script *script = *state;

    begin_task(script->thread, 10, "long");
    size_t first = next_chunk(script->thread);
    end_span(script->thread, 70);
    finish(script);

    script->size += 3 * ITTG_BLOCK_SIZE; /* Space that a writer claimed and never used. */
    memcpy(script->bytes + script->size - ITTG_BLOCK_SIZE, chunk_at(script, first),
           ITTG_BLOCK_SIZE);
    erase_chunk(script, first);
    assert_table(script, "tasks", "calls, total, open", "1 60 0;");
    assert_true(script->timeline->complete);
}

static void unknown_records_are_skipped(void **state)
{
    struct script *script = *state;
    const uint32_t like_events[] = {ittg_end_word(5), 0, ittg_short_begin_word(1, 5)};
    struct ittg_record future = {200, {{like_events, sizeof(like_events)}}};

    put_record(script->process->definitions, future);
    begin_task(script->thread, 10, "a");
    put_record(script->thread, future);
    put_record(script->thread, (struct ittg_record){.kind = 255});
    end_span(script->thread, 40);

    assert_table(script, "tasks", "name, calls, total, open", "a 1 30 0;");
    assert_table(script, "summary", "events, complete", "2 1;");
}

static void record_too_short_for_its_kind_is_damage(void **state)
{
    struct script *script = *state;

    put_record(script->thread, (struct ittg_record){.kind = ITTG_RECORD_INSTANT});
    add_task(script->thread, 10, 40, "a");
    assert_damaged(script, "an event is malformed", "a;");
}

static void name_with_no_end_is_damage(void **state)
{
    struct script *script = *state;
    struct ittg_name_record name = {{.category = ITTG_CATEGORY_TASK}, .id = 1};

    put_record(script->process->definitions,
               (struct ittg_record){ITTG_RECORD_NAME, {{&name, sizeof(name)}, {"d\0ab", 4}}});
    begin_named(script->thread, 10, name.id);
    end_span(script->thread, 20);
    assert_damaged(script, "a definition is malformed", "(unknown);");
}

static void unsealed_chunk_is_read_up_to_a_half_written_event(void **state)
{
    struct script *script = *state;

    add_task(script->thread, 10, 40, "a");
    script->thread->writer.next[1] = 1; /* A begin's name, whose first word was never stored. */
    kill_process(script->process);

    assert_table(script, "tasks", "name, calls, total, open", "a 1 30 0;");
    assert_false(script->timeline->damaged);
}

static void unsealed_chunk_may_be_full_to_its_last_word(void **state)
{
    struct script *script = *state;
    int64_t tasks = 0;

    for (; ittg_chunk_has_room(&script->thread->writer, 2); tasks++) {
        uint32_t name = name_id(script->process, ITTG_CATEGORY_TASK, "", "a");
        ittg_chunk_commit(&script->thread->writer, ittg_short_begin_word(name, 4), 1);
        ittg_chunk_commit(&script->thread->writer, ittg_end_word(4), 1);
    }
    kill_process(script->process);

    assert_false(load(script)->damaged);
    assert_int_equal(script->timeline->events, 2 * tasks);
}

static void record_that_overruns_an_unsealed_chunk_is_damage(void **state)
{
    struct script *script = *state;

    add_task(script->thread, 10, 40, "a");
    *script->thread->writer.next = ittg_record_word(200, ITTG_BLOCK_SIZE);
    kill_process(script->process);
    assert_damaged(script, "runs past the end of its chunk", "a;");
}

static struct ittg_reader open_saved(const struct script *script)
{
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];

    assert_true(ittg_reader_open(&reader, script->path, error));
    return reader;
}

static size_t count_events(struct ittg_reader *reader)
{
    size_t count = 0;

    for (size_t i = 0; i < reader->chunk_count; i++) {
        struct ittg_chunk chunk;
        struct ittg_event event;
        if (!ittg_reader_read_chunk(reader, &reader->chunks[i], &chunk))
            continue;
        while (ittg_chunk_next_event(&chunk, &event))
            count += event.tag != ITTG_TAG_RECORD;
    }
    return count;
}

static void cut_at_any_offset_keeps_every_event_before_it(void **state)
{
    struct script *script = *state;
    struct thread *thread = script->thread;
    size_t event_ends[1500];

    /* Begins of one word and of two, records between them, and spans open across the chunks. */
    for (size_t i = 0; i < G_N_ELEMENTS(event_ends); i++) {
        int64_t ns = (int64_t)(i + i / 7 * MS);
        if (i % 50 == 0)
            add_marker(thread, ns, "mark");
        if (i < 4 || i % 2 == 0)
            begin_task(thread, ns, "a");
        else
            end_span(thread, ns);
        event_ends[i] = (size_t)((uint8_t *)thread->writer.next - script->bytes);
    }
    save(script, script->size);

    size_t expected = G_N_ELEMENTS(event_ends);
    for (size_t size = script->size - 1; size > 0; size--) {
        assert_int_equal(ftruncate(script->fd, (off_t)size), 0);
        if (size < ITTG_BLOCK_SIZE) {
            assert_refused(script->path, "cut off inside its header");
            continue;
        }
        while (expected && event_ends[expected - 1] > size)
            expected--;
        struct ittg_reader reader = open_saved(script);
        assert_int_equal(count_events(&reader), expected);
        assert_true(reader.cut);
        assert_null(reader.damage);
        ittg_reader_close(&reader);
    }
}

static void file_cut_after_it_was_opened_is_still_safe_to_read(void **state)
{
    struct script *script = *state;
    size_t middle = write_three_chunks(script);

    save(script, script->size);
    struct ittg_reader reader = open_saved(script);
    save(script, middle);
    assert_int_equal(count_events(&reader), 2);
    assert_true(reader.cut);
    ittg_reader_close(&reader);
}

static void chunk_that_a_live_ring_reuses_is_dropped_quietly(void **state)
{
    struct script *script = *state;
    size_t middle = write_three_chunks(script);

    make_ring(script);
    save(script, script->size);
    struct ittg_reader reader = open_saved(script);
    chunk_at(script, middle)->generation++;
    save(script, script->size);
    assert_int_equal(count_events(&reader), 4);
    assert_null(reader.damage);
    ittg_reader_close(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(empty_file_is_refused),
        SCRIPTED_TEST(foreign_file_is_refused_however_short),
        SCRIPTED_TEST(newer_file_is_refused_whatever_follows_its_version),
        SCRIPTED_TEST(any_flipped_bit_of_the_fixed_header_is_refused),
        cmocka_unit_test(only_regular_files_are_read),
        SCRIPTED_TEST(any_changed_byte_of_a_sealed_chunk_loses_that_chunk_alone),
        SCRIPTED_TEST(damage_is_reported_with_its_place),
        SCRIPTED_TEST(zeroed_chunk_is_missed_in_a_plain_file),
        SCRIPTED_TEST(zeroed_last_chunk_is_missed_too),
        SCRIPTED_TEST(copied_chunk_counts_once),
        SCRIPTED_TEST(chunk_of_another_run_is_left_out),
        SCRIPTED_TEST(chunks_are_read_in_sequence_wherever_they_lie),
        SCRIPTED_TEST(unknown_records_are_skipped),
        SCRIPTED_TEST(record_too_short_for_its_kind_is_damage),
        SCRIPTED_TEST(name_with_no_end_is_damage),
        SCRIPTED_TEST(unsealed_chunk_is_read_up_to_a_half_written_event),
        SCRIPTED_TEST(unsealed_chunk_may_be_full_to_its_last_word),
        SCRIPTED_TEST(record_that_overruns_an_unsealed_chunk_is_damage),
        SCRIPTED_TEST(cut_at_any_offset_keeps_every_event_before_it),
        SCRIPTED_TEST(file_cut_after_it_was_opened_is_still_safe_to_read),
        SCRIPTED_TEST(chunk_that_a_live_ring_reuses_is_dropped_quietly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
