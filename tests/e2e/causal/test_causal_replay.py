"""Replay, on captures whose gains can be worked out by hand, and on real programs."""

import random
import statistics

import pytest

from corpus_truths import ON_GL
from coz_viewer import plotted
from export_command import ODD_NAMES, export
from harness import DEMO, ITT_TRACE, TEST_PROGRAMS, record, run, table
from foreign_apps import GLMARK2_SCENE
from replay_results import (SPEEDUPS, assert_gains, curves, nothing, overview, pipelined, varied,
                            words)
from simulated_game import Game, Moment
from vulkan_apps import driver
from written_capture import (ACQUIRE, GL_FINISH, GL_SWAP, WAIT_FOR_FENCES, WAIT_FOR_IDLE, Category,
                             WaitFlag)

LEAD_IN = 4


# ---- The CPU and the GPU ----

def test_cpu_bound_frames_gain_from_tasks_alone():
    def frame(game, _):
        game.task("physics", 6)
        game.task("audio", 4)
        game.wait_for_fence()
        game.draw(shadow=2, lighting=1)

    Game().play(frame).write()
    found = assert_gains(physics=lambda s: 60 * s, audio=lambda s: 40 * s, shadow=nothing)
    assert list(found)[:2] == ["physics", "audio"]
    assert found["shadow"][50] == {
        "point": "swapchain 0", "kind": "gpu", "name": "shadow", "speedup_pct": 50, "gain_pct": 0,
        "error_pct": 0, "method": "replay", "point_kind": "frames", "visits": 100,
        "baseline_ns": pytest.approx(10_006_000, abs=2)}
    text = words()
    assert "1. halving physics shortens frames by 30% (task, by replay) 2. halving audio" in text
    assert "Replay cannot see" in text
    assert "Best target: halving physics shortens frames by 30% (--table causal)" in overview()


def test_gpu_bound_frames_gain_from_passes_alone():
    Game().play(pipelined(physics=3, shadow=6, lighting=4)).write()
    assert_gains(shadow=lambda s: 60 * s, lighting=lambda s: 40 * s, physics=nothing)


def test_frames_that_take_turns_gain_from_both():
    def frame(game, _):
        game.task("physics", 6)
        game.draw(shadow=4)
        game.wait_for_idle()

    Game().play(frame).write()
    assert_gains(physics=lambda s: 60 * s, shadow=lambda s: 40 * s)


def test_the_bottleneck_moves_to_the_gpu():
    Game().play(pipelined(physics=10, shadow=4, lighting=2)).write()
    assert_gains(physics=lambda s: min(100 * s, 40), shadow=nothing)


def test_the_bottleneck_moves_to_the_cpu():
    Game().play(pipelined(physics=7, shadow=8, lighting=2)).write()
    assert_gains(shadow=lambda s: min(80 * s, 30), physics=nothing)


def test_a_thread_that_no_longer_blocks_is_spared_its_waking():
    def frame(game, _):
        game.task("physics", 6)
        game.wait_for_fence(wake_ms=0.5)
        game.draw(shadow=10)

    Game().play(frame).write()
    assert_gains(shadow=lambda s: min(100 * s, 40), within=0.5)


def test_the_gpu_bounds_a_program_that_never_waits_for_it():
    def frame(game, _):
        game.task("physics", 10)
        game.draw(shadow=6)

    Game().play(frame).write()
    assert_gains(physics=lambda s: min(100 * s, 40))


def test_the_gpu_bounds_last_frames_whose_work_has_no_times():
    game = Game().play(pipelined(physics=10, shadow=8, lighting=1), 20)
    game.play(lambda game, _: game.task("physics", 10), 2).write()
    assert curves()["physics"][50]["gain_pct"] == pytest.approx(10, abs=1.5)


def update_then_record(update, shadow, wait):
    def frame(game, number):
        game.task("update", update)
        wait(game)
        game.task("record", 3)
        game.draw(shadow=shadow(number))
    return frame


def test_one_frame_in_flight_overlaps_only_what_comes_before_the_wait():
    Game().play(update_then_record(4, lambda _: 7, lambda game: game.wait_for_fence(1))).write()
    assert_gains(update=nothing, record=lambda s: 30 * s, shadow=lambda s: min(70 * s, 30))


def test_a_wait_for_idle_that_never_blocked_does_once_the_thread_is_faster():
    Game().play(update_then_record(7, lambda _: 6, Game.wait_for_idle)).write()
    assert assert_gains(update=lambda s: min(70 * s, 10))["update"][50]["error_pct"] == 0


