"""Frames, submissions and GPU times of GL programs. Those named offscreen suit any driver."""

from collections import Counter
from pathlib import Path

import pytest

from gl_apps import (APIS, DETAILS, FRAMES, assert_work_fits_windows, commands, frames_by_series,
                     gpu, notes, play, play_with_quirks, timed_submits)
from harness import TEST_LIBRARIES, calls, summary, table


@pytest.mark.parametrize("detail", DETAILS)
def test_offscreen_each_detail_adds_to_the_one_before(detail):
    said = play("frames", detail=detail)
    level = DETAILS.index(detail)
    sample = ["eglSwapBuffers", "eglMakeCurrent", "glLinkProgram", "glClearColor"]
    api = calls("api")
    assert [api.get(name) for name in sample] == [
        said.calls[name] if i <= level else None for i, name in enumerate(sample)]
    assert {row["kind"] for row in table("gpu")} == set(["submit", "pass", "draw"][:level])

    frames = table("frames")
    assert [(frame["source"], frame["series"], frame["index"]) for frame in frames] == [
        ("gl", "window 0", index) for index in range(FRAMES)]
    for frame in frames:
        assert (frame["gpu_busy_ns"] is not None) == (level > 0)
        assert frame["draws"] == (frame["index"] + 1 if detail == "calls" else None)
    assert summary()["complete"] and summary()["lost_events"] == 0


@pytest.mark.parametrize("api", APIS)
def test_offscreen_pixels_are_the_same_traced(api):
    untraced = play("frames", api=api, preloads=[])["pixels"]
    assert play("frames", api=api, detail="calls")["pixels"] == untraced != []


@pytest.mark.parametrize("api", ["core", "es3"])
def test_offscreen_work_with_no_surface_is_timed_between_first_command_and_wait(api):
    said = play("waits", system="egl-surfaceless", api=api)
    assert_work_fits_windows(said)
    assert table("frames") == []
    for name in "glFinish", "glClientWaitSync", "glReadPixels", "glCompileShader", "glBufferData":
        assert calls("api")[name] == said.calls[name]


@pytest.mark.parametrize("api", ["core", "es3"])
def test_offscreen_passes_and_groups_are_named_and_charged_rightly(api):
    play("passes", api=api)
    assert gpu("label") == {"before": FRAMES, "heavy": FRAMES, "after": FRAMES}
    passes = gpu("pass")
    assert (passes.pop("shadow"), passes.pop("default framebuffer")) == (FRAMES, FRAMES + 1)
    assert passes == {"64x64 RGBA8": FRAMES + 1}

    # By the shortest of each, since a descheduled thread only makes a span longer.
    least = {row["name"]: row["min_ns"] for row in table("gpu")}
    assert least["heavy"] > 3 * max(least["before"], least["after"])
    assert least["shadow"] > 3 * least["default framebuffer"]


def test_groups_within_one_pass_are_charged_rightly():
    windows = play("weights")["window"]
    least = {row["name"]: row["min_ns"] for row in table("gpu")}
    assert least["heavy"] > 3 * max(least["before"], least["after"])
    assert least["heavy"] > min(int(to_ns) - int(from_ns) for from_ns, to_ns in windows) / 4


def test_offscreen_groups_may_be_empty_or_span_swaps():
    play("groups")
    assert gpu("label") == {"whole run": 1, "around the swap": FRAMES, "empty": FRAMES,
                            "cut": FRAMES}
    total = {row["name"]: row["total_ns"] for row in table("gpu")}
    assert total["whole run"] >= total["around the swap"] >= total["cut"]
    assert timed_submits() == [True] * (FRAMES + 1)


def test_offscreen_draws_and_dispatches_are_timed_and_counted():
    said = play("dispatches", detail="calls")
    assert commands() == {"glDispatchCompute": said.calls["glDispatchCompute"],
                          "glDrawArrays": FRAMES, "glDrawArraysInstanced": FRAMES}
    assert [*gpu("dispatch").values()] == [*gpu("draw").values()] == [2 * FRAMES]
    assert gpu("submit") == {"glFlush": FRAMES, "eglSwapBuffers": FRAMES}
    assert [(frame["draws"], frame["dispatches"]) for frame in table("frames")] == [(2, 2)] * FRAMES


@pytest.mark.parametrize("detail", ["submits", "passes"])
def test_read_backs_end_submissions_and_yield_their_times(detail):
    said = play_with_quirks("read_backs", detail=detail)
    ends = ["glGetBufferSubData", "glGetTexImage", "glMapBuffer", "glMapBufferRange"]
    assert gpu("submit") == dict.fromkeys(ends, FRAMES)
    assert timed_submits() == [True] * (len(ends) * FRAMES)
    assert said.number("polls-of-newest") >= len(ends) * FRAMES


@pytest.mark.parametrize("api", ["core", "es3"])
def test_offscreen_a_fence_that_is_polled_yields_the_times_before_it(api):
    play("polled_fences", api=api)
    assert timed_submits() == [True] * FRAMES


