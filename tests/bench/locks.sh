# What the hooks on libc, and the accounting of causal experiments, add to a lock
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-locks itt-trace itt_trace_{causal,gl,timer,waits}
/usr/bin/python3 "$bench_dir/locks.py"
