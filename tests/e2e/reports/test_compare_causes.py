"""`itt-trace compare` on games with no annotations: threads, functions, waits, hitches, scenes."""

import itertools
import json
from dataclasses import replace

import pytest

import simulated_game
from corpus_truths import AT_60_HZ, DRAW_US
from harness import ITT_TRACE, TEST_PROGRAMS, record, run
from noisy_game import Game, write_run
from vulkan_apps import driver
from written_capture import PID, Sampler, with_main_thread

SAMPLED = Game(sampled=True, frames=400, run_spread=0.01, frame_spread=0.02)
BUSY = {"spells": 2, "hitches": 2}


def compare(*words, status=0):
    return run(ITT_TRACE, "compare", *words, status=status).stdout


def findings(*words, status=0):
    return [line.strip() for line in compare(*words, status=status).split("\n\n")[0].splitlines()]


def rows(*words, status=0):
    return {(row["kind"], row["name"], row["thread"]) if row["statistic"] != "median" else "median":
            row for row in json.loads(compare(*words, "--format", "json", status=status))}


def changed(*words, status=0):
    return {key: row["outcome"] for key, row in rows(*words, status=status).items()
            if row["outcome"] != "noise"}


def pair(game, **change):
    return write_run(game, "a"), write_run(replace(game, **change), "b")


def simulate(path, frame, count=300):
    simulated_game.Game().play(frame, count).write(path)
    return path


# ---- Scenes ----

@pytest.mark.parametrize("scene, factor", [((0.8, 1), 6), ((0.3, 0.8), 3), ((0, 0.1), 11),
                                           ((0.5, 0.54), 26), ((0.4, 0.7), 2)])
def test_one_run_a_side_shows_a_task_that_is_slower_in_one_scene(scene, factor):
    pair(Game(parts=3, frames=400, frame_spread=0.02), scene=scene, factor=factor)

    task = rows("a", "b", "--fail-over", 20, status=1)["task", "part_0", None]
    assert (task["fails"], task["basis"]) == (True, "scene")
    assert task["first_frame"] == pytest.approx(400 * scene[0], abs=5)
    assert task["last_frame"] == pytest.approx(400 * scene[1], abs=5)
    assert task["low_pct"] < 100 * (factor - 1) * (scene[1] - scene[0]) < task["high_pct"]
    assert f"in frames {task['first_frame']}-{task['last_frame']} from" in compare("a", "b")
    assert changed("b", "a")["task", "part_0", None] == "faster"


def test_a_scene_fails_the_mean_frame_time_and_names_its_function():
    pair(SAMPLED, scene=(0.6, 0.8), factor=16)

    failed = {key for key, row in rows("a", "b", "--fail-over", 50, status=1).items()
              if row["fails"]}
    assert failed == {("frames", "frame time", None), ("thread", "main", "main"),
                      ("function", "part_0", "main")}


def test_a_scene_that_is_only_longer_or_later_is_no_slowdown():
    light = Game(course=(1, 1, 4, 1, 1, 1, 1, 1, 1, 1))
    assert changed(*pair(light, course=(1, 1, 4, 4, 1, 1, 1, 1, 1, 1))) == {}
    assert changed(*pair(light, frames=320, course=(1, 1, 1, 1, 1, 1, 4, 4, 1, 1))) == {}


def test_scenes_that_both_runs_have_hide_no_change():
    pair(Game(course=(0.5, 2), frame_spread=0.01, run_spread=0), factor=1.3)
    assert changed("a", "b")["task", "part_0", None] == "slower"


@pytest.mark.parametrize("game", [Game(frames=150, **BUSY), replace(SAMPLED, parts=300, **BUSY)])
def test_spells_of_load_and_stray_hitches_fail_nothing(game):
    paths = [write_run(game, f"run{number}") for number in range(8)]
    for before, after in itertools.permutations(paths, 2):
        compare(before, after, "--fail-over", 5)


def test_many_names_that_each_drift_between_runs_fail_nothing():
    game = Game(parts=40, frames=30, part_spread=0.08, frame_spread=0.01)
    paths = [write_run(game, f"run{number}") for number in range(6)]
    for before, after in itertools.permutations(paths, 2):
        compare(before, after, "--fail-over", 5)
    slower = write_run(replace(game, factor=2.5), "slower")
    assert rows("run0", slower, "--fail-over", 5, status=1)["task", "part_0", None]["fails"]


