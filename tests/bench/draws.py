"""Frames of 10,000 draws at the default detail: the cost of a draw, and the slowest frames."""

import operator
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
    """Gives the floor, and the frame times of every round without and with the hooks."""
    with drawing(api, DRAWS) as running:
        rounds = take_turns(ROUNDS, {
            side: lambda side=side: running.ask("each", side, FRAMES)
            for side in ("plain", "traced")})
        floor = min(running.mean("floor", 100_000).wall for _ in range(5))
    return floor, rounds["plain"], rounds["traced"]


def firsts(rounds):
    """These follow a wait, as every frame of a game does, so they find the caches cold."""
    return [times[0] for times in rounds]


def others(rounds):
    return [ns for times in rounds for ns in times[1:]]


def added(traced, plain, chosen):
    """The median difference that the hooks make, in each start of the program."""
    return [statistics.median(map(operator.sub, chosen(with_hooks), chosen(without)))
            for with_hooks, without in zip(traced, plain)]


def above_neighbours(rounds):
    for times in rounds:
        usual = statistics.median(times)
        yield from (ns - usual for ns in times[1:])


def recurring_spike(starts):
    """The most by which one frame stands out in every start, which chance does not make it do."""
    return max(map(min, zip(*map(above_neighbours, starts))))


def print_us(what, values_ns, **target):
    print_row(what, [ns / 1000 for ns in values_ns], "us", digits=0, **target)


def main():
    for api in APIS:
        floors, plain, traced = zip(*(measure(api) for _ in range(STARTS)))
        print_row(f"{api}, added to a draw / floor",
                  ratios([ns / DRAWS for ns in added(traced, plain, others)], floors),
                  at_most=FLOORS_PER_DRAW, digits=3)
        print_us(f"{api}, recurring spike", [recurring_spike(traced)],
                 at_most=round(FLOORS_PER_DRAW * DRAWS * statistics.median(floors) / 1000))
        print_us(f"{api}, recurring spike of the driver alone", [recurring_spike(plain)])
        for side, starts in ("untraced", plain), ("traced", traced):
            print_us(f"{api}, {side} frame, median",
                     [statistics.median(others(rounds)) for rounds in starts])
            print_us(f"{api}, {side} frame, p99.9",
                     [statistics.quantiles(others(rounds), n=1000)[-1] for rounds in starts])
        print_us(f"{api}, added to a frame that follows a wait", added(traced, plain, firsts))


if __name__ == "__main__":
    main()
