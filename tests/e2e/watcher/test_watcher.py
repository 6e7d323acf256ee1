"""Stalls that no hook on libc sees, against the program's own clocks. The programs run as nobody.
tests/support/recorder/stalls.c has the scenes."""

import json
import os
import shutil
import tempfile
from statistics import median

import pytest

from cpu_apps import NOBODY
from harness import TEST_PROGRAMS, run, table

MS = 1_000_000


@pytest.fixture(autouse=True)
def folder_on_disk(own_folder, monkeypatch):
    with tempfile.TemporaryDirectory(prefix="itt-trace-", dir="/var/tmp") as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        shutil.copy(TEST_PROGRAMS / "stalls-itt", folder)
        yield


@pytest.fixture
def play(tree):
    """Records a scene, and returns the stalls as the program measured them."""
    def play(*arguments, options=(), launcher=()):
        result = run(tree / "bin/itt-trace", "record", *options, "--", *launcher, "./stalls-itt",
                     *arguments, **NOBODY)
        assert "warning" not in result.stderr
        stalls = [json.loads(line) for line in result.stdout.splitlines()]
        assert len(stalls) == 3
        return stalls
    return play


def hitches_at(stalls, *options):
    hitches = {hitch["index"]: hitch for hitch in table("hitches", *options)}
    return [hitches[stall["frame"]] for stall in stalls]


def total(stalls, figure):
    return sum(stall[figure] for stall in stalls)


def waited_ns(**where):
    return sum(row["total_ns"] for row in table("waits") if where.items() <= row.items())


@pytest.mark.parametrize("arguments", [["pipe"], ["pipe", 90, 1000]], ids=["alone", "in a crowd"])
def test_a_raw_read_of_a_pipe(play, arguments):
    stalls = play(*arguments)
    assert all("ask_helper" in hitch["path"] for hitch in hitches_at(stalls))
    assert waited_ns(thread="stalls-itt", kind="pipe", site="ask_helper") == pytest.approx(
        total(stalls, "blocked_ns"), rel=0.2)


def test_the_recorders_own_helper_is_not_watched(play):
    play("pipe")
    assert [row for row in table("waits") if row["kind"] == "socket"] == []


def test_a_thread_that_ends_just_after_its_wait(play):
    stalls = play("pipe-in-new-thread")
    assert waited_ns(thread="Loader", kind="pipe") == pytest.approx(
        total(stalls, "blocked_ns"), rel=0.25)


def test_a_call_of_no_known_kind_is_named(play):
    stalls = play("signal")
    assert {hitch["object"] for hitch in hitches_at(stalls)} == {"rt_sigsuspend"}


def test_a_faster_series_does_not_hide_a_stall(play):
    stalls = play("pipe-beside-overlay")
    assert waited_ns(kind="pipe", site="ask_helper") == pytest.approx(
        total(stalls, "blocked_ns"), rel=0.2)


def test_another_process_that_draws_does_not_hide_a_stall(play):
    other = "./stalls-itt steady 140 > /dev/null"
    stalls = play("pipe", launcher=["sh", "-c", f'{other} & sleep 0.1; "$@"; wait', "sh"])
    assert waited_ns(kind="pipe", site="ask_helper") == pytest.approx(
        total(stalls, "blocked_ns"), rel=0.2)


@pytest.mark.hardware
@pytest.mark.parametrize("scene, kind, site", [("faults", "page_fault", "touch_level"),
                                               ("file", "read", "read_level")])
def test_many_short_waits_for_a_disk_add_up(play, scene, kind, site):
    stalls = play(scene)
    blocked_ns = total(stalls, "blocked_ns")
    if blocked_ns < 45 * MS:
        pytest.skip("the disk hardly makes a thread wait")
    assert waited_ns(kind=kind) == pytest.approx(blocked_ns, rel=0.4)
    # On a busy machine, a fast disk may never be caught in the act.
    seen = {(row["object"], row["site"]) for row in table("waits") if row["kind"] == kind}
    assert seen <= {(name, place) for name in ("level.pak", None) for place in (site, None)}
    assert ("level.pak", site) in seen or total(stalls, "queued_ns") > blocked_ns / 4


def test_a_process_that_refuses_still_shows_that_it_was_blocked(play):
    stalls = play("hidden-pipe")
    assert not waited_ns(thread="stalls-itt", kind="pipe")
    assert waited_ns(thread="stalls-itt", kind="unknown", inferred=False) >= 0.8 * total(
        stalls, "blocked_ns")


def test_a_preempted_worker_is_not_blamed(play):
    stalls = play("preempted")
    shares = [hitch["cause_ns"] / stall["queued_ns"] for hitch, stall in
              zip(hitches_at(stalls), stalls)
              if (hitch["cause_kind"], hitch["track"]) == ("preemption", "Game")]
    assert len(shares) >= 2 and median(shares) == pytest.approx(1, abs=0.3)


def test_nothing_is_watched_without_causes(play):
    play("pipe", options=["--causes", "off"])
    assert not waited_ns(kind="pipe")
