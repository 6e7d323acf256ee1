"""What the end-to-end tests share: where the build is, and how a user runs and reads things."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ITT_TRACE_BUILD", SOURCE / "build")).resolve()
ITT_TRACE = BUILD / "bin/itt-trace"
VIEWER = BUILD / "bin/itt-gpuview"
DEMO = BUILD / "bin/itt-trace-demo"
RUNTIME = BUILD / "lib/libitt_trace.so"
MANIFESTS = BUILD / "share/vulkan/explicit_layer.d"
TEST_PROGRAMS = BUILD / "tests/bin"
TEST_LIBRARIES = BUILD / "tests/lib"
SCENARIOS = TEST_PROGRAMS / "itt-scenarios"
SANITIZE = "".join(
    re.findall(r"^ITT_TRACE_SANITIZE:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
CURRENT_STACK = os.environ.get("TEST_CURRENT_STACK")  # Under scripts/test-current: its packages.

LAYER = {"VK_ADD_LAYER_PATH": str(MANIFESTS), "VK_INSTANCE_LAYERS": "VK_LAYER_itt_trace"}
COLLECTOR = {"INTEL_LIBITTNOTIFY64": str(RUNTIME)}

# This is only so that a hang fails instead of blocking the run.
TIMEOUT_S = 120


def deselect(config, items, reasons):
    """For pytest's collection. Each reason has parts of the names of the tests to leave out."""
    words = [word for each in reasons.values() for word in each]
    left_out = [item for item in items if any(word in item.name for word in words)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def environment(env=None):
    return {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}


def run(*command, env=None, status=0, **options):
    """Runs a command in the test's own folder. A status of None accepts any."""
    result = subprocess.run(
        [str(word) for word in command], env=environment(env), capture_output=True, text=True,
        errors="replace", timeout=TIMEOUT_S, **options)
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


@contextmanager
def started(*command, env=None, **options):
    """A command running in a process group of its own, which ends with the block."""
    if not options.get("start_new_session"):
        options.setdefault("process_group", 0)
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen([str(word) for word in command], env=environment(env), text=True,
                          **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def wait_for(probe):
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def record(*command, options=(), **run_options):
    return run(ITT_TRACE, "record", *options, "--", *command, **run_options)


def table(name, *options, capture="capture.bin"):
    return json.loads(
        run(ITT_TRACE, "report", capture, "--table", name, "--format", "json", *options).stdout)


def summary(capture="capture.bin"):
    (row,) = table("summary", capture=capture)
    return row


def recorders(capture="capture.bin"):
    """How many have joined, by the file's header. Reports would merge two of one process."""
    with open(capture, "rb") as file:
        return int.from_bytes(file.read(100)[96:], "little")


def calls(name, capture="capture.bin", **where):
    """The `calls` column by name, of the rows whose other columns equal `where`."""
    return {row["name"]: row["calls"] for row in table(name, capture=capture)
            if all(row[column] == value for column, value in where.items())}
