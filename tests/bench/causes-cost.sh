# What a default recording adds to a game of several threads, beside perf record
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest linux-perf
build_targets corpus game-at-60
/usr/bin/python3 "$bench_dir/causes_cost.py"
