"""The time and the peak memory of `itt-trace report`, beside `uftrace report`. Both read a
recording of the same program's calls. Run it in an empty folder."""

import os
import subprocess
import time
from collections import defaultdict

from harness import ITT_TRACE, TEST_PROGRAMS, calls, record, run
from results import print_row, ratios

ROUNDS = 5
SMALL, LARGE = 5_000_000, 50_000_000


def measure(command, count):
    """Nanoseconds on the clock, nanoseconds of CPU and bytes, each for one call."""
    begin_ns = time.monotonic_ns()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return ((time.monotonic_ns() - begin_ns) / count,
            (usage.ru_utime + usage.ru_stime) * 1e9 / count, usage.ru_maxrss * 1024 / count)


def main():
    for count in (SMALL, LARGE):
        record(TEST_PROGRAMS / "bench-calls", count, options=["-o", f"{count}.bin"])
        assert sum(calls("tasks", f"{count}.bin").values()) == count
    # uftrace keeps no call in memory, so its time for one does not depend on their number.
    run("uftrace", "record", "--no-libcall", "--no-event", "-d", "peer",
        TEST_PROGRAMS / "bench-calls-instrumented", SMALL)
    os.sync()

    # A virtual machine may hand free memory back to its host, and a run then pays to get it again.
    # So the large capture is read twice running.
    subjects = {"peer": (["uftrace", "report", "-d", "peer"], SMALL),
                "first": ([ITT_TRACE, "report", f"{LARGE}.bin"], LARGE),
                "large": ([ITT_TRACE, "report", f"{LARGE}.bin"], LARGE),
                "small": ([ITT_TRACE, "report", f"{SMALL}.bin"], SMALL)}
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, subject in subjects.items():
            rounds[name].append(measure(*subject))
    wall, cpu, memory = ({name: [each[i] for each in rounds[name]] for name in subjects}
                         for i in range(3))

    print_row("uftrace, a call", wall["peer"], "ns", digits=0)
    print_row("itt-trace, a task of 50 million", wall["large"], "ns", digits=1)
    print_row("  as fast as uftrace", ratios(wall["peer"], wall["large"]), at_least=5)
    print_row("  the same, in the first of two runs", ratios(wall["peer"], wall["first"]),
              at_least=5)
    print_row("  the same, by CPU time", ratios(cpu["peer"], cpu["large"]))
    print_row("  peak memory", memory["large"], "bytes", digits=1)
    print_row("Time a task, 50 million against 5", ratios(wall["large"], wall["small"]),
              at_most=1.1)
    print_row("Memory a task, 50 million against 5", ratios(memory["large"], memory["small"]),
              at_most=1.1)


if __name__ == "__main__":
    main()
