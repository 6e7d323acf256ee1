# What the accounting of causal experiments adds to an uncontended lock
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-locks itt-trace itt_trace_causal itt_trace_timer itt_trace_gl
/usr/bin/python3 "$bench_dir/locks.py"
