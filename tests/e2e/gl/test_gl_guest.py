"""The preload leaves a program's GL state alone. The programs check that for themselves, and any
GL error or debug message fails a test. Those named offscreen suit any driver."""

import pytest

from gl_apps import APIS, DETAILS, FRAMES, commands, frames_by_series, gpu, play, timed_submits
from harness import summary, table


@pytest.mark.parametrize("api", APIS)
def test_offscreen_errors_are_neither_caused_nor_taken(api):
    play("errors", api=api, detail="calls")
    assert frames_by_series().total() == FRAMES + 2  # The swaps that failed end no frame.


def test_errors_survive_on_glx(display):
    play("errors", system="glx", api="compatibility", detail="calls")
    assert frames_by_series().total() == FRAMES + 1


def test_an_old_context_is_asked_nothing_that_it_lacks():
    play("errors", api="compatibility", detail="calls", env={
        "MESA_GL_VERSION_OVERRIDE": "3.0",
        "MESA_EXTENSION_OVERRIDE": "-GL_ARB_query_buffer_object -GL_AMD_query_buffer_object"})
    assert set(timed_submits()) == {True}


def test_offscreen_code_that_gl_refuses_is_not_read():
    play("refused_code")
    assert frames_by_series().total() == 1


def test_offscreen_a_bound_query_buffer_is_untouched():
    play("query_buffer")
    assert timed_submits() == [True] * FRAMES


def test_offscreen_the_programs_own_timer_queries_work():
    play("own_timers", detail="calls")
    assert commands() == {"glDrawArrays": FRAMES}


@pytest.mark.parametrize("detail", ["submits", "calls"])
def test_offscreen_query_names_that_the_program_invents_are_given_up(detail):
    play("invented_names", api="compatibility", detail=detail)
    timed = timed_submits()
    assert timed[:1] + timed[2:] == [True] * FRAMES  # The second loses its opening stamp's name.


@pytest.mark.parametrize("detail", ["submits", "calls"])
def test_offscreen_a_query_in_a_display_list_keeps_its_name_and_the_timing(detail):
    play("query_in_list", api="compatibility", detail=detail)
    assert timed_submits() == [True] * (FRAMES + 2)


def test_offscreen_it_keeps_them_in_a_context_that_shares_the_list():
    play("query_in_shared_list", api="compatibility", detail="calls")
    timed = timed_submits()
    assert timed[:1] + timed[2:] == [True] * FRAMES  # The second loses its opening stamp's name.


@pytest.mark.parametrize("detail", DETAILS[1:])
@pytest.mark.parametrize("scenario",
                         ["begin_in_shared_list", "end_in_list", "nested_half_primitives"])
def test_offscreen_half_a_primitive_in_a_display_list_is_timed(scenario, detail):
    play(scenario, api="compatibility", detail=detail)
    assert timed_submits() == [True] * FRAMES
    assert summary()["lost_events"] == 0
    if (scenario, detail) == ("nested_half_primitives", "calls"):
        assert commands() == {"glCallList": 3 * FRAMES}


@pytest.mark.parametrize("detail", DETAILS)
@pytest.mark.parametrize("system", ["glx", "egl-x11", "egl-pbuffer"])
def test_a_context_that_asks_for_no_flush_at_its_release_gets_none(display, system, detail):
    seen = [["0"], ["255"]]
    assert play("release_without_flush", system=system, preloads=[])["red"] == seen
    assert play("release_without_flush", system=system, detail=detail)["red"] == seen
    assert timed_submits() == [True] * 2 * (detail != "frames")


def test_offscreen_no_stamp_goes_into_a_primitive_or_a_display_list():
    untraced = play("immediate", api="compatibility", preloads=[])["pixels"]
    assert play("immediate", api="compatibility", detail="calls")["pixels"] == untraced
    assert [frame["draws"] for frame in table("frames")] == [3] * FRAMES
    assert gpu("draw") == {"glBegin": FRAMES, "glCallList": FRAMES}
    assert timed_submits() == [True] * (2 * FRAMES)


def assert_contexts_are_kept_apart(system):
    play("contexts", system=system)
    assert len({submit["queue"] for submit in table("submits")}) == FRAMES + 1
    assert timed_submits() == [True] * (2 * FRAMES)


def test_offscreen_contexts_come_and_go():
    assert_contexts_are_kept_apart("egl-pbuffer")


def test_contexts_come_and_go_on_glx(display):
    assert_contexts_are_kept_apart("glx")


def test_offscreen_domains_can_drop_gl():
    play("frames", env={"ITT_TRACE_DOMAINS": "-GL"})
    assert table("api") == table("frames") == []


@pytest.mark.parametrize("detail", ["frames", "passes", "calls"])
def test_tracing_goes_on_after_a_debug_callback_jumps_out_of_a_call(detail):
    play("jumps", "gl-libgl", route="linked", detail=detail)
    swaps = FRAMES + FRAMES // 2
    assert frames_by_series().total() == swaps
    if detail != "frames":
        api = {row["name"]: (row["calls"], row["open"]) for row in table("api")}
        assert api["glBufferData"] == (1, FRAMES // 2)
        assert api["glFlush"] == (FRAMES // 2, 0)
        assert api["eglSwapBuffers"] == (swaps, 0)
