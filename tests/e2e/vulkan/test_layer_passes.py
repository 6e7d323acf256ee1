"""Render passes and labels: what they are called, and which work they are charged with."""

import pytest

from harness import summary, table
from vulkan_apps import (BOTH_KINDS_OF_PASS, DYNAMIC_STYLES, RENDER_PASS_STYLES, UNNAMED_PASS,
                         assert_heavier, assert_submits_fit_windows, gpu_calls, gpu_rows, play,
                         warnings)


@pytest.mark.parametrize("style", RENDER_PASS_STYLES + DYNAMIC_STYLES)
def test_offscreen_heavy_work_is_not_charged_to_the_light_work_before_or_after_it(style):
    played = play("weights", style)
    assert gpu_calls("pass") == {"light before": 6, "heavy pass": 6, "light after": 6}
    passes, labels = gpu_rows("pass"), gpu_rows("label")
    assert_heavier(passes["heavy pass"], passes["light before"], passes["light after"])
    assert_heavier(labels["heavy dispatch"], labels["light after"], labels["light fill"])
    assert_submits_fit_windows(played)
    assert warnings() == []


@pytest.mark.parametrize("style", RENDER_PASS_STYLES)
def test_offscreen_render_pass_takes_its_own_name_then_a_label_then_its_framebuffer(style):
    play("pass-names", style)
    assert gpu_calls("pass") == {UNNAMED_PASS: 2, "framebuffer": 1, "label": 1, "named pass": 1}


@pytest.mark.parametrize("style", DYNAMIC_STYLES)
def test_offscreen_dynamic_pass_takes_a_label_then_the_name_of_its_first_view(style):
    play("pass-names", style)
    assert gpu_calls("pass") == {UNNAMED_PASS: 1, "view": 1, "label": 1}


def test_offscreen_label_names_only_the_first_pass_within_it():
    play("passes-under-labels", "render-pass")
    assert gpu_calls("pass") == {"inner": 1, UNNAMED_PASS: 1, f"{UNNAMED_PASS} #2": 1}
    assert gpu_calls("label") == {"outer": 1, "inner": 1, "closed": 1}


@pytest.mark.parametrize("style", BOTH_KINDS_OF_PASS)
def test_offscreen_multiview_stamps_leave_their_neighbours_alone(style):
    played = play("multiview", style)
    assert gpu_calls("pass") == {"inline": 2, "delegated": 2}
    assert gpu_calls("label") == {
        "inline": 2, "in pass": 100, "delegated": 2, "in secondary": 2, "after": 2}
    assert gpu_rows("label")["in pass"]["total_ns"] <= gpu_rows("submit")["queue 0.0"]["total_ns"]
    assert_submits_fit_windows(played)


def test_offscreen_subpasses_make_one_pass_and_keep_their_labels():
    play("subpasses", validated=False)
    assert gpu_calls("pass") == {"32x16 no attachments": 1}
    assert gpu_calls("label") == {"first": 1, "second": 1, "third": 1}


@pytest.mark.parametrize("style", DYNAMIC_STYLES)
def test_offscreen_pass_suspended_across_buffers_is_one_pass(style):
    played = play("suspended", style)
    assert gpu_calls("pass") == {"before": 6, "split": 6, "after": 6}
    assert gpu_calls("label") == {"before": 6, "split": 6, "after": 6, "seam": 18}
    assert gpu_calls("command_buffer") == {"first": 6, "middle": 6, "last": 6}
    passes = gpu_rows("pass")
    assert_heavier(passes["split"], passes["before"], passes["after"])
    assert_submits_fit_windows(played)


def test_offscreen_nothing_is_added_to_an_idle_buffer_within_a_suspended_pass():
    play("suspended-over-gaps", "dynamic")
    assert gpu_calls("pass") == {"split": 1}
    assert gpu_calls("label") == {"seam": 1}
    assert gpu_calls("command_buffer") == {"command buffer": 3, "secondary command buffer": 1}


def test_offscreen_labels_nest():
    play("nested-labels")
    assert gpu_calls("label") == {"outer": 1, "inner": 2, "mark": 1, "deep": 100}
    labels = gpu_rows("label")
    assert labels["outer"]["self_ns"] == labels["outer"]["total_ns"] - labels["inner"]["total_ns"]
    assert labels["mark"]["total_ns"] == 0
    assert labels["deep"]["total_ns"] == labels["deep"]["max_ns"]


def assert_label_spans(name, first, last):
    """It begins within one submit and ends within a later one."""
    length_ns = gpu_rows("label")[name]["total_ns"]
    assert last["gpu_start_ns"] - first["gpu_end_ns"] <= length_ns
    assert length_ns <= last["gpu_end_ns"] - first["gpu_start_ns"]


def test_offscreen_labels_pair_across_buffers_and_submits():
    play("spanning-labels")
    assert gpu_calls("label") == {"two buffers": 1, "three submits": 1}
    first, middle, last = table("submits")
    assert_label_spans("three submits", first, last)
    assert gpu_rows("label")["two buffers"]["total_ns"] <= middle["gpu_duration_ns"]


def test_offscreen_queue_label_covers_the_submits_within_it():
    play("queue-labels")
    assert gpu_calls("label") == {"on the queue": 1, "mark": 1, "in the buffer": 4}
    _, first, last, _ = table("submits")
    assert_label_spans("on the queue", first, last)


def test_offscreen_stray_and_unclosed_labels_disturb_no_others():
    play("unbalanced-labels", validated=False)
    assert gpu_calls("label") == {"after the stray end": 1, "after the open one": 1}


def test_offscreen_thousands_of_labels_in_one_buffer():
    play("many-labels")
    assert gpu_calls("label") == {"one of many": 2500, "afterwards": 1}
    assert summary()["lost_events"] == 0


def test_offscreen_names_are_copied_exactly():
    names = ["ombres portées 影", 'a "b", \\c', "%s%n", "two\nlines", "long " * 200]
    play("given-names", *names, "")
    assert gpu_calls("label") == dict.fromkeys(names + ["(unnamed)"], 1)
    assert gpu_calls("command_buffer") == dict.fromkeys(names + ["command buffer"], 1)


def test_offscreen_work_has_the_names_that_held_when_it_was_submitted():
    play("renamed-objects")
    assert gpu_calls("submit") == {"queue 0.0": 1 + 4, "first queue": 2, "second queue": 3}
    assert gpu_calls("command_buffer") == {
        "command buffer": 1 + 4, "first buffer": 2, "second buffer": 3}
