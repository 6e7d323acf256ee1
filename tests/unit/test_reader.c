/* What the reader refuses, what it leaves out, and what it still hands over. */
#include "capture/checksum.h"
#include "capture/reader.h"
#include "tests/unit/capture_fixture.h"

#include <unistd.h>

static void assert_refused(const char *path, const char *cause)
{
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];

    assert_false(ittg_reader_open(&reader, path, error));
    assert_contains(error, cause);
}

/* Tasks a, b and c, in a chunk each. Returns the offset of b's. */
static size_t write_three_chunks(struct capture *capture)
{
    add_task(capture->thread, 0, 30, "a");
    next_chunk(capture->thread);
    add_task(capture->thread, 30, 50, "b");
    size_t middle = next_chunk(capture->thread);
    add_task(capture->thread, 50, 60, "c");
    finish(capture);
    return middle;
}

static void assert_damaged(struct capture *capture, const char *cause, const char *tasks_left)
{
    assert_true(load(capture)->damaged);
    assert_false(capture->timeline->complete);
    assert_warned(capture, cause);
    assert_table(capture, "tasks", "name", tasks_left);
}

static void empty_file_is_refused(void **state)
{
    struct capture *capture = *state;

    save(capture, 0);
    assert_refused(capture->path, "empty");
}

static void foreign_file_is_refused_however_short(void **state)
{
    struct capture *capture = *state;
    const size_t sizes[] = {2, 8, 100, capture->size};

    memcpy(capture->bytes, "\x89PNG\r\n\x1a\n", sizeof(capture->header->magic));
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        save(capture, sizes[i]);
        assert_refused(capture->path, "not an itt-trace capture");
    }
}

static void newer_file_is_refused_whatever_follows_its_version(void **state)
{
    struct capture *capture = *state;

    capture->header->version = 3;
    save(capture, capture->size);
    assert_refused(capture->path, "newer itt-trace (format version 3");
    save(capture, offsetof(struct ittg_file_header, flags));
    assert_refused(capture->path, "newer itt-trace (format version 3");
}