def test_a_fence_that_seldom_blocked_is_needed_in_every_frame():
    Game().play(update_then_record(7, lambda number: 6 if number % 10 else 9,
                                   lambda game: game.wait_for_fence(1))).write()
    # Nine frames of ten go from 10 ms to 9 at best, and the tenth stays at 12.
    assert_gains(update=lambda s: 100 * 9 * min(7 * s, 1) / 102)


@pytest.mark.parametrize("in_flight, most", [(1, 10), (2, 40)])
def test_a_fence_that_never_blocked_tells_how_many_frames_are_in_flight(in_flight, most):
    Game().play(update_then_record(7, lambda _: 6,
                                   lambda game: game.wait_for_fence(in_flight))).write()
    assert assert_gains(update=lambda s: min(70 * s, most))["update"][50]["error_pct"] == 0


def test_a_queue_that_was_never_held_up_by_another_is_once_it_is_sooner():
    def frame(game, _):
        particles = game.draw(queue=2, particles=3)
        game.task("record", 4)
        game.draw(after_ms=particles, shadow=6)
        game.wait_for_idle()

    Game().play(frame).write()
    assert_gains(record=lambda s: min(40 * s, 10), particles=nothing)


def test_a_queue_that_waits_for_another():
    def frame(game, _):
        game.task("physics", 2)
        game.draw(after_ms=game.draw(queue=2, particles=3), shadow=5)
        game.wait_for_idle()

    Game().play(frame).write()
    assert_gains(physics=lambda s: 20 * s, particles=lambda s: 30 * s, shadow=lambda s: 50 * s)


def test_queues_side_by_side():
    def frame(game, _):
        game.task("physics", 5)
        game.draw(queue=2, particles=3)
        game.draw(shadow=5)
        game.wait_for_idle()

    Game().play(frame).write()
    assert_gains(particles=nothing, shadow=lambda s: min(50 * s, 20))


def test_gl_work_that_starts_before_the_call_that_ends_it():
    def frame(game, _):
        begin = game.task("physics", 4)
        game.task("record", 2)
        game.flush(game.now, game.now + 0.001,
                   [(begin, game.now, "shadow"), (game.now, begin + 6, "shadow")])
        game.work(0.001)
        game.block(GL_FINISH, begin + 6)

    Game().play(frame).write()
    assert_gains(physics=lambda s: 40 * s, record=nothing)
    assert curves()["shadow"][50]["gain_pct"] == pytest.approx(30, abs=0.15)


def test_waits_for_untimed_gpu_work_promise_nothing():
    def frame(game, number):
        game.task("physics", 4)
        game.block(WAIT_FOR_FENCES, 11 * (number + 1))

    Game().play(frame).write()
    assert_gains(physics=nothing)
    assert "Record with --detail passes" in words()


@pytest.mark.parametrize("in_flight", [1, 2, 3])
@pytest.mark.parametrize("name", ["update", "record", "shadow"])
def test_uneven_frames_gain_what_they_do_when_the_work_is_really_halved(name, in_flight):
    def play(**faster):
        costs = random.Random(1)

        def frame(game, _):
            game.task("update", costs.uniform(2, 9))
            game.wait_for_fence(in_flight)
            game.task("record", costs.uniform(1, 4))
            game.draw(shadow=costs.uniform(2, 10), lighting=costs.uniform(1, 3))
        return Game(faster).play(frame, 400)

    recorded, halved = play(), play(**{name: 0.5})
    recorded.write()
    assert curves()[name][50]["gain_pct"] == pytest.approx(
        100 * (1 - halved.now / recorded.now), abs=1)


# ---- The display and limiters ----

@pytest.mark.parametrize("variation", [0, 0.3])
@pytest.mark.parametrize("hz", [60, 73.3])
@pytest.mark.parametrize("call", [ACQUIRE, GL_SWAP], ids=lambda call: call.text)
def test_vsync_leaves_nothing_to_gain(call, hz, variation):
    def frame(game, number):
        game.task("physics", varied(5, number, variation))
        game.draw(shadow=4)
        game.block(call, game.next_beat(hz))

    Game().play(frame).write()
    assert assert_gains(physics=nothing, shadow=nothing)["physics"][50]["error_pct"] < 0.5
    assert f"holds frames to {hz:.1f} fps" in words()
    assert "Best target" not in overview()


def test_vsync_that_shows_only_as_a_late_queue():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.3))
        game.wait_for_fence()
        game.draw(after_ms=(number + 1) * 1000 / 60, shadow=varied(4, -number, 0.3))

    Game().shown().play(frame).write()
    assert_gains(physics=nothing, shadow=nothing, within=1)


