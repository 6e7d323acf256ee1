"""Programs that present."""

import signal
from collections import Counter

import pytest

from harness import CURRENT_STACK, calls, summary, table
from vulkan_apps import (VKCUBE_PASS, WINDOWED, assert_submits_fit_windows, gpu_calls, trace,
                         warnings)

pytestmark = pytest.mark.usefixtures("display")


def frames_by_series():
    return Counter(frame["series"] for frame in table("frames"))


def test_vkcube_has_a_frame_for_each_present_and_gpu_times_for_each_submit():
    trace("vkcube", "--c", "100")
    frames = table("frames")
    assert [(frame["source"], frame["series"], frame["index"]) for frame in frames] == [
        ("vulkan", "swapchain 0", index) for index in range(100)]
    for frame, following in zip(frames, frames[1:]):
        assert frame["start_ns"] + frame["duration_ns"] == following["start_ns"]

    submits = table("submits")
    upload = None if CURRENT_STACK else 0  # Current vkcube uploads before it has a swapchain.
    assert [submit["frame"] for submit in submits] == [upload, *range(100)]
    for submit in submits:
        assert submit["submit_ns"] < submit["gpu_start_ns"] < submit["gpu_end_ns"]
    assert gpu_calls("pass") == {VKCUBE_PASS: 100}
    api = calls("api")
    assert api["vkAcquireNextImageKHR"] == api["vkQueuePresentKHR"] == 100
    assert summary()["complete"]
    assert warnings() == []


def test_frames_alone_are_recorded_at_the_lowest_detail():
    trace("vkcube", "--c", "10", env={"ITT_TRACE_DETAIL": "frames"})
    assert frames_by_series() == {"swapchain 0": 10}
    assert table("submits") == table("gpu") == []


def test_one_present_to_two_swapchains_ends_a_frame_of_each():
    played = trace(WINDOWED, "two-swapchains")
    assert frames_by_series() == {"swapchain 0": 15, "swapchain 1": 10}
    assert calls("api")["vkQueuePresentKHR"] == played.calls["vkQueuePresentKHR"] == 15
    assert [submit["frame"] for submit in table("submits")] == list(range(15))


def test_series_outlives_its_swapchain_but_not_its_surface():
    played = trace(WINDOWED, "recreated")
    assert frames_by_series() == {"swapchain 0": 15, "swapchain 1": 5}
    assert_submits_fit_windows(played)


def test_sigkill_loses_no_frame():
    played = trace(WINDOWED, "killed", status=-signal.SIGKILL)
    assert frames_by_series() == {"swapchain 0": played.calls["vkQueuePresentKHR"]}
    assert gpu_calls("label") == {"fill": 25}
    assert not summary()["complete"]
