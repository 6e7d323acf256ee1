"""Frames of 10,000 draws at the default detail: the cost of a draw, and the slowest frames."""

import statistics

from apis import APIS, drawing
from results import print_row, ratios
from rounds import take_turns

DRAWS = 10_000
STARTS = 5
ROUNDS = 100
FRAMES = 20


def measure(api):
    """The floor, and the time of every frame with and without the hooks."""
    with drawing(api, DRAWS) as running:
        rounds = take_turns(ROUNDS, {
            side: lambda side=side: running.ask("each", side, FRAMES)
            for side in ("plain", "traced")})
        floor = min(running.mean("floor", 100_000).wall for _ in range(5))
    return floor, *([ns for times in rounds[side] for ns in times] for side in rounds)


def p999(starts):
    return statistics.quantiles([ns for times in starts for ns in times], n=1000)[-1]


def recurring_spike(starts):
    """The most that one frame is above the median in every start. Chance does not do that."""
    least = [min(times) for times in zip(*starts)]
    return max(least) - statistics.median(least)


def main():
    for api in APIS:
        floors, plain, traced = zip(*(measure(api) for _ in range(STARTS)))
        added = [statistics.median(t - p for t, p in zip(*times)) / DRAWS
                 for times in zip(traced, plain)]
        print_row(f"{api}, added to a draw / floor", ratios(added, floors), at_most=0.1, digits=3)
        for side, starts in ("untraced", plain), ("traced", traced):
            print_row(f"{api}, {side} frame, median",
                      [statistics.median(times) / 1000 for times in starts], "us", digits=0)
            print_row(f"{api}, {side} frame, p99.9", [p999(starts) / 1000], "us", digits=0)
            print_row(f"{api}, {side} frame, recurring spike", [recurring_spike(starts) / 1000],
                      "us", digits=0)


if __name__ == "__main__":
    main()
