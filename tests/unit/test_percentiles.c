/* The percentiles against a sort, on durations of every shape. */
#include "analysis/percentiles.h"
#include "tests/unit/unit.h"
#include "util/order.h"

/* Returns the number of rounds that it took. */
static int check(int64_t *durations_ns, size_t count)
{
    struct ittg_percentiles percentiles = {0};
    int rounds = 1;

    for (size_t i = 0; i < count; i++)
        ittg_percentiles_add(&percentiles, durations_ns[i]);
    for (; ittg_percentiles_end_round(&percentiles); rounds++) {
        for (size_t i = 0; i < count; i++)
            ittg_percentiles_add_again(&percentiles, durations_ns[i]);
    }
    struct ittg_spread spread = ittg_percentiles_finish(&percentiles);

    qsort(durations_ns, count, sizeof(*durations_ns), ittg_compare_times);
    assert_int_equal(spread.min_ns, durations_ns[0]);
    assert_int_equal(spread.p50_ns, durations_ns[(count + 1) / 2 - 1]);
    assert_int_equal(spread.p99_ns, durations_ns[count - count / 100 - 1]);
    assert_int_equal(spread.max_ns, durations_ns[count - 1]);
    return rounds;
}

static uint64_t random_bits(GRand *random, int bits)
{
    uint64_t all = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits ? all >> (64 - bits) : 0;
}

static void percentiles_are_exact_at_any_size_and_spread(G_GNUC_UNUSED void **state)
{
    static const size_t counts[] = {1, 2, 511, 512, 513, 514, 3000, 40000};
    static const int bits[] = {0, 1, 4, 13, 24, 62};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autofree int64_t *durations_ns = g_new(int64_t, 40000);

    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
        for (size_t shape = 0; shape < G_N_ELEMENTS(bits) * G_N_ELEMENTS(bits); shape++) {
            uint64_t least_ns = random_bits(random, bits[shape / G_N_ELEMENTS(bits)]);
            for (size_t i = 0; i < counts[c]; i++)
                durations_ns[i] =
                    (int64_t)(least_ns + random_bits(random, bits[shape % G_N_ELEMENTS(bits)]));
            check(durations_ns, counts[c]);
        }
    }
}

static void a_long_tail_takes_two_rounds(G_GNUC_UNUSED void **state)
{
    const size_t count = 100000;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autofree int64_t *durations_ns = g_new(int64_t, count);

    for (size_t i = 0; i < count; i++)
        durations_ns[i] = 200 + (int64_t)random_bits(random, i % 20 ? 6 : 30);
    assert_int_equal(check(durations_ns, count), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_exact_at_any_size_and_spread),
        cmocka_unit_test(a_long_tail_takes_two_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
