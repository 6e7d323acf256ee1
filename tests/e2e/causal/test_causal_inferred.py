"""Replay of captures with no record of waits, as from the layer alone. Their ties are inferred."""

import pytest

from replay_results import (assert_gains, assert_predicts_halving, curves, nothing, pipelined,
                            varied, with_workers, words)
from simulated_game import Game

INFERRED = "rest on what was inferred from timing. Run it with `itt-trace record`"


def test_a_fence_waits_for_the_work_that_ended_in_it():
    Game(waits=False).play(pipelined(physics=7, shadow=8, lighting=2)).write()
    assert_gains(shadow=lambda s: min(80 * s, 30), physics=nothing)
    assert INFERRED in words()


def test_a_queue_waits_for_the_work_that_ended_just_before_it_started():
    def frame(game, _):
        game.task("physics", 2)
        game.draw(after_ms=game.draw(queue=2, particles=3), shadow=5)
        game.wait_for_idle()

    Game(waits=False).play(frame).write()
    assert_gains(physics=lambda s: 20 * s, particles=lambda s: 30 * s, shadow=lambda s: 50 * s)


def test_a_sleep_waits_for_the_jobs_that_ran_meanwhile():
    Game(waits=False).play(with_workers(lambda _: (8, 5, 2))).write()
    assert_gains(ai=lambda s: min(80 * s, 30), cloth=nothing, physics=nothing,
                 record=lambda s: 20 * s)
    assert INFERRED in words()


def test_a_worker_between_its_jobs_waits_for_the_frames():
    def frame(game, _):
        with game.on("worker", game.now):
            game.task("ai", 6)
        game.task("physics", 10)

    Game(waits=False).play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 40), ai=nothing)
    assert INFERRED in words()


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("name", ["physics", "blur"])
def test_a_driver_that_waits_for_the_gpu_in_an_untraced_call(name, waits):
    def frame(game, number):
        game.task("physics", 2)
        game.skip_to(game.queues.get(1, 0))
        game.draw(blur=varied(11, number, 0.2))

    assert_predicts_halving(frame, name, waits=waits)
    assert INFERRED in words()


def test_a_gl_driver_that_waits_for_a_pass_of_work_that_is_not_yet_submitted():
    def frame(game, number):
        begin = max(game.now, game.queues.get(1, 0))
        middle = begin + varied(6, number, 0.1)
        game.queues[1] = middle + 5
        game.skip_to(middle + 0.01)
        game.flush(game.now, game.now + 0.1,
                   [(begin, middle, "across"), (middle, middle + 5, "down")])
        game.work(0.1)

    Game(waits=False).play(frame).write()
    found = curves()
    assert [found[name][50]["gain_pct"] for name in ("across", "down")] == pytest.approx(
        [50 * 6 / 11, 50 * 5 / 11], abs=1)


def test_a_limiter_is_told_from_the_time_that_the_thread_did_not_run():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.3))
        game.sleep_until(game.next_beat(47.3))

    Game(waits=False).play(frame).write()
    assert_gains(physics=nothing)


@pytest.mark.parametrize("physics", [3, 8])
def test_a_task_is_not_credited_with_its_sleep(physics):
    def frame(game, number):
        game.task("physics", varied(physics, number, 0.2))
        with game.inside("network"):
            game.work(0.5)
            game.sleep_until(game.now + 5)

    Game(waits=False).play(frame).write()
    assert_gains(network=lambda s: 100 * s * 0.5 / (physics + 5.5),
                 physics=lambda s: 100 * s * physics / (physics + 5.5), within=1)
