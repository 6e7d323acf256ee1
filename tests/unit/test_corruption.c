/* Whatever happens to a file, loading it ends, and gives a timeline that keeps its promises. */
#include "capture/checksum.h"
#include "tests/unit/every_record.h"
#include "tests/unit/invariants.h"

#define ROUNDS 1000
#define STEPS 40

static void check_timeline(struct capture *capture)
{
    check_invariants(capture->timeline);
    check_tables(capture->timeline, &capture->selection, PRINTER_TEXT, 0);
    check_exports(capture->timeline, &capture->selection, false);
}

static uint32_t random_below(GRand *random, size_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)limit);
}

static size_t used_size(const struct ittg_chunk_header *chunk)
{
    return ittg_chunk_overhead(chunk->depth) + chunk->used;
}

static void change_a_word(struct capture *capture, const uint8_t *original, GRand *random)
{
    static const uint32_t extremes[] = {0, 1, 2, 64, INT32_MAX, 1u << 31, UINT32_MAX, 0x7ff80000};
    size_t offset =
        (1 + random_below(random, capture->size / ITTG_BLOCK_SIZE - 1)) * ITTG_BLOCK_SIZE;
    size_t size = used_size((const struct ittg_chunk_header *)(original + offset));
    uint32_t *word = (uint32_t *)(capture->bytes + offset) + random_below(random, size / 4);

    if (g_rand_boolean(random))
        *word ^= 1u << random_below(random, 32);
    else
        *word = extremes[random_below(random, G_N_ELEMENTS(extremes))];
}

/* So that the changes get past the reader, to the code that interprets them. */
static void forge_checksums(struct capture *capture)
{
    for (size_t offset = ITTG_BLOCK_SIZE; offset < capture->size; offset += ITTG_BLOCK_SIZE) {
        struct ittg_chunk_header *chunk = chunk_at(capture, offset);
        if (chunk->listed > ITTG_MAX_LISTED_SPANS || chunk->used % 4 ||
            used_size(chunk) > ITTG_BLOCK_SIZE)
            continue;
        const char *words = (const char *)chunk + ittg_chunk_overhead(chunk->depth);
        chunk->header_checksum = ittg_chunk_header_checksum(chunk, capture->header->run_id);
        chunk->words_checksum = ittg_checksum(chunk->header_checksum, words, chunk->used);
    }
}

static void corrupt_repeatedly(struct capture *capture, bool forge)
{
    write_every_record(capture, STEPS);
    g_autofree uint8_t *original = g_memdup2(capture->bytes, capture->size);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint64_t events = load(capture)->events;

    assert_true(capture->timeline->complete);
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(capture->bytes, original, capture->size);
        for (uint32_t changes = 1 + random_below(random, 12); changes > 0; changes--)
            change_a_word(capture, original, random);
        if (forge)
            forge_checksums(capture);
        load(capture);
        check_timeline(capture);
        if (!forge)
            assert_true(capture->timeline->damaged || capture->timeline->events == events);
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
    struct capture *capture = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    write_every_record(capture, STEPS);
    uint64_t events = load(capture)->events;
    for (int round = 0; round < 100; round++) {
        make_supervised(capture, ITTG_EXIT_UNKNOWN, 0);
        for (size_t i = offsetof(struct ittg_file_header, claimed); i < ITTG_BLOCK_SIZE; i++)
            capture->bytes[i] = (uint8_t)g_rand_int(random);
        capture->header->exit_kind %= 5;
        assert_int_equal(load(capture)->events, events);
        check_timeline(capture);
    }
}

static void cut_is_never_taken_for_damage(void **state)
{
    struct capture *capture = *state;
    uint64_t events = 0;

    write_every_record(capture, STEPS);
    for (size_t size = ITTG_BLOCK_SIZE; size < capture->size; size += 37) {
        save(capture, size);
        assert_non_null(load_saved(capture));
        assert_false(capture->timeline->damaged);
        assert_false(capture->timeline->complete);
        assert_true(capture->timeline->events >= events);
        events = capture->timeline->events;
        check_timeline(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(random_damage_loses_nothing_unnoticed),
        CAPTURE_TEST(random_damage_behind_valid_checksums_is_survived),
        CAPTURE_TEST(random_counters_in_the_header_are_survived),
        CAPTURE_TEST(cut_is_never_taken_for_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