# ---- Threads and functions ----

def test_the_function_that_changed_is_named_with_its_time_on_the_path():
    pair(SAMPLED, factor=2)

    function = rows("a", "b")["function", "part_0", "main"]
    for side, ns in ("before", 3e6), ("after", 6e6):
        assert function[f"{side}_ns"] == pytest.approx(ns, rel=0.08)
        assert function[f"{side}_path_ns"] == pytest.approx(ns, rel=0.08)
    headline, frames, thread, function = findings("a", "b")
    assert headline == "Frames got slower." and frames.startswith("The median frame time went")
    assert thread.startswith('The work of thread "main" went from')
    assert function.startswith('The function "part_0" on thread "main" went from')
    assert function.endswith("on the critical path.")


def test_a_paced_game_whose_work_grew_fails():
    pair(replace(SAMPLED, period_ms=16), factor=2)

    changes = rows("a", "b", "--fail-over", 10, status=1)
    assert changes["median"]["change_pct"] == 0 and changes["thread", "main", "main"]["fails"]
    assert findings("a", "b")[-1].startswith(
        'Frames keep their pace, since the wait "sleep in limit_rate"')
    assert findings("b", "a", "--fail-over", 10)[0].startswith("Passed")


@pytest.mark.parametrize("old, new, name", [
    ("cull.isra.0", "cull.constprop.3.cold", "cull"),
    ("cull(int) [clone .part.0]", "cull(int)", "cull(int)"),
    ("world::cull::h0123456789abcdef", "world::cull::hfedcba9876543210", "world::cull"),
    (0x4010, 0x5230, "(unnamed code of the program)"),
])
def test_functions_are_matched_across_builds(old, new, name):
    pair(replace(SAMPLED, names={0: old}), names={0: new}, factor=2)
    function = rows("a", "b")["function", name, "main"]
    assert 0 < function["low_pct"] < 100 < function["high_pct"] < 200


def test_time_that_only_changes_its_name_fails_nothing():
    pair(SAMPLED, names={0: "renamed\x1b[2J"})

    new = rows("a", "b", "--fail-over", 5)["function", "renamed\x1b[2J", "main"]
    assert (new["before_ns"], new["change_pct"], new["outcome"]) == (0, None, "slower")
    assert findings("a", "b") == ["The frame time is within noise, but other times changed."]
    assert "\x1b" not in compare("a", "b")


def test_growth_that_is_spread_over_many_functions_is_put_down_to_their_caller():
    def frame(steps):
        def play(game, number):
            game.run("start main tick draw", 5)
            for part in range(20):
                game.run(f"start main tick physics solve step_{part}", 0.2 * steps)
        return play

    simulate("a", frame(1)), simulate("b", frame(2))
    assert [key for key in rows("a", "b") if key[0] == "caller"] == [("caller", "solve", "main")]
    assert '"solve" on thread "main", with what it calls, went from' in compare("a", "b")


def test_work_that_goes_by_the_clock_is_not_blamed_for_longer_frames():
    def frame(ms):
        def play(game, number):
            game.run("start main tick", ms)
            with game.on("Audio", has_track=False):
                game.run("start loop mix", ms / 2)
                game.sleep_until(game.now + ms / 2)
        return play

    changes = changed(simulate("a", frame(8)), simulate("b", frame(16)))
    assert changes["function", "tick", "main"] == "slower"
    assert not [key for key in changes if key[0] != "wait" and key[2] == "Audio"]


def test_a_pools_workers_are_one_thread():
    def frame(worker):
        def play(game, number):
            with game.on(worker, given=game.now, has_track=False):
                done = game.run("start loop skin", 8)
            game.wait_for(done)
        return play

    simulate("a", frame("Worker 1")), simulate("b", frame("Worker 12"))
    assert changed("a", "b") == {} and ("function", "skin", "Worker *") in rows("a", "b")


