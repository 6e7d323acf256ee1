"""Programs that stop making frames. tests/support/recorder/freezes.c has the scenes."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from frozen_apps import SECOND, freeze, program, recording
from harness import COLLECTOR, ITT_TRACE, record, run, started, summary, table, wait_for
from viewer_driver import HITCH, count, export
from vulkan_apps import WINDOWED

FRAMES = 30


def is_frozen():
    return bool(table("freeze"))


def overview(*options):
    return " ".join(run(ITT_TRACE, "report", "capture.bin", *options).stdout.split())


def reason():
    return re.match(r"Frozen: frame \d+ never ended, and had run for [\d.]+ s; (.*?)\. ",
                    overview())[1]


def threads():
    return {row["track"]: row for row in reversed(table("freeze"))}


def unfinished_hitch():
    (hitch,) = (hitch for hitch in table("hitches") if not hitch["finished"])
    return hitch


@pytest.fixture
def in_a_task():
    return freeze(recording() + program("itt", "task"))


def test_the_frame_that_never_ended_is_the_headline_and_counts_in_no_figure(in_a_task):
    assert f"Frozen: frame {FRAMES} never ended" in in_a_task
    assert reason().endswith("in load level") and "No hitches" not in overview()
    frames = table("frames")
    assert [frame["finished"] for frame in frames] == [True] * FRAMES + [False]
    hitch = unfinished_hitch()
    assert (hitch["index"], hitch["path"]) == (FRAMES, "update > load level")
    assert hitch["duration_ns"] == frames[-1]["duration_ns"]
    assert summary()["duration_ns"] > SECOND
    assert list(threads()) == ["freezes-itt"]

    (verdict,) = table("verdicts")
    assert verdict["frames"] == FRAMES
    assert verdict["max_ns"] == max(frame["duration_ns"] for frame in frames[:-1])
    assert "Frozen" not in overview("--frames", f"0-{FRAMES - 1}")
    assert overview("--frames", FRAMES).startswith("Frozen")
    run(ITT_TRACE, "export", "capture.bin", "-o", "out.json")
    assert Path("out.json").read_text().count("the program froze") == 1
    assert "froze" in run(ITT_TRACE, "compare", "capture.bin", "capture.bin").stderr


def test_the_viewer_opens_on_the_freeze(in_a_task, open_window):
    assert count(export(), HITCH)
    window = open_window()
    assert window.part("Verdict").startswith(f"Frozen: frame {FRAMES} never ended")
    left_ms, right_ms = window.range_ms()
    assert right_ms - left_ms >= 1000
    window.do("key", "h")
    wait_for(lambda: "never ended; freezes-itt was blocked" in window.title())


@pytest.mark.parametrize("work", ["itt", "gl"])
def test_a_deadlock_has_its_cycle_named(work):
    freeze(recording() + program(work, "deadlock"))
    own = f"freezes-{work}"
    assert reason() == f"a deadlock of {own}, Loader and Audio"
    assert {name: (row["object"], row["holder"], row["function"])
            for name, row in threads().items() if row["deadlocked"]} == {
        own: ("textures", "Loader", "draw_world"),
        "Loader": ("sounds", "Audio", "load_texture"),
        "Audio": ("world", own, "mix_sounds")}
    assert threads()["Idler"]["function"] == "await_job"
    hitch = unfinished_hitch()
    assert (hitch["cause"], hitch["track"], hitch["object"]) == (
        "load_texture", "Loader", "textures")


def test_a_deadlock_of_other_threads_is_found_though_record_is_killed():
    freeze(recording() + program("itt", "deadlock-elsewhere"), ending=signal.SIGKILL)
    # The frame's thread is not in the cycle, so any of the three may come first.
    assert reason().removeprefix("a deadlock of ") in (
        "Loader, Audio and Render", "Audio, Render and Loader", "Render, Loader and Audio")
    assert unfinished_hitch()["inferred"]


@pytest.mark.parametrize("scene, thread", [("loop", "freezes-itt"), ("join", "Planner")])
def test_an_endless_loop_has_its_function_named(scene, thread):
    freeze(recording() + program("itt", scene),
           until=lambda: threads().get(thread, {}).get("function"))
    assert reason().endswith(f"{thread} was running in find_path")
    hitch = unfinished_hitch()
    assert (hitch["cause"], hitch["track"], hitch["inferred"]) == ("find_path", thread, False)


@pytest.mark.parametrize("work, call", [("vulkan", "vkWaitForFences"), ("gl", "glFinish")])
def test_a_gpu_hang_shows_the_work_in_flight(work, call):
    freeze(recording() + program(work, "gpu"), until=is_frozen)
    assert reason() == f"a GPU hang: freezes-{work} waited for the GPU in {call}"
    assert "In flight on" in overview()
    (queue,) = (row for row in table("freeze") if row["state"] == "pending")
    assert queue["waited_ns"] > SECOND / 2
    # Nothing has waited for the work of GL's last whole frame.
    assert queue["submissions"] == 1 or (work, queue["submissions"]) == ("gl", 2)


def test_a_swapchain_that_is_no_longer_presented(display):
    freeze(recording() + [WINDOWED, "frozen"], until=is_frozen)
    assert overview().startswith("Frozen: frame 5 never ended")
    assert unfinished_hitch()["series"] == "swapchain 1"


@pytest.mark.parametrize("launcher, env", [(recording("--causes", "off"), None), ([], COLLECTOR)],
                         ids=["causes off", "collector alone"])
def test_with_no_watcher_the_tasks_still_tell_where(launcher, env):
    freeze(launcher + program("itt", "task"), until=is_frozen, ending=signal.SIGKILL, env=env)
    assert reason() == "freezes-itt was in load level"


@pytest.mark.parametrize("launcher, env", [(recording(), None), ([], COLLECTOR)],
                         ids=["record", "collector alone"])
def test_an_exit_from_the_handler_of_ctrl_c_does_not_hide_it(launcher, env):
    freeze(launcher + program("itt", "handler"), until=is_frozen, env=env)
    assert unfinished_hitch()["cause"] == "load level"


def test_a_first_frame_that_never_ends():
    freeze(recording() + program("itt", "task", 0), until=is_frozen)
    assert overview().startswith("Frozen: frame 0 never ended")
    assert unfinished_hitch()["typical_ns"] is None
    export()


def has_wrapped():
    return is_frozen() and "wrapped" in run(ITT_TRACE, "report", "capture.bin").stderr


def test_on_hitch_keeps_the_frames_before_a_loop_that_goes_round_the_ring():
    errors = freeze(recording("--on-hitch", "100ms", "--ring", "4M")
                    + program("itt", "loop-of-tasks"), until=has_wrapped)
    assert "no frame took over" not in errors
    assert len(table("frames")) == FRAMES + 1
    assert unfinished_hitch()["path"].startswith("solve")


@pytest.mark.parametrize("work", ["itt", "gl"])
def test_a_ring_that_has_lost_every_edge_still_shows_it(work):
    freeze(recording("--ring", "1M") + program(work, "loop-of-tasks"),
           until=lambda: has_wrapped() and len(table("frames")) == 1)
    assert unfinished_hitch()["path"].startswith("solve")


@pytest.mark.parametrize("command, status", [
    (program("itt", "slow-exit"), 0), (program("gl", "slow-exit"), 0),
    (program("itt", "crash"), None), (program("gl", "late-crash"), None),
    ([WINDOWED, "late-crash"], None)],
    ids=["itt", "gl", "sudden crash", "gl, crash in shutdown", "vulkan, crash in shutdown"])
def test_an_exit_is_no_freeze_however_slow(display, command, status):
    assert "Frozen" not in record(*command, status=status).stderr
    frames = table("frames")
    assert len(frames) >= 10 and all(frame["finished"] for frame in frames)
    assert not table("freeze")


def test_nor_is_the_time_after_recording_was_paused():
    with started(*recording(), *program("itt", "task")) as process:
        process.stdout.readline()
        run(ITT_TRACE, "control", "capture.bin", "pause")
        paused_ns = time.monotonic_ns()
        time.sleep(1.3)
        os.killpg(process.pid, signal.SIGINT)
        process.wait()
    last = table("frames")[-1]
    assert last["start_ns"] + last["duration_ns"] < paused_ns
