/* What the test programs can do. Each starts with the rig's context current, and leaves it so. */
#ifndef TESTS_SUPPORT_GL_SCENARIOS_H
#define TESTS_SUPPORT_GL_SCENARIOS_H

#include "tests/support/gl/rig.h"

/* tests/lib/gl_apps.py has the same. */
#define FRAMES 10

#define LIGHT 1
#define HEAVY 4000

// clang-format off
#define EACH_SCENARIO(X) \
    X(frames) X(waits) X(swap_variants) X(windows) X(contexts) X(threads) X(pausing) \
    X(passes) X(weights) X(groups) X(dispatches) X(flood) X(immediate) \
    X(read_backs) X(polled_fences) X(endless_compute) X(flushes) X(temporary_targets) \
    X(names_in_a_pause) X(begin_in_shared_list) X(end_in_list) X(named_targets) \
    X(limiter_before_last_pass) X(limiter_before_swap) X(fresh_shader) X(unequal_windows) \
    X(compute_then_draw) \
    X(jumps) X(slow_thread) X(moving_contexts) X(moving_contexts_with_pauses) \
    X(errors) X(query_buffer) X(invented_names) X(query_in_list) X(own_timers) X(disjoint) \
    X(awaited_fences) X(awaited_contexts) X(awaited_queries) X(awaited_pixels) X(mapped_early) \
    X(polls) X(program_routes) X(program_binaries) X(draw_counts) X(late_program) X(crowd) \
    X(attachments) X(sharing_threads) X(release_without_flush) X(query_in_shared_list) \
    X(nested_half_primitives) X(deep_jumps) X(exceptions) X(plain_exit) X(exit_after_closing) \
    X(exit_in_handler) X(exit_of_child) X(exit_of_thread) X(exit_beside_drawing) \
    X(refused_code)
// clang-format on

#define DECLARE_SCENARIO(name) void play_##name(struct rig *rig);
EACH_SCENARIO(DECLARE_SCENARIO)

/* A clear, a draw and a swap. */
void draw_frame(const struct rig *rig);

/* Calls the runtime's function of this name. */
void control_recording(const char *function);

/* SCENARIO SYSTEM API ROUTE SYSTEM_LIBRARY GL_LIBRARY. rig.h and functions.h list the choices. */
__attribute__((visibility("default"))) int play_scenario(int count, char **arguments);

#endif
