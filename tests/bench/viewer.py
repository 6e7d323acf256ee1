"""The viewer with large captures, which bench-write makes: the peak memory of a real window, and
the time of a redraw against that with 1 million events. Run it in an empty folder, with a display.
Arguments, if any, name the kinds of capture."""

import os
import re
import sys
import time
from collections import defaultdict
from pathlib import Path

from harness import TEST_PROGRAMS, run, wait_for
from results import print_row, ratios
from viewer_driver import Window

SMALL, LARGE = 1_000_000, 100_000_000
# The last three take up to 36 bytes an event in the file. They are smaller, and their memory is
# scaled up, but for that of an empty window.
EVENTS = {"tasks": LARGE, "functions": LARGE, "frames": 17_000_000,
          "markers": 25_000_000, "counters": 25_000_000}


def write(kind, events, path):
    Path(path).unlink(missing_ok=True)
    run(TEST_PROGRAMS / "bench-write", kind, events, path)


def peak_bytes():
    """Measures a window that has shown all of capture.bin, and has opened its tables."""
    window = Window("--size", "1920x1080")
    folder = Path(f"/proc/{window.process.pid}")

    def is_idle():
        before = (folder / "stat").read_text().split()[13:15]
        time.sleep(0.5)
        return (folder / "stat").read_text().split()[13:15] == before

    try:
        window.do("key", "f", "t")
        wait_for(is_idle)
        return 1024 * int(re.search(r"VmHWM:\s+(\d+)", (folder / "status").read_text()).group(1))
    finally:
        window.process.kill()
        window.process.wait()


def print_redraws():
    times = defaultdict(list)
    for line in run(TEST_PROGRAMS / "bench-redraw", "small.bin", "capture.bin").stdout.splitlines():
        zoom, *both_ms = line.split(",")
        times[zoom].append([float(ms) for ms in both_ms])
    for zoom, rounds in times.items():
        small_ms, large_ms = zip(*rounds)
        print_row(f"A redraw of {zoom}, against 1 million events", ratios(large_ms, small_ms),
                  at_most=2)
        print_row("  in all", large_ms, "ms", at_most=16.7, digits=1)


def main():
    write("tasks", 10_000, "capture.bin")
    empty_bytes = peak_bytes()
    print_row("Peak memory with next to no events", [empty_bytes / 2**20], "MiB", digits=0)

    for kind in sys.argv[1:] or EVENTS:
        events = EVENTS[kind]
        print(f"{events // SMALL} million events of {kind}", flush=True)
        write(kind, SMALL, "small.bin")
        write(kind, events, "capture.bin")
        os.sync()
        scaled = empty_bytes + (peak_bytes() - empty_bytes) * LARGE / events
        print_row("Peak memory an event, at 100 million", [scaled / LARGE], "bytes", at_most=16,
                  digits=1)
        print_redraws()


if __name__ == "__main__":
    main()
