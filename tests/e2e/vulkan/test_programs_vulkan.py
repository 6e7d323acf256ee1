"""Debian's Vulkan programs, unchanged. The counts are those that GFXReconstruct sees."""

import re

import pytest

from harness import calls, record, run, table
from foreign_apps import (MPV, VIDEO, WATCHED, both_levels, complaints,
                          draws_by_frame, frames_by_source, trace_beside_plain_run, trace_until)

pytestmark = pytest.mark.usefixtures("home")


def timed_submits():
    return sum(row["gpu_start_ns"] is not None for row in table("submits"))


def test_validation_runs_below_the_layer_and_so_sees_its_calls(display):
    stderr = record("vkcube", "--c", 1, env=WATCHED | {"VK_LOADER_DEBUG": "layer"}).stderr
    stack = stderr.partition("vkCreateDevice layer callstack")[2]
    assert stack.index("VK_LAYER_itt_trace") < stack.index("VK_LAYER_KHRONOS_validation")


@both_levels
@pytest.mark.parametrize("program, server, frames", [
    ("vkcube", "display", 100),
    pytest.param("vkcube-wayland", "wayland", 60, marks=pytest.mark.heavy)])
def test_vkcube(request, program, server, frames, options):
    request.getfixturevalue(server)
    _, traced = trace_beside_plain_run(program, "--c", frames, "--width", 320, "--height", 240,
                                       options=options)
    assert complaints(traced.stdout + traced.stderr) == set()
    assert frames_by_source() == [("vulkan", frames)]
    assert len(table("submits")) == timed_submits() == frames + 1
    assert draws_by_frame("vulkan") == [1 if options else None] * frames


@both_levels
def test_ffmpeg_computes_the_same_pictures(options):
    plain, traced = trace_beside_plain_run(
        "ffmpeg", "-nostdin", "-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk",
        "-f", "lavfi", "-i", VIDEO, "-frames:v", 30,
        "-vf", "format=rgba,hwupload,hflip_vulkan,hwdownload,format=rgba", "-f", "framemd5", "-",
        options=options)
    assert len(set(re.findall(r"\b[0-9a-f]{32}$", plain.stdout, re.MULTILINE))) == 30
    assert traced.stdout == plain.stdout
    assert table("frames") == []
    assert len(table("submits")) == timed_submits() == 94
    assert sum(calls("gpu", kind="dispatch").values()) == (30 if options else 0)


@both_levels
def test_direct3d_12_through_vkd3d(display, options):
    trace_until(20, "vkd3d-gears", options=options)
    ((source, frames),) = frames_by_source()
    assert (source, frames) == ("vulkan", calls("api")["vkQueuePresentKHR"])

    # The first of each frame only waits for the swapchain's image, and has no work to time.
    timed = [row["gpu_start_ns"] is not None for row in table("submits", "--frames", "1-10")]
    assert timed == [False, True] * 10
    if options:
        assert draws_by_frame("vulkan")[1:20] == [6] * 19


@pytest.mark.heavy
@both_levels
def test_mpv_with_timestamps_of_its_own(display, options):
    device = re.search(r"deviceName += (.*)", run("vulkaninfo", "--summary").stdout)[1]
    trace_beside_plain_run(*MPV, "--gpu-api=vulkan", f"--vulkan-device={device}", options=options)
    ((source, frames),) = frames_by_source()
    assert source == "vulkan" and frames in (60, 61)
    submitted = [row["frame"] for row in table("submits")]
    assert [submitted.count(frame) for frame in range(2, 60)] == [3] * 58
