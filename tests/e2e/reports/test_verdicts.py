"""Verdicts and causes for what the demo's flags plant, on a driver whose work takes a stated time.

The planted times are far longer than any wait for a core, and only most frames need agree.
"""

import os
from collections import Counter

import pytest

from harness import DEMO, ITT_TRACE, record, run, started, table
from simulated_game import Game
from vulkan_apps import driver
from written_capture import with_main_thread

DRAWS_PER_FRAME = 8
HITCH_FRAME = 6
MS = 1_000_000
PARTS = ("cpu_busy_ns", "gpu_wait_ns", "present_wait_ns", "lock_wait_ns", "asleep_ns")


def trace_demo(*flags, env, frames=10, options=()):
    return record(DEMO, "--frames", frames, "--size", "32x32", *flags, env=env, options=options)


def overview():
    return run(ITT_TRACE, "report", "capture.bin").stdout


def assert_verdict(result, bound, title):
    frames = table("frames")[1:]
    assert Counter(row["bound"] for row in frames)[bound] > len(frames) / 2, frames
    assert all(sum(row[part] for part in PARTS) == row["duration_ns"] for row in frames)
    (verdict,) = table("verdicts")
    assert (verdict["bound"], verdict["software"]) == (bound, False)
    assert overview().startswith(f"{title} at ")
    assert f"itt-trace: {title} at " in result.stderr


@pytest.mark.parametrize("flags, gpu_ms, bound, title, largest", [
    (["--cpu-load", 150], 8, "cpu", "CPU-bound", "Busy work"),
    ([], 120, "gpu", "GPU-bound", "Lighting pass"),
    (["--cpu-load", 100, "--take-turns"], 120, "sync", "Sync-bound", "Lighting pass"),
    (["--sleep", 120], 8, "idle", "Mostly idle", "Frame limiter"),
], ids=["cpu", "gpu", "sync", "idle"])
def test_offscreen_verdict(flags, gpu_ms, bound, title, largest):
    result = trace_demo("--offscreen", *flags, env=driver(draw_us=1000 * gpu_ms // DRAWS_PER_FRAME))
    assert_verdict(result, bound, title)
    assert f'is "{largest}"' in overview()
    assert {round(row["gpu_busy_ns"] / MS) for row in table("frames")} == {gpu_ms}


def test_vsync_is_present_bound(display):
    result = trace_demo(frames=14, env=driver(draw_us=1000, refresh_hz=8))
    assert_verdict(result, "present", "Present-bound")


@pytest.mark.parametrize("options", [[], ["--sample"]], ids=["plain", "sampled"])
def test_offscreen_waiting_for_a_core_is_not_sleep(options):
    core = min(os.sched_getaffinity(0))
    with started("taskset", "-c", core, "sh", "-c", "while :; do :; done"):
        result = record("taskset", "-c", core, DEMO, "--offscreen", "--frames", 6, "--size", "8x8",
                        "--cpu-load", 150, env=driver(draw_us=100), options=options)
    assert_verdict(result, "cpu", "CPU-bound")
    frames = table("frames")
    assert sum(row["preempted_ns"] for row in frames) > sum(
        row["duration_ns"] for row in frames) / 4
    assert "wait for a free core" in overview()


@pytest.mark.parametrize("kind, cause, cause_kind, path, meanwhile", [
    ("task", "Load level on main thread", "task", "Update", None),
    ("pipeline", "vkCreateGraphicsPipelines", "compile", "Update > Load materials", None),
    ("pass", "Mist pass", "pass", "Drawing commands > Post-processing > Mist", None),
    ("lock", "Asset cache", "wait", "Update > Look up asset", "Evict assets"),
], ids=["task", "pipeline", "pass", "lock"])
def test_offscreen_planted_hitch_is_named(kind, cause, cause_kind, path, meanwhile):
    # The test driver compiles nothing, so pipelines are left to the machine's own.
    result = trace_demo("--offscreen", "--hitch", HITCH_FRAME, "--hitch-kind", kind, frames=20,
                        env=None if kind == "pipeline" else driver(draw_us=4000),
                        options=["--sync"])
    # The frame that waits for a pass is up to two after the one that submitted it.
    latest = HITCH_FRAME + (2 if kind == "pass" else 0)
    hitch = max((row for row in table("hitches") if HITCH_FRAME <= row["index"] <= latest),
                key=lambda row: row["duration_ns"])
    assert (hitch["cause"], hitch["cause_kind"]) == (cause, cause_kind)
    assert (hitch["path"], hitch["meanwhile"]) == (f"{path} > {cause}", meanwhile)
    assert hitch["cause_ns"] > 150 * MS
    if kind == "pipeline":
        compiled = table("pipelines", "--frames", HITCH_FRAME)
        assert hitch["object"] in [row["name"] for row in compiled]
    assert f"{cause} +" in overview()
    assert "hitch" in result.stderr


def test_offscreen_software_renderer_is_labelled():
    result = trace_demo("--offscreen", frames=3, env=None)
    software = "llvmpipe" in result.stdout or "SwiftShader" in result.stdout
    assert table("verdicts")[0]["software"] == software
    assert ("on a software renderer" in overview().splitlines()[0]) == software
    assert ("on a software renderer" in result.stderr) == software


def write_frames_with_gaps(frame_ms, gaps_ms):
    capture = with_main_thread()
    now = 0
    for gap in gaps_ms:
        capture.span(now, now + frame_ms, "update")
        capture.frame(now, now + frame_ms)
        now += frame_ms
        if gap:
            capture.span(now, now + gap, "save")
        now += gap
    capture.write()


def test_time_between_frames_takes_the_headline_when_it_is_most_of_the_run():
    write_frames_with_gaps(3, [8] * 29 + [0])  # 232 ms of 322.
    text = overview()
    assert text.startswith("Mostly between frames at 93.2 fps (72% of the time).")
    assert "Look between" in text and "Long gaps" not in text

    write_frames_with_gaps(8, [3] * 29 + [0])  # 87 ms of 327.
    text = overview()
    assert "Mostly between" not in text and "27% of the time lies between" in text


def test_a_long_gap_between_frames_is_named_but_is_no_hitch():
    write_frames_with_gaps(16, [0] * 10 + [12] + [0] * 10 + [200] + [0] * 10)
    text = overview()
    assert "Long gaps between frames: 1\n  before frame 22: 200 ms" in text
    assert "save +200 ms" in text and table("hitches") == []
    assert "Long gaps" not in run(ITT_TRACE, "report", "capture.bin", "--frames", "22-").stdout


def test_names_in_the_sentences_cannot_drive_the_terminal():
    capture = with_main_thread()
    for begin, end in (0, 10), (10, 20), (20, 90):
        capture.begin(begin, "outer\x1b[2J")
        capture.span(begin, end, "inner\x07\n")
        capture.end(end)
        capture.frame(begin, end)
    capture.write()
    assert r"inner\x07\x0a +60.0 ms, in outer\x1b[2J" in overview()
    assert table("hitches")[0]["path"] == "outer\x1b[2J > inner\x07\n"


def test_a_long_path_keeps_the_spans_nearest_the_cause():
    def frame(game, index):
        with game.inside("Update the whole world"), game.inside("Visit every node of the scene"):
            with game.inside("Visit one child"):
                game.task("Load", 60 if index == 20 else 5)

    Game().play(frame, 40).write()
    assert "in … > Visit every node of the scene > Visit one child\n" in overview()
