# The viewer's memory and redraws with 100 million events, against 1 million
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest python3-pil xvfb xauth xdotool
build_targets itt-trace itt-gpuview bench-write bench-redraw
xvfb-run --auto-servernum --server-args "-screen 0 1920x1080x24 -noreset" \
    /usr/bin/python3 "$bench_dir/viewer.py"