def test_a_threads_only_sample_does_not_hide_its_work_by_falling_in_a_wait():
    def write(path, is_sampled):
        capture = with_main_thread()
        sampler = Sampler(capture)
        sampler.sampled_thread("main", PID + 1)
        sampler.stack(100, 104, "start", "tick")
        sampler.sampled_thread("Mixer", PID + 2)
        for frame in range(201):
            capture.frame_edge(10 * frame)
            capture.times(10 * frame, 10 * frame)
            sampler.totals(10 * frame, 0.5 * frame)
            sampler.wait(10 * frame + 0.5, 10 * frame + 10, "futex", 1, "start", "mix")
            if is_sampled and frame == 100:
                sampler.stack(980.51, 1000.51, "start", "mix", "syscall")
        capture.write(path)

    write("a", True), write("b", False)
    mixer = rows("a", "b", "--fail-over", 5)["thread", "Mixer", "Mixer"]
    assert mixer["before_ns"] == mixer["after_ns"] == pytest.approx(500_000, rel=0.01)


def test_a_capture_without_samples_is_no_change_in_the_functions():
    write_run(SAMPLED, "a"), write_run(replace(SAMPLED, sampled=False), "b")
    assert {key[0] for key in rows("a", "b", "--fail-over", 5) if key != "median"} == {
        "frames", "task"}


# ---- Waits, hitches and the bound ----

def test_a_new_wait_is_named_by_its_place_and_changes_the_bound():
    def frame(read_ms):
        def play(game, number):
            game.run("start main tick", 4)
            if read_ms:
                game.sampler_of("main").wait(game.now, game.now + read_ms, "file_read", 0,
                                             "start", "main", "stream_level", name="cave.pak")
                game.skip_to(game.now + read_ms)
        return play

    simulate("a", frame(0)), simulate("b", frame(6))
    wait = rows("a", "b")["wait", "read in stream_level", "main"]
    assert (wait["before_ns"], wait["after_ns"], wait["after_path_ns"]) == (0, 6e6, 6e6)
    assert findings("a", "b")[2:] == [
        'The wait "read in stream_level" of thread "main" went from nothing to 6.00 ms a frame.',
        'The bound went from cpu on thread "main" to idle.']


def test_a_change_of_the_critical_thread_is_told_and_the_wait_for_it_is_not():
    def frame(physics_ms):
        def play(game, number):
            with game.on("Physics", given=game.now, has_track=False):
                done = game.run("start loop step", physics_ms)
            game.run("start main draw", 8)
            game.wait_for(done)
        return play

    told = findings(simulate("a", frame(4)), simulate("b", frame(12)))
    assert told[-1] == 'The bound went from cpu on thread "main" to cpu on thread "Physics".'
    assert any('"step" on thread "Physics"' in line for line in told)
    assert not any("wait" in line for line in told)


@pytest.mark.parametrize("every, count, doubt", [(15, 20, False), (300, 1, True)])
def test_new_hitches_are_counted_and_their_cause_is_named(every, count, doubt):
    def frame(game, number):
        game.run("start main tick", 8)
        if number % every == 10:
            game.run("start main tick collect_garbage", 80)

    simulate("a", lambda game, number: game.run("start main tick", 8)), simulate("b", frame)
    hitches = rows("a", "b")["hitches", "hitches", None]
    assert (hitches["before_samples"], hitches["after_samples"]) == (0, count)
    assert hitches["after_ns"] == pytest.approx(count * 80e6 / 300, rel=0.01)
    told = findings("a", "b")[-1]
    assert told.startswith(f"Hitches in a run went from none to {count} (")
    assert "collect_garbage" in told and ("may be chance" in told) == doubt


# ---- Real games ----

def record_pair(scene, frames, **env):
    """Its update_physics takes twice as long in the second."""
    for path, halved in ("a", "update_physics"), ("b", ""):
        record(TEST_PROGRAMS / "game-c", scene, options=("-o", path),
               env=driver(draw_us=DRAW_US) | env | {"SCENE_HALVE": halved, "SCENE_FRAMES": frames})
    return "a", "b"


def test_plain_records_of_a_pipelined_game_name_the_thread_and_the_function():
    told = "\n".join(findings(*record_pair("two-stages-condition", 120), "--fail-over", 20,
                              status=1))
    assert 'The work of thread "Game" went from' in told and '"update_physics"' in told


def test_plain_records_of_a_game_under_vsync_show_that_its_work_grew():
    work = rows(*record_pair("vsync", 60, **AT_60_HZ))["thread", "game-c", "game-c"]
    assert work["change_pct"] == pytest.approx(50, abs=30)  # From 2 ms to 3 ms.
