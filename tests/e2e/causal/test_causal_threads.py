"""Replay of threads that wait for each other."""

import random

import pytest

from replay_results import (assert_gains, assert_predicts_halving, nothing, varied, with_workers,
                            words)
from simulated_game import Game, Moment
from written_capture import WaitFlag


# ---- Workers ----

@pytest.mark.parametrize("itt_objects", [True, False])
def test_workers_that_the_frame_waits_for(itt_objects):
    Game().play(with_workers(lambda _: (8, 5, 2), itt_objects)).write()
    assert_gains(ai=lambda s: min(80 * s, 30), cloth=nothing, physics=nothing,
                 record=lambda s: 20 * s)
    assert "inferred" not in words()


@pytest.mark.parametrize("itt_objects", [True, False])
@pytest.mark.parametrize("name", ["ai", "physics"])
def test_workers_that_are_only_sometimes_late(name, itt_objects):
    assert_predicts_halving(with_workers(
        lambda number: (varied(7, number, 0.4), varied(6, number + 1000, 0.4), 8), itt_objects),
        name)


def test_the_bottleneck_moves_to_a_worker():
    def frame(game, _):
        with game.on("worker", game.now):
            game.task("ai", 6)
        game.task("physics", 10)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 40), ai=nothing)


@pytest.mark.parametrize("name", ["job", "physics"])
def test_a_worker_with_any_number_of_jobs_in_a_frame(name):
    def frame(game, number):
        with game.on("worker", game.now):
            for _ in range(random.Random(number).randint(10, 18)):
                done = game.task("job", 0.5)
        game.task("physics", 8.2)
        game.wait_for(done)
        game.task("record", 2)

    assert_predicts_halving(frame, name)


@pytest.mark.parametrize("helps", [True, False])
@pytest.mark.parametrize("name", ["paths", "skin"])
def test_a_job_system_shares_work_out_anew(name, helps):
    def frame(game, number):
        start = game.now
        threads = ["one", "two", "main" if helps else "three"]
        random.Random(number).shuffle(threads)
        for thread in threads:
            with game.on(thread, start):
                pass
        for job, ms in [("paths", 3)] + [("skin", varied(0.2, number, 0.1))] * 90:
            with game.on(min(threads, key=lambda thread: game.threads[thread].clock)):
                done = game.task(job, ms)
        game.wait_for(done)
        game.task("record", 2)

    assert_predicts_halving(frame, name)


# ---- Stages ----

def stages(*costs, has_track=True):
    """Each stage may be two frames ahead of the next. The last one presents."""
    def frame(game, number):
        ends = vars(game).setdefault("stage_ends", {})
        for stage, ms in enumerate(costs):
            last = stage + 1 == len(costs)
            with game.on("main" if last else f"stage {stage}", has_track=has_track):
                for awaited in (stage - 1, number), (stage + 1, number - 2):
                    if awaited in ends:
                        game.wait_for(ends[awaited], (stage, awaited[0]))
                work = game.task if has_track else game.run
                ends[stage, number] = work(f"work{stage}", varied(ms, number + 999 * stage, 0.1))
    return frame


@pytest.mark.parametrize("has_track", [True, False], ids=["tasks", "samples"])
@pytest.mark.parametrize("costs, halved", [
    ((10, 4), 0), ((10, 4), 1), ((10, 7), 0), ((7, 10), 1), ((7, 10), 0), ((9.8, 10), 1),
    ((8, 10, 3), 1), ((7, 2, 3, 10), 3), ((10, 2, 7, 1), 0),
], ids=str)
def test_a_pipeline_runs_at_the_rate_of_its_slowest_stage(costs, halved, has_track):
    assert_predicts_halving(stages(*costs, has_track=has_track), f"work{halved}", within=1.5)


def test_a_frame_thread_that_is_fed_through_an_itt_object():
    def frame(game, _):
        with game.on("simulation"):
            game.task("simulate", 10)
            ready = game.release_object("queue")
        game.wait_for_object("queue", ready)
        game.task("render", 6)

    Game().play(frame).write()
    assert_gains(simulate=lambda s: min(100 * s, 40), render=nothing)


def test_a_limiter_on_the_thread_that_feeds_the_frames():
    def frame(game, number):
        with game.on("game"):
            game.task("simulate", varied(5, number, 0.3))
            game.sleep_until(game.next_beat(47.3))
            ready = game.now
        game.wait_for(ready)
        game.task("render", 2)

    Game().play(frame).write()
    assert_gains(simulate=nothing, render=nothing)


def test_time_outs_of_an_idle_stage_hold_nothing_back():
    def frame(game, _):
        start = game.now
        with game.on("worker"):
            while game.now + 2 < start:
                game.sleep_until(game.now + 2, "condition", flags=WaitFlag.WAIT_TIMED_OUT)
        with game.on("worker", start):
            game.task("ai", 1)
        game.task("physics", 10)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 90))


# ---- Threads that go their own way ----

@pytest.mark.parametrize("kind", ["lock", "condition", "itt"])
def test_a_thread_that_goes_its_own_way_holds_nothing_back(kind):
    def frame(game, number):
        done = game.task("physics", 10)
        with game.on("streamer"):
            while game.now < done:
                game.task("decode", min(varied(3, round(game.now), 0.5), done - game.now + 1e-9))
            if number % 20 == 10:
                done = game.task("evict", 40)
                if kind == "itt":
                    game.release_object("cache")
        if kind == "itt":
            game.wait_for_object("cache", done)
        else:
            game.wait_for(done, "cache", kind)

    Game().play(frame).write()
    assert_gains(physics=lambda s: 100 * s * 10 / 12, evict=lambda s: 100 * s * 2 / 12,
                 decode=nothing)


@pytest.mark.parametrize("name", ["decode", "animate"])
def test_a_lock_that_is_held_for_long_in_every_frame(name):
    def frame(game, _):
        with game.on("loader", game.now):
            done = game.task("decode", 9)
        game.task("animate", 3)
        game.wait_for(done, "cache", "lock")
        game.task("render", 2)

    assert_predicts_halving(frame, name)


def test_brief_waits_for_a_lock_do_not_tie_two_stages_together():
    def frame(game, _):
        start = game.now
        with game.on("audio", start):
            game.task("mix", 3)
        game.task("physics", 2.5)
        game.wait_for(Moment(game.now + 0.02, "audio"), "heap", "lock")
        game.task("physics", 7.5)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 70), within=0.5)


def ask_server(game):
    with game.on("server", game.now):
        done = game.task("serve", 0.1)
    game.wait_for(done, game.current)


def test_a_server_that_also_serves_a_timer_holds_nothing_back():
    def frame(game, _):
        with game.on("timer"):
            game.sleep_until(game.frame_ends[-1] + 5)
            ask_server(game)
        game.task("physics", 9.9)
        ask_server(game)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(99 * s, 98), within=1)


def test_a_server_does_not_keep_two_stages_in_the_order_in_which_they_asked():
    def frame(game, _):
        with game.on("render", game.now):
            game.task("render", 4)
            ask_server(game)
        game.task("physics", 5)
        ask_server(game)
        game.task("physics", 5)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 60) / 1.01, within=0.5)
