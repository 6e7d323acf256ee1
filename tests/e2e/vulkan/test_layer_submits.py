"""Command buffers and the calls that submit them."""

import pytest

from harness import calls, summary, table
from vulkan_apps import (BOTH_KINDS_OF_PASS, CLOCK_SLACK_NS, assert_heavier,
                         assert_submits_fit_windows, gpu_calls, gpu_rows, play, timed, warnings)


def test_offscreen_buffer_in_flight_many_times_has_a_span_for_each_run():
    play("simultaneous", "dynamic")
    assert gpu_calls("command_buffer") == {"reused": 7}
    assert gpu_calls("pass") == gpu_calls("label") == {"work": 7}
    submits = table("submits")
    ends = [submit["gpu_end_ns"] for submit in submits]
    assert len(ends) == 5 and ends == sorted(set(ends))
    work = gpu_rows("pass")["work"]
    assert work["min_ns"] > 0
    assert submits[0]["gpu_duration_ns"] >= 3 * work["min_ns"]


def test_offscreen_recording_is_forgotten_however_its_life_ends():
    play("recycled")
    assert gpu_calls("label") == dict.fromkeys(
        ["new pool", "begun again", "buffer reset", "pool reset", "allocated again", "last"], 10)
    assert gpu_calls("command_buffer") == {"command buffer": 20, "freed": 30, "destroyed": 10}


@pytest.mark.parametrize("style", BOTH_KINDS_OF_PASS)
def test_offscreen_secondaries_are_timed_inside_and_outside_passes(style):
    played = play("secondaries", style)
    assert gpu_calls("command_buffer") == dict.fromkeys(
        ["primary", "inside", "secondary command buffer", "heavy", "light"], 6)
    assert gpu_calls("label") == dict.fromkeys(
        ["delegated", "named draw", "unnamed draw", "dispatch", "fill"], 6)
    buffers = gpu_rows("command_buffer")
    assert_heavier(buffers["heavy"], buffers["light"], gpu_rows("pass")["delegated"])
    assert_submits_fit_windows(played)


def test_offscreen_secondary_may_be_freed_as_soon_as_it_has_run():
    play("freed-secondaries")
    assert gpu_calls("label") == {f"fill {i}": 1 for i in range(10)}


def test_offscreen_simultaneous_secondary_is_timed_only_from_outside():
    play("simultaneous-secondary")
    assert gpu_calls("label") == {"around": 1}
    assert gpu_calls("command_buffer") == {"primary": 1}
    (warning,) = warnings()
    assert "simultaneous-use secondary" in warning


def test_offscreen_threads_record_and_submit_at_once():
    # The core and synchronization checks of validation 1.3.239 crash in one such run of a hundred,
    # traced or not. Its checks of threads, lifetimes and parameters remain. The test driver checks
    # the states of command buffers, in test_layer_threads.py.
    play("threads", env={"VK_LAYER_DISABLES": "VK_VALIDATION_FEATURE_DISABLE_CORE_CHECKS_EXT",
                         "VK_LAYER_ENABLES": ""})
    workers = [f"worker {i}" for i in range(4)]
    assert gpu_calls("command_buffer") == dict.fromkeys(workers, 50)
    assert gpu_calls("label") == dict.fromkeys(workers, 150)
    submits = table("submits")
    assert timed(submits) == [True] * 200
    assert len({submit["tid"] for submit in submits}) == 4


@pytest.mark.parametrize("function", ["vkQueueSubmit", "vkQueueSubmit2", "vkQueueSubmit2KHR"])
def test_offscreen_submit_call_is_one_row_however_many_batches_it_has(function):
    played = play("shapes", function)
    assert calls("api")[function] == played.calls[function] == 10
    assert timed(table("submits")) == [True, False, True, False, True] * 2
    assert gpu_calls("command_buffer") == gpu_calls("label") == {
        "single": 2, "several": 12, "padded": 4}
    assert warnings() == []


def test_offscreen_device_group_of_one_gpu_is_timed():
    played = play("device-group")
    assert gpu_calls("command_buffer") == {"first": 2, "second": 2}
    assert gpu_calls("label") == {"fill": 4}
    assert_submits_fit_windows(played)


def test_offscreen_batch_that_cannot_be_added_to_keeps_its_cpu_side():
    play("device-group-behind-unknown", validated=False)
    assert timed(table("submits")) == [False, True]
    assert gpu_calls("label") == {"fill": 2}
    (warning,) = warnings()
    assert "device group" in warning


def test_offscreen_work_may_wait_for_a_signal_that_comes_later():
    # Validation 1.3.239 now and then times out on its own state when one thread signals a timeline
    # that others wait for, with or without the layer. The scenario "held" puts a wait before its
    # signal under validation.
    played = play("gated", validated=False)
    assert gpu_calls("label") == {"fill": played.calls["vkQueueSubmit"]}
    ((opened_ns,),) = played.numbers("opened")
    before, gated, *behind = table("submits")
    assert all(submit["submit_ns"] < opened_ns + CLOCK_SLACK_NS for submit in behind)
    assert before["gpu_end_ns"] < opened_ns + CLOCK_SLACK_NS
    assert gated["gpu_end_ns"] > opened_ns - CLOCK_SLACK_NS


def test_offscreen_hundreds_of_submits_may_be_in_flight():
    played = play("bursts")
    assert timed(table("submits")) == [True] * played.calls["vkQueueSubmit"]
    assert gpu_calls("label") == {"fill": played.calls["vkQueueSubmit"]}
    assert summary()["lost_events"] == 0
