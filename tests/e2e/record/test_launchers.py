"""A launcher exits, and what it started runs on."""

import os
import signal

import pytest

from corpus_truths import DRAW_US
from harness import (ITT_TRACE, TEST_PROGRAMS, TIMEOUT_S, calls, record, run, started, summary,
                     table, wait_for)
from vulkan_apps import driver

GAME = TEST_PROGRAMS / "game-c"
PUPPET = TEST_PROGRAMS / "recorder-puppet"
ENV = driver(draw_us=DRAW_US)
QUIET = "</dev/null >/dev/null 2>&1"


@pytest.mark.parametrize("options", [[], ["--sample"]])
def test_the_game_is_observed_to_its_end_and_the_status_is_the_launchers(options):
    result = record("sh", "-c", '(sleep 0.3; "$0" hitch-garbage) & exit 3', GAME, options=options,
                    env=ENV, status=3)
    assert "collect_garbage" in result.stderr and "still running" not in result.stderr
    assert summary()["complete"]
    assert "update_physics" in {row["name"] for row in table("hotspots", "--frames", "90-")}


def test_a_daemon_is_not_waited_for_and_the_verdict_is_given():
    result = record("sh", "-c", f'sleep 1000 {QUIET} & echo $!; "$0" one-thread >/dev/null', GAME,
                    env=ENV | {"SCENE_FRAMES": 30})
    os.kill(int(result.stdout), signal.SIGKILL)
    assert "update_physics" in result.stderr and "still running" in result.stderr


def test_a_crashed_games_last_frame_is_not_awaited_from_a_helper():
    script = ('(echo tasks a 1; sleep 1000) | "$1" >/dev/null & '
              f'timeout -s KILL 1 "$0" one-thread {QUIET} & exit 3')
    with started(ITT_TRACE, "record", "sh", "-c", script, GAME, PUPPET,
                 env=ENV | {"SCENE_FRAMES": 100_000}) as recorder:
        try:
            assert recorder.wait(TIMEOUT_S) == 3
        finally:
            os.killpg(recorder.pid, signal.SIGKILL)
    assert calls("tasks") == {"a": 1}


def test_a_quiet_program_is_waited_for_until_a_delay_is_over():
    script = '(echo hello; sleep 3.5; echo tasks late 1) | "$0" >/dev/null & exit 0'
    result = record("sh", "-c", script, PUPPET, options=["--delay", "3s"])
    assert "still running" not in result.stderr and calls("tasks") == {"late": 1}


def frames():
    result = run(ITT_TRACE, "report", "capture.bin", "frames", "--format=csv", status=None)
    return result.stdout.count("\n") - 1


def test_a_request_to_stop_leaves_the_game_running_and_the_capture_says_what_it_lacks():
    with started(ITT_TRACE, "record", "sh", "-c", f'"$0" one-thread {QUIET} & echo $!', GAME,
                 env=ENV | {"SCENE_FRAMES": 100_000}) as recorder:
        game = int(recorder.stdout.readline())
        try:
            wait_for(lambda: frames() > 5)
            recorder.terminate()
            assert recorder.wait() == 0 and "still running" in recorder.stderr.read()
            observed = frames()
            wait_for(lambda: frames() > observed + 2)
        finally:
            os.kill(game, signal.SIGKILL)
    wait_for(lambda: "drew on after" in run(ITT_TRACE, "report", "capture.bin").stderr)
    assert not summary()["complete"]
