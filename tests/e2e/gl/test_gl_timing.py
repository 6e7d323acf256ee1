"""A frame's GPU time is its own work: no sleep, no compile, and nothing of another window's or an
overlay's. On llvmpipe the shortest frame is judged, since losing the CPU only lengthens one."""

import pytest

from foreign_apps import EVERY_CALL, GLMARK2_FRAMES, GLMARK2_SCENE, draws_by_frame
from gl_apps import DETAILS, FRAMES, PRELOAD, gpu, play
from harness import TEST_LIBRARIES, record, table

# tests/support/gl/timing.c has the same.
LIMITER_US, SCENE_US, DRAW_US, COMPUTE_US, FRESH_FRAME = 40_000, 60, 20, 5000, 5
LIGHT_US = 1

timed_details = pytest.mark.parametrize("detail", DETAILS[1:])
limiters = pytest.mark.parametrize("scenario", ["limiter_before_last_pass", "limiter_before_swap"])


def play_in_batches(scenario, **options):
    return play(scenario, "gl-libgl", route="linked-proc",
                preloads=[PRELOAD, TEST_LIBRARIES / "libgl_batches.so"], **options)


def frames_us(column, series="window 0"):
    """Without frame 0, which also holds the work of setting up."""
    times = [row[column] for row in table("frames") if row["series"] == series]
    assert len(times) == FRAMES
    return [None if ns is None else ns / 1000 for ns in times[1:]]


def assert_each_is(column, us, series="window 0"):
    assert frames_us(column, series) == pytest.approx([us] * (FRAMES - 1), abs=2)


def bound():
    return table("verdicts")[0]["bound"]


@timed_details
@limiters
def test_a_limiters_sleep_is_no_gpu_work_on_llvmpipe(scenario, detail):
    play(scenario, detail=detail)
    assert frames_us("gpu_busy_ns") == frames_us("gpu_sure_ns")
    assert 0 < min(frames_us("gpu_busy_ns")) < LIMITER_US / 4
    assert all(row["min_ns"] / 1000 < LIMITER_US / 4 for row in table("gpu"))
    assert bound() == "idle"


@timed_details
@limiters
def test_a_limiters_sleep_is_no_gpu_work_where_the_swap_flushes_it_all(scenario, detail):
    play_in_batches(scenario, detail=detail)
    assert_each_is("gpu_busy_ns", SCENE_US + LIGHT_US)
    assert_each_is("gpu_sure_ns", SCENE_US + LIGHT_US)
    assert bound() == "idle"


@timed_details
@limiters
def test_a_sleep_after_a_full_batch_leaves_the_time_null(scenario, detail):
    play_in_batches(scenario, detail=detail, env={"GL_BATCH_DRAWS": 3})
    assert frames_us("gpu_busy_ns") == [None] * (FRAMES - 1)
    assert min(frames_us("gpu_sure_ns")) < LIMITER_US / 20
    assert bound() == "idle"


@timed_details
def test_a_shaders_compile_is_no_gpu_work_on_llvmpipe(detail):
    said = play("fresh_shader", detail=detail, env={"MESA_SHADER_CACHE_DISABLE": "true"})
    from_ns, to_ns = map(int, said["window"][FRESH_FRAME])
    frame = table("frames")[FRESH_FRAME]
    assert frame["gpu_busy_ns"] < (to_ns - from_ns) / 4 and frame["bound"] == "cpu"


@timed_details
def test_each_window_counts_its_own_work(detail):
    play_in_batches("unequal_windows", detail=detail)
    assert_each_is("gpu_busy_ns", SCENE_US, "window 0")
    assert_each_is("gpu_busy_ns", LIGHT_US, "window 1")


@pytest.mark.parametrize("system", ["glx", "egl-x11"])
def test_each_window_counts_its_own_draws(display, system):
    play("unequal_windows", system=system, detail="calls")
    assert {(row["series"], row["draws"]) for row in table("frames")} == {
        ("window 0", 3), ("window 1", 1)}


@timed_details
def test_compute_is_timed_where_it_has_a_batch_of_its_own(detail):
    play_in_batches("compute_then_draw", detail=detail)
    assert min(frames_us("gpu_busy_ns")) == pytest.approx(COMPUTE_US + DRAW_US, rel=0.02)
    least_us = {row["kind"]: row["min_ns"] / 1000 for row in table("gpu")
                if row["kind"] in ("label", "dispatch")}
    kinds = ["label", "dispatch"][:DETAILS.index(detail) - 1]
    assert least_us == pytest.approx(dict.fromkeys(kinds, COMPUTE_US), rel=0.02)


def test_plain_stamps_would_miss_that_compute():
    play_in_batches("compute_then_draw", env={"GL_RENDERER_NAME": "another GPU"})
    assert_each_is("gpu_busy_ns", DRAW_US)


def test_an_overlay_below_the_preload_draws_unseen(display, home):
    def work_of(*command):
        record(*command, options=EVERY_CALL)
        # A context that glmark2 gives up in frame 0 has times only if its work finished soon
        # enough, and nothing asks for those of the last frames.
        rows = table("gpu", "--frames", f"1-{GLMARK2_FRAMES - 10}")
        return draws_by_frame("gl"), {(row["kind"], row["name"]): row["calls"] for row in rows}

    alone = work_of("glmark2", *GLMARK2_SCENE)
    assert len(alone[0]) >= GLMARK2_FRAMES
    assert {(kind, count) for (kind, _), count in alone[1].items()} == {
        (kind, GLMARK2_FRAMES - 10) for kind in ("submit", "pass", "draw")}
    assert work_of("mangohud", "--dlsym", "glmark2", *GLMARK2_SCENE) == alone


@timed_details
@pytest.mark.parametrize("build", ["O0", "O2"])
def test_an_overlay_above_the_preload_has_submissions_of_its_own(build, detail):
    overlay = TEST_LIBRARIES / f"libgl_overlay_{build}.so"
    play("frames", "gl-libgl", detail, route="linked", preloads=[overlay, PRELOAD],
         env={"OVERLAY_DRAWS": 1})
    assert gpu("submit")[f"overlay {overlay.name}"] == FRAMES
    frames, submits = table("frames"), table("submits")
    assert [frame["gpu_busy_ns"] for frame in frames] == [
        sum(row["gpu_duration_ns"] for row in submits if row["frame"] == index)
        for index in range(FRAMES)]
    assert [row["frame"] for row in submits].count(None) == FRAMES
    if detail == "calls":
        assert [frame["draws"] for frame in frames] == list(range(1, FRAMES + 1))
