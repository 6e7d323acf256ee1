"""The error rates of `itt-trace compare --fail-over 5`, on written and on real captures.
Captures that are in the current folder already are used again."""

import argparse
import json
import random
import resource
import subprocess
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from corpus_truths import AT_60_HZ, DRAW_US
from harness import DEMO, ITT_TRACE, TEST_PROGRAMS, record
from noisy_game import Game, write_run
from results import print_row
from vulkan_apps import driver

BUSY = {"spells": 2, "hitches": 2}
LEVELS = {"course": (0.3, 1, 2, 0.7, 1.5)}

# Each has a game, and what is changed in its first part.
WRITTEN = {
    "tasks": (Game(), {"factor": 1.2}),
    "tasks-busy": (Game(**BUSY), {"factor": 1.3}),
    "tasks-200": (Game(parts=200, frames=60), {"factor": 1.25}),
    "tasks-drifting": (Game(parts=20, frames=100, part_spread=0.06), {"factor": 1.5}),
    "tasks-levels": (Game(**LEVELS), {"factor": 1.25}),
    "tasks-scene": (Game(**BUSY), {"factor": 6, "scene": (0.6, 0.8)}),
    "sampled": (Game(sampled=True, frames=600), {"factor": 1.5}),
    "sampled-500": (Game(sampled=True, parts=500, frames=200, part_spread=0.06), {"factor": 1.6}),
    "sampled-paced": (Game(sampled=True, period_ms=16.7, **BUSY), {"factor": 2}),
    "sampled-scene": (Game(sampled=True, **BUSY, **LEVELS), {"factor": 16, "scene": (0.6, 0.8)}),
}


def demo(changed):
    return ([DEMO, "--offscreen", "--frames", 200, "--size", "16x16",
             "--cpu-load", 2.4 if changed else 2], driver(draw_us=100))


def scene(name, env=None):
    """Its update_physics takes twice as long in the changed version."""
    return lambda changed: ([TEST_PROGRAMS / "game-c", name], driver(draw_us=DRAW_US) | (env or {})
                            | {"SCENE_HALVE": "" if changed else "update_physics"})


REAL = {
    "demo": (demo, "Busy work"),
    "two-stages-condition": (scene("two-stages-condition"), "update_physics"),
    "vsync": (scene("vsync", AT_60_HZ), "update_physics"),
    "limiter-spin": (scene("limiter-spin"), "update_physics"),
}


def make_runs(name, count, make):
    """The two versions take turns. Returns the paths of each."""
    versions = [[Path(f"{name}.{version}.{run}") for run in range(1, count + 1)]
                for version in "ab"]
    for pair in zip(*versions):
        for changed, path in enumerate(pair):
            if not path.exists():
                make(path, changed)
    return versions


def written_runs(name, count):
    game, change = WRITTEN[name]
    return make_runs(name, count, lambda path, changed: write_run(
        replace(game, **change) if changed else game, path))


def real_runs(name, count):
    def make(path, changed):
        command, env = REAL[name][0](changed)
        record(*command, options=("-o", path), env=env)

    return make_runs(name, count, make)


def gate(program, before, after):
    """Whether it fails, and the sentences that it begins with."""
    result = subprocess.run([program, "compare", *before, "--vs", *after, "--fail-over", "5"],
                            capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 1, result.stdout.partition("\n\n")[0]


def share(outcomes):
    return f"{100 * sum(outcomes) / len(outcomes):5.1f}%"


def judge(name, versions, culprit, each_side, options, totals):
    chance = random.Random(name)
    alike = [chance.sample(chance.choice(versions), 2 * each_side) for _ in range(options.pairs)]
    unlike = [[chance.sample(runs, each_side) for runs in versions]
              for _ in range(options.pairs // 4)]
    row = f"  {name:<22} {each_side:>4}"
    for program in filter(None, [ITT_TRACE, options.peer]):
        alarms = [gate(program, runs[:each_side], runs[each_side:])[0] for runs in alike]
        found = [gate(program, *sides) for sides in unlike]
        totals.setdefault(program, []).extend(alarms)
        row += (f"   {share(alarms)} {share([fails for fails, _ in found])} "
                f"{share([fails and json.dumps(culprit) in text for fails, text in found])}")
    print(row, flush=True)


def print_rates(title, names, runs_of, culprit_of, options):
    totals = {}
    print(f"{title}: like against like fails; a change fails; and is named"
          f"{'. Then the peer' if options.peer else ''}\n  {'':<22} runs")
    for name in names:
        if any(fnmatchcase(name, pattern) for pattern in options.patterns):
            for each_side in options.sides:
                judge(name, runs_of(name), culprit_of(name), each_side, options, totals)
    for (program, alarms), label in zip(totals.items(), ["", ", for the peer"]):
        print_row(f"Like against like fails, in all {len(alarms)} pairs{label}",
                  [100 * sum(alarms) / len(alarms)], "%", at_most=None if label else 1)


def cpu_seconds(*commands):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    begin = spent()
    for command in commands:
        subprocess.run([ITT_TRACE, *command], stdout=subprocess.DEVNULL, check=True)
    return spent() - begin


def print_cost():
    for name, game in [("tasks", Game(parts=20)), ("samples", Game(sampled=True, period_ms=16.7))]:
        game = replace(game, frames=20_000, spells=2, hitches=100)
        (before,), (after,) = make_runs(f"cost-{name}", 1, lambda path, _: write_run(game, path))
        print_row(f"CPU time against two overviews, 20,000 frames of {name}",
                  [cpu_seconds(["compare", before, after])
                   / cpu_seconds(["report", before], ["report", after]) for _ in range(5)],
                  at_most=1.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of cases' names, or `cost`")
    parser.add_argument("--peer", help="another itt-trace")
    parser.add_argument("--pairs", type=int, default=400, help="of like runs, for each row")
    parser.add_argument("--sides", type=int, nargs="+", default=[1, 3], help="runs on each side")
    parser.add_argument("--written", type=int, default=40, help="runs of each written version")
    parser.add_argument("--real", type=int, default=14, help="runs of each real version")
    options = parser.parse_args()

    print_rates("Written", WRITTEN, lambda name: written_runs(name, options.written),
                lambda name: "part_0", options)
    print_rates("Real", REAL, lambda name: real_runs(name, options.real),
                lambda name: REAL[name][1], options)
    if any(fnmatchcase("cost", pattern) for pattern in options.patterns):
        print_cost()


if __name__ == "__main__":
    main()
