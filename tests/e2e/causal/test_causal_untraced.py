"""Replay of programs whose waits and limiters leave no span, and must not pass for work."""

import random

import pytest

from replay_results import (assert_gains, assert_predicts_halving, curves, nothing, overview,
                            varied, words)
from simulated_game import Game
from written_capture import PID, Sampler


@pytest.mark.parametrize("physics", [3, 8])
def test_a_task_is_not_credited_with_its_sleep(physics):
    def frame(game, number):
        game.task("physics", varied(physics, number, 0.2))
        with game.inside("network"):
            game.work(0.5)
            game.sleep_until(game.now + 5)

    Game().play(frame).write()
    assert_gains(network=lambda s: 100 * s * 0.5 / (physics + 5.5),
                 physics=lambda s: 100 * s * physics / (physics + 5.5), within=1)


def test_time_that_a_host_takes_away_is_no_limiter():
    """Every third frame is interrupted, and is longer than the others though it works less."""
    def frame(game, number):
        lost = varied(1.5, number, 0.5) if number % 3 == 0 else 0
        with game.inside("physics"):
            game.work(10.8 - lost if lost else 10)
            game.sleep_until(game.now + lost)

    Game().play(frame).write()
    assert_gains(physics=lambda s: 100 * s * (10 + 10 + 9.3) / (10 + 10 + 10.8), within=1)


@pytest.mark.parametrize("count", [12, 100])
def test_a_limiter_between_itt_frames_leaves_nothing_to_gain(count):
    game = Game()
    for number in range(count):
        begin = game.now
        game.frame(begin, game.task("physics", varied(5, number, 0.3)), "tick")
        for ms in game.now, game.next_beat(60) + 0.001:
            game.sleep_until(ms)
            game.times(game.now, game.running)
    game.write()
    assert curves()["physics"][50]["gain_pct"] == pytest.approx(0, abs=2)
    assert "holds frames to" in words() and "Best target" not in overview()


@pytest.mark.parametrize("catches_up", [True, False])
def test_a_limiter_that_spins_leaves_nothing_to_gain(catches_up):
    def frame(game, number):
        deadline = (number + 1) * 1000 / 60 if catches_up else game.now + 1000 / 60 - 0.002
        game.task("physics", varied(5, number, 0.3))
        game.task("limiter", deadline - game.now + varied(0.0002, -number, 1))

    Game().play(frame).write()
    assert_gains(physics=nothing, limiter=nothing)
    assert "holds frames to 60.0 fps" in words() and "Best target" not in overview()


@pytest.mark.parametrize("name", ["physics", "blur"])
def test_a_driver_that_waits_for_the_gpu_in_an_untraced_call(name):
    def frame(game, number):
        game.task("physics", 2)
        game.sleep_until(game.queues.get(1, 0))
        game.draw(blur=varied(11, number, 0.2))

    assert_predicts_halving(frame, name)


def two_stages(simulate, render, sampler=None):
    """A game thread, never outside a task, hands each frame to the thread that presents."""
    def frame(game, number):
        ready = game.now
        with game.on("game"), game.inside("tick"):
            game.task("simulate", varied(simulate, number, 0.1))
            with game.inside("wait for render"):
                blocked = game.now
                game.sleep_until(ready + 0.01)
                if sampler:
                    sampler.state(blocked, game.now, "blocked")
            handed = game.now
            game.task("collect", 1)
        if handed > ready + 0.02:
            with game.inside("wait for game"):
                game.sleep_until(handed + 0.01)
        game.task("render", varied(render, -number, 0.1))
    return frame


@pytest.mark.parametrize("name", ["simulate", "render", "wait for game"])
def test_a_frame_thread_that_is_woken_from_within_a_task(name):
    assert_predicts_halving(two_stages(simulate=10, render=4), name)
    assert "shows no wait" not in words()


def test_the_error_covers_a_thread_that_hides_its_waits():
    Game().play(two_stages(simulate=8, render=11)).write()
    halved = curves()["render"][50]
    assert halved["gain_pct"] - halved["error_pct"] == pytest.approx(0, abs=1)
    assert "shows no wait" in words() and "Best target" not in overview()


def test_context_switches_show_the_waits_within_another_threads_tasks():
    game = Game()
    sampler = Sampler(game)
    sampler.sampled_thread("game", PID + 2)
    game.play(two_stages(simulate=8, render=11, sampler=sampler)).write()
    assert curves()["render"][50]["gain_pct"] == pytest.approx(100 * (1 - 9 / 11), abs=1)
    assert "shows no wait" not in words()


@pytest.mark.parametrize("name", ["job", "physics"])
def test_a_worker_with_any_number_of_jobs_in_a_frame(name):
    def frame(game, number):
        with game.on("worker", game.now):
            for _ in range(random.Random(number).randint(10, 18)):
                done = game.task("job", 0.5)
        game.task("physics", 8.2)
        game.sleep_until(done)
        game.work(0.002)
        game.task("record", 2)

    assert_predicts_halving(frame, name)


def test_a_gl_driver_that_waits_for_a_pass_of_work_that_is_not_yet_submitted():
    def frame(game, number):
        begin = max(game.now, game.queues.get(1, 0))
        middle = begin + varied(6, number, 0.1)
        game.queues[1] = middle + 5
        game.sleep_until(middle + 0.01)
        game.flush(game.now, game.now + 0.1,
                   [(begin, middle, "across"), (middle, middle + 5, "down")])
        game.work(0.1)

    Game().play(frame).write()
    found = curves()
    assert [found[name][50]["gain_pct"] for name in ("across", "down")] == pytest.approx(
        [50 * 6 / 11, 50 * 5 / 11], abs=1)


@pytest.mark.parametrize("hz", [60, 47.3])
def test_a_limiter_that_leaves_the_gpu_nearly_full_is_still_one(hz):
    def frame(game, number):
        game.task("physics", varied(3, number, 0.3))
        game.draw(shadow=varied(440 / hz, number + 1000, 0.03), lighting=420 / hz)
        game.sleep_until(game.next_beat(hz))

    Game().play(frame).write()
    assert_gains(shadow=nothing, lighting=nothing, physics=nothing, within=1)
