/* Whatever happens to a file, loading it ends, and gives a timeline that keeps its promises. */
#include "capture/checksum.h"
#include "tests/unit/busy.h"
#include "tests/unit/promises.h"

#define ROUNDS 1000
#define STEPS 40

static void check_timeline(struct script *script)
{
    check_promises(script->timeline);
    check_tables(script->timeline, &script->selection, PRINTER_TEXT, 0);
    check_exports(script->timeline, &script->selection, false);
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
    write_busy_capture(script, STEPS);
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

    write_busy_capture(script, STEPS);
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

    write_busy_capture(script, STEPS);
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
