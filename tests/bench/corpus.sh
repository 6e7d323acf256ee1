# How often the bound, the thread and the cause are right, on scenes with one planted truth
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest rustc "${wine_packages[@]}" "${virtual_display_packages[@]}"
configure
build_targets corpus
/usr/bin/python3 "$bench_dir/corpus_score.py" --runs 3 --wine
