"""What the tests of --functions and --sample share."""

import os
import shutil
from pathlib import Path

from harness import BUILD, SOURCE, TEST_LIBRARIES, TEST_PROGRAMS, run, table

CALLS = TEST_PROGRAMS / "cpu-calls"
CRAMPED = TEST_PROGRAMS / "cpu-cramped"
SPINNER = TEST_PROGRAMS / "cpu-spinner"

NOBODY = dict(user=65534, group=65534, extra_groups=[]) if os.geteuid() == 0 else {}


def copy_plugins(kind):
    for which in "first", "second":
        shutil.copy(TEST_LIBRARIES / f"libcpu_{kind}_{which}.so", f"{which}.so")


def build_32bit(source, *flags):
    run("gcc", "-m32", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/itt/api/include", *flags,
        SOURCE / "tests/support/cpu" / source, BUILD / "lib32/libitt_trace_notify.a", "-o", "app")
    return "./app"


def address_of(function, program):
    symbols = (line.split() for line in run("nm", "--defined-only", program).stdout.splitlines())
    return next(hex(int(address, 16)) for address, _, name in symbols if name == function)


def by_name(name, *options):
    return {row["name"]: row for row in table(name, *options)}


def paths(name, column, *options):
    return {row["path"]: row[column] for row in table(name, *options)}


def source_line(row):
    return Path(row["file"]).read_text().splitlines()[row["line"] - 1]
