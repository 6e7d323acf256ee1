/* Which slots a ring reuses. One thread fills a slot every 100 ms, in time that the test sets. */
#include "capture/ring.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

#define SLOTS 200
#define STEP_NS UINT64_C(100000000)
#define MS UINT64_C(1000000)
#define LAPS 5

struct bench {
    struct ittg_ring ring;
    uint64_t step;
    uint32_t current;
    uint64_t step_in[SLOTS]; /* When each slot was last taken. */
};

static int set_up(void **state)
{
    size_t size = 2 * ITTG_BLOCK_SIZE + SLOTS * (ITTG_SMALLEST_SLOT_SIZE + ITTG_RING_ENTRY_SIZE);
    struct ittg_file_header *header = calloc(1, size);
    struct bench *bench = calloc(1, sizeof(*bench));

    if (!header || !bench)
        abort();
    header->size_limit = size;
    header->ring_slot_size = ITTG_SMALLEST_SLOT_SIZE;
    *bench = (struct bench){.ring = ittg_ring_of(header), .step = 1000, .current = SLOTS};
    *state = bench;
    return bench->ring.count != SLOTS;
}

static int tear_down(void **state)
{
    free(((struct bench *)*state)->ring.header);
    free(*state);
    return 0;
}

static uint32_t take(struct bench *bench, bool for_definitions)
{
    struct ittg_ring_taker taker = {
        .pid = 1, .writer = 1, .for_definitions = for_definitions, .now_ns = bench->step * STEP_NS};
    struct ittg_ring_slot slot;

    assert_true(ittg_ring_take(&bench->ring, &taker, &slot));
    bench->ring.header->chunks++;
    bench->step_in[slot.index] = bench->step;
    return slot.index;
}

static void play(struct bench *bench, uint64_t steps)
{
    for (; steps; steps--) {
        bench->step++;
        if (bench->current < SLOTS)
            ittg_ring_release(&bench->ring, bench->current, bench->step * STEP_NS);
        bench->current = take(bench, false);
    }
}

/* One that lies within the present step, which it returns. */
static uint64_t hitch(struct bench *bench, uint64_t length_ns)
{
    uint64_t begin_ns = bench->step * STEP_NS + MS;
    ittg_ring_keep_hitch(&bench->ring, begin_ns, begin_ns + length_ns, bench->current);
    return bench->step;
}

static uint32_t kept_of(const struct bench *bench, uint64_t first_step, uint64_t last_step)
{
    uint32_t count = 0;
    for (size_t i = 0; i < SLOTS; i++)
        count += bench->step_in[i] >= first_step && bench->step_in[i] <= last_step;
    return count;
}

static void the_newest_are_kept(void **state)
{
    struct bench *bench = *state;

    play(bench, LAPS * SLOTS + 7);
    assert_int_equal(kept_of(bench, bench->step - SLOTS + 1, bench->step), SLOTS);
}

static void two_seconds_before_a_hitch_and_one_after_are_kept(void **state)
{
    struct bench *bench = *state;

    play(bench, 300);
    uint64_t at = hitch(bench, 50 * MS);
    play(bench, LAPS * SLOTS);
    assert_int_equal(kept_of(bench, at - 20, at + 10), 31);
    assert_int_equal(kept_of(bench, 0, at + SLOTS), 31);
}

static void the_longest_hitches_win_and_take_half_at_most(void **state)
{
    struct bench *bench = *state;
    uint64_t longest = 0, steps[40];

    for (size_t i = 0; i < 40; i++) {
        play(bench, 40);
        steps[i] = hitch(bench, i == 3 ? 90 * MS : 20 * MS);
        longest = i == 3 ? steps[i] : longest;
    }
    play(bench, LAPS * SLOTS);

    assert_int_equal(kept_of(bench, longest - 2, longest + 2), 5);
    for (size_t i = 0; i < 40; i++)
        assert_int_equal(kept_of(bench, steps[i], steps[i]), 1);
    assert_int_equal(kept_of(bench, bench->step - SLOTS / 2 + 1, bench->step), SLOTS / 2);
}

static void definitions_and_chunks_in_use_are_never_reused(void **state)
{
    struct bench *bench = *state;
    uint64_t first = bench->step;

    ittg_ring_release(&bench->ring, take(bench, true), first * STEP_NS);
    take(bench, false);
    play(bench, LAPS * SLOTS);
    assert_int_equal(kept_of(bench, first, first), 2);
}

static void a_slot_that_events_need_is_kept_until_they_do_not(void **state)
{
    struct bench *bench = *state;
    uint64_t first = bench->step;
    uint32_t needed = take(bench, false);

    ittg_ring_keep_for_events(&bench->ring, needed, true);
    ittg_ring_release(&bench->ring, needed, first * STEP_NS);
    play(bench, LAPS * SLOTS);
    assert_int_equal(kept_of(bench, first, first), 1);
    ittg_ring_keep_for_events(&bench->ring, needed, false);
    play(bench, SLOTS);
    assert_int_equal(kept_of(bench, first, first), 0);
}

static void a_quiet_threads_chunk_outlasts_its_sealing(void **state)
{
    struct bench *bench = *state;
    uint64_t first = bench->step;
    uint32_t quiet = take(bench, false);

    play(bench, SLOTS - 1); /* The hand is about to come to it. */
    ittg_ring_release(&bench->ring, quiet, bench->step * STEP_NS);
    play(bench, SLOTS / 2);
    assert_int_equal(kept_of(bench, first, first), 1);
    play(bench, SLOTS);
    assert_int_equal(kept_of(bench, first, first), 0);
}

#define RING_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RING_TEST(the_newest_are_kept),
        RING_TEST(two_seconds_before_a_hitch_and_one_after_are_kept),
        RING_TEST(the_longest_hitches_win_and_take_half_at_most),
        RING_TEST(definitions_and_chunks_in_use_are_never_reused),
        RING_TEST(a_slot_that_events_need_is_kept_until_they_do_not),
        RING_TEST(a_quiet_threads_chunk_outlasts_its_sealing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
