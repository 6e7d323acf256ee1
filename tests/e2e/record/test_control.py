"""Pausing: itt-trace control, --paused, --delay and --duration."""

import os
import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from cookbook import commands_of
from harness import (COLLECTOR, DEMO, ITT_TRACE, LAYER, SCENARIOS, TEST_PROGRAMS, calls, record,
                     run, started, summary, table, wait_for)
from viewer_driver import BACKGROUND, export, runs

PUPPET = TEST_PROGRAMS / "recorder-puppet"


def control(*words, status=0):
    return run(ITT_TRACE, "control", "capture.bin", *words, status=status)


@contextmanager
def puppet(*options):
    """Gives a function that takes the puppet's commands, and "!pause" for `control pause`."""
    with started(ITT_TRACE, "record", *options, PUPPET) as program:
        def tell(*lines):
            for line in lines:
                if line.startswith("!"):
                    control(*line[1:].split())
                else:
                    print(line, file=program.stdin, flush=True)
                    assert program.stdout.readline() == "ok\n"

        tell("hello")
        yield tell
        program.communicate()
        assert program.returncode == 0


def play(*lines, options=()):
    with puppet(*options) as tell:
        tell(*lines)


def calls_and_open():
    return {row["name"]: (row["calls"], row["open"]) for row in table("tasks")}


def warnings():
    return run(ITT_TRACE, "report", "capture.bin").stderr


@pytest.mark.parametrize("during", ["hello", "tasks hidden 1"])
def test_every_pause_shows_though_it_cuts_no_span_and_no_frame(during):
    with puppet() as tell:
        for step in ["tasks shown 1", "!pause", during, "!resume"] * 3 + ["tasks shown 1"]:
            tell(step)
            time.sleep(0.03)
    assert len(runs(export(), 500, BACKGROUND)) == 3


@pytest.mark.parametrize("options", [[], ["--clock", "monotonic"], ["--ring", "1M"]])
def test_a_pause_drops_events_and_loses_none(options):
    play("tasks before 10", "!pause", "tasks hidden 100000", "thread hidden 5", "marker hidden",
         "frame-begin", "frame-end", "!resume", "tasks after 20", "marker shown", options=options)

    assert calls_and_open() == {"before": (10, 0), "after": (20, 0)}
    assert [row["name"] for row in table("markers")] == ["shown"]
    assert table("frames") == []
    row = summary()
    assert (row["threads"], row["lost_events"], row["complete"]) == (1, 0, True)
    assert warnings() == ""


def test_spans_that_a_pause_cuts_stay_out_of_the_averages_and_nesting_holds():
    play("tasks across 1", "begin across", "begin ends-inside", "!pause", "end", "begin hidden",
         "end", "begin begins-inside", "!resume", "begin whole", "tasks leaf 3", "end", "end",
         "end", "tasks later 2")

    assert calls_and_open() == {"across": (1, 1), "ends-inside": (0, 1), "begins-inside": (0, 1),
                                "whole": (1, 0), "leaf": (3, 0), "later": (2, 0)}
    assert "cut by a pause, which count as open: 3." in warnings()
    assert "ignored" not in warnings()


def test_a_name_that_is_already_known_is_paused_and_resumed_like_a_new_one():
    play("tasks known 2", "!pause", "tasks known 50", "begin known", "begin known", "!resume",
         "end", "!pause", "tasks known 50", "!resume", "tasks known 3", "end")
    assert calls_and_open() == {"known": (5, 2)}


def test_a_pause_that_a_thread_sleeps_through_still_cuts_its_span():
    play("begin asleep", "!pause", "!resume", "!pause", "!resume", "end", "tasks next 1")
    assert calls_and_open() == {"asleep": (0, 1), "next": (1, 0)}


def test_a_cut_span_stays_cut_over_many_chunks_and_at_any_depth():
    play(*["begin level"] * 100, "!pause", *["begin deeper"] * 100, "!resume", "tasks leaf 50000",
         *["end"] * 200, "tasks after 1")
    found = calls_and_open()
    assert (found["level"], found["leaf"], found["after"]) == ((0, 100), (50000, 0), (1, 0))
    assert found["deeper"][0] == 0


def test_a_frame_with_a_pause_in_it_is_no_frame():
    play("frame-begin", "frame-end", "frame-begin", "!pause", "frame-end", "frame-begin",
         "!resume", "frame-end", "frame-begin", "frame-end")
    assert len(table("frames")) == 2


def test_asking_twice_changes_nothing():
    play("!resume", "tasks a 1", "!pause", "!PAUSE", "tasks b 1", "!resume", "tasks c 1")
    assert calls("tasks") == {"a": 1, "c": 1}


