"""The verdicts on real programs that are paced, or are hard to sum up, on drivers with the habits
of real ones. The scenes are in tests/corpus/c/runs.c.

Frames are slow and most of their time is the GPU's, which is exact however busy the machine is.
"""

import pytest

from gl_apps import gl_driver, play_with_quirks
from harness import ITT_TRACE, TEST_PROGRAMS, record, run, table
from vulkan_apps import driver

GAME = TEST_PROGRAMS / "game-c"
HZ = 20
MS = 1_000_000
both_apis = pytest.mark.parametrize("api", ["vulkan", "gl"])


def settings(api, frames=24, gpu_ms=0.2, vsync=0, refresh=False, **habits):
    chosen = (gl_driver if api == "gl" else driver)(draw_us=int(500 * gpu_ms), refresh_hz=HZ,
                                                    **habits)
    return (chosen | {"SCENE_API": api, "SCENE_FRAMES": frames}
            | ({"SCENE_VSYNC": vsync} if vsync else {}) | ({"SCENE_REFRESH": 1} if refresh else {}))


def play(scene, api, **how):
    record(GAME, scene, env=settings(api, **how))
    return table("verdicts")[0]


def overview():
    return " ".join(run(ITT_TRACE, "report", "capture.bin").stdout.split())


def assert_paced(verdict, pacer, gpu_ms):
    text = overview()
    assert (verdict["bound"], verdict["paced_by"]) == (
        "present" if pacer == "vsync" else "idle", pacer), text
    assert verdict["gpu_headroom_pct"] == pytest.approx(
        100 - 100 * gpu_ms * MS / verdict["p50_ns"], abs=3)
    assert 0 < verdict["cpu_headroom_pct"] < 92
    assert "Headroom in " in text and "take turns" not in text and "Cut " not in text


# ---- Vsync ----

# With 32 ms the CPU's and the GPU's time add up to the frame, and with 45 the GPU's nearly does.
# A present that blocks makes the two take turns, so there both must fit on any machine.
@pytest.mark.parametrize("api, habit, gpu_ms", [
    ("vulkan", {}, 32), ("vulkan", {}, 45), ("vulkan", {"blocking_present": 1}, 26),
    ("vulkan", {"late_images": 1}, 32), ("gl", {}, 32), ("gl", {"late_wait": 1}, 32),
    ("gl", {"late_wait": 1}, 45),
], ids=str)
def test_vsync_is_the_pacer_wherever_the_driver_blocks(api, habit, gpu_ms):
    verdict = play("full-queue", api, gpu_ms=gpu_ms, vsync=1, **habit)
    assert_paced(verdict, "vsync", gpu_ms)
    assert (verdict["present_mode"], verdict["swap_interval"]) == ("fifo", 1)


def test_vsync_that_another_thread_waits_for():
    verdict = play("present-wait", "vulkan", gpu_ms=32, vsync=1)
    assert_paced(verdict, "vsync", 32)
    assert verdict["top"] == "vkWaitForPresentKHR"


def test_the_cpus_headroom_is_that_of_the_busiest_stage():
    verdict = play("plain-stages", "vulkan", gpu_ms=10, vsync=1, refresh=True)
    assert_paced(verdict, "vsync", 10)
    assert verdict["refresh_ns"] == 50 * MS and " ms on Game)" in overview()


def test_a_swap_interval_is_recorded():
    verdict = play("plain", "gl", frames=12, vsync=2, late_wait=1)
    assert (verdict["paced_by"], verdict["swap_interval"]) == ("vsync", 2)
    assert verdict["p50_ns"] == pytest.approx(100 * MS, rel=0.1)


@pytest.mark.usefixtures("display")
def test_glx_is_asked_for_its_interval_and_its_refresh_rate():
    play_with_quirks("frames", "vsync", system="glx")
    verdict = table("verdicts")[0]
    assert (verdict["present_mode"], verdict["swap_interval"], verdict["refresh_ns"]) == (
        "fifo", 2, 16_683_333)


