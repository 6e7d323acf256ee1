"""Frames of 10,000 draws at the default detail: the cost of a draw, and the slowest frames."""

import statistics

from apis import APIS, drawing
from results import print_row, ratios
from rounds import take_turns

DRAWS = 10_000
STARTS = 5
ROUNDS = 240
FRAMES = 50  # Those of all rounds fill several extents of the capture.
FLOORS_PER_DRAW = 0.1


def measure(api):
    """The floor, and the time of every frame with and without the hooks."""
    with drawing(api, DRAWS) as running:
        rounds = take_turns(ROUNDS, {
            side: lambda side=side: running.ask("each", side, FRAMES)
            for side in ("plain", "traced")})
        floor = min(running.mean("floor", 100_000).wall for _ in range(5))
    return floor, *([ns for times in rounds[side] for ns in times] for side in rounds)


def above_neighbours(times):
    for first in range(0, len(times), FRAMES):
        neighbours = times[first:first + FRAMES]
        usual = statistics.median(neighbours)
        yield from (ns - usual for ns in neighbours)


def recurring_spike(starts):
    """The most by which one frame stands out in every start, which chance does not make it do."""
    return max(map(min, zip(*map(above_neighbours, starts))))


def main():
    for api in APIS:
        floors, plain, traced = zip(*(measure(api) for _ in range(STARTS)))
        added = [statistics.median(t - p for t, p in zip(*times)) / DRAWS
                 for times in zip(traced, plain)]
        print_row(f"{api}, added to a draw / floor", ratios(added, floors),
                  at_most=FLOORS_PER_DRAW, digits=3)
        allowance_us = round(FLOORS_PER_DRAW * DRAWS * statistics.median(floors) / 1000)
        print_row(f"{api}, recurring spike", [recurring_spike(traced) / 1000], "us",
                  at_most=allowance_us, digits=0)
        for side, starts in ("untraced", plain), ("traced", traced):
            print_row(f"{api}, {side} frame, median",
                      [statistics.median(times) / 1000 for times in starts], "us", digits=0)
            print_row(f"{api}, {side} frame, p99.9",
                      [statistics.quantiles(times, n=1000)[-1] / 1000 for times in starts], "us",
                      digits=0)


if __name__ == "__main__":
    main()
