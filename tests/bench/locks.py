"""One program alone and under `itt-trace causal`, in turns."""

from harness import ITT_TRACE, TEST_PROGRAMS
from results import print_row
from rounds import program, take_turns, walls

ROUNDS = 21
LOCKS = 500_000
LOCKER = TEST_PROGRAMS / "bench-locks"


def main():
    with program(LOCKER) as alone, program(ITT_TRACE, "causal", "--", LOCKER) as accounted:
        costs = take_turns(ROUNDS, {"alone": lambda: alone.in_floors("lock", LOCKS),
                                    "accounted": lambda: accounted.in_floors("lock", LOCKS)})
    print_row("Added to a lock and unlock / floor",
              [ours - plain for ours, plain in zip(walls(costs["accounted"]),
                                                   walls(costs["alone"]))])
    print_row("A lock and unlock, untraced / floor", walls(costs["alone"]))


if __name__ == "__main__":
    main()
