"""The preload in programs with several threads, on the null driver of tests/support/gl.
`scripts/sanitize` also runs these under ThreadSanitizer."""

import pytest

from gl_apps import DETAILS, FRAMES, frames_by_series, gpu, play, timed_submits
from harness import TEST_LIBRARIES, summary, table

NULL_DRIVER = {"LD_LIBRARY_PATH": TEST_LIBRARIES / "drivers"}
CONTEXTS = 4 * 20  # As in tests/support/gl/threads.c. Two threads draw with each.
LINKED = 4 * 30  # As in tests/support/gl/programs.c.


def play_on_null_driver(scenario, **how):
    assert play(scenario, env=NULL_DRIVER, **how)["renderer"] == [["null"]]
    assert (summary()["lost_events"], summary()["complete"]) == (0, True)


@pytest.mark.parametrize("detail", DETAILS)
def test_contexts_move_between_threads_while_others_come_and_go(detail):
    play_on_null_driver("moving_contexts", detail=detail)
    assert [*frames_by_series().values()] == [2 * FRAMES] * CONTEXTS
    if detail != "frames":
        assert timed_submits() == [True] * (2 * 2 * FRAMES * CONTEXTS)  # A fence and a swap each.
    if detail in ("passes", "calls"):
        assert gpu("label") == {"group": 2 * FRAMES * CONTEXTS}
        assert gpu("pass")["target"] == 2 * FRAMES * CONTEXTS


def test_recording_may_pause_while_contexts_move():
    play_on_null_driver("moving_contexts_with_pauses", detail="calls")
    assert frames_by_series().total() < 2 * FRAMES * CONTEXTS


@pytest.mark.parametrize("detail", ["passes", "calls"])
def test_contexts_that_share_objects_link_and_draw_at_once(detail):
    play_on_null_driver("sharing_threads", detail=detail)
    each = LINKED // 2
    assert sorted((row["made"], row["draws"]) for row in table("pipelines"))[1:] == [
        (each, each if detail == "calls" else None)] * 2


def test_threads_may_end_with_their_contexts_current():
    play_on_null_driver("threads")
    assert [*frames_by_series().values()] == [FRAMES] * 3
