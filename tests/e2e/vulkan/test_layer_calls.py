"""The level of calls: every function timed, and every draw and dispatch timed and counted."""

import re
from pathlib import Path

import pytest

from harness import BUILD, LAYER, calls, run, summary, table
from vulkan_apps import (BOTH_KINDS_OF_PASS, CALLS, OFFSCREEN, Output, assert_heavier,
                         assert_submits_fit_windows, driver, frame_counts, gpu_calls, gpu_rows,
                         play, timed, trace, unnamed_pipeline, warnings)

COUNTED_FRAMES = [(3, 1), (6, 2), (3, 1), (2, 2), (0, 0)]
LEVELS_BELOW_CALLS = ["frames", "submits", "passes"]
HOT_FUNCTIONS = ["vkCmdDraw", "vkCmdDrawIndexed", "vkCmdBindPipeline", "vkCmdBindDescriptorSets",
                 "vkCmdPushConstants", "vkCmdSetViewport", "vkCmdResetEvent", "vkCmdResetQueryPool",
                 "vkCmdClearAttachments", "vkUpdateDescriptorSets", "vkCreateBuffer"]
WORK_OUTSIDE_PASSES = ["vkCmdDispatch", "vkCmdCopyBuffer", "vkCmdPipelineBarrier"]


def places(scenario, names, detail=None):
    """Where each function that the device has lies in memory."""
    env = LAYER | {"ITT_TRACE_DETAIL": detail} if detail else {}
    said = Output(run(OFFSCREEN, scenario, *names, env=env)).said("place")
    return dict(line.split(" ", 1) for line in said)


def test_offscreen_every_call_is_timed_as_often_as_it_was_made():
    played = play("secondaries", "dynamic", env=CALLS)
    recorded = calls("api")
    assert {"vkCreateInstance", "vkCreateDevice", "vkDestroyDevice", "vkResetFences"} < set(
        played.calls)
    assert {name: recorded.get(name) for name in played.calls} == played.calls
    assert recorded["vkCmdDraw"] == recorded["vkCmdExecuteCommands"] == 2
    assert recorded["vkDestroyInstance"] == 1
    assert recorded["vkGetPhysicalDeviceQueueFamilyProperties"] >= 2
    assert "vkCmdWriteTimestamp" not in recorded
    assert all(row["open"] == 0 for row in table("api"))


def test_every_function_of_the_registry_that_a_device_has_is_hooked():
    (registry,) = re.findall(r"VULKAN_REGISTRY:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
    names = set(re.findall(r'<command name="(vk\w+)"', Path(registry).read_text()))
    alone, traced = places("locate", names), places("locate", names, "calls")
    assert alone.keys() == traced.keys() and len(alone) > 150
    # The loader keeps some for itself, and calls the layer from there.
    assert [name for name, place in traced.items()
            if not re.search(r"libitt_trace\.so|libvulkan\.so", place)] == []


@pytest.mark.parametrize("detail", LEVELS_BELOW_CALLS)
@pytest.mark.parametrize("scenario", ["locate", "locate-bare"])
def test_offscreen_function_that_needs_no_hook_is_the_drivers_own(scenario, detail):
    names = HOT_FUNCTIONS + WORK_OUTSIDE_PASSES + ["vkWaitForFences"]
    alone, traced = places(scenario, names), places(scenario, names, detail)
    assert list(alone) == list(traced) == names
    watches_work = (scenario, detail) == ("locate", "passes")  # For the sake of dynamic rendering.
    assert [name for name in names if traced[name] != alone[name]] == [
        *WORK_OUTSIDE_PASSES * watches_work, "vkWaitForFences"]


@pytest.mark.parametrize("style", BOTH_KINDS_OF_PASS)
def test_offscreen_draws_and_dispatches_are_counted_as_they_run_and_named_by_pipeline(style):
    played = play("counted", style, env=CALLS)
    assert frame_counts() == COUNTED_FRAMES
    assert gpu_calls("draw") == {unnamed_pipeline(): 3 + 6, "sky": 3 + 2}
    assert gpu_calls("dispatch") == {unnamed_pipeline("compute"): 1 + 2, "waves": 1}
    (warning,) = warnings()
    assert "simultaneous-use secondary" in warning
    assert_submits_fit_windows(played)


def test_offscreen_nothing_is_counted_below_the_level_of_calls():
    play("counted", "dynamic")
    assert frame_counts() == [(None, None)] * len(COUNTED_FRAMES)
    assert gpu_calls("draw") == gpu_calls("dispatch") == {}


@pytest.mark.parametrize("scenario, quirks, env", [
    ("counted", ["no-timestamps"], {}), ("counted-on-all-gpus", [], driver())],
    ids=["no timestamps", "several GPUs"])
def test_offscreen_work_is_counted_on_a_queue_that_cannot_be_timed(scenario, quirks, env):
    play(scenario, "dynamic", quirks=quirks, env=CALLS | env)
    assert frame_counts() == COUNTED_FRAMES
    assert table("gpu") == []


def test_offscreen_failed_submit_runs_nothing():
    play("counted-failures", "dynamic", quirks=["failing-submit"], env=CALLS)
    assert frame_counts() == [(0, 1)] * 4 + [(0, 0)] + [(0, 1)] * 35


def test_offscreen_heavy_dispatch_is_not_charged_to_its_neighbours():
    play("weighed-dispatches", "dynamic", env=CALLS)
    rows = gpu_rows("dispatch")
    assert_heavier(rows["heavy"], rows["before"], rows["after"])


@pytest.mark.parametrize("scenario, style, draws", [
    ("multiview", "render-pass", 2 * 51), ("multiview", "dynamic", 2 * 51),
    ("suspended", "dynamic", 6 * 6), ("suspended-over-gaps", "dynamic", 3),
    ("simultaneous", "dynamic", 7)])
def test_offscreen_draws_are_stamped_legally_in_awkward_passes(scenario, style, draws):
    played = play(scenario, style, env=CALLS)
    assert gpu_calls("draw") == {unnamed_pipeline(): draws}
    assert timed(table("submits")) == [True] * played.calls["vkQueueSubmit"]
    assert summary()["lost_events"] == 0


@pytest.mark.usefixtures("display")
def test_vkcube_draws_once_a_frame_from_buffers_that_it_records_once():
    trace("vkcube", "--c", "20", env=CALLS)
    assert frame_counts() == [(1, 0)] * 20
    assert gpu_calls("draw") == {unnamed_pipeline(): 20}
    api = calls("api")
    assert api["vkCmdDraw"] < 20
    assert api["vkCreateXcbSurfaceKHR"] == api["vkDestroySurfaceKHR"] == 1
