# An ITT task
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-tasks itt_trace
INTEL_LIBITTNOTIFY64=$build_dir/lib/libitt_trace.so ITT_TRACE_OUTPUT=tasks.bin \
    "$build_dir/tests/bin/bench-tasks"
