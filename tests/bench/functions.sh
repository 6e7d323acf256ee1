# An instrumented function call
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing uftrace
build_targets bench-functions itt-trace itt_trace_functions itt_trace_gl VkLayer_itt_trace

# The arguments are a tracer's name, and its command up to the program. It writes to ./calls.
bench_functions() {
    local calls=15000000 bytes
    "${@:2}" "$build_dir/tests/bin/bench-functions" "$1" 2>/dev/null
    bytes=$(du --summarize --bytes calls | cut -f 1)
    echo ", $(((bytes + calls / 2) / calls)) bytes"
    rm -r calls
}

bench_functions itt-trace "$build_dir/bin/itt-trace" record --functions -o calls --
bench_functions uftrace uftrace record --no-libcall --no-event -d calls
