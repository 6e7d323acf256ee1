/* The calibration of GPU clocks, with this file in place of the recorder, a driver and the time. */
#include "runtime/gpu_clock_sync.h"
#include "runtime/runtime.h"
#include "tests/unit/unit.h"

#include <time.h>

#define START_NS UINT64_C(5000000000)
#define MS UINT64_C(1000000)
#define READINGS 3

/* What the driver does at one reading. Its ticks are the reading's number, from 1. */
struct answer {
    uint64_t takes_ns, ns, deviation_ns;
    bool fails;
};

static struct {
    uint64_t now_ns;
    uint32_t id_to_give, readings, pair_count;
    struct answer answers[READINGS];
    struct ittg_clock_pair_record pairs[32];
    struct ittg_gpu_clock_sync clock;
} world;

int __wrap_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    assert_int_equal(clock, CLOCK_MONOTONIC);
    *now =
        (struct timespec){(time_t)(world.now_ns / 1000000000), (long)(world.now_ns % 1000000000)};
    return 0;
}

void ittg_define_gpu_clock(struct ittg_clock_record *clock, const char *name)
{
    assert_int_equal(clock->valid_bits, 36);
    assert_string_equal(name, "a GPU");
    clock->id = world.id_to_give;
}

void ittg_define_gpu_clock_pair(const struct ittg_clock_pair_record *pair)
{
    assert_in_range(world.pair_count, 0, 31);
    world.pairs[world.pair_count++] = *pair;
}

static bool read_clock(void *source, struct ittg_gpu_clock_reading *reading)
{
    assert_ptr_equal(source, &world);
    const struct answer *answer = &world.answers[world.readings++ % READINGS];
    world.now_ns += answer->takes_ns;
    *reading = (struct ittg_gpu_clock_reading){world.readings, answer->ns, answer->deviation_ns};
    return !answer->fails;
}

static int reset(void **state)
{
    (void)state;
    memset(&world, 0, sizeof(world));
    world.now_ns = START_NS;
    world.id_to_give = 4;
    world.clock = (struct ittg_gpu_clock_sync){read_clock, &world, .readings_per_pair = READINGS};
    return 0;
}

static void start(void)
{
    ittg_gpu_clock_sync_start(&world.clock, (struct ittg_clock_record){1, .valid_bits = 36},
                              "a GPU");
}

static void assert_only_pair(uint64_t ticks, uint64_t ns, uint32_t deviation_ns)
{
    assert_int_equal(world.pair_count, 1);
    assert_int_equal(world.readings, READINGS);
    assert_int_equal(world.pairs[0].clock, 4);
    assert_int_equal(world.pairs[0].ticks, ticks);
    assert_int_equal(world.pairs[0].ns, ns);
    assert_int_equal(world.pairs[0].deviation_ns, deviation_ns);
}

static void pairs_back_off_from_50_ms_to_a_second(void **state)
{
    (void)state;
    static const uint64_t expected_ms[] = {0, 50, 150, 350, 750, 1550, 2550, 3550};
    for (start(); world.now_ns < START_NS + 4000 * MS; world.now_ns += MS)
        ittg_gpu_clock_sync_if_due(&world.clock);
    assert_int_equal(world.pair_count, 8);
    for (uint32_t i = 0; i < 8; i++)
        assert_int_equal(world.pairs[i].ns, START_NS + expected_ms[i] * MS);
}

static void a_pair_can_be_made_due_early(void **state)
{
    (void)state;
    start();
    ittg_gpu_clock_sync_make_due(&world.clock);
    ittg_gpu_clock_sync_if_due(&world.clock);
    ittg_gpu_clock_sync_if_due(&world.clock);
    assert_int_equal(world.pair_count, 2);
}

static void the_quickest_reading_is_placed_in_the_middle_of_its_call(void **state)
{
    (void)state;
    world.answers[0].takes_ns = 900;
    world.answers[1].takes_ns = 100;
    world.answers[2].takes_ns = 300;
    start();
    assert_only_pair(2, START_NS + 950, 50);
}

static void the_drivers_time_counts_only_if_it_lies_within_the_call(void **state)
{
    (void)state;
    world.answers[0] = (struct answer){1000, START_NS + 1001, .deviation_ns = 1};
    world.answers[1] = (struct answer){1000, START_NS + 1100, .deviation_ns = 7};
    world.answers[2] = (struct answer){1000, START_NS + 1999, .deviation_ns = 1};
    start();
    assert_only_pair(2, START_NS + 1100, 7);
}

static void a_failed_reading_is_passed_over_for_any_other(void **state)
{
    (void)state;
    world.answers[0].fails = world.answers[2].fails = true;
    world.answers[1] = (struct answer){.ns = START_NS, .deviation_ns = (UINT64_C(1) << 32) + 5};
    start();
    assert_only_pair(2, START_NS, UINT32_MAX);
}

static void a_clock_that_cannot_be_read_or_has_no_id_has_no_pairs(void **state)
{
    world.answers[0].fails = world.answers[1].fails = world.answers[2].fails = true;
    start();
    assert_int_equal(world.pair_count, 0);

    reset(state);
    world.clock.read = NULL;
    start();
    assert_int_equal(world.clock.id, 4);
    assert_int_equal(world.pair_count, 0);

    reset(state);
    world.id_to_give = 0;
    start();
    assert_int_equal(world.readings, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pairs_back_off_from_50_ms_to_a_second),
        TEST(a_pair_can_be_made_due_early),
        TEST(the_quickest_reading_is_placed_in_the_middle_of_its_call),
        TEST(the_drivers_time_counts_only_if_it_lies_within_the_call),
        TEST(a_failed_reading_is_passed_over_for_any_other),
        TEST(a_clock_that_cannot_be_read_or_has_no_id_has_no_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