def test_under_vsync_late_frames_gain():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.2))
        if number % 20 == 10:
            game.task("streaming", 24)
        game.block(GL_SWAP, game.next_beat(60))

    Game().play(frame).write()
    found = curves()
    # 100 frames take 105 refreshes.
    assert found["streaming"][100]["gain_pct"] == pytest.approx(100 * 5 / 105, abs=0.2)


@pytest.mark.parametrize("hz, variation", [(50, 0), (47.3, 0.3)])
def test_a_frame_limiter_leaves_nothing_to_gain(hz, variation):
    def frame(game, number):
        game.task("physics", varied(5, number, variation))
        with game.inside("limiter"):
            game.sleep_until(game.next_beat(hz))

    Game().play(frame).write()
    assert_gains(physics=nothing, limiter=nothing)


def test_nor_does_one_whose_frames_jitter_with_the_work_around_it():
    def frame(game, number):
        game.task("physics", varied(3, number, 0.3))
        game.sleep_until(game.next_beat(60))
        game.task("record", varied(3, 1000 + number, 0.9))
        game.skip_to(game.now + varied(1, 2000 + number, 0.9))

    Game().play(frame).write()
    assert_gains(physics=nothing)
    assert "holds frames to 60.0 fps, so" in words()


def test_a_sleep_of_fixed_length_is_no_limiter():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.3))
        game.sleep_until(game.now + 16)

    Game().play(frame).write()
    assert_gains(physics=lambda s: 100 * s * 5 / 21, within=0.5)


@pytest.mark.parametrize("waited_ms, asked_every", [(0.51, 2), (0.34, 3), (0.26, 4)])
def test_short_waits_for_a_core_are_no_limiter(waited_ms, asked_every):
    """The recorder asks for them only once they add up to a millisecond."""
    def frame(game, number):
        with game.inside("physics"):
            game.work(varied(2, number, 0.002))
            game.skip_to(game.now + waited_ms)
        if number % asked_every == 0:
            game.queued += waited_ms * asked_every

    Game().play(frame, 109).write()
    halved = curves()["physics"][50]
    assert halved["gain_pct"] == pytest.approx(50, abs=0.5) and halved["error_pct"] < 1
    assert "limiter" not in words()


def test_a_limiter_that_can_be_neither_seen_nor_ruled_out_is_remarked_on():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.002))
        game.sleep_until(game.now + 2.3)

    Game().play(frame).write()
    assert curves()["physics"][50]["error_pct"] > 30
    assert "holds frames to 137.0 fps, but their timing does not prove it" in words()


def test_time_that_a_host_takes_away_is_no_limiter():
    """Every third frame is interrupted, and is longer than the others though it works less."""
    def frame(game, number):
        lost = varied(1.5, number, 0.5) if number % 3 == 0 else 0
        with game.inside("physics"):
            game.work(10.8 - lost if lost else 10)
            game.skip_to(game.now + lost)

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


@pytest.mark.parametrize("hz", [60, 47.3])
def test_a_limiter_that_leaves_the_gpu_nearly_full_is_still_one(hz):
    def frame(game, number):
        game.task("physics", varied(3, number, 0.3))
        game.draw(shadow=varied(440 / hz, number + 1000, 0.03), lighting=420 / hz)
        game.sleep_until(game.next_beat(hz))

    Game().play(frame).write()
    assert_gains(shadow=nothing, lighting=nothing, physics=nothing, within=1)


# ---- Names ----

@pytest.mark.parametrize("kind", ["task", "function"])
def test_nested_and_recursive_names_count_once(kind):
    category = Category[kind.upper()]

    def frame(game, _):
        with game.inside("update", category=category):
            game.work(2)
            with game.inside("visit", category=category):
                game.work(1)
                with game.inside("visit", category=category):
                    game.task("visit", 2, category=category)
                    game.task("leaf", 1, category=category)
        game.work(4)

    game = Game()
    with game.inside("main", category=category):
        game.play(frame)
    game.write()
    found = assert_gains(update=lambda s: 60 * s, visit=lambda s: 40 * s, leaf=lambda s: 10 * s)
    assert {name: curve[0]["kind"] for name, curve in found.items()} == dict.fromkeys(
        ["update", "visit", "leaf"], kind)


def test_a_task_is_not_credited_with_the_waits_in_it():
    def frame(game, _):
        with game.inside("render"):
            game.work(3)
            game.draw(shadow=7)
            game.wait_for_idle()

    Game().play(frame).write()
    assert_gains(render=lambda s: 30 * s)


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