@pytest.mark.parametrize("detail", ["submits", "calls"])
def test_offscreen_compute_work_that_is_never_flushed_is_cut_into_submissions(detail):
    dispatches = play("endless_compute", detail=detail).calls["glDispatchCompute"]
    assert gpu("submit") == {"glDispatchCompute": dispatches // 1024, "glFinish": 1}
    assert commands() == ({"glDispatchCompute": dispatches} if detail == "calls" else {})
    assert timed_submits() == [True] * (dispatches // 1024 + 1)


def test_flushes_seldom_ask_for_results():
    said = play_with_quirks("flushes")
    assert timed_submits() == [True] * said.calls["glFlush"]
    assert said.number("polls") < said.calls["glFlush"] / 4


@pytest.mark.parametrize("scenario", ["flushes", "dispatches"])
def test_only_a_wait_asks_for_the_newest_result(scenario):
    said = play_with_quirks(scenario)
    assert said.number("polls-of-newest") == said.calls["glFinish"]


def test_offscreen_running_out_of_queries_is_counted_and_passes():
    said = play("flood")
    labels = gpu("label")
    assert labels["afterwards"] == 1
    missing = said.calls["glPushDebugGroup"] - sum(labels.values())
    assert summary()["lost_events"] == 2 * missing > 0
    assert timed_submits() == [True, True]
    assert "too many timer queries" in notes()


def test_offscreen_each_thread_has_its_own_context_and_series():
    play("threads")
    assert list(frames_by_series().values()) == [FRAMES] * 3
    assert list(Counter(submit["queue"] for submit in table("submits")).values()) == [FRAMES] * 3
    assert all(timed_submits())


@pytest.mark.parametrize("system", ["glx", "egl-x11"])
def test_each_window_has_its_own_series(display, system):
    play("windows", system=system)
    assert frames_by_series() == {"window 0": FRAMES, "window 1": FRAMES // 2}
    assert timed_submits() == [True] * (FRAMES + FRAMES // 2)


@pytest.mark.parametrize("system, variants", [("glx", 3), ("egl-x11", 6)])
def test_every_variant_of_swap_ends_a_frame(display, system, variants):
    said = play_with_quirks("swap_variants", system=system)
    swaps = {name: count for name, count in said.calls.items() if "Swap" in name or "Sub" in name}
    assert list(swaps.values()) == [FRAMES] * variants
    assert swaps.items() <= calls("api").items()
    assert frames_by_series() == {"window 0": variants * FRAMES}


@pytest.mark.parametrize("quirks", [["offset"], ["offset", "fast"], ["wrap"]], ids="+".join)
def test_a_gpu_clock_of_its_own_is_mapped_to_the_cpus(quirks):
    said = play_with_quirks("waits", *quirks)
    assert_work_fits_windows(said)
    assert said.number("clock-readings") > 2


def test_results_are_never_waited_for():
    play_with_quirks("groups", "stuck")
    assert timed_submits() == [True] * (FRAMES + 1)


def test_gles_uses_the_functions_of_its_own_extension():
    said = play_with_quirks("frames", api="es3", detail="submits")
    assert (said.number("stamps"), said.number("embedded-stamps")) == (0, 2 * FRAMES)


def test_a_disjoint_clock_voids_our_times_and_is_still_seen_by_the_program():
    """We read the flag first in the third frame, and the program does in the sixth."""
    said = play_with_quirks("disjoint", "disjoint", api="es3")
    upset = [frame in (2, 5) for frame in range(FRAMES)]
    assert [int(flag) for (flag,) in said["disjoint"]] == upset
    assert timed_submits() == [not flag for flag in upset]
    assert "disjoint" in notes() and summary()["lost_events"] > 0


@pytest.mark.parametrize("api, quirks, env", [
    ("es1", [], {}), ("core", ["no-bits"], {}),
    ("es3", [], {"MESA_EXTENSION_OVERRIDE": "-GL_EXT_disjoint_timer_query"})])
def test_a_context_with_no_timer_keeps_its_cpu_side(api, quirks, env):
    said = play_with_quirks("frames", *quirks, api=api, detail="calls", env=env)
    assert said.number("stamps") == said.number("embedded-stamps") == 0
    assert [frame["draws"] for frame in table("frames")] == list(range(1, FRAMES + 1))
    assert timed_submits() == [False] * FRAMES
    assert "no timer queries" in notes()


def test_no_query_is_issued_while_paused():
    said = play_with_quirks("pausing")
    assert timed_submits() == [True] * (2 * FRAMES)
    assert said.number("stamps") == 2 * (2 * FRAMES)
    assert gpu("label") == {}


def test_offscreen_a_name_given_in_a_pause_is_kept_only_if_it_is_needed():
    play("names_in_a_pause")
    assert (gpu("label"), gpu("pass")) == ({"seen group": 1, "inner": 1}, {"seen target": 1})
    assert b"unseen" not in Path("capture.bin").read_bytes()


def test_offscreen_only_so_many_passes_are_numbered():
    draws = play("temporary_targets").calls["glDrawArrays"]
    passes = gpu("pass")
    assert passes.pop("64x64 RGBA8 #64 and later") == draws - 63
    assert list(passes.values()) == [1] * 63


def test_frames_and_submissions_reach_someone_elses_collector():
    play("frames", env={"INTEL_LIBITTNOTIFY64": TEST_LIBRARIES / "libforeign_collector.so"})
    logged = Counter(Path("foreign.log").read_text().splitlines())
    assert logged["frame_end\tgl window 0\t"] == FRAMES
    assert logged["task_begin\tgl\teglSwapBuffers"] == FRAMES - 1  # The last ends at a read-back.
    assert logged["task_end\tgl\t"] == frames_by_series().total() == FRAMES


def test_offscreen_work_on_a_named_framebuffer_is_a_pass_of_that_one():
    play("named_targets")
    assert gpu("pass") == {"near": 3 * FRAMES, "far": 2 * FRAMES}


def test_offscreen_the_threads_work_between_draws_does_not_make_frames_gpu_bound():
    play("slow_thread")
    assert table("verdicts")[0]["bound"] == "cpu"
