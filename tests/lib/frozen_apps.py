"""Runs the scenes of tests/support/recorder/freezes.c until they have frozen."""

import os
import signal
import time

from harness import ITT_TRACE, TEST_PROGRAMS, TIMEOUT_S, started, table, wait_for

SECOND = 1_000_000_000


def program(work, *arguments):
    return [TEST_PROGRAMS / f"freezes-{work}", *arguments]


def recording(*options):
    return [ITT_TRACE, "record", *options, "--"]


def shows_all():
    """Whether the freeze is in the file, and `record` has also looked at the threads."""
    return any(row["stack"] and row["state"] for row in table("freeze"))


def freeze(command, until=shows_all, ending=signal.SIGINT, env=None):
    """Signals the whole group, as Ctrl-C does. Returns what was written to stderr."""
    began_ns = time.monotonic_ns()
    with started(*command, env=env) as process:
        assert "stopping\n" in iter(process.stdout.readline, "")
        time.sleep(1)
        wait_for(until)
        os.killpg(process.pid, ending)
        errors = process.communicate(timeout=TIMEOUT_S)[1]
    (last,) = (frame for frame in table("frames") if not frame["finished"])
    assert SECOND <= last["duration_ns"]
    assert last["start_ns"] + last["duration_ns"] <= time.monotonic_ns()
    assert began_ns < last["start_ns"]
    return errors
