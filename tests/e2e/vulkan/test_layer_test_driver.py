"""The layer on the test driver, which has what lavapipe lacks, and whose work takes a stated time.

Lengths are exact there, however busy the machine is. Validation is left out where it knows too
little of an extension, or where a scenario dispatches with no pipeline.
"""

import pytest

from harness import LAYER, calls, run, table
from vulkan_apps import (CALLS, OFFSCREEN, UNNAMED_PASS, VKCUBE_PASS, WINDOWED, Output,
                         all_warnings, assert_submits_fit_windows, driver, frame_counts, gpu_calls,
                         gpu_rows, play, timed, trace, unnamed_pipeline)

DRAW_US, DISPATCH_US = 1000, 300
TIMED = driver(draw_us=DRAW_US, dispatch_us=DISPATCH_US)


def lengths_us(kind):
    """Of each name, whose spans must all be equally long."""
    rows = gpu_rows(kind).values()
    assert all(row["max_ns"] - row["min_ns"] < 500 for row in rows), rows
    return {row["name"]: round(row["mean_ns"] / 1000) for row in rows}


def test_offscreen_each_draw_and_dispatch_has_its_stated_time():
    played = play("counted", "dynamic", env=TIMED | CALLS)
    assert lengths_us("draw") == {unnamed_pipeline(): DRAW_US, "sky": DRAW_US}
    assert lengths_us("dispatch") == {unnamed_pipeline("compute"): DISPATCH_US,
                                      "waves": DISPATCH_US}
    for frame in table("frames"):
        stated_us = frame["draws"] * DRAW_US + frame["dispatches"] * DISPATCH_US
        assert round(frame["gpu_busy_ns"] / 1000) == stated_us
    assert_submits_fit_windows(played)


def test_offscreen_draw_with_no_shader_is_named_by_its_command_and_not_charged_with_a_clear():
    play("kinds-of-draw", "dynamic", env=TIMED | CALLS, validated=False)
    assert lengths_us("pass") == {UNNAMED_PASS: 5 * DRAW_US}
    assert lengths_us("draw") == dict.fromkeys(
        ["sky", "vkCmdDraw", "vkCmdDrawIndexed", "vkCmdDrawIndirect"], DRAW_US)


def test_offscreen_suspended_pass_has_the_time_of_all_its_parts():
    play("suspended", "dynamic", env=TIMED | CALLS)
    assert lengths_us("pass") == {"before": DRAW_US, "split": 4 * DRAW_US, "after": DRAW_US}
    assert lengths_us("command_buffer") == dict.fromkeys(["first", "middle", "last"], 2 * DRAW_US)
    assert lengths_us("draw") == {unnamed_pipeline(): DRAW_US}


@pytest.mark.parametrize("settings", [
    {"khr_calibration": 1}, {"rising_deviation": 1}, {"drift_ppm": 5000}], ids=str)
def test_offscreen_clock_is_calibrated(settings):
    played = play("suspended", "dynamic", env=driver(draw_us=5000, **settings), validated=False)
    assert all_warnings() == []
    assert lengths_us("pass") == {"before": 5000, "split": 20000, "after": 5000}
    assert_submits_fit_windows(played)


@pytest.mark.parametrize("function", ["vkQueueSubmit", "vkQueueSubmit2"])
def test_offscreen_protected_work_is_counted_and_left_untouched(function):
    play("protected", function, env=TIMED | CALLS, validated=False)
    assert timed(table("submits")) == [True, False, True]
    assert gpu_calls("label") == gpu_calls("command_buffer") == {"plain": 3}
    assert lengths_us("label") == {"plain": DISPATCH_US}
    assert frame_counts() == [(0, 5)]
    (warning,) = all_warnings()
    assert "protected" in warning


def test_offscreen_device_of_several_gpus_keeps_its_cpu_side():
    play("split-over-gpus", env=driver())
    assert timed(table("submits")) == [False]
    (warning,) = all_warnings()
    assert "several GPUs" in warning


@pytest.mark.parametrize("scenario, submits", [
    ("two-threads-two-queues", {"queue 0.0": 200, "queue 0.1": 200}),
    ("two-threads-one-queue", {"queue 0.0": 400})], ids=["own queues", "internally synchronised"])
def test_offscreen_threads_submit_with_no_lock_of_the_programs(scenario, submits):
    play(scenario, env=TIMED, validated=False)
    assert gpu_calls("submit") == submits
    assert gpu_calls("label") == {"step": 400}
    assert lengths_us("label") == {"step": DISPATCH_US}


def test_offscreen_driver_notices_two_threads_in_one_queue():
    played = Output(run(OFFSCREEN, "two-threads-at-fault", env=driver(dispatch_us=1000)))
    assert "driver: offence: two threads that use one queue at once" in played.complaints


