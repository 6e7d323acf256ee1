"""What paces a run, and the headroom that it has, on captures with exact times."""

import pytest

from harness import table
from replay_results import overview, varied
from simulated_game import Game
from written_capture import ACQUIRE, GL_SWAP, NameFlag

COLUMNS = ("bound", "paced_by", "cpu_headroom_pct", "gpu_headroom_pct")


def answer():
    (verdict,) = table("verdicts")
    return tuple(verdict[column] for column in COLUMNS)


def about(percent):
    return pytest.approx(percent, abs=2)


def words():
    return " ".join(overview().split())


def under_vsync(cpu_ms, gpu_ms, variation=0.1):
    """The swap waits for the frame's own work, and then for the next refresh."""
    def frame(game, number):
        game.task("physics", varied(cpu_ms, number, variation))
        done = game.draw(lighting=gpu_ms)
        game.block(GL_SWAP, (done // 20 + 1) * 20, [done])
    return frame


@pytest.mark.parametrize("mode", ["fifo", "unknown"])
def test_work_that_nearly_fills_a_refresh_does_not_take_turns(mode):
    Game().shown(mode).play(under_vsync(9, 9)).write()
    assert answer() == ("present", "vsync", about(55), about(55))
    assert "Vsync sets the pace. Headroom in 20.0 ms: 55% on the CPU" in words()
    assert {row["bound"] for row in table("frames")[1:]} == {"present"}


def test_a_known_refresh_settles_what_steady_work_cannot():
    Game().shown(refresh_ms=20).play(under_vsync(10, 9, variation=0)).write()
    assert answer() == ("present", "vsync", about(50), about(55))
    Game().shown(refresh_ms=14).play(under_vsync(10, 9, variation=0)).write()
    assert answer() == ("sync", None, None, None)


def test_frames_that_take_two_refreshes_have_no_headroom_on_the_side_that_overruns():
    Game().shown(refresh_ms=20).play(under_vsync(4, 24)).write()
    assert answer() == ("present", "vsync", about(80), about(-20))
    assert "Frames miss refreshes at 50 Hz" in words() and "none on the GPU (24.0 ms)" in words()


def test_a_gpu_that_its_governor_has_slowed_has_the_headroom_of_its_top_clock_rate():
    def frame(game, number):
        game.value(game.now, "frequency", 0 if number % 4 == 3 else 500e6, "Hz", highest=1250e6,
                   flags=NameFlag.WHOLE_DEVICE | NameFlag.GPU_CLOCK_RATE)
        game.task("physics", varied(5, number, 0.1))
        game.draw(lighting=18.5)
        game.block(ACQUIRE, game.next_beat(50))

    Game().shown().play(frame).write()
    assert answer() == ("present", "vsync", about(75), about(63))
    assert "up to 63% on the GPU (18.5 ms at 40% of its top clock rate)" in words()


def test_a_limiter_with_little_to_spare_is_the_pacer_and_a_short_fixed_sleep_is_none():
    def play(wake):
        def frame(game, number):
            game.task("physics", varied(18, number, 0.05))
            game.sleep_until(wake(game))
        Game().shown("immediate").play(frame).write()

    play(lambda game: game.next_beat(50))
    assert answer() == ("idle", "limiter", about(10), None)
    assert words().startswith("Held by a limiter at 50.0 fps")
    play(lambda game: game.now + 2)
    assert answer() == ("cpu", None, None, None)
    play(lambda game: game.now + 6)
    assert answer() == ("cpu", None, None, None)


def test_the_headroom_is_the_busiest_stages_and_not_a_bystanders():
    def frame(game, number):
        taken = game.now
        with game.on("Loader", has_track=False):
            game.run("main decode", 20)
        with game.on("Game", given=taken):
            game.run("main simulate", 15)
        game.task("render", varied(4, number, 0.1))
        game.block(ACQUIRE, game.next_beat(50))

    Game().shown().play(frame).write()
    assert answer() == ("present", "vsync", about(25), None)
    assert " ms on Game)" in words()


def test_slow_presents_with_vsync_off_are_not_put_down_to_vsync():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.3))
        game.block(GL_SWAP, game.now + 8)

    Game().shown("immediate").play(frame).write()
    assert answer() == ("present", None, None, None)
    assert "Vsync is off, so" in words() and "Turn vsync off" not in words()
