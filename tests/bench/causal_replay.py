"""The demo on the timed test driver, whose GPU sleeps, so that one thread is busy. A prediction
comes from one capture; the truth from untraced runs with the target's work really cut."""

import re
from functools import partial

from causal_truth import predicted_gain, print_comparison, print_heading, true_gains
from harness import DEMO, record, run
from vulkan_runs import driver

ROUNDS = 5
FRAMES = 120
DRAW_US = 400  # Each frame has eight draws and dispatches besides those of its mist.
OPTION_OF = {"Busy work": "--cpu-load", "Mist pass": "--mist-draws"}

# The milliseconds of the task, the draws of the pass, other options, and the display's rate.
CASES = {
    "CPU-bound": (12, 2, [], 0),
    "GPU-bound": (4, 24, [], 0),
    "CPU-bound, then GPU-bound": (10, 12, [], 0),
    "GPU-bound, then CPU-bound": (10, 24, [], 0),
    "Taking turns": (6, 8, ["--take-turns"], 0),
    "Vsync-bound": (4, 8, [], 100),
}


def demo(loads, options):
    return [DEMO, "--frames", FRAMES, *options, *(word for pair in loads.items() for word in pair)]


def seconds(command, env):
    return float(re.search(r"frames in ([\d.]+) s", run(*command, env=env).stdout)[1])


def compare(case, cpu_ms, draws, options, hz):
    env = driver(draw_us=DRAW_US, dispatch_us=DRAW_US, refresh_hz=hz)
    loads = {"--cpu-load": cpu_ms, "--mist-draws": draws}
    truths = true_gains(ROUNDS, partial(seconds, demo(loads, options), env), {
        name: partial(seconds, demo({**loads, option: loads[option] // 2}, options), env)
        for name, option in OPTION_OF.items()})
    record(*demo(loads, options), env=env)
    for name, truth in truths.items():
        print_comparison(f"{case}: halving {name}", predicted_gain(name, 50), truth)


if __name__ == "__main__":
    print_heading()
    for name, settings in CASES.items():
        compare(name, *settings)
