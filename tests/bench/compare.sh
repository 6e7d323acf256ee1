# How often `compare` fails like against like, how often it finds a real change, and its cost
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
# COMPARE_PEER may name another version's itt-trace, which then judges the same pairs.
install_missing python3-pytest rustc
configure
build_targets corpus itt-trace-demo
/usr/bin/python3 "$bench_dir/compare_errors.py" ${COMPARE_PEER:+--peer "$COMPARE_PEER"}
