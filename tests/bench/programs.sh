# vkcube and glmark2, beside GFXReconstruct, MangoHud and apitrace
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing "${peer_packages[@]}" "${virtual_display_packages[@]}" vulkan-tools glmark2-x11
build_targets itt-trace itt_trace_gl itt_trace vulkan_test_driver bench_turns_{xcb,xlib}

# On one core, since whether the X server shares the program's would outweigh any tracer.
core=$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
taskset --cpu-list "$core" xvfb-run --auto-servernum --server-args '-screen 0 640x480x24 -noreset' \
    /usr/bin/python3 "$bench_dir/programs.py"
