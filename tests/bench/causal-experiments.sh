# What experiments predict, beside what really making the target faster gives, and beside Coz
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing coz-profiler
build_targets itt-trace itt_trace_causal itt_trace_timer itt_trace_gl causal-workloads
/usr/bin/python3 "$bench_dir/causal_experiments.py"