def test_paused_from_the_start():
    play("begin outer", "tasks hidden 5", "!resume", "tasks shown 7", "end", options=["--paused"])
    assert calls_and_open() == {"outer": (0, 1), "shown": (7, 0)}


@pytest.mark.parametrize("typed, recorded", [
    ("1", False), ("True", False), (" on\n", False), ("YES", False), ("0", True), ("Off", True)])
def test_the_variable_alone_pauses(typed, recorded):
    assert run(SCENARIOS, "plain", 3, env={**COLLECTOR, "ITT_TRACE_PAUSED": typed}).stderr == ""
    assert calls("tasks") == ({"task": 3} if recorded else {})


def test_a_delay_holds_until_it_runs_out_or_is_cut_short():
    play("tasks early 5", "!resume", "tasks late 6", options=["--delay", "1h"])
    assert calls("tasks") == {"late": 6}

    with puppet("--delay", "50ms") as tell:
        time.sleep(0.06)
        tell("tasks late 7", "!pause", "tasks hidden 1")
    assert calls("tasks") == {"late": 7}


def test_a_duration_counts_from_the_first_recorded_moment_and_is_final():
    with puppet("--paused", "--duration", "1 min") as tell:
        tell("!resume", "tasks inside 3")
    assert calls("tasks") == {"inside": 3}

    with puppet("--paused", "--duration", "0.05s") as tell:
        time.sleep(0.06)
        tell("!resume")
        time.sleep(0.06)
        tell("tasks late 3")
        assert "ended for good" in control("resume", status=2).stderr
    assert calls("tasks") == {}
    assert summary()["complete"]


def has_written_all_causes(recorder):
    """Causes reach a live capture in batches, after their frames. The last is handed over as the
    thread `sampler` ends, and is written once `unwinder` sleeps again."""
    states = {}
    for thread in Path(f"/proc/{recorder.pid}/task").iterdir():
        with suppress(OSError):
            name, state = re.search(r"\((.*)\) (.)", (thread / "stat").read_text()).groups()
            states[name] = state
    return "sampler" not in states and states["unwinder"] == "S"


def test_a_delay_and_a_duration_bound_a_busy_program():
    with started(ITT_TRACE, "record", "--delay", "200ms", "--duration", "300ms",
                 TEST_PROGRAMS / "recorder-ring", "game") as recorder:
        launched_ns = time.monotonic_ns()
        wait_for(lambda: Path("capture.bin").exists() and os.path.getsize("capture.bin"))
        wait_for(lambda: control("mark", "tick") and table("frames"))
        wait_for(lambda: control("resume", status=None).returncode == 2)
        wait_for(lambda: has_written_all_causes(recorder))
        time.sleep(0.05)
        frames = table("frames")
        assert table("frames") == frames

    assert frames[0]["start_ns"] >= launched_ns + 150_000_000
    assert frames[-1]["start_ns"] - frames[0]["start_ns"] <= 300_000_000 + 1_000_000


def test_toggle_and_status():
    with puppet("--ring", "1M", "--duration", "1h") as tell:
        assert re.fullmatch(r"recording: 0 frames, \S+ KiB of a ring of 1.0 MiB; stops in 3\d+ s\n",
                            control("status").stdout.replace("\N{NO-BREAK SPACE}", " "))
        tell("tasks first 1")
        assert control("toggle").stdout == "paused\n"
        assert control("status").stdout.startswith("paused: ")
        tell("tasks hidden 1")
        assert control("toggle").stdout == "recording\n"
        tell("tasks last 1")
    assert calls("tasks") == {"first": 1, "last": 1}
    before = Path("capture.bin").read_bytes()
    assert control("status").stdout.startswith("ended: ")
    assert Path("capture.bin").read_bytes() == before


def test_status_says_why_recording_has_stopped():
    with puppet("--max-size", "256K") as tell:
        tell("tasks many 100000")
        assert re.match(r"stopped: .*size limit", control("status").stdout)


@pytest.mark.parametrize("words, is_kept", [("keep", True), ("keep 1m 30s", True),
                                            ("mark keep", False)])
def test_keep_saves_the_last_seconds_from_a_ring(words, is_kept):
    with puppet("--ring", "2M") as tell:
        tell("tasks felt 1000", f"!{words}")
        assert "such as 10s" in control("keep", "3", status=2).stderr
        tell("tasks later 3000000")
    assert calls("tasks").get("felt") == (1000 if is_kept else None)
    assert [row["name"] for row in table("markers")] == ["keep"] * is_kept


