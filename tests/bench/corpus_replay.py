"""Sets what replay predicts from a default capture beside untraced runs in which the scene's
target really does half its work."""

import argparse
import statistics
from functools import partial

from causal_truth import TOLERANCE, mean_and_error, print_comparison, print_heading, true_gains
from corpus import is_named, open_stage, scenes_matching
from corpus_truths import TRUTHS
from harness import table
from results import print_row

RECORDED_FRAMES = 200
UNTRACED_FRAMES = 60


def predict(stage, name):
    """A target with no row has been judged not worth trying, which is a gain of nothing."""
    stage.record(name, frames=RECORDED_FRAMES)
    gains = [row["gain_pct"] for row in table("causal", capture=stage.capture)
             if row["speedup_pct"] == 50 and is_named(row["name"], TRUTHS[name].halve)]
    return gains[0] if gains else 0


def errors_of(stage, name, rounds):
    """By how many points each capture's prediction is off."""
    target = TRUTHS[name].halve
    play = partial(stage.play, name, frames=UNTRACED_FRAMES)
    truth = true_gains(rounds, play, {target: partial(play, halve=target)})[target]
    predictions = [predict(stage, name) for _ in range(rounds)]
    print_comparison(f"{name}: halving {target}", mean_and_error(predictions), truth, judged=False)
    return [gain - truth[0] for gain in predictions]


def main(patterns, rounds):
    print_heading()
    with open_stage() as stage:
        errors = {name: errors_of(stage, name, rounds) for name in scenes_matching(patterns)
                  if TRUTHS[name].halve}
    means = {name: abs(statistics.mean(each)) for name, each in errors.items()}
    singles = [abs(error) for each in errors.values() for error in each]
    for name, error in means.items():
        if error > TOLERANCE:
            print(f"    {name} is off by {error:.1f} points")
    print_row("Error of the worst scene, in points", [max(means.values())], "", at_most=TOLERANCE,
              digits=1)
    print_row("Error of a single capture, in points", singles, "", digits=1)
    print_row(f"Single captures within {TOLERANCE} points",
              [100 * statistics.mean(error <= TOLERANCE for error in singles)], "%", digits=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="scenes, such as 'gpu-*'")
    parser.add_argument("--rounds", type=int, default=3, help="at least 2")
    main(**vars(parser.parse_args()))
