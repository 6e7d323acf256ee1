"""The layer as a guest: what it records of a program's life, and what it leaves as it was."""

import re
import signal
from pathlib import Path

import pytest

from harness import BUILD, LAYER, MANIFESTS, TEST_LIBRARIES, calls, run, summary, table
from vulkan_apps import (OFFSCREEN, VALIDATION, Output, assert_submits_fit_windows, gpu_calls,
                         layer_stack, play, timed, warnings)

LIBRARY = BUILD / "lib/libitt_trace.so"


def test_offscreen_watchers_are_below_the_layer():
    stack = layer_stack()
    log = run(OFFSCREEN, "queue-labels", env=stack | {"VK_LOADER_DEBUG": "layer"}).stderr
    chain = log.partition("vkCreateDevice layer callstack")[2]
    wanted = stack["VK_INSTANCE_LAYERS"].split(":")
    assert [name for name in re.findall(r"VK_LAYER_\w+", chain) if name in wanted] == wanted


def test_offscreen_layer_also_works_below_another():
    stack = {"VK_ADD_LAYER_PATH": f"{TEST_LIBRARIES}:{MANIFESTS}", "VK_LOADER_DEBUG": "layer",
             "VK_INSTANCE_LAYERS": "VK_LAYER_TEST_quirks:VK_LAYER_itt_trace"}
    chain = run(OFFSCREEN, "two-devices", env=stack).stderr.partition("vkCreateDevice layer")[2]
    assert chain.index("VK_LAYER_TEST_quirks") < chain.index("VK_LAYER_itt_trace")
    assert gpu_calls("label") == {"on first": 4, "on second": 3}


def test_offscreen_watchers_report_the_mistakes_that_a_tracer_could_make():
    played = Output(run(OFFSCREEN, "faults", "dynamic", env=layer_stack("no-execution")))
    for offence in ["a write to a slot that was not reset",
                    "a waiting copy of a slot that was not written",
                    "vkCmdPipelineBarrier while a pass is suspended",
                    "vkQueueWaitIdle, which the program did not call"]:
        assert f"quirks: offence: {offence}" in played.complaints
    assert any("SYNC-HAZARD" in line for line in played.complaints) == VALIDATION


def test_offscreen_compute_program_needs_only_the_layer_variable_and_no_clean_up():
    played = Output(run(OFFSCREEN, "compute-and-exit", "dynamic", env=LAYER))
    assert gpu_calls("label") == {"step": 10}
    assert table("frames") == []
    assert summary()["complete"]
    assert_submits_fit_windows(played)


def test_offscreen_sigkill_loses_no_finished_work():
    played = play("compute-and-die", "dynamic", status=-signal.SIGKILL)
    assert gpu_calls("label") == {"step": 10}
    assert not summary()["complete"]
    assert_submits_fit_windows(played)


def test_offscreen_api_counts_are_the_programs_own():
    played = play("recycled")
    recorded = calls("api")
    assert set(recorded) == {"vkQueueSubmit", "vkAllocateMemory", "vkFreeMemory"}
    assert recorded["vkQueueSubmit"] == played.calls["vkQueueSubmit"]
    assert recorded["vkAllocateMemory"] == played.calls["vkAllocateMemory"]


def test_offscreen_second_instance_joins_the_same_capture():
    play("two-instances")
    assert gpu_calls("label") == {"first": 1, "second": 1}
    assert [path.name for path in Path().glob("*.bin")] == ["capture.bin"]


def test_offscreen_two_devices_keep_their_work_apart():
    played = play("two-devices")
    assert [submit["queue"] for submit in table("submits")] == ["first", "second"] * 3 + ["first"]
    assert gpu_calls("label") == {"on first": 4, "on second": 3}
    assert_submits_fit_windows(played)


@pytest.mark.parametrize("detail, kinds, functions", [
    ("frames", set(), ["vkWaitForFences"]),
    ("submits", {"submit"}, ["vkWaitForFences", "vkQueueSubmit"]),
    ("passes", {"submit", "command_buffer", "pass", "label"},
     ["vkWaitForFences", "vkQueueSubmit", "vkCreateGraphicsPipelines", "vkCreateShaderModule"]),
])
def test_offscreen_each_level_of_detail_adds_to_the_one_before(detail, kinds, functions):
    played = play("pass-names", "dynamic", env={"ITT_TRACE_DETAIL": detail})
    assert {row["kind"] for row in table("gpu")} == kinds
    assert timed(table("submits")) == [True] * (played.calls["vkQueueSubmit"] if kinds else 0)
    recorded = calls("api")
    assert all(recorded[name] == played.calls[name] for name in functions)
    assert detail == "passes" or set(recorded) == set(functions)
    assert warnings() == []


def test_offscreen_batch_with_a_suspended_pass_is_timed_at_the_level_of_submits():
    assert_submits_fit_windows(play("suspended", "dynamic", env={"ITT_TRACE_DETAIL": "submits"}))


def test_offscreen_program_runs_on_when_the_capture_cannot_be_written():
    stack = layer_stack() | {"ITT_TRACE_OUTPUT": "missing/capture.bin"}
    played = Output(run(OFFSCREEN, "secondaries", "dynamic", env=stack))
    (complaint,) = played.complaints
    assert "missing/capture.bin" in complaint
    assert len(played.said("window")) == 6


@pytest.mark.parametrize("scenario", ["look-up", "look-up-bare"])
def test_offscreen_function_that_is_null_stays_null(scenario):
    hooked = {name.decode() for name in re.findall(rb"(?<=\0)vk[A-Z]\w+", LIBRARY.read_bytes())}
    assert "vkCmdEndRendering2KHR" in hooked
    names = sorted(hooked) + ["vkInvented", ""]
    alone = Output(run(OFFSCREEN, scenario, *names)).said("found")
    traced = Output(run(OFFSCREEN, scenario, *names, env=LAYER)).said("found")
    assert "device vkQueueSubmit" in alone and "device vkQueuePresentKHR" not in alone
    # The loader itself offers these once the layer has added their extension to a 1.0 instance.
    added = r"instance vkGetPhysicalDevice\w*(Features|Properties)2KHR"
    assert [line for line in traced if line in alone or not re.match(added, line)] == alone
    assert summary()["processes"] == 1


def test_offscreen_memory_does_not_grow_with_the_number_of_submits():
    def growth(env):
        sizes = Output(run(OFFSCREEN, "churn", env=env)).numbers("heap")
        return sizes[-1][0] - sizes[0][0]

    # Over 3,000 submits, of which each would leak 32 bytes at the least.
    assert growth(LAYER) < max(growth({}), 0) + 16 * 3000
    assert gpu_calls("label") == {"fill": 4000}
