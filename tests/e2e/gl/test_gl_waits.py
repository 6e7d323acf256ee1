"""What the preload says that calls, polls and contexts waited for, against what the program
knows."""

import pytest

from gl_apps import play, play_with_quirks
from harness import calls
from vulkan_apps import recorded_waits

POLLS = ["glClientWaitSync", "glGetSynciv", "eglGetSyncAttrib", "glGetQueryObjectiv"]
POLLED_SUBMISSION = "1"


def assert_waits_as_told(said):
    waits, between_contexts = recorded_waits()
    assert [list(wait[:3]) for wait in waits] == said["waited"]
    assert between_contexts == [[int(number) for number in pair] for pair in said["queued"]]


def poll(call, between, **how):
    said = play_with_quirks("polls", "late", env={"POLL_WITH": call, "POLL_BETWEEN": between},
                            **how)
    return said, [wait for wait in recorded_waits()[0] if wait.form == "polls"]


@pytest.mark.parametrize("detail", ["submits", "passes", "calls"])
@pytest.mark.parametrize("scenario", ["fences", "contexts", "queries", "pixels"])
def test_offscreen_each_wait_names_its_work(scenario, detail):
    assert_waits_as_told(play(f"awaited_{scenario}", detail=detail))


@pytest.mark.parametrize("scenario", ["fences", "queries", "pixels"])
def test_offscreen_waits_are_known_in_a_context_that_cannot_be_timed(scenario):
    assert_waits_as_told(play_with_quirks(f"awaited_{scenario}", "no-bits"))


def test_offscreen_level_of_frames_claims_nothing_about_a_wait():
    play("awaited_fences", detail="frames")
    assert recorded_waits() == ([], [])
    assert calls("api")["glClientWaitSync"] == 5


def test_offscreen_map_does_not_wait_for_work_that_is_still_running_when_it_returns():
    assert_waits_as_told(play_with_quirks("mapped_early", "stuck"))


@pytest.mark.parametrize("between, detail", [
    ("nothing", "passes"), ("sleep", "submits"), ("sleep", "calls")])
@pytest.mark.parametrize("call", POLLS)
def test_offscreen_run_of_polls_is_one_wait(call, between, detail):
    said, (polls,) = poll(call, between, detail=detail)
    assert (polls.call, polls.awaited) == (call, POLLED_SUBMISSION)
    spans = calls("api").get(call, 0)
    assert spans == said.calls[call] if detail == "calls" else spans < said.calls[call] / 2


@pytest.mark.parametrize("between", ["work", "draw"])
@pytest.mark.parametrize("call", ["glClientWaitSync", "glGetQueryObjectiv"])
def test_offscreen_program_that_is_busy_between_polls_is_not_waiting(call, between):
    assert poll(call, between)[1] == []
