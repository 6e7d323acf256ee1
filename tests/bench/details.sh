# What each level of --detail adds to a frame
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-layer bench-gl itt_trace itt_trace_gl vulkan_test_driver
/usr/bin/python3 "$bench_dir/details.py"
