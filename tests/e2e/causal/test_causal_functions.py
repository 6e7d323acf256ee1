"""Replay of functions that only light samples show."""

import pytest

from c_writer import c, enumeration
from replay_results import assert_predicts_halving, curves, varied
from simulated_game import Game, Thread
from written_capture import PID, Category, WaitFlag

Origin = enumeration("ittg_function_origin", "ITTG_FUNCTION_OF_")


def halving_gains():
    return {name: curve[50]["gain_pct"] for name, curve in curves().items()}


def define(game, origin, *functions):
    sampler = game.sampler
    for function in functions:
        name = sampler.name(Category.FUNCTION, "game", function)
        sampler.places[name] = len(sampler.places) + 1
        c.add_place_of(sampler.process, sampler.places[name], name, origin)


@pytest.mark.parametrize("frame_ms", [0.3, 3, 30])
def test_a_function_that_is_all_of_a_frame(frame_ms):
    Game().play(lambda game, number: game.run("main tick", varied(frame_ms, number, 0.1))).write()
    assert halving_gains() == pytest.approx({"tick": 50}, abs=0.5)


def test_no_time_is_lost_to_the_waits_between_pieces_far_shorter_than_a_sample():
    def frame(game, number):
        for piece in range(4):
            game.run("main physics", varied(0.5, number + 999 * piece, 0.2))
            game.sleep_until(game.now + 0.5, "file_read")

    assert_predicts_halving(frame, "physics")


@pytest.mark.parametrize("name", ["update", "record"])
def test_a_function_keeps_its_side_of_a_wait(name):
    def frame(game, number):
        game.run("main update", varied(1, number, 0.1))
        game.wait_for_fence(1)
        game.run("main record", varied(1, -number, 0.1))
        game.draw(shadow=2)

    assert_predicts_halving(frame, name)


def test_workers_gain_together_though_each_frame_has_few_samples():
    def frame(game, number):
        start, ends = game.now, []
        for worker in range(4):
            with game.on(f"worker {worker}", start, has_track=False):
                game.run("work skin", varied(1.5, number, 0.2))
                ends.append(game.run("work blend", varied(1.5, number + 999 * worker, 0.05)))
        game.wait_for(max(ends))

    assert_predicts_halving(frame, "skin", count=400, within=1.5)


def test_a_function_of_a_process_that_the_frames_wait_for():
    game, shared = Game(), WaitFlag.OBJECT_IS_SHARED
    sampler = game.sampler
    for name, sampled in ("helper", 2), ("stranger", 3):
        c.add_sampled_thread(sampler.process, sampled, PID + 100 * sampled, PID + 100 * sampled,
                             name)
        game.threads[name] = Thread(None, sampled)

    def frame(game, number):
        asked = game.run("main physics", varied(4, number, 0.1))
        game.sampler_of("main").wake(asked, 1, shared)
        with game.on("stranger"):
            game.run("main index", 9)
        with game.on("helper"):
            game.sleep_until(asked, "pipe", 1, flags=shared)
            answered = game.run("main solve", varied(6, -number, 0.1))
            game.sampler_of("helper").wake(answered, 2, shared)
        game.sleep_until(answered, "pipe", 2, flags=shared)

    game.play(frame).write()
    assert halving_gains() == pytest.approx({"solve": 30, "physics": 20}, abs=0.5)


def test_a_function_of_late_frames_stays_in_them():
    def frame(game, number):
        game.run("main physics", varied(5, number, 0.2))
        if number % 20 == 10:
            game.run("main stream", 24)
        game.sleep_until(game.next_beat(60))

    Game().play(frame).write()
    # 100 frames take 105 refreshes.
    assert curves()["stream"][100]["gain_pct"] == pytest.approx(100 * 5 / 105, abs=0.3)


def test_a_target_is_a_function_with_what_it_calls_but_not_the_main_loop():
    def frame(game, number):
        for path, ms in [("step solve memcpy", 30), ("step solve solve", 10), ("step collide", 20),
                         ("wrapper render glDraw", 20), ("SDL_Poll read", 10), ("", 10)]:
            game.run(f"start main loop {path}", varied(ms, number, 0.1))

    game = Game()
    define(game, Origin.RUNTIME, "start", "memcpy", "read")
    define(game, Origin.LIBRARY, "glDraw", "SDL_Poll")
    game.play(frame).write()
    assert halving_gains() == pytest.approx(
        {"step": 30, "solve": 20, "collide": 10, "render": 10, "loop": 10}, abs=0.7)


def test_a_loop_is_left_out_though_the_game_loads_first_and_some_stacks_are_cut_short():
    def frame(game, number):
        if number == 10:
            game.run("main load parse", 200)
            game.run("main load decode", 200)
        for path in "physics", "render":
            game.run(f"main {'menu' if number <= 10 else 'play'} {path}", varied(4, number, 0.3))
        game.run("compile optimise", 2)

    Game().play(frame).write()
    assert set(halving_gains()) - {"menu"} == {"load", "parse", "decode", "physics", "render",
                                               "optimise"}


def test_spinning_is_not_work():
    def frame(game, number):
        begin = game.run("main physics", varied(6, number, 0.3))
        end = game.run("main spin", 4)
        game.sampler_of("main").wait(begin, end, "clock_spin")

    Game().play(frame).write()
    assert halving_gains() == pytest.approx({"physics": 30}, abs=1)


def test_a_wait_that_no_record_shows_is_not_work():
    def frame(game, number):
        with game.on("game", has_track=False):
            game.run("main physics", varied(4, number, 0.3))
            game.skip_to(game.now + 6)
            ready = game.now
        game.wait_for(ready)

    assert_predicts_halving(frame, "physics")


def test_the_error_covers_what_few_samples_may_miss():
    def frame(game, number):
        game.run("main physics", varied(2, number, 0.3))
        game.run("main render", varied(2, -number, 0.3))

    errors = []
    for count in 105, 1605:
        Game().play(frame, count).write()
        errors.append(curves()["physics"][50]["error_pct"])
        assert abs(curves()["physics"][50]["gain_pct"] - 25) < errors[-1]
    # Half of 1.96 * sqrt(0.5 * 0.5 / samples).
    assert errors == pytest.approx([4.9, 1.2], rel=0.15)


def test_the_samples_of_frames_that_are_not_replayed_count_too():
    def frame(game, number):
        game.run("main physics", varied(0.1, number, 0.3))
        game.run("main render", varied(0.1, -number, 0.3))

    Game().play(frame, 16000).write()
    halved = curves()["physics"][50]
    assert halved["visits"] <= 4096 and halved["error_pct"] == pytest.approx(1.7, abs=0.2)
