"""Programs that leave a call without its returning, or the process without cleaning up."""

import pytest

from gl_apps import FRAMES, gl_driver, gpu, play, play_with_quirks, timed_submits
from harness import SOURCE, calls, run, table


@pytest.mark.parametrize("detail", ["passes", "calls"])
@pytest.mark.parametrize("scenario", ["exceptions", "deep_jumps"])
def test_offscreen_deeper_calls_are_traced_after_a_callback_has_left_one(scenario, detail):
    run("g++", "-shared", "-fPIC", SOURCE / "tests/support/gl/catching.cpp", "-o", "catching.so")
    play(scenario, api="compatibility", detail=detail)
    assert calls("api")["glFinish"] == FRAMES + 1
    assert timed_submits() == [True] * FRAMES
    if detail == "calls":
        assert calls("api")["glClear"] == FRAMES


@pytest.mark.parametrize("system", ["glx", "egl-x11", "egl-pbuffer"])
@pytest.mark.parametrize("scenario", ["plain_exit", "exit_of_thread", "exit_of_child"])
def test_the_last_frames_before_an_exit_have_their_times(display, scenario, system):
    play(scenario, system=system)
    assert timed_submits() == [True] * FRAMES
    assert sum(gpu("submit").values()) == FRAMES


@pytest.mark.parametrize("threaded", ["false", "true"])
@pytest.mark.parametrize("system", ["glx", "egl-x11"])
def test_so_they_do_if_the_display_is_closed_under_the_context(display, system, threaded):
    play("exit_after_closing", system=system, env={"mesa_glthread": threaded})
    assert timed_submits() == [True] * FRAMES


def test_an_exit_waits_for_no_result():
    play_with_quirks("plain_exit", "stuck")
    assert timed_submits() == [False] * FRAMES


def test_offscreen_the_driver_is_asked_nothing_from_a_signal_handler():
    play("exit_in_handler")
    assert not timed_submits()[-1]


def test_a_program_exits_while_another_thread_draws():
    for _ in range(5):
        play("exit_beside_drawing", env=gl_driver())
        assert [row["gpu_start_ns"] is not None for row in table("submits")
                if row["queue"] == "GL context 0"] == [True] * FRAMES