@both_apis
def test_a_gpu_that_cannot_keep_up_is_the_bound_under_vsync_too(api):
    verdict = play("light", api, frames=16, gpu_ms=70, vsync=1)
    assert (verdict["bound"], verdict["paced_by"], verdict["gpu_headroom_pct"]) == (
        "gpu", None, None)


def test_a_swap_that_waits_for_the_drivers_thread_is_bound_by_that():
    verdict = play("light", "gl", frames=16, thread_us=8000)
    assert (verdict["bound"], verdict["critical_thread"]) == ("cpu", "driver:gl0")
    assert verdict["present_mode"] == "immediate" and "sync off" not in overview()


@both_apis
def test_a_missed_refresh_is_a_hitch(api):
    play("missed-refresh", api, frames=30, vsync=1)
    assert 15 in [row["index"] for row in table("hitches")]


# ---- Limiters ----

@both_apis
@pytest.mark.parametrize("scene, gpu_ms", [
    ("fixed-sleep", 40), ("deadline-sleep", 45), ("deadline-spin", 32)])
def test_a_limiter_is_the_pacer(api, scene, gpu_ms):
    verdict = play(scene, api, gpu_ms=gpu_ms)
    assert_paced(verdict, "limiter", gpu_ms)
    assert (verdict["present_mode"], verdict["swap_interval"]) == ("immediate", 0)


@both_apis
@pytest.mark.parametrize("scene, thread", [
    ("timed-work", "game-c"), ("timed-work-twice", "game-c"), ("timed-work-stages", "Game")])
def test_work_that_polls_the_clock_for_a_fixed_time_is_no_limiter(api, scene, thread):
    verdict = play(scene, api)
    assert (verdict["bound"], verdict["critical_thread"]) == ("cpu", thread)


def test_a_limiter_that_spins_is_the_pacer_though_there_is_no_work():
    assert play("only-spin", "vulkan")["paced_by"] == "limiter"


def test_an_overlays_limiter_within_the_swap_is_not_vsync(display, home):
    record("mangohud", "--dlsym", "glmark2", "--size", "64x64", "-b", "clear:duration=2",
           env={"MANGOHUD_CONFIG": "fps_limit=12,no_display"})
    verdict = table("verdicts")[0]
    assert (verdict["bound"], verdict["paced_by"]) == ("idle", "limiter")


# ---- Other runs ----

@both_apis
def test_a_game_that_polls_its_fence_is_bound_by_the_gpu(api):
    assert play("polling", api, frames=12, gpu_ms=40)["bound"] == "gpu"


@both_apis
def test_two_presents_for_each_frame_are_cpu_bound_and_no_hitches(api):
    verdict = play("double-present", api, frames=30)
    assert (verdict["bound"], verdict["top"]) == ("cpu", "update_physics")
    assert verdict["hitches"] < 10 and "by turns" in overview()


@both_apis
def test_a_stall_while_the_window_is_replaced_is_the_worst_hitch(api):
    play("video-restart", api, frames=40)
    worst = max(table("hitches"), key=lambda row: row["duration_ns"])
    assert (worst["series"][-1], worst["index"], worst["cause"]) == ("1", 0, "reload_textures")
    assert "reload_textures +" in overview()


@both_apis
def test_a_splash_window_is_not_the_game(api):
    verdict = play("splash", api)
    assert (verdict["series"][-1], verdict["top"]) == ("1", "update_physics")


@both_apis
def test_a_launcher_that_stays_open_is_not_the_game(api):
    record("sh", "-c", 'SCENE_FRAMES=26 SCENE_VSYNC=1 "$0" light & "$0" plain; wait', GAME,
           env=settings(api, frames=20))
    game, launcher = table("verdicts")
    assert (game["top"], launcher["paced_by"]) == ("update_physics", "vsync")


@both_apis
def test_a_menu_and_play_are_phases_and_the_run_is_mixed(api):
    play("menu-then-play", api, frames=32)
    menu, *_, last = table("phases")
    assert (menu["bound"], last["bound"]) == ("idle", "gpu")
    assert last["first_frame"] == pytest.approx(17, abs=2)
    assert overview().startswith("Mixed")
