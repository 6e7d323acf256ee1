# Resident memory in a game of a million frames
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-layer itt_trace vulkan_test_driver
/usr/bin/python3 "$bench_dir/memory.py"
