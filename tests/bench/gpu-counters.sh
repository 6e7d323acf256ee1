# Sampling Intel's GPU counters, on a simulated device
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing intel-gpu-tools python3-pytest
build_targets all
/usr/bin/python3 "$bench_dir/gpu_counters.py"
