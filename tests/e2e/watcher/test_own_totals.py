"""A program that records by itself has no wait records, and still names the thread that worked."""

from pathlib import Path

import pytest

from gl_apps import PRELOAD
from harness import COLLECTOR, TEST_PROGRAMS, record, run, table

STALLED_FRAMES = 25, 50, 75


def play(*arguments, program="stalls-itt", env=COLLECTOR, **settings):
    options = {f"ITT_TRACE_{name.upper()}": value for name, value in settings.items()}
    run(TEST_PROGRAMS / program, *arguments, env=env | options)


def mentions(name):
    """No table lists a thread that only has totals."""
    return Path("capture.bin").read_bytes().count(name.encode() + b"\0")


def assert_game_is_blamed():
    """Noise may lengthen the frames around one stall until it is no hitch."""
    blamed = [(hitch["track"], hitch["inferred"]) for hitch in table("hitches")
              if hitch["index"] in STALLED_FRAMES]
    assert len(blamed) >= 2 and set(blamed) == {("Game", True)}


def test_the_gl_preload_alone():
    play("busy", program="stalls-gl", env={"LD_PRELOAD": PRELOAD})
    assert_game_is_blamed()


def test_a_ring():
    play("busy", ring="2M")
    assert_game_is_blamed()


def test_a_thread_that_was_idle_among_many_that_stay_so():
    play("idle-then-busy", 90, 100)
    assert_game_is_blamed()
    assert mentions("Game") and not mentions("Idle") and not mentions("itt-trace")


def test_a_sandbox_stops_the_reading_and_not_the_program():
    play("sandbox", 40)
    assert len(table("frames")) >= 40


@pytest.mark.parametrize("setting", [{"causes": "off"}, {"paused": "on"}])
def test_nothing_is_read_if_it_is_not_wanted(setting):
    play("steady", 20, **setting)
    assert not mentions("Game")


def test_record_does_not_get_each_thread_twice():
    record(TEST_PROGRAMS / "stalls-itt", "steady", 20)
    assert mentions("Game") == mentions("stalls-itt\0Game") > 0
