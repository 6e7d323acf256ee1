# The causes of SuperTuxKart's three worst frames, against perf's samples of the same run
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest linux-perf supertuxkart "${virtual_display_packages[@]}"
build_targets corpus
/usr/bin/python3 "$bench_dir/supertuxkart.py"
