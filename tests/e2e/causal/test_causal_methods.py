"""Written-out captures that have both frames to replay and experiments."""

from replay_results import curves, overview, pipelined, varied, words
from simulated_game import Game
from written_capture import ACQUIRE, PointKind, TargetKind


def write_experiments(frame, sped_up_ms, speedup=50):
    """Frames 40 to 79 are delayed, for experiments on physics that cut 100 ms to these times."""
    def delayed(game, number):
        if 40 <= number < 80:
            game.task("delay", 20)
        frame(game, number)

    game = Game().play(delayed, 120)
    game.delays(game.frame_ends[40], game.frame_ends[80])
    for ms in sped_up_ms:
        game.experiment(game.frame_ends[80], "swapchain 0", "physics", speedup_pct=speedup,
                        point_kind=PointKind.FRAMES, target_kind=TargetKind.TASK,
                        plain=(10, 10**8), sped_up=(10, ms * 10**6))
    game.write()


def with_experiments(frame, sped_up_ms=(75, 75, 75)):
    write_experiments(frame, sped_up_ms)
    return {name: (curve[50]["method"], round(curve[50]["gain_pct"]))
            for name, curve in curves().items()}


def test_experiments_take_the_place_of_replay_in_cpu_bound_frames():
    assert with_experiments(pipelined(physics=10, shadow=1, lighting=1)) == {
        "physics": ("experiment", 25), "shadow": ("replay", 0), "lighting": ("replay", 0)}


def test_experiments_are_withheld_in_gpu_bound_frames():
    assert with_experiments(pipelined(physics=3, shadow=6, lighting=4)) == {
        "physics": ("replay", 0), "shadow": ("replay", 30), "lighting": ("replay", 20)}
    assert "The experiments are left out" in words()


def test_experiments_are_withheld_where_a_wait_for_a_core_hides_that_for_the_display():
    def frame(game, number):
        game.task("physics", 2)
        game.skip_to(game.now + varied(30, number, 0.2))
        game.queued += varied(30, number, 0.2)
        game.block(ACQUIRE, game.now + 5)

    assert with_experiments(frame)["physics"][0] == "replay"


def test_experiments_are_withheld_under_a_limiter():
    def frame(game, number):
        game.task("physics", varied(5, number, 0.3))
        game.sleep_until(game.next_beat(60))

    assert with_experiments(frame) == {"physics": ("replay", 0)}


def test_an_unsure_experiment_leaves_the_replay_in_place():
    found = with_experiments(pipelined(physics=10, shadow=1, lighting=1), (90, 130, 180))
    assert found["physics"] == ("replay", 50)
    assert "experiments on physics are too unsure" in words()


def test_an_unsure_experiment_that_clearly_disagrees_takes_its_place():
    found = with_experiments(pipelined(physics=10, shadow=1, lighting=1), (95, 100, 105))
    assert found["physics"] == ("experiment", 0)


def test_replay_is_ranked_at_the_speed_up_that_the_experiments_had():
    def frame(game, _):
        game.task("physics", 8)
        game.task("post", 2)

    write_experiments(frame, (92, 92, 92), speedup=10)
    assert ("1. taking 10% off physics shortens frames by 8% (task, by experiment) "
            "2. taking 10% off post shortens frames by 2% (task, by replay)") in words()
    assert "Best target: taking 10% off physics" in overview()
