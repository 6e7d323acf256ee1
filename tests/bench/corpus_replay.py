"""Sets what replay predicts from a default capture beside untraced runs in which the scene's
target really does half its work."""

import argparse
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


def is_close(stage, name, rounds):
    target = TRUTHS[name].halve
    play = partial(stage.play, name, frames=UNTRACED_FRAMES)
    truth = true_gains(rounds, play, {target: partial(play, halve=target)})[target]
    predictions = [predict(stage, name) for _ in range(rounds)]
    print_comparison(f"{name}: halving {target}", mean_and_error(predictions), truth)
    return [abs(gain - truth[0]) <= TOLERANCE for gain in predictions]


def main(patterns, rounds):
    print_heading()
    with open_stage() as stage:
        close = [each for name in scenes_matching(patterns) if TRUTHS[name].halve
                 for each in is_close(stage, name, rounds)]
    print_row(f"Single captures within {TOLERANCE} points: {sum(close)} of {len(close)}",
              [100 * sum(close) / len(close)], "%", digits=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="scenes, such as 'gpu-*'")
    parser.add_argument("--rounds", type=int, default=3, help="at least 2")
    main(**vars(parser.parse_args()))