static void any_flipped_bit_of_the_fixed_header_is_refused(void **state)
{
    struct capture *capture = *state;

    for (size_t bit = 8 * offsetof(struct ittg_file_header, flags);
         bit < 8 * offsetof(struct ittg_file_header, claimed); bit++) {
        capture->bytes[bit / 8] ^= 1 << bit % 8;
        save(capture, capture->size);
        assert_refused(capture->path, "the header is damaged");
        capture->bytes[bit / 8] ^= 1 << bit % 8;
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
    struct capture *capture = *state;
    size_t middle = write_three_chunks(capture);
    size_t size = sizeof(struct ittg_chunk_header) + chunk_at(capture, middle)->used;

    for (size_t i = middle; i < middle + size; i++) {
        capture->bytes[i] ^= 0x10;
        assert_damaged(capture, "damaged", "a;c;");
        capture->bytes[i] ^= 0x10;
    }
    assert_true(load(capture)->complete);
}

static void damage_is_reported_with_its_place(void **state)
{
    struct capture *capture = *state;
    size_t middle = write_three_chunks(capture);
    g_autofree char *cause = g_strdup_printf("at byte %zu, a chunk fails its checksum", middle);

    capture->bytes[middle + sizeof(struct ittg_chunk_header)] ^= 1;
    assert_damaged(capture, cause, "a;c;");
}

static void zeroed_chunk_is_missed_in_a_plain_file(void **state)
{
    struct capture *capture = *state;

    erase_chunk(capture, write_three_chunks(capture));
    assert_damaged(capture, "chunks are missing", "a;c;");
}

static void zeroed_last_chunk_is_missed_too(void **state)
{
    struct capture *capture = *state;

    erase_chunk(capture, write_three_chunks(capture) + ITTG_BLOCK_SIZE);
    assert_damaged(capture, "chunks are missing", "a;b;");
}

static void copied_chunk_counts_once(void **state)
{
    struct capture *capture = *state;
    size_t middle = write_three_chunks(capture);

    memcpy(capture->bytes + capture->size, chunk_at(capture, middle), ITTG_BLOCK_SIZE);
    capture->size += ITTG_BLOCK_SIZE;
    assert_damaged(capture, "appears twice", "a;b;c;");
    assert_table(capture, "tasks", "calls", "1;1;1;");
}

static void chunk_of_another_run_is_left_out(void **state)
{
    struct capture *capture = *state;
    struct ittg_chunk_header *chunk = chunk_at(capture, write_three_chunks(capture));

    chunk->header_checksum = ittg_chunk_header_checksum(chunk, capture->header->run_id + 1);
    chunk->words_checksum = ittg_checksum(chunk->header_checksum, chunk + 1, chunk->used);
    assert_damaged(capture, "header fails its check", "a;c;");
}

static void chunks_are_read_in_sequence_wherever_they_lie(void **state)
{
    struct capture *capture = *state;

    begin_task(capture->thread, 10, "long");
    size_t first = next_chunk(capture->thread);
    end_span(capture->thread, 70);
    finish(capture);

    capture->size += 3 * ITTG_BLOCK_SIZE; /* Space that a writer claimed and never used. */
    memcpy(capture->bytes + capture->size - ITTG_BLOCK_SIZE, chunk_at(capture, first),
           ITTG_BLOCK_SIZE);
    erase_chunk(capture, first);
    assert_table(capture, "tasks", "calls, total, open", "1 60 0;");
    assert_true(capture->timeline->complete);
}

static void unknown_records_are_skipped(void **state)
{
    struct capture *capture = *state;
    const uint32_t like_events[] = {ittg_end_word(5), 0, ittg_short_begin_word(1, 5)};
    struct ittg_record future = {200, {{like_events, sizeof(like_events)}}};

    put_record(capture->process->definitions, future);
    begin_task(capture->thread, 10, "a");
    put_record(capture->thread, future);
    put_record(capture->thread, (struct ittg_record){.kind = 255});
    end_span(capture->thread, 40);

    assert_table(capture, "tasks", "name, calls, total, open", "a 1 30 0;");
    assert_table(capture, "summary", "events, complete", "2 1;");
}

static void record_too_short_for_its_kind_is_damage(void **state)
{
    struct capture *capture = *state;

    put_record(capture->thread, (struct ittg_record){.kind = ITTG_RECORD_INSTANT});
    add_task(capture->thread, 10, 40, "a");
    assert_damaged(capture, "an event is malformed", "a;");
}

static void name_with_no_end_is_damage(void **state)
{
    struct capture *capture = *state;
    struct ittg_name_record name = {{.category = ITTG_CATEGORY_TASK}, .id = 1};

    put_record(capture->process->definitions,
               (struct ittg_record){ITTG_RECORD_NAME, {{&name, sizeof(name)}, {"d\0ab", 4}}});
    begin_named(capture->thread, 10, name.id);
    end_span(capture->thread, 20);
    assert_damaged(capture, "a definition is malformed", "(unknown);");
}

static void unsealed_chunk_is_read_up_to_a_half_written_event(void **state)
{
    struct capture *capture = *state;

    add_task(capture->thread, 10, 40, "a");
    capture->thread->writer.next[1] = 1; /* A begin's name, whose first word was never stored. */
    kill_process(capture->process);

    assert_table(capture, "tasks", "name, calls, total, open", "a 1 30 0;");
    assert_false(capture->timeline->damaged);
}

static void unsealed_chunk_may_be_full_to_its_last_word(void **state)
{
    struct capture *capture = *state;
    int64_t tasks = 0;

    for (; ittg_chunk_has_room(&capture->thread->writer, 2); tasks++) {
        uint32_t name = name_id(capture->process, ITTG_CATEGORY_TASK, "", "a");
        ittg_chunk_commit(&capture->thread->writer, ittg_short_begin_word(name, 4), 1);
        ittg_chunk_commit(&capture->thread->writer, ittg_end_word(4), 1);
    }
    kill_process(capture->process);

    assert_false(load(capture)->damaged);
    assert_int_equal(capture->timeline->events, 2 * tasks);
}

static void record_that_overruns_an_unsealed_chunk_is_damage(void **state)
{
    struct capture *capture = *state;

    add_task(capture->thread, 10, 40, "a");
    *capture->thread->writer.next = ittg_record_word(200, ITTG_BLOCK_SIZE);
    kill_process(capture->process);
    assert_damaged(capture, "runs past the end of its chunk", "a;");
}

static struct ittg_reader open_saved(const struct capture *capture)
{
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];

    assert_true(ittg_reader_open(&reader, capture->path, error));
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
    struct capture *capture = *state;
    struct thread *thread = capture->thread;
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
        event_ends[i] = (size_t)((uint8_t *)thread->writer.next - capture->bytes);
    }
    save(capture, capture->size);

    size_t expected = G_N_ELEMENTS(event_ends);
    for (size_t size = capture->size - 1; size > 0; size--) {
        assert_int_equal(ftruncate(capture->fd, (off_t)size), 0);
        if (size < ITTG_BLOCK_SIZE) {
            assert_refused(capture->path, "cut off inside its header");
            continue;
        }
        while (expected && event_ends[expected - 1] > size)
            expected--;
        struct ittg_reader reader = open_saved(capture);
        assert_int_equal(count_events(&reader), expected);
        assert_true(reader.cut);
        assert_null(reader.damage);
        ittg_reader_close(&reader);
    }
}