def test_of_thousands_of_names_the_longest_are_tried():
    def frame(game, _):
        for number in range(2000):
            game.task(f"job {number}", 0.001 * (1 + (number % 100 == 7)))

    Game().play(frame, 12).write()
    names = list(curves())
    assert len(names) == 32
    assert set(names[:20]) == {f"job {number}" for number in range(7, 2000, 100)}
    assert "leaves out 1968" in words()


# ---- Which frames ----

def two_scenes():
    game = Game().play(lambda game, _: game.task("load", 500), 1)
    game.play(pipelined(physics=10, shadow=1, lighting=1), 54)
    game.pause_for(1000)
    return game.play(pipelined(physics=2, shadow=8, lighting=2), 54)


def test_start_up_and_pauses_are_left_out():
    two_scenes().write()
    found = curves()
    assert "load" not in found
    assert found["physics"][0]["baseline_ns"] == pytest.approx(10e6, rel=0.001)
    halved = found["physics"][50]
    assert halved["gain_pct"] == pytest.approx(25, abs=0.2)
    # Eight batches gain 50% and eight nothing: 2.131 * 25 / sqrt(15).
    assert halved["error_pct"] == pytest.approx(13.76, abs=0.5)


def test_frames_and_series_can_be_chosen():
    game = two_scenes()
    for number in range(12):
        game.frame(500 + 20 * number, 520 + 20 * number, "tick")
    game.write()
    assert_gains("--frames", "1-50", physics=lambda s: min(100 * s, 80), shadow=nothing)
    assert_gains("--frames", "60-", physics=nothing, shadow=lambda s: 80 * s)
    row = curves("--series", "tick")["physics"][50]
    assert (row["point"], row["baseline_ns"], round(row["gain_pct"])) == ("tick", 20e6, 50)


def test_a_long_capture_is_replayed_in_stretches_from_all_over_it():
    def frame(game, number):
        game.task("early" if number < 5250 else "late", 1)

    Game().play(frame, 7000).write()
    found = assert_gains(early=lambda s: 75 * s, late=lambda s: 25 * s, within=2)
    assert 3000 < found["early"][0]["visits"] <= 4096


@pytest.mark.parametrize("frame, count, options, reason", [
    (lambda game, _: game.task("physics", 1), 0, [], "no progress point"),
    (lambda game, _: game.task("physics", 1), 10, [], "Too few frames of swapchain 0"),
    (lambda game, _: game.task("physics", 1), 50, ["--frames", "3-8"], "or select more"),
    (lambda game, _: game.work(1), 50, [], "Add ITT tasks"),
])
def test_an_empty_profile_says_why(frame, count, options, reason):
    Game().play(frame, count).write()
    assert reason in words(*options)
    result = run(ITT_TRACE, "report", "capture.bin", "--table", "causal", "--format", "json",
                 *options)
    assert result.stdout.strip() == "[]" and reason in result.stderr
    assert reason in export("-o", "out.coz", *options, status=2).stderr


@pytest.mark.parametrize("seed", range(12))
def test_any_tangle_of_work_and_waits_replays_as_it_was_recorded(seed):
    """Times are whole milliseconds or nearly, so that many things happen at once. The waits keep
    no rule, so some end before what they seem to wait for."""
    chance = random.Random(seed)

    def act(game):
        ms, soon = chance.randrange(3), game.now + chance.randrange(3)
        name = chance.choice("abc")
        chance.choice([
            lambda: game.task(name, ms),
            lambda: game.skip_to(round(soon)),
            lambda: game.sleep_until(round(soon), chance.choice(["sleep", "socket", "spin"]),
                                     flags=chance.choice([0, WaitFlag.WAIT_TIMED_OUT])),
            lambda: game.wait_for(Moment(round(soon), chance.choice(list(game.threads))), name,
                                  chance.choice(["lock", "condition"])),
            lambda: game.wait_for_fence(chance.randint(1, 3)),
            lambda: game.draw(chance.randint(1, 3), round(soon), **{name.upper(): ms}),
            lambda: game.block(chance.choice([WAIT_FOR_FENCES, WAIT_FOR_IDLE]), round(soon)),
            lambda: game.block(ACQUIRE, round(soon) - 0.01),
            lambda: game.wait_for_object(name, round(soon)),
            lambda: game.release_object(name),
        ])()

    def frame(game, _):
        for thread in chance.choices(["main", "main", "one", "two"], k=12):
            with game.on(thread, Moment(game.now - 2, "main")):
                act(game)

    Game(waits=seed % 3 > 0).play(frame, 80).write()
    found = curves()
    assert set(found) == set("abcABC")
    for curve in found.values():
        assert (curve[0]["gain_pct"], curve[0]["error_pct"]) == (0, 0)
        assert all(0 <= row["gain_pct"] < 100 for row in curve.values())


