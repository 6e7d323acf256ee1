"""The time, the memory and the output of each export, against loading alone, at two sizes. Run it
in an empty folder."""

import os
from collections import defaultdict

from harness import ITT_TRACE, TEST_PROGRAMS, record
from report import measure
from results import print_row, ratios

ROUNDS = 5
SMALL, LARGE = 1_000_000, 10_000_000
FORMATS = ["perfetto", "chrome", "folded"]


def main():
    for count in (SMALL, LARGE):
        record(TEST_PROGRAMS / "bench-calls", count, options=["-o", f"{count}.bin"])
    os.sync()

    commands = {"load": ["report", "--table", "summary"]}
    commands |= {name: ["export", "--format", name, "-o", "-"] for name in FORMATS}
    wall, memory = defaultdict(list), defaultdict(list)
    for _ in range(ROUNDS):
        for count in (SMALL, LARGE):
            for name, words in commands.items():
                wall_ns, _, peak = measure([ITT_TRACE, *words, f"{count}.bin"], count)
                wall[name, count].append(wall_ns)
                memory[name, count].append(peak)

    for name in FORMATS:
        measure([ITT_TRACE, "export", f"{SMALL}.bin", "--format", name, "-o", name], SMALL)
        print_row(f"{name}, a task of 10 million", wall[name, LARGE], "ns", digits=0)
        print_row("  against loading", ratios(wall[name, LARGE], wall["load", LARGE]))
        print_row("  against 1 million", ratios(wall[name, LARGE], wall[name, SMALL]), at_most=1.1)
        print_row("  memory against loading", ratios(memory[name, LARGE], memory["load", LARGE]))
        print_row("  output for a task", [os.path.getsize(name) / SMALL], "bytes", digits=1)


if __name__ == "__main__":
    main()
