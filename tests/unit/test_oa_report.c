/* Every counter of each format, including those that no formula in the other tests reads. */
#include "gpu_perf/oa_report.h"
#include "tests/unit/unit.h"

#include <string.h>

/* From all ones to a report whose every word holds its own offset, and so whose high bytes are
 * known too. Each step is that value plus one, at the counter's width. */
static struct ittg_oa_deltas step_across_wrap(enum ittg_oa_format format, uint8_t *after)
{
    uint8_t before[ITTG_OA_REPORT_SIZE];
    struct ittg_oa_deltas deltas = {0};

    memset(before, 0xff, sizeof(before));
    for (uint32_t at = 0; at < ITTG_OA_REPORT_SIZE; at += 4)
        memcpy(after + at, &(uint32_t){at | 0x03020100}, 4);
    ittg_oa_add_step(&deltas, format, before, after);
    return deltas;
}

static uint64_t narrow(unsigned at)
{
    return (at | 0x03020100) + 1;
}

static void check_format(enum ittg_oa_format format, unsigned a_count, uint64_t wide_mask)
{
    uint8_t after[ITTG_OA_REPORT_SIZE];
    struct ittg_oa_deltas deltas = step_across_wrap(format, after);
    bool is_haswell = format == ITTG_OA_FORMAT_HASWELL;

    assert_int_equal(ittg_oa_a_counter_count(format), a_count);
    assert_int_equal(deltas.ticks, narrow(4));
    assert_int_equal(deltas.clocks, is_haswell ? 0 : narrow(12));
    for (unsigned i = 0; i < a_count; i++) {
        unsigned at = is_haswell ? 12 + 4 * i : i == 37 ? 184 : 16 + 4 * i;
        uint64_t high = wide_mask >> i & 1 ? after[160 + i] : 0;
        assert_int_equal(deltas.a[i], narrow(at) + (high << 32));
    }
    for (unsigned i = 0; i < 8; i++) {
        assert_int_equal(deltas.b[i], narrow(192 + 4 * i));
        assert_int_equal(deltas.c[i], narrow(224 + 4 * i));
    }
}

static void test_each_counter_has_its_place_and_width(void **state)
{
    (void)state;
    check_format(ITTG_OA_FORMAT_HASWELL, 45, 0);
    check_format(ITTG_OA_FORMAT_BROADWELL, 36, 0xffffffff);
    check_format(ITTG_OA_FORMAT_DG2, 38, 0xf0fffff0);
    assert_int_equal(ittg_oa_a_counter_count(13), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_counter_has_its_place_and_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
