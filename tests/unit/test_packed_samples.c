/* Samples come back from their blocks as they went in, and take little room there. */
#include "analysis/packed_samples.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define COUNT (3 * ITTG_SAMPLE_BLOCK + 5)

static uint64_t random_bits(GRand *random, int count)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return count ? bits >> (64 - count) : 0;
}

/* Returns the bytes that they took, beside their blocks. */
static size_t pack_and_compare(const struct ittg_sample *samples, size_t count)
{
    struct ittg_packed_samples packed = {0};
    size_t first_part = MIN(count, ITTG_SAMPLE_BLOCK);

    ittg_packed_samples_append(&packed, samples, first_part);
    ittg_packed_samples_append(&packed, samples + first_part, count - first_part);
    assert_int_equal(packed.count, count);
    for (size_t i = 0; i < count; i++) {
        struct ittg_sample found = ittg_packed_sample_at(&packed, i);
        assert_memory_equal(&found, &samples[i], sizeof(found));
    }
    size_t size = packed.byte_count;
    ittg_packed_samples_clear(&packed);
    return size;
}

static void numbers_of_every_width_are_kept_exactly(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct ittg_sample samples[COUNT];

    for (int time_bits = 0; time_bits <= 64; time_bits++) {
        for (int value_bits = 0; value_bits <= 64; value_bits++) {
            uint64_t time_base = random_bits(random, 64), value_base = random_bits(random, 64);
            for (size_t i = 0; i < COUNT; i++)
                samples[i] = (struct ittg_sample){
                    .time_ns = (int64_t)(time_base + random_bits(random, time_bits)),
                    .value.bits = value_base + random_bits(random, value_bits),
                    .type = g_rand_int_range(random, ITTG_VALUE_NONE, ITTG_VALUE_REAL + 1),
                };
            pack_and_compare(samples, (size_t)g_rand_int_range(random, 1, COUNT + 1));
        }
    }
}

static void a_block_takes_only_the_bytes_that_it_needs(G_GNUC_UNUSED void **state)
{
    struct ittg_sample samples[COUNT];

    for (size_t i = 0; i < COUNT; i++)
        samples[i] = (struct ittg_sample){INT64_MAX, {.integer = -1}, ITTG_VALUE_SIGNED};
    assert_int_equal(pack_and_compare(samples, COUNT), 0);

    /* A block spans 31 ms, which is 4 bytes; the last spans 4 ms, which is 3. */
    for (size_t i = 0; i < COUNT; i++) {
        samples[i].time_ns = (int64_t)i * 1000000;
        samples[i].value.integer = -1000 - (int64_t)i;
    }
    assert_int_equal(pack_and_compare(samples, COUNT), 96 * (4 + 1) + 5 * (3 + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_width_are_kept_exactly),
        cmocka_unit_test(a_block_takes_only_the_bytes_that_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
