"""GPU work before, during and after a pause."""

from pathlib import Path

import pytest

from harness import ITT_TRACE, summary, table
from vulkan_apps import CALLS, gpu_calls, gpu_rows, play, warnings


@pytest.mark.parametrize("env", [{}, CALLS], ids=["passes", "calls"])
def test_offscreen_only_work_that_is_submitted_during_a_pause_goes_untimed(env):
    play("paused", ITT_TRACE, env=env)
    assert gpu_calls("submit") == {"queue 0.0": 4}
    assert gpu_calls("label") == {
        "reused": 2, "finished in the pause": 1, "recorded in the pause": 1}
    assert summary()["lost_events"] == 0
    assert warnings() == []


def test_offscreen_pause_holds_at_the_level_of_submits():
    play("paused", ITT_TRACE, env={"ITT_TRACE_DETAIL": "submits"})
    assert gpu_calls("submit") == {"queue 0.0": 4}
    assert summary()["lost_events"] == 0


def test_offscreen_nothing_is_stamped_or_named_once_the_recording_has_finished():
    lines = play("finished", quirks=["tell-stamps"]).lines
    end = lines.index("finished")
    assert "stamp recorded" in lines[:end] and "stamp recorded" not in lines[end:]
    assert b"too late" not in Path("capture.bin").read_bytes()


def test_offscreen_stamps_that_find_no_slot_during_a_pause_are_not_lost_events():
    play("slots-run-out-in-a-pause", ITT_TRACE, quirks=["one-query-pool"], validated=False)
    assert gpu_calls("label") == {"afterwards": 1}
    assert summary()["lost_events"] == 0


@pytest.mark.parametrize("kind", ["buffer", "queue"])
def test_offscreen_label_is_kept_only_if_both_its_ends_were_timed(kind):
    play(f"{kind}-labels-cross-pause", ITT_TRACE)
    assert gpu_calls("label") == {"across": 1, "afterwards": 1}
    first, _, _, last, _, _ = (row for row in table("submits") if row["gpu_start_ns"] is not None)
    length_ns = gpu_rows("label")["across"]["total_ns"]
    assert last["gpu_start_ns"] - first["gpu_end_ns"] <= length_ns
    assert length_ns <= last["gpu_end_ns"] - first["gpu_start_ns"]
