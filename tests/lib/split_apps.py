"""Programs that spend 75% of their time in three_parts and 25% in one_part, both under update."""

import re
from collections import Counter

from pytest import approx

from cpu_apps import NOBODY
from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, run, table

SOURCES = SOURCE / "tests/support/symbols"
SPLIT = TEST_PROGRAMS / "symbols-split"
PLAIN_AND_DENSE = [(), ("--sample",)]


def record_as_user(tree, *command, options=(), **more):
    return run(tree / "bin/itt-trace", "record", *options, "--", *command, **NOBODY, **more)


def last_word(name):
    return re.findall(r"\w+", name)[-1]


def share_of_three_parts(totals):
    return totals["three_parts"] / (totals["three_parts"] + totals["one_part"])


def assert_split(module, capture="capture.bin"):
    """Returns the two functions' rows of `hotspots`, and the share that the first has."""
    rows = {last_word(row["name"]): row for row in table("hotspots", capture=capture)
            if row["module"] == module and not row["name"].endswith("}")}
    under_update = Counter()
    for row in table("samples-top-down", capture=capture):
        path = [last_word(name) for name in row["path"].split(";")]
        if path[-2:-1] == ["update"]:
            under_update[path[-1]] += row["total_ns"]
    totals = {name: rows[name]["total_ns"] for name in ("three_parts", "one_part")}
    assert share_of_three_parts(totals) == approx(0.75, abs=0.15)
    assert sum(under_update[name] for name in totals) > 0.8 * sum(totals.values())
    return rows["three_parts"], rows["one_part"], share_of_three_parts(totals)


def report(*options, capture="capture.bin"):
    return run(ITT_TRACE, "report", capture, *options)


def names_in(module, capture="capture.bin"):
    return {row["name"] for row in table("hotspots", capture=capture) if row["module"] == module}


def build_for_windows(*link_options, debug="-gcodeview", defines=()):
    """Makes game.exe, which imports nothing."""
    run("clang", "--target=x86_64-pc-windows-msvc", "-O2", "-g", debug, *defines, "-c",
        SOURCES / "split.c", "-o", "game.obj")
    run("lld-link", "/entry:main", "/subsystem:console", *link_options, "game.obj", "/out:game.exe")
