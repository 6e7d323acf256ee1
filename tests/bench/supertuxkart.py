"""Records a race under both itt-trace and perf, and asks perf about each of the worst frames."""

import re
from collections import Counter, namedtuple

from corpus import ON_A_DISPLAY, PERF_RECORD, bare, open_stage
from corpus_truths import FREE_DRAWING
from harness import run, table
from results import print_row

GAME = "/usr/games/supertuxkart"
RACE = ["--windowed", "--screensize=320x240", "--no-sound", "--no-start-screen", "--numkarts=4",
        "--track=lighthouse", "--disable-texture-compression", "--profile-time=2"]
NO_NETWORK = ["unshare", "--map-current-user", "--net"]
PERIOD_NS = 1_000_000
WORST = 3
ROOTS = {"main", "start_thread"}
# Both tools sample, so their times may differ by this much and still agree.
ENOUGH = 2 / 3

# `own` is the innermost function of the game itself that has a name.
Sample = namedtuple("Sample", "thread functions own")


def read_samples(data, begin_ns, end_ns):
    text = run("perf", "script", "-i", data, "--no-inline", "-F", "comm,ip,sym,dso", "--time",
               f"{begin_ns / 1e9:.6f},{end_ns / 1e9:.6f}").stdout
    for block in text.strip().split("\n\n"):
        frames = re.findall(r"^\s+[0-9a-f]+ (.*) \((.*)\)$", block, re.M)
        own = (bare(name) for name, module in frames if module == GAME and name != "[unknown]")
        yield Sample(block.partition("\n")[0].strip(), {bare(name) for name, _ in frames},
                     next(own, None))


def agrees(hitch, samples):
    """For work, perf must see the cause for about as long, and no other function for much longer.
    For a wait, it must see the thread off its core."""
    cause = bare(hitch["cause"])
    samples = [sample for sample in samples if sample.thread == hitch["track"]]
    others = Counter(sample.own for sample in samples if sample.own and
                     cause not in sample.functions)
    if hitch["cause_kind"] in ("function", "call", "compile"):
        # perf loses the outer callers in up to a third of its samples, so the rest stand for all.
        whole = [sample for sample in samples if sample.functions & ROOTS]
        share = sum(cause in sample.functions for sample in whole) / max(len(whole), 1)
        seen_ns = PERIOD_NS * len(samples) * share
    else:
        seen_ns = hitch["duration_ns"] - PERIOD_NS * len(samples)
    other, count = max(others.items(), key=lambda item: item[1], default=("nothing", 0))
    other_ns = count * PERIOD_NS

    print(f"  Frame {hitch['index']}, {hitch['duration_ns'] / 1e6:.0f} ms: {cause}"
          f" +{hitch['cause_ns'] / 1e6:.0f} ms on {hitch['track']}\n"
          f"    perf: {seen_ns / 1e6:.0f} ms; outside it, {other} for {other_ns / 1e6:.0f} ms")
    return cause != "main" and seen_ns >= ENOUGH * max(hitch["cause_ns"], other_ns)


def check(capture, data):
    frames = {(row["series"], row["index"]): row for row in table("frames", capture=capture)}
    hitches = sorted(table("hitches", capture=capture), key=lambda row: -row["duration_ns"])
    agreed = 0
    for hitch in hitches[:WORST]:
        begin_ns = frames[hitch["series"], hitch["index"]]["start_ns"]
        agreed += agrees(hitch, read_samples(data, begin_ns, begin_ns + hitch["duration_ns"]))
    print_row("Worst frames whose cause perf agrees with", [agreed], "", at_least=WORST, digits=0)


if __name__ == "__main__":
    with open_stage() as stage:
        # As root, perf also sees the time in the kernel, which is much of a loading screen.
        # Its usual 8 KiB of stack would lose the outer callers.
        stage.run(*PERF_RECORD, "--call-graph", "dwarf,32768", "-e", "cpu-clock", "-c", PERIOD_NS,
                  "-k", "CLOCK_MONOTONIC", "--", *NO_NETWORK, *ON_A_DISPLAY, *stage.recorder(),
                  GAME, *RACE, env=FREE_DRAWING, user={})
        check(stage.capture, stage.folder / "perf.data")
