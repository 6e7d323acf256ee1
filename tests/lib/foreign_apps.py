"""Runs other people's programs under `record`, with Vulkan validation and Mesa's GL checks on."""

import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from harness import BUILD, ITT_TRACE, TIMEOUT_S, record, run, started, summary, table, wait_for

EVERY_CALL = ["--detail", "calls"]
both_levels = pytest.mark.parametrize("options", [[], EVERY_CALL], ids=["passes", "calls"])
needs_32bit = pytest.mark.skipif(not (BUILD / "lib32").exists(),
                                 reason="needs -DITT_TRACE_32BIT=ON")
WATCHED = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "MESA_DEBUG": "1"}

GLMARK2_FRAMES = 100
GLMARK2_SCENE = ["-s", "320x240", "-b", f"build:nframes={GLMARK2_FRAMES}"]
VIDEO = "testsrc2=size=320x240:rate=30"
MPV = ["mpv", "--no-config", "--ao=null", "--vo=gpu", "--gpu-sw=yes", "--untimed", "--frames=60",
       "--osc=no", "--ytdl=no", f"av://lavfi:{VIDEO}"]

VALIDATION = re.compile(r"Validation (?:Error|Warning|Performance Warning): \[ (\S+) \](.*)")
OTHER_COMPLAINT = re.compile(r"Mesa: .*error.*|ld\.so: .*|itt-trace: warning.*")


def complaints(output):
    """The kinds of complaint from validation, Mesa, the dynamic loader and the tracer."""
    return {" ".join([rule, *re.findall(r"VK_OBJECT_TYPE_\w+", text)])
            for rule, text in VALIDATION.findall(output)} | set(OTHER_COMPLAINT.findall(output))


def trace_beside_plain_run(*command, options=(), env=None):
    """Runs a program untraced and then traced, and gives both results. The tracer must add no
    complaint, and lose nothing."""
    env = WATCHED | (env or {})
    plain = run(*command, env=env)
    traced = record(*command, options=options, env=env)
    assert complaints(traced.stdout + traced.stderr) <= complaints(plain.stdout + plain.stderr)
    row = summary()
    assert (row["lost_events"], row["complete"]) == (0, True)
    return plain, traced


def trace_until(frames, *command, options=()):
    """Ends a program after that many frames. It must raise no complaint by itself."""
    def enough():
        assert recorder.poll() is None, Path("output").read_text()
        result = run(ITT_TRACE, "report", "capture.bin", "--table", "frames", "--format", "csv",
                     status=None)
        return len(result.stdout.splitlines()) > frames

    # Output is buffered by line, or the signal would lose what validation has printed.
    with open("output", "w") as output, started(
            ITT_TRACE, "record", *options, "stdbuf", "-oL", *command, env=WATCHED, stdout=output,
            stderr=output) as recorder:
        wait_for(enough)
        os.kill(recorder.pid, signal.SIGTERM)
        recorder.wait(TIMEOUT_S)
    assert complaints(Path("output").read_text()) == set()
    assert summary()["lost_events"] == 0


def frames_by_source():
    """How many frames each series has, as sorted pairs of source and count."""
    counts = Counter((row["source"], row["pid"], row["series"]) for row in table("frames"))
    return sorted((source, count) for (source, _, _), count in counts.items())


def draws_by_frame(source):
    return [row["draws"] for row in table("frames") if row["source"] == source]
