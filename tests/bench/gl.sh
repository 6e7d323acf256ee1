# The GL preload
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-gl itt_trace_gl
for draws in 6 10000; do
    for detail in frames submits passes calls; do
        GALLIUM_NOOP=1 GALLIUM_THREAD=0 LD_PRELOAD=$build_dir/lib/libitt_trace_gl.so \
            ITT_TRACE_DETAIL=$detail "$build_dir/tests/bin/bench-gl" "$draws"
        rm capture.bin
    done
done
