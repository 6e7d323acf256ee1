"""A plain `record`, by an ordinary user, finds what the scenes of tests/corpus plant.

`scripts/bench corpus` scores all of them. The default ones here are those that a busy machine
cannot upset: no thread spins, and the planted cause outweighs all else several times over.
"""

import shutil

import pytest

from corpus import ON_A_DISPLAY, judge, judge_hitch, open_stage
from corpus_truths import FREE_DRAWING, TRUTHS, hitch
from harness import SOURCE, run, table

STEADY = ["two-stages-condition", "two-stages-semaphore", "two-stages-socket",
          "three-stages-futex", "three-stages-eventfd", "four-stages-pipe", "lockstep-barrier",
          "helper-process", "gpu-bound", "gpu-timeline", "gl-three-stages",
          "cpp-async", "rust-channels", "rust-condition"]
HITCHES = ["hitch-garbage", "hitch-in-libc", "hitch-lock", "hitch-join", "hitch-helper-process",
           "hitch-read", "hitch-fread", "hitch-gpu", "cpp-hitch-shared-mutex",
           "rust-hitch-mutex"]
ON_WINE = [name for name in TRUTHS if name.startswith("wine-")]
WITHOUT_PERF = ["two-stages-condition", "hitch-garbage", "hitch-lock"]


@pytest.fixture(scope="module")
def stage():
    with open_stage() as opened:
        yield opened


@pytest.mark.parametrize("name", [
    *STEADY, *HITCHES, *(pytest.param(name, marks=pytest.mark.heavy) for name in ON_WINE)])
def test_a_scene_gets_its_planted_answer(stage, name):
    stage.record(name)
    assert judge(TRUTHS[name], stage.capture) == []


@pytest.mark.parametrize("name", WITHOUT_PERF)
def test_a_scene_gets_its_planted_answer_with_perf_events_refused(stage, name):
    stage.record(name, perf=False)
    assert judge(TRUTHS[name], stage.capture) == []


def test_a_stripped_game_that_exports_main_is_not_said_to_be_in_main(stage):
    stripped = stage.program("stripped")
    run("strip", "-o", stripped, stage.program("game-c"))
    assert "main" in run("nm", "--dynamic", stripped).stdout.split()
    stage.run(*stage.recorder(), stripped, "one-thread", env={"SCENE_FRAMES": 30})
    assert table("verdicts", capture=stage.capture)[0]["top"].startswith("stripped+0x")


def test_a_scene_is_not_given_anothers_answer(stage):
    stage.record("hitch-lock")
    faults = judge(TRUTHS["hitch-garbage"], stage.capture)
    assert [fault.split()[0] for fault in faults] == ["track", "cause", "path"]


@pytest.mark.heavy
def test_a_scene_in_love_has_its_stalls_named(stage):
    shutil.copy(SOURCE / "tests/corpus/love/main.lua", stage.folder)
    stage.evict_level()
    stage.run(*ON_A_DISPLAY, *stage.recorder(), "love", ".", env=FREE_DRAWING)
    # Debian's LuaJIT is stripped, and this is the last function on the way that it exports.
    assert judge_hitch(hitch("love", "lua_gc"), stage.capture, range(58, 64)) == []
    assert judge_hitch(hitch("love", "read of *cave.pak", kind="io"), stage.capture,
                       range(88, 94)) == []
