# An instrumented function call, beside uftrace
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing "${peer_packages[@]}"
build_targets bench-functions itt-trace itt_trace_functions itt_trace_gl itt_trace
/usr/bin/python3 "$bench_dir/functions.py"
