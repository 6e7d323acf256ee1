"""The demo on the timed test driver, whose GPU sleeps, so that one thread is busy. Runs that give a
prediction take turns with runs in which the target's work is really cut."""

from functools import partial
from pathlib import Path

from causal_truth import (mean_and_error, predicted_gain, print_comparison, print_heading,
                          true_gains)
from harness import DEMO, record, table
from vulkan_apps import driver

ROUNDS = 5
FRAMES = 120
SETTLED = 20  # By this frame the queue and the swapchain have filled.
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


def frame_time(loads, options, env):
    Path("capture.bin").unlink(missing_ok=True)
    record(DEMO, "--frames", FRAMES, *options, *(word for pair in loads.items() for word in pair),
           env=env)
    frames = table("frames", "--frames", f"{SETTLED}-")
    return sum(frame["duration_ns"] for frame in frames) / len(frames)


def compare(case, cpu_ms, draws, options, hz):
    env = driver(draw_us=DRAW_US, dispatch_us=DRAW_US, refresh_hz=hz)
    loads = {"--cpu-load": cpu_ms, "--mist-draws": draws}
    predictions = {name: [] for name in OPTION_OF}

    def plain():
        time = frame_time(loads, options, env)
        for name, gains in predictions.items():
            gains.append(predicted_gain(name, 50)[0])
        return time

    truths = true_gains(ROUNDS, plain, {
        name: partial(frame_time, {**loads, option: loads[option] // 2}, options, env)
        for name, option in OPTION_OF.items()})
    for name, truth in truths.items():
        print_comparison(f"{case}: halving {name}", mean_and_error(predictions[name][-ROUNDS:]),
                         truth)


if __name__ == "__main__":
    print_heading()
    for name, settings in CASES.items():
        compare(name, *settings)
