"""Records each scene of the corpus, and counts the runs with the right bound, thread and cause."""

import argparse
import shutil
from pathlib import Path

from corpus import judge, open_stage, scenes_matching
from corpus_truths import TRUTHS
from results import print_row

TARGET_PCT = 95
MODES = {"perf": "with perf events", "timer": "with perf events refused"}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="scenes, such as 'hitch-*'")
    parser.add_argument("--runs", type=int, default=1, help="of each scene in each mode")
    parser.add_argument("--mode", choices=MODES, help="only this one")
    parser.add_argument("--wine", action="store_true", help="include the scenes that need it")
    parser.add_argument("--keep", type=Path, help="a folder for the captures")
    return parser.parse_args()


def is_right(stage, name, mode, keep):
    stage.record(name, perf=mode == "perf")
    faults = judge(TRUTHS[name], stage.capture)
    if faults:
        print(f"    {name}, {MODES[mode]}: {'; '.join(faults)}", flush=True)
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        shutil.copy(stage.capture, keep / f"{name}.{mode}{'.wrong' if faults else ''}.bin")
    return not faults


def main(arguments):
    names = [name for name in scenes_matching(arguments.patterns)
             if arguments.wine or not name.startswith("wine-")]
    with open_stage() as stage:
        for mode in [arguments.mode] if arguments.mode else MODES:
            runs = [is_right(stage, name, mode, arguments.keep)
                    for _ in range(arguments.runs) for name in names]
            print_row(f"Right answers {MODES[mode]}: {sum(runs)} of {len(runs)}",
                      [100 * sum(runs) / len(runs)], "%", at_least=TARGET_PCT, digits=1)


if __name__ == "__main__":
    main(parse_arguments())
