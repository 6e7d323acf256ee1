# An ITT task, beside two bare clock reads and a Tracy zone
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-tasks itt_trace

# Tracy's client listens and broadcasts, so it runs only where there is nothing but loopback.
isolated=(unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' -)
tracy=$build_dir/tracy

install_missing "${peer_packages[@]}"
if ! command -v micromamba >/dev/null; then
    echo "  Tracy is left out: it comes from conda-forge, and there is no micromamba here."
    /usr/bin/python3 "$bench_dir/tasks.py"
elif ! "${isolated[@]}" true; then
    echo "  Tracy is left out: it needs a network namespace, and none can be made here."
    /usr/bin/python3 "$bench_dir/tasks.py"
else
    [[ -e $tracy/lib/libTracyClient.so ]] || micromamba create --yes --prefix "$tracy" \
        --channel conda-forge tracy-profiler-client=0.13.1 >/dev/null
    cc -O2 -D_GNU_SOURCE -I "$source_dir" -c "$bench_dir/rounds.c"
    c++ -O2 -DTRACY_ENABLE -I "$source_dir" -I "$tracy/include/tracy" "$bench_dir/tracy.cpp" \
        rounds.o -L "$tracy/lib" -Wl,-rpath,"$tracy/lib" -lTracyClient -pthread -o bench-tracy
    protocol=$(grep -oP 'ProtocolVersion = \K\d+' "$tracy/include/tracy/common/TracyProtocol.hpp")
    "${isolated[@]}" /usr/bin/python3 "$bench_dir/tasks.py" ./bench-tracy "$protocol"
fi