def test_offscreen_queue_may_wait_for_work_that_is_submitted_later_to_another():
    play("queue-waits-for-queue", env=TIMED, validated=False)
    consumer, producer = table("submits")
    assert (consumer["queue"], producer["queue"]) == ("queue 0.0", "queue 0.1")
    assert abs(consumer["gpu_start_ns"] - producer["gpu_end_ns"]) < 50_000
    assert lengths_us("submit") == {"queue 0.0": DISPATCH_US, "queue 0.1": DISPATCH_US}


def test_offscreen_debug_markers_name_things_as_debug_utils_do():
    play("debug-markers", "render-pass", env=TIMED | CALLS)
    assert {(row["kind"], row["name"]): round(row["total_ns"] / 1000) for row in table("gpu")} == {
        ("submit", "main"): DRAW_US, ("command_buffer", "world"): DRAW_US,
        ("label", "scene"): DRAW_US, ("pass", "scene"): DRAW_US, ("draw", "sky"): DRAW_US,
        ("label", "drawn"): 0}


@pytest.mark.parametrize("detail", ["frames", "passes"])
def test_offscreen_frame_boundaries_make_a_series(detail):
    play("frame-boundaries", env=driver() | {"ITT_TRACE_DETAIL": detail}, validated=False)
    assert [(frame["source"], frame["series"]) for frame in table("frames")] == [
        ("vulkan", "frame boundary 0")] * 6
    if detail == "passes":
        submits = table("submits")
        assert [submit["frame"] for submit in submits] == sorted([*range(6)] * 2)
        assert timed(submits) == [True] * 12
    assert all_warnings() == []


def test_offscreen_enabling_frame_boundaries_alone_makes_no_frame():
    play("no-frame-boundaries", env=driver(), validated=False)
    assert table("frames") == []
    assert all_warnings() == []


def test_offscreen_newer_ways_to_end_rendering_end_the_pass():
    play("end-rendering-2", "dynamic", env=TIMED, validated=False)
    names = ["vkCmdEndRendering2KHR", "vkCmdEndRendering2EXT"]
    assert lengths_us("pass") == dict.fromkeys(names, DRAW_US)
    assert lengths_us("label") == dict.fromkeys(names, DRAW_US + DISPATCH_US)


def test_offscreen_secondaries_nest():
    play("nested-secondaries", "dynamic", env=TIMED | CALLS, validated=False)
    assert lengths_us("command_buffer") == {
        "primary": 5 * DRAW_US, "outer": 3 * DRAW_US, "inner": DRAW_US}
    assert lengths_us("label") == {"in inner": DRAW_US, "inline": DRAW_US}
    assert lengths_us("draw") == {unnamed_pipeline(): DRAW_US}
    assert gpu_calls("draw") == {unnamed_pipeline(): 10}
    assert frame_counts() == [(10, 0)]


def test_offscreen_per_tile_execution_is_timed_only_from_outside():
    play("per-tile", "dynamic", env=TIMED | CALLS, validated=False)
    assert lengths_us("pass") == {UNNAMED_PASS: 5 * DRAW_US}
    assert lengths_us("label") == {"tiles": 3 * DRAW_US}
    assert lengths_us("draw") == {unnamed_pipeline(): DRAW_US}
    assert gpu_calls("draw") == {unnamed_pipeline(): 2}
    (warning,) = all_warnings()
    assert "per-tile" in warning


def test_offscreen_driver_turns_down_a_bad_setting():
    played = Output(run(OFFSCREEN, "shapes", env=driver(draw_us="soon")))
    assert played.complaints == ['driver: offence: the bad setting "draw-us=soon"']


@pytest.mark.usefixtures("display")
def test_vkcube_has_a_frame_in_flight_while_it_submits_the_next():
    # Newer validation layers fault vkcube 1.3.239 itself for how it reuses semaphores.
    trace("vkcube", "--c", "12", env=driver(draw_us=50_000), validated=False)
    assert lengths_us("pass") == {VKCUBE_PASS: 50_000}
    _, *submits = table("submits")
    assert len(submits) == len(table("frames")) == 12
    pairs = list(zip(submits, submits[1:]))
    assert all(first["gpu_end_ns"] <= second["gpu_start_ns"] for first, second in pairs)
    assert any(second["submit_ns"] < first["gpu_end_ns"] for first, second in pairs)


@pytest.mark.usefixtures("display")
def test_vkcube_is_held_to_the_refresh_rate():
    run("vkcube", "--c", "34", env=LAYER | driver(refresh_hz=60))
    frames = table("frames")
    # Three images are free at first, and the first refresh may come at once.
    assert sum(frame["duration_ns"] for frame in frames) >= 30 * 10**9 // 60
    assert calls("api")["vkAcquireNextImageKHR"] == len(frames) == 34


@pytest.mark.usefixtures("display")
def test_swapchains_come_and_go_on_the_test_driver():
    trace(WINDOWED, "recreated", env=driver(refresh_hz=1000))
    assert len(table("frames")) == 20