# ---- Export ----

def test_cozs_viewer_plots_the_same_gains():
    Game().play(pipelined(physics=7, shadow=8, lighting=2)).write()
    exported = export("--format", "coz", "-o", "-")
    gains = plotted(exported.stdout)
    assert not exported.stderr
    assert set(gains) == {("swapchain 0", name)
                          for name in ["task physics", "gpu shadow", "gpu lighting"]}
    assert gains["swapchain 0", "gpu shadow"] == pytest.approx(
        {speedup: min(0.8 * speedup, 30) for speedup in SPEEDUPS}, abs=0.3)


def test_names_stay_text():
    names = ODD_NAMES + ["a\tspeedup=0.99", "b\nexperiment\tselected=c", ""]
    Game().play(lambda game, _: [game.task(name, 1) for name in names], 20).write()
    assert set(curves()) == set(names)
    assert all(character.isprintable() for character in words())

    text = export("--format", "coz", "-o", "-").stdout
    gains = plotted(text)
    assert len(gains) == len(names) and "<" not in text
    assert all(curve[100] == pytest.approx(100 / len(names), abs=0.1) for curve in gains.values())


# ---- Real programs ----

@pytest.mark.usefixtures("home")
@pytest.mark.parametrize("scene, function, gain_pct", [
    ("one-thread", "update_physics", 100 / 3), ("three-stages-futex", "cull_objects", 50)])
def test_a_driver_that_draws_nothing_holds_nothing_back(scene, function, gain_pct):
    """All its timestamps are zero, so its work is placed where it was found finished: a frame late.
    The margin is for other load, which can hold up any stage."""
    record(TEST_PROGRAMS / "game-c", scene, env=ON_GL)
    assert curves()[function][50]["gain_pct"] == pytest.approx(gain_pct, rel=0.5)


@pytest.mark.usefixtures("home")
@pytest.mark.parametrize("causes", ["on", "off"])
def test_only_an_option_that_was_not_used_is_advised(causes):
    record(TEST_PROGRAMS / "game-c", "spin-pause", options=["--causes", causes],
           env={**ON_GL, "SCENE_FRAMES": 30})
    assert ("--causes on" in words()) == (causes == "off") and "--sample" not in words()


@pytest.mark.usefixtures("home", "display")
@pytest.mark.parametrize("command, options, env", [
    ([DEMO, "--frames", 60, "--cpu-load", 3, "--hitch", 20, "--hitch-kind", "lock"], ["--sync"],
     driver(draw_us=300, refresh_hz=144)),
    ([DEMO, "--offscreen", "--frames", 60, "--mist-draws", 9], ["--sample"], driver(draw_us=300)),
    (["vkcube", "--c", 60, "--width", 160, "--height", 120], [], {}),
    (["glmark2", *GLMARK2_SCENE], [], {}),
], ids=["demo", "sampled demo", "vkcube", "glmark2"])
def test_no_speed_up_reproduces_the_recorded_frames(command, options, env):
    record(*command, options=options, env=env)
    frames = table("frames")
    first = LEAD_IN + (frames[0]["source"] != "itt")
    ends = [frame["start_ns"] + frame["duration_ns"] for frame in frames[first - 1:]]
    recorded_ns = statistics.mean(later - earlier for earlier, later in zip(ends, ends[1:]))

    found = curves()
    assert any(curve[0]["kind"] == "gpu" for curve in found.values())
    for curve in found.values():
        assert (curve[0]["gain_pct"], curve[0]["error_pct"]) == (0, 0)
        assert curve[0]["baseline_ns"] == pytest.approx(recorded_ns, abs=1)
        assert curve[0]["visits"] == len(ends) - 1


def test_loading_is_left_out_unless_it_alone_is_selected():
    def frame(game, number):
        game.task(*(("unpack", 200) if number < 20 else ("physics", 10)))

    Game().play(frame).write()
    assert "unpack" not in assert_gains(physics=lambda s: 100 * s)
    assert_gains("--frames", "1-19", unpack=lambda s: 100 * s)


def test_the_verdict_names_the_function_that_fills_the_largest_task():
    def frame(game, _):
        with game.inside("tbb_parallel_for"):
            game.run("start main step find_paths", 9)
            game.run("start main step sort_meshes", 2)

    Game().play(frame).write()
    assert "mostly in tbb_parallel_for > find_paths." in " ".join(overview().split())
