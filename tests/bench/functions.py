"""One program under `itt-trace record --functions` and under `uftrace record`, in turns."""

from pathlib import Path

from harness import ITT_TRACE, TEST_PROGRAMS, calls
from results import print_row, ratios
from rounds import program, take_turns, walls

ROUNDS = 21
CALLS = 1_000_000
CALLER = TEST_PROGRAMS / "bench-functions"


def main():
    with (program(ITT_TRACE, "record", "--functions", "--", CALLER) as ours,
          program("uftrace", "record", "--no-libcall", "--no-event", CALLER) as uftrace):
        costs = take_turns(ROUNDS, {"ours": lambda: ours.in_floors("call", CALLS),
                                    "uftrace": lambda: uftrace.in_floors("call", CALLS)})
    total = (1 + ROUNDS) * CALLS
    assert calls("functions") == {"traced": total}

    print_row("Call, on the thread / uftrace",
              ratios(walls(costs["ours"]), walls(costs["uftrace"])), at_most=0.4)
    print_row("Call, in the file", [Path("capture.bin").stat().st_size / total], "bytes",
              at_most=12)
    print_row("Call, on the thread / floor", walls(costs["ours"]))
    print_row("uftrace, on the thread / floor", walls(costs["uftrace"]))
    print_row("uftrace, in its files",
              [sum(file.stat().st_size for file in Path("uftrace.data").iterdir()) / total],
              "bytes")


if __name__ == "__main__":
    main()
