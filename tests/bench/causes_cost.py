"""Runs the game of game.c under each recorder in turn, and sets each run beside the untraced one
of its round."""

import argparse
import os
import random
import re
import resource
import statistics
from collections import namedtuple
from functools import partial

from corpus import PERF_RECORD, open_stage
from harness import table
from results import print_row, ratios
from vulkan_apps import driver

PERIOD_NS = 1e9 / 60
SETTLING_FRAMES = 60  # As in game.c.
DEFAULTS = {"With perf events": True, "With perf events refused": False}

# All but the last are for one frame. `whole` is the CPU time of every process, from start to end.
Cost = namedtuple("Cost", "path median_path game recorder whole")


def children_cpu_ns():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e9 * (usage.ru_utime + usage.ru_stime)


def measure(stage, frames, recorder):
    before = recorder()
    (stage.folder / "perf.data").unlink(missing_ok=True)
    os.sync()  # Or this run would pay for the writing of the last one's files.
    before_ns = children_cpu_ns()
    result = stage.run(*before, stage.program("game-at-60"), frames, env=driver())
    paths = [int(ns) for ns in re.findall(r"^path (\d+)", result.stdout, re.M)]
    cpu = re.search(r"^cpu (\d+) (\d+)", result.stdout, re.M).groups()
    return Cost(statistics.mean(paths), statistics.median(paths), *map(int, cpu),
                children_cpu_ns() - before_ns)


def measure_default(stage, frames, perf):
    """A recording that had stopped early, or found nothing, would be cheap."""
    cost = measure(stage, frames, partial(stage.recorder, perf))
    (verdict,) = table("verdicts", capture=stage.capture)
    assert verdict["frames"] == SETTLING_FRAMES + frames - 1, verdict
    assert table("hotspots", capture=stage.capture)[0]["name"] == "compute"
    return cost


def take_shuffled_turns(rounds, measures):
    """A run leaves its mark on the next, so no run always follows the same one."""
    results = {name: [] for name in measures}
    for _ in range(rounds):
        for name in random.sample(list(measures), len(measures)):
            results[name].append(measures[name]())
    return results


def added(costs, baselines, *parts):
    return [sum(getattr(cost, part) - getattr(baseline, part) for part in parts)
            for cost, baseline in zip(costs, baselines, strict=True)]


def cpu_added(costs, baselines):
    return added(costs, baselines, "game", "recorder")


def scaled(values, factor):
    return [value * factor for value in values]


def print_costs(title, costs, plain, frames, judged=False):
    path, cpu = added(costs, plain, "path"), cpu_added(costs, plain)
    print(f" {title}")
    print_row("Added to the critical path", scaled(path, 1e-3), "µs", digits=0)
    print_row("The same, of a frame at 60 fps", scaled(path, 100 / PERIOD_NS), "%",
              at_most=0.5 if judged else None)
    print_row("Added to the median frame's path", scaled(added(costs, plain, "median_path"), 1e-3),
              "µs", digits=0)
    print_row("CPU added, of a core", scaled(cpu, 100 / PERIOD_NS), "%",
              at_most=1 if judged else None)
    print_row("Of that, in the recorder's process",
              scaled(added(costs, plain, "recorder"), 100 / PERIOD_NS), "%")
    print_row("CPU added besides, at the start and the end",
              [(whole - each * (SETTLING_FRAMES + frames)) / 1e6
               for whole, each in zip(added(costs, plain, "whole"), cpu)], "ms", digits=0)


def main(rounds, frames):
    with open_stage() as stage:
        run = partial(measure, stage, frames)
        costs = take_shuffled_turns(rounds, {
            "plain": partial(run, list),
            **{title: partial(measure_default, stage, frames, perf)
               for title, perf in DEFAULTS.items()},
            "off": partial(run, partial(stage.recorder, options=["--causes", "off"])),
            "perf": partial(run, lambda: [*PERF_RECORD, "--"]),
            "again": partial(run, list),
        })

    plain, off = costs["plain"], costs["off"]
    perfs_cpu = cpu_added(costs["perf"], plain)
    print_row("The untraced critical path", [cost.path / 1e6 for cost in plain], "ms")
    for title in DEFAULTS:
        ours = costs[title]
        print_costs(title, ours, plain, frames, judged=True)
        print_row("CPU added / perf record's", ratios(cpu_added(ours, plain), perfs_cpu),
                  at_most=0.25)
        print_row("Path added to --causes off", scaled(added(ours, off, "path"), 1e-3), "µs",
                  digits=0)
        print_row("CPU added to --causes off, of a core",
                  scaled(cpu_added(ours, off), 100 / PERIOD_NS), "%")
    print_costs("With --causes off", off, plain, frames)
    print_costs("perf record --call-graph dwarf", costs["perf"], plain, frames)
    print_costs("Untraced again, which shows the noise", costs["again"], plain, frames)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--frames", type=int, default=240, help="that count, in each run")
    main(**vars(parser.parse_args()))
