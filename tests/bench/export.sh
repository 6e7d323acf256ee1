# The time, memory and output of each export, against loading alone
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets itt-trace itt_trace_gl itt_trace bench-calls
/usr/bin/python3 "$bench_dir/export.py"
