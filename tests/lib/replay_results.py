"""Reads the results of a replay, and checks its gains."""

import random

import pytest

from harness import ITT_TRACE, run, table
from simulated_game import Game

SPEEDUPS = range(0, 101, 10)


def curves(*options):
    found = {}
    for row in table("causal", *options):
        found.setdefault(row["name"], {})[row["speedup_pct"]] = row
    return found


def words(*options):
    return " ".join(run(ITT_TRACE, "report", "capture.bin", "--table", "causal",
                        *options).stdout.split())


def overview():
    return run(ITT_TRACE, "report", "capture.bin").stdout


def assert_gains(*options, within=0.3, **expected):
    """Each name has a function from the share that is taken off it to the gain, in percent."""
    found = curves(*options)
    for name, gain in expected.items():
        assert [found[name][speedup]["gain_pct"] for speedup in SPEEDUPS] == pytest.approx(
            [gain(speedup / 100) for speedup in SPEEDUPS], abs=within), name
    return found


def nothing(_):
    return 0


def varied(ms, number, share):
    return ms * (1 + share * random.Random(number).uniform(-1, 1))


def assert_predicts_halving(frame, name, count=200, within=1, **options):
    """Sets the prediction beside the same game with that name really halved."""
    recorded = Game(**options).play(frame, count)
    halved = Game({name: 0.5}, **options).play(frame, count)
    recorded.write()
    assert curves()[name][50]["gain_pct"] == pytest.approx(
        100 * (1 - halved.now / recorded.now), abs=within)


def with_workers(costs, itt_objects=False):
    """`costs` gives those of ai and cloth, on workers, and of physics beside them."""
    def frame(game, number):
        ai, cloth, physics = costs(number)
        start = game.release_object("start") if itt_objects else game.now
        ends = []
        for name, ms in ("ai", ai), ("cloth", cloth):
            with game.on(f"{name} worker", None if itt_objects else start):
                if itt_objects:
                    game.wait_for_object("start", start)
                ends.append(game.task(name, ms))
                if itt_objects:
                    game.release_object("done")
        game.task("physics", physics)
        if itt_objects:
            game.wait_for_object("done", max(ends))
        else:
            game.wait_for(max(ends))
            game.work(0.002)
        game.task("record", 2)
    return frame


def pipelined(physics, shadow, lighting):
    def frame(game, _):
        game.task("physics", physics)
        game.wait_for_fence()
        game.draw(shadow=shadow, lighting=lighting)
    return frame
