# Replay's gain on each steady scene of the corpus, beside really halving the target
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
install_missing python3-pytest rustc "${wine_packages[@]}" "${virtual_display_packages[@]}"
configure
build_targets corpus
/usr/bin/python3 "$bench_dir/corpus_replay.py"
