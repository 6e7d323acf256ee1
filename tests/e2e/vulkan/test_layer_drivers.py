"""The layer on drivers with odd clocks, odd queues and failures, as the quirks layer fakes them."""

import pytest

from harness import calls, summary, table
from vulkan_apps import (CLOCK_SLACK_NS, UNNAMED_PASS, all_warnings, assert_submits_fit_windows,
                         gpu_calls, play, timed, warnings)

OUT_OF_DEVICE_MEMORY = -2
DEVICE_LOST = -4


def play_held(*quirks):
    """Checks the gaps between the calls' batches. Returns each call's two submissions with the
    time for which the host held the second."""
    played = play("held", quirks=quirks)
    assert_submits_fit_windows(played, parts=2)
    submits = table("submits")
    held = list(zip(submits[::2], submits[1::2], played.numbers("held"), strict=True))
    for first, second, (from_ns, to_ns) in held:
        assert second["gpu_start_ns"] - first["gpu_end_ns"] >= to_ns - from_ns - CLOCK_SLACK_NS
    return played, held


@pytest.mark.parametrize("quirks", [(), ("raw-host-clock",), ("wrapping-clock",)], ids=str)
def test_offscreen_calibrated_gpu_times_agree_with_the_programs_clock(quirks):
    played, held = play_held(*quirks)
    assert ("the clock wrapped" in played.output) == ("wrapping-clock" in quirks)
    assert warnings() == []
    if played.on_lavapipe:
        assert all_warnings() == []
    if not all_warnings():
        for first, second, (from_ns, to_ns) in held:
            assert first["gpu_end_ns"] <= from_ns + CLOCK_SLACK_NS
            assert second["gpu_start_ns"] >= to_ns - CLOCK_SLACK_NS


@pytest.mark.parametrize("quirks", [
    ("no-calibration",), ("no-calibration", "wrapping-clock"), ("refused-extensions",),
    ("calibration-ahead",), ("calibration-behind",)], ids=str)
def test_offscreen_fallback_clock_keeps_lengths_and_gives_a_warning(quirks):
    play_held(*quirks)
    (warning,) = all_warnings()
    assert "approximate" in warning


@pytest.mark.parametrize("quirks", [(), ("refused-extensions",)], ids=str)
def test_offscreen_vulkan_1_0_program_is_timed(quirks):
    played = play("bare", "render-pass", quirks=quirks)
    assert gpu_calls("pass") == {UNNAMED_PASS: 5}
    assert_submits_fit_windows(played)
    if played.on_lavapipe:
        assert len(all_warnings()) == len(quirks)


def test_offscreen_queue_without_timestamps_keeps_its_cpu_side():
    play("forty-submits", quirks=["no-timestamps"])
    assert timed(table("submits")) == [False] * 40
    assert table("gpu") == []
    (warning,) = warnings()
    assert "no timestamps" in warning


def test_offscreen_transfer_only_queue_keeps_its_cpu_side():
    played = play("transfer-queue", quirks=["transfer-family"])
    (family,) = played.said("family")
    submits = table("submits")
    assert [submit["queue"] for submit in submits] == ["queue 0.0", f"queue {family}.0"] * 3
    assert timed(submits) == [True, False] * 3
    assert gpu_calls("label") == {"on main": 3}
    (warning,) = warnings()
    assert "transfer-only" in warning


def test_offscreen_buffer_that_could_run_on_two_queues_at_once_is_timed_only_from_outside():
    played = play("second-queue", quirks=["second-queue"])
    assert [submit["queue"] for submit in table("submits")] == ["queue 0.0", "queue 0.1"] * 3
    assert gpu_calls("command_buffer") == {"plain": 6, "simultaneous": 6}
    assert gpu_calls("label") == {"in plain": 6}
    assert_submits_fit_windows(played)
    (warning,) = warnings()
    assert "several queues" in warning


def test_offscreen_failed_submit_returns_its_error_and_costs_no_other_its_time():
    played = play("forty-submits", quirks=["failing-submit"])
    assert played.numbers("result") == [[0]] * 4 + [[OUT_OF_DEVICE_MEMORY]] + [[0]] * 35
    assert timed(table("submits")) == [True] * 4 + [False] + [True] * 35


@pytest.mark.parametrize("quirk", ["failing-fences", "late-events"])
def test_offscreen_results_arrive_through_either_events_or_fences(quirk):
    played = play("forty-submits", quirks=[quirk])
    assert played.numbers("result") == [[0]] * 40
    assert gpu_calls("label") == {"fill": 40}


def test_offscreen_lost_device_keeps_what_came_before():
    played = play("forty-submits", quirks=["device-loss"])
    assert played.numbers("result") == [[0]] * 4 + [[DEVICE_LOST]]
    assert calls("api")["vkQueueSubmit"] == 5
    assert timed(table("submits")) == [True] * 4 + [False]
    (warning,) = warnings()
    assert "lost" in warning


def test_offscreen_running_out_of_slots_is_counted_and_timing_recovers():
    play("many-labels", quirks=["one-query-pool"])
    assert gpu_calls("label") == {"afterwards": 1}
    assert summary()["lost_events"] == 2 * 2500 + 2  # Every stamp: the labels' and the submit's.
    assert any("ran out" in warning for warning in warnings())
