# `itt-trace report` on 50 million tasks, against `uftrace report` and against 5 million
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing uftrace
build_targets itt-trace itt_trace_gl itt_trace bench-calls bench-calls-instrumented
/usr/bin/python3 "$bench_dir/report.py"