def test_the_cookbooks_keys(display, home):
    def press(key):
        run("xdotool", "key", key)

    path = {"PATH": f"{ITT_TRACE.parent}:{os.environ['PATH']}", "SHELL": "/bin/sh"}
    game = home / "game.bin"
    with puppet("--ring", "256M", "-o", game), started(
            "bash", "-ec", commands_of("keys.md", "Marking a stutter"), env=path):
        wait_for(lambda: press("F9") or table("markers", capture=game))  # Until it has the keys.
        press("F10")
        wait_for(lambda: run(ITT_TRACE, "control", game, "status").stdout.startswith("paused"))
    assert {row["name"] for row in table("markers", capture=game)} == {"keep"}


def test_a_pause_governs_every_process_of_the_run():
    script = f'"$0" plain 1; "{ITT_TRACE}" control capture.bin pause; "$0" plain 20; ' \
             f'"{ITT_TRACE}" control capture.bin resume; "$0" plain 300'
    record("sh", "-c", script, SCENARIOS)
    assert calls("tasks") == {"task": 301}


def test_a_mark_lands_between_the_programs_own_even_while_paused():
    with puppet() as tell:
        tell("marker first", "!pause")
        control("mark", "-boss fight 影", "begins")
        tell("!resume", "marker last")
    assert [(row["domain"], row["name"]) for row in table("markers")] == [
        ("test", "first"), ("control", "-boss fight 影 begins"), ("test", "last")]
    assert summary()["complete"]


def test_vulkan_frames_and_submits_stop_with_a_pause(display):
    def presented():
        return len(table("frames"))

    with started(ITT_TRACE, "record", "--paused", "vkcube", "--width", 64, "--height", 64):
        wait_for(lambda: Path("capture.bin").exists() and os.path.getsize("capture.bin") > 4096)
        assert summary()["events"] == 0
        control("resume")
        wait_for(lambda: presented() >= 5)
        control("pause")
        paused_ns = time.monotonic_ns()
        time.sleep(0.2)
        resumed_ns = time.monotonic_ns()
        before = presented()
        control("resume")
        wait_for(lambda: presented() >= before + 5)

    slack_ns = 1_000_000
    for row in table("frames"):
        assert (row["start_ns"] + row["duration_ns"] < paused_ns + slack_ns
                or row["start_ns"] > resumed_ns - slack_ns)
    assert not [row for row in table("submits")
                if paused_ns + slack_ns < row["submit_ns"] < resumed_ns - slack_ns]
    assert summary()["lost_events"] == 0


@pytest.mark.parametrize("domains, kept", [(" -Vulkan ", False), ("demo", True), ("-gl,-x*", True)])
def test_offscreen_only_its_own_entry_drops_an_api(domains, kept):
    run(DEMO, "--offscreen", "--frames", 3, "--size", "64x64",
        env={**LAYER, "ITT_TRACE_DOMAINS": domains})
    assert bool(table("api")) == bool(table("submits")) == kept
    assert len(table("frames")) == 3


@pytest.mark.parametrize("words, message", [
    (["capture.bin", "pause"], "no running program"), (["notes.txt", "pause"], "not an itt-trace"),
    (["missing.bin", "resume"], "No such file"), (["capture.bin", "stop"], "pause, resume"),
    (["capture.bin", "mark"], "mark TEXT"), (["capture.bin"], "mark TEXT"),
    (["capture.bin", "pause", "now"], "mark TEXT")])
def test_bad_usage_changes_nothing(words, message):
    record(SCENARIOS, "plain", 1)
    Path("notes.txt").write_text("notes")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(ITT_TRACE, "control", *words, status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("typed, ns", [
    ("1.5s", 1_500_000_000), ("500ms", 500_000_000), (" 2 Sec\r\n", 2_000_000_000),
    ("250 µs", 250_000), ("250US", 250_000), ("2min", 120 * 10**9), (".5h", 1800 * 10**9)])
def test_times_are_read_as_people_type_them(typed, ns):
    record("true", options=["--duration", typed])
    assert int.from_bytes(Path("capture.bin").read_bytes()[40:48], "little") == ns


@pytest.mark.parametrize("option, typed", [
    ("--duration", "5"), ("--duration", "0s"), ("--delay", "1,5s"), ("--delay", "-1s"),
    ("--on-hitch", "fast"), ("--duration", "9" * 30 + "h")])
def test_a_bad_time_is_refused(option, typed):
    assert "a time with its unit" in record("true", options=[option, typed], status=2).stderr
