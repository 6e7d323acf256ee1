"""PresentMon's columns. The expected values are worked out from its definitions."""

import csv
import io

import pytest

from export_command import export
from gl_apps import play
from harness import DEMO, record, table
from written_capture import PID, WAIT_FOR_FENCES, Call, Capture, FrameEdge, Role, with_main_thread

COLUMNS = (
    "Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,AllowsTearing,"
    "PresentMode,TimeInMs,MsBetweenSimulationStart,MsBetweenPresents,MsBetweenDisplayChange,"
    "MsInPresentAPI,MsRenderPresentLatency,MsUntilDisplayed,CPUStartTimeInMs,MsBetweenAppStart,"
    "MsCPUBusy,MsCPUWait,MsGPULatency,MsGPUTime,MsGPUBusy,MsGPUWait,MsAnimationError,AnimationTime,"
    "MsFlipDelay,MsAllInputToPhotonLatency,MsClickToPhotonLatency").split(",")
WAIT_FOR_PRESENT = Call("vkWaitForPresentKHR", Role.PRESENT)


def rows(*options):
    text = export("--format", "presentmon", "-o", "-", *options).stdout
    return list(csv.DictReader(io.StringIO(text)))


def times(row):
    """PresentMon's own, where they were measured."""
    return {column: float(row[column]) for column in COLUMNS[8:] if row[column] != "NA"}


def with_one_present(**options):
    capture = with_main_thread(**options)
    capture.frame_edge(0, FrameEdge.BEGIN)
    capture.present(8, 10)
    return capture


capture = pytest.fixture(with_one_present, name="capture")


def test_every_column_has_presentmons_meaning(capture):
    capture.call(11, 15, WAIT_FOR_FENCES)
    capture.submit(16, 17, [(18, 21, "shadows")])
    capture.submit(19, 20, [(22.5, 33, "light")])
    capture.present(23, 26.000001)
    capture.submit(27, 28, [(33, 34, "menu")])
    capture.present(36, 37)
    capture.write()

    first, second, third = rows()
    assert list(first)[:len(COLUMNS)] == COLUMNS
    assert list(first.values())[:8] == ["game", str(PID), "NA", "Other", "NA", "NA", "NA", "NA"]
    assert times(first) == {"TimeInMs": 8, "MsInPresentAPI": 2, "MsCPUWait": 2}
    assert times(second) == {
        "TimeInMs": 23, "MsBetweenPresents": 15, "MsInPresentAPI": 3.000001,
        "MsRenderPresentLatency": 10, "CPUStartTimeInMs": 10, "MsBetweenAppStart": 16.000001,
        "MsCPUBusy": 13, "MsCPUWait": 3.000001, "MsGPULatency": 8, "MsGPUTime": 15,
        "MsGPUBusy": 13.5, "MsGPUWait": 1.5}
    assert times(third)["MsRenderPresentLatency"] == -2
    assert (third["MsBlockedOnGPU"], third["MsBlockedOnPresent"], third["MsThreadBusy"]) == (
        "0.000000", "1.000000", "NA")
    assert (second["Bound"], second["FrameIndex"]) == ("gpu", "1")
    assert rows("--frames", "1-") == [second, third]


def test_no_time_between_presents_reaches_across_a_pause(capture):
    capture.present(48, 50, pauses=1)
    capture.present(57, 60, pauses=1)
    capture.write()
    assert times(rows()[1]) == {"TimeInMs": 57, "MsInPresentAPI": 3, "CPUStartTimeInMs": 50,
                                "MsBetweenAppStart": 10, "MsCPUBusy": 7, "MsCPUWait": 3}


def test_only_the_call_that_ended_a_frame_is_its_present(capture):
    capture.call(11, 14, WAIT_FOR_PRESENT)
    capture.present(18, 20)
    capture.call(21, 24, WAIT_FOR_PRESENT)
    capture.call(25, 26, Call("vkQueueSubmit"))
    capture.frame_edge(26)
    capture.write()
    assert [row["TimeInMs"] for row in rows()] == ["8.000000", "18.000000", "NA"]


def test_a_frame_boundary_is_no_present(capture):
    capture.frame_edge(12, FrameEdge.BEGIN, series="frame boundary 0", flags=0)
    capture.present(18, 20)
    capture.frame_edge(25, series="frame boundary 0", flags=0)
    capture.write()
    assert [row["TimeInMs"] for row in rows("--series", "frame boundary 0")] == ["NA"]


def test_itt_frames_are_used_only_if_chosen_and_have_no_present(capture):
    for start in range(3):
        capture.frame(start, start + 0.5)
    capture.write()
    assert [row["PresentRuntime"] for row in rows()] == ["Other"]
    assert [times(row) for row in rows("--series", "screen")] == [
        {"CPUStartTimeInMs": start, "MsBetweenAppStart": 0.5} for start in range(3)]


def test_a_capture_with_no_frames_is_refused():
    Capture().write()
    assert "has no frames" in export("-o", "a.csv", status=2).stderr


@pytest.mark.parametrize("name", ["=1+1", '@,"x', "\n\x1b[H"])
def test_the_programs_name_stays_text(name):
    with_one_present(program=name).write()
    (row,) = rows()
    assert row["Application"] == {"=1+1": "'=1+1", '@,"x': "'@,\"x"}.get(name, r"\x0a\x1b[H")


@pytest.mark.parametrize("source", ["vulkan", "gl"])
def test_real_presents(display, source):
    if source == "gl":
        play("frames")
    else:
        record(DEMO, "--frames", 10, "--size", "160x90")
    exported, frames = rows()[1:], table("frames", "--series", source)[1:]
    assert len(exported) == len(frames) == 9
    for row, frame in zip(exported, frames):
        ns = {column: round(value * 1e6) for column, value in times(row).items()}
        assert ns["MsBetweenAppStart"] == ns["MsCPUBusy"] + ns["MsCPUWait"] == frame["duration_ns"]
        assert ns["MsGPUBusy"] == ns["MsGPUTime"] - ns["MsGPUWait"] == frame["gpu_busy_ns"]
        assert (row["Bound"], round(float(row["MsThreadBusy"]) * 1e6)) == (
            frame["bound"], frame["cpu_busy_ns"])