static void file_cut_after_it_was_opened_is_still_safe_to_read(void **state)
{
    struct capture *capture = *state;
    size_t middle = write_three_chunks(capture);

    save(capture, capture->size);
    struct ittg_reader reader = open_saved(capture);
    save(capture, middle);
    assert_int_equal(count_events(&reader), 2);
    assert_true(reader.cut);
    ittg_reader_close(&reader);
}

static void chunk_that_a_live_ring_reuses_is_dropped_quietly(void **state)
{
    struct capture *capture = *state;
    size_t middle = write_three_chunks(capture);

    make_ring(capture);
    save(capture, capture->size);
    struct ittg_reader reader = open_saved(capture);
    chunk_at(capture, middle)->generation++;
    save(capture, capture->size);
    assert_int_equal(count_events(&reader), 4);
    assert_null(reader.damage);
    ittg_reader_close(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(empty_file_is_refused),
        CAPTURE_TEST(foreign_file_is_refused_however_short),
        CAPTURE_TEST(newer_file_is_refused_whatever_follows_its_version),
        CAPTURE_TEST(any_flipped_bit_of_the_fixed_header_is_refused),
        cmocka_unit_test(only_regular_files_are_read),
        CAPTURE_TEST(any_changed_byte_of_a_sealed_chunk_loses_that_chunk_alone),
        CAPTURE_TEST(damage_is_reported_with_its_place),
        CAPTURE_TEST(zeroed_chunk_is_missed_in_a_plain_file),
        CAPTURE_TEST(zeroed_last_chunk_is_missed_too),
        CAPTURE_TEST(copied_chunk_counts_once),
        CAPTURE_TEST(chunk_of_another_run_is_left_out),
        CAPTURE_TEST(chunks_are_read_in_sequence_wherever_they_lie),
        CAPTURE_TEST(unknown_records_are_skipped),
        CAPTURE_TEST(record_too_short_for_its_kind_is_damage),
        CAPTURE_TEST(name_with_no_end_is_damage),
        CAPTURE_TEST(unsealed_chunk_is_read_up_to_a_half_written_event),
        CAPTURE_TEST(unsealed_chunk_may_be_full_to_its_last_word),
        CAPTURE_TEST(record_that_overruns_an_unsealed_chunk_is_damage),
        CAPTURE_TEST(cut_at_any_offset_keeps_every_event_before_it),
        CAPTURE_TEST(file_cut_after_it_was_opened_is_still_safe_to_read),
        CAPTURE_TEST(chunk_that_a_live_ring_reuses_is_dropped_quietly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
