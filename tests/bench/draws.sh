# 10,000 draws a frame: the cost of a draw, and the slowest frames
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-layer bench-gl itt_trace itt_trace_gl vulkan_test_driver
/usr/bin/python3 "$bench_dir/draws.py"
