/* The recorder's choice of clock, built as for a processor other than x86. */
#include "capture/format.h"
#include "runtime/system.h"
#include "tests/unit/unit.h"
#include "util/time.h"

#include <stdio.h>
#include <string.h>

#undef __x86_64__
#undef __i386__
#include "runtime/clock.c" // NOLINT(bugprone-suspicious-include)

void ittg_system_read_file(const char *path, char *text, size_t size)
{
    assert_non_null(strstr(path, "current_clocksource"));
    snprintf(text, size, "tsc\n");
}

static void test_a_kernel_that_uses_tsc_leaves_time_running(void **state)
{
    (void)state;
    ittg_clock_choose(false);
    uint64_t before_ns = ittg_monotonic_ns(), ticks = ittg_clock_now();
    struct ittg_clock_pair_record pair = ittg_clock_read_pair();
    assert_in_range(ticks, before_ns, pair.ns);
    assert_int_equal(pair.ticks, pair.ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_kernel_that_uses_tsc_leaves_time_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
