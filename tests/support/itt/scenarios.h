/* Programs that use the ITT API. Each takes one number from the command line, or zero. */
#ifndef TESTS_SUPPORT_ITT_SCENARIOS_H
#define TESTS_SUPPORT_ITT_SCENARIOS_H

#include "tests/support/itt/annotate.h"

// clang-format off
#define SCENARIOS(X) \
    X(plain) X(threads) X(short_threads) X(recursion) X(deep) X(timed) X(frames) X(untidy) X(crossed) \
    X(domains) X(many_names) X(odd_names) \
    X(tree) X(exec_self) X(fork_from_threads) X(crash) X(handshake) \
    X(close_descriptors) X(keep_errno) X(late_calls) X(main_leaves_first) \
    X(cancel) \
    X(stray_calls) X(pairs_across_a_pause) X(racing_counter) X(churn) X(objects_across_a_fork) \
    X(reload_plugin) X(dropped_domains)
// clang-format on

#define DECLARE_SCENARIO(name) void scenario_##name(long number);
SCENARIOS(DECLARE_SCENARIO)

extern __itt_domain *test_domain; /* Named "test". */

/* Runs `count` threads at once, each given its index, and joins them. */
void run_threads(long count, void *(*body)(void *));

#endif
