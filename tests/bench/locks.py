"""One program alone, under `itt-trace record` and under `itt-trace causal`, in turns."""

import os
import time

from harness import ITT_TRACE, TEST_PROGRAMS
from results import print_row, ratios
from rounds import program, take_turns, walls

ROUNDS = 21
LOCKS = 500_000
HAND_OVERS = 1000
SHARE_PERIOD_S = 0.1
LOCKER = TEST_PROGRAMS / "bench-locks"


def compare_locks(alone, recorded):
    costs = take_turns(ROUNDS, {"alone": lambda: alone.mean("lock", LOCKS),
                                "recorded": lambda: recorded.mean("lock", LOCKS)})
    return ratios(walls(costs["recorded"]), walls(costs["alone"]))


def hand_over(subject):
    """The pause keeps the threads within their share, so that every wake is recorded."""
    time.sleep(SHARE_PERIOD_S / 2)
    return subject.mean("hand-over", HAND_OVERS)


def measure_record(alone, recorded):
    print_row("A free lock and unlock, recorded / untraced, one thread",
              compare_locks(alone, recorded), at_most=1.3)

    # On one core a hand-over is fastest, and does not vary with where the threads happen to run.
    costs = take_turns(ROUNDS, {"alone": lambda: hand_over(alone),
                                "recorded": lambda: hand_over(recorded)})
    # libc uses atomic instructions only once a process has had a second thread.
    print_row("The same in a process with threads", compare_locks(alone, recorded), at_most=1.3)
    print_row("A hand-over by a condition, recorded / untraced",
              ratios(walls(costs["recorded"]), walls(costs["alone"])))


def measure_causal(alone, accounted):
    costs = take_turns(ROUNDS, {"alone": lambda: alone.in_floors("lock", LOCKS),
                                "accounted": lambda: accounted.in_floors("lock", LOCKS)})
    print_row("Experiments add to a lock and unlock / floor",
              [ours - plain for ours, plain in zip(walls(costs["accounted"]),
                                                   walls(costs["alone"]))])
    print_row("A lock and unlock, untraced / floor", walls(costs["alone"]))


def main():
    pinned = ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), LOCKER]
    with program(*pinned) as alone, program(ITT_TRACE, "record", "--", *pinned) as recorded:
        measure_record(alone, recorded)
    with program(LOCKER) as alone, program(ITT_TRACE, "causal", "--", LOCKER) as accounted:
        measure_causal(alone, accounted)


if __name__ == "__main__":
    main()
