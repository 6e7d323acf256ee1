# What replay predicts, beside what really making the target faster gives
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest "${virtual_display_packages[@]}"
build_targets itt-trace itt-trace-demo itt_trace itt_trace_gl vulkan_test_driver
xvfb-run --auto-servernum --server-args '-screen 0 640x480x24 -noreset' \
    /usr/bin/python3 "$bench_dir/causal_replay.py"
