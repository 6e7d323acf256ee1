"""A frame's GPU time is its own work: no wait between batches, and nothing of another window's or
an overlay's."""

import pytest

from foreign_apps import EVERY_CALL
from harness import record, table
from vulkan_apps import CALLS, VKCUBE_PASS, WINDOWED, driver, gpu_calls, gpu_rows, play, trace

DRAW_US, DISPATCH_US = 1000, 300
TIMED = driver(draw_us=DRAW_US, dispatch_us=DISPATCH_US)
FRAMES, LIMITER_US = 10, 30_000


def in_us(rows, column):
    return [round(row[column] / 1000) for row in rows]


@pytest.mark.parametrize("function", ["vkQueueSubmit", "vkQueueSubmit2"])
@pytest.mark.parametrize("wait", ["own", "apart"])
@pytest.mark.parametrize("detail", ["submits", "calls"])
def test_offscreen_wait_between_batches_is_no_gpu_work(function, wait, detail):
    play("limiter-between-batches", "render-pass", function, wait,
         env=TIMED | {"ITT_TRACE_DETAIL": detail}, validated=False)
    frames = table("frames")
    assert in_us(frames, "gpu_busy_ns") == in_us(frames, "gpu_sure_ns") == [3 * DRAW_US] * FRAMES
    assert in_us(table("submits"), "gpu_duration_ns") == [2 * DRAW_US, DRAW_US] * FRAMES
    assert {frame["draws"] for frame in frames} == {3 if detail == "calls" else None}
    assert table("verdicts")[0]["bound"] == "idle"


@pytest.mark.parametrize("function", ["vkQueueSubmit", "vkQueueSubmit2"])
def test_offscreen_wait_between_batches_is_left_out_on_any_driver(function):
    play("limiter-between-batches", "render-pass", function, "own")
    assert min(in_us(table("frames"), "gpu_busy_ns")) < LIMITER_US / 2
    assert gpu_calls("pass") == dict.fromkeys(["first", "second", "held"], FRAMES)


@pytest.mark.parametrize("scenario", ["unequal-windows", "unequal-windows-by-fence"])
def test_each_window_counts_its_own_work(display, scenario):
    trace(WINDOWED, scenario, env=TIMED | CALLS, validated=False)
    for series, dispatches in ("swapchain 0", 5), ("swapchain 1", 1):
        frames = [frame for frame in table("frames") if frame["series"] == series]
        assert in_us(frames, "gpu_busy_ns") == [dispatches * DISPATCH_US] * FRAMES
        assert [frame["dispatches"] for frame in frames] == [dispatches] * FRAMES


def test_an_overlays_work_is_not_the_games(display, home):
    record("vkcube", "--c", 30, options=EVERY_CALL, env={"MANGOHUD": 1})
    assert [*gpu_calls("draw").values()] == [30]
    assert gpu_calls("pass") == {VKCUBE_PASS: 30}
    frames, submits = table("frames"), gpu_rows("submit")
    assert [frame["draws"] for frame in frames] == [1] * 30
    assert submits.pop("overlay libMangoHud.so")["calls"] >= 29
    (own,) = submits.values()
    assert sum(frame["gpu_busy_ns"] for frame in frames) <= own["total_ns"]
