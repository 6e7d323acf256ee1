"""The recorder inside a program: processes, deaths, failing disks, and whose file is whose."""

import os
import resource
import signal
from pathlib import Path

import pytest

from harness import (COLLECTOR, ITT_TRACE, LAYER, SCENARIOS, TEST_LIBRARIES, TEST_PROGRAMS, calls,
                     record, run, started, summary, table)


def with_collector(*command, **options):
    return run(*command, env=COLLECTOR, **options)


both_ways = pytest.mark.parametrize("trace", [with_collector, record])


def only_warning(result):
    assert result.stdout == "done\n"
    (line,) = result.stderr.splitlines()
    assert line.startswith("itt-trace: ")
    return line


@both_ways
def test_counts_of_a_forked_and_an_execd_child_are_exact(trace):
    trace(SCENARIOS, "tree")
    assert calls("tasks") == {
        "parent": 51_005, "forking": 1, "forked": 70_000, "before exec": 11, "task": 30_000}
    assert [row["open"] for row in table("tasks")] == [0] * 5
    row = summary()
    assert (row["processes"], row["lost_events"], row["complete"]) == (3, 0, True)
    assert os.listdir() == ["capture.bin"]


@both_ways
def test_a_process_keeps_its_capture_across_exec(trace):
    trace(SCENARIOS, "exec_self")
    assert calls("tasks") == {"before exec": 11, "task": 22}
    assert (summary()["processes"], summary()["complete"]) == (1, True)
    assert os.listdir() == ["capture.bin"]


def test_forks_from_busy_threads():
    record(SCENARIOS, "fork_from_threads", 25)
    assert calls("tasks", domain="test") == {"child": 4 * 25 * 10}
    assert list(calls("tasks", domain="fresh").values()) == [2000] * 100
    assert summary()["processes"] == 101


def test_a_crash_shows_the_task_it_happened_in():
    record(SCENARIOS, "crash", 1000, status=128 + signal.SIGABRT)
    assert {row["name"]: (row["calls"], row["open"]) for row in table("tasks")} == {
        "task": (1000, 0), "crashing": (0, 1)}
    assert not summary()["complete"]


def test_a_live_capture_can_be_read():
    with started(SCENARIOS, "handshake", 5000, env=COLLECTOR) as program:
        assert program.stdout.readline() == "ready\n"
        assert calls("tasks") == {"first half": 5000}
        assert not summary()["complete"]


@pytest.mark.parametrize("output, cause", [
    ("missing/x.bin", "No such file"), (".", "Is a directory"), ("/dev/null", "regular file"),
    ("pipe", "regular file"), ("x" * 5000, "xxx")])
def test_an_unwritable_output_gives_one_warning(output, cause):
    os.mkfifo("pipe")
    result = run(SCENARIOS, "threads", 4, env={**COLLECTOR, "ITT_TRACE_OUTPUT": output})
    assert cause in only_warning(result)
    assert os.listdir() == ["pipe"]


def test_vkcube_runs_on_with_an_unwritable_output(display):
    result = run("vkcube", "--c", 10, env={**LAYER, "ITT_TRACE_OUTPUT": "missing/x.bin"})
    assert result.stderr.count("itt-trace: ") == 1


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


FULL_DISK = {"LD_PRELOAD": TEST_LIBRARIES / "libfull_disk.so", "DISK_SIZE": 1 << 20}


@pytest.mark.parametrize("env, before_exec, cause", [
    (FULL_DISK, None, "No space left"), ({"ITT_TRACE_MAX_SIZE": "1M"}, None, "--max-size"),
    ({}, limit_file_size, "ulimit -f")])
def test_running_out_of_room_gives_one_warning_and_counts_the_rest(env, before_exec, cause):
    result = run(SCENARIOS, "threads", 16, env={**COLLECTOR, **env}, preexec_fn=before_exec)
    assert cause in only_warning(result)

    row = summary()
    assert os.path.getsize("capture.bin") <= 1 << 20
    assert row["events"] > 50_000 and not row["complete"]
    assert row["events"] + row["lost_events"] == 6 * 1000 * sum(range(1, 17))
    assert "stopped early" in run(ITT_TRACE, "report", "capture.bin").stderr


def test_a_disk_that_is_full_from_the_start():
    result = run(SCENARIOS, "tree", env={**COLLECTOR, **FULL_DISK, "DISK_SIZE": 0})
    assert result.stderr.count("itt-trace: ") == 1
    assert (summary()["events"], summary()["complete"]) == (0, False)


def test_descriptors_that_the_program_reuses_are_left_alone():
    assert with_collector(SCENARIOS, "close_descriptors", 1_000_000).stderr == ""
    assert calls("tasks") == {"task": 2_000_000}


@pytest.mark.parametrize("size", ["4G", "64K"])
def test_errno_is_kept(size):
    run(SCENARIOS, "keep_errno", 1_000_000, env={**COLLECTOR, "ITT_TRACE_MAX_SIZE": size})
    assert summary()["events"] + summary()["lost_events"] == 2_000_000


def test_calls_while_threads_and_the_process_end():
    with_collector(SCENARIOS, "late_calls")
    assert calls("tasks") == {
        "ended in destructor": 1, "thread destructor": 1, "exit handler": 1, "last flush": 1}
    assert summary()["complete"]


@pytest.mark.parametrize("scenario", ["main_leaves_first", "cancel"])
def test_threads_end_as_they_would_untraced(scenario):
    with_collector(SCENARIOS, scenario, 2_000_000)
    assert calls("tasks") == {"task": 2_000_000}
    assert summary()["complete"]


def test_an_earlier_capture_is_renamed_and_never_replaced():
    Path("capture.1.bin").write_text("the user's own")
    for count in (1, 2, 3):
        with_collector(SCENARIOS, "plain", count)

    assert Path("capture.1.bin").read_text() == "the user's own"
    assert [calls("tasks", capture=name)["task"]
            for name in ("capture.2.bin", "capture.3.bin", "capture.bin")] == [1, 2, 3]


def test_a_live_capture_is_joined_from_its_own_session_and_left_alone_from_another():
    with started(SCENARIOS, "handshake", 10, env=COLLECTOR) as first:
        assert first.stdout.readline() == "ready\n"
        assert with_collector(SCENARIOS, "plain", 5).stderr == ""
        stranger = with_collector(SCENARIOS, "plain", 7, start_new_session=True)
        first.communicate()

    assert "capture.1.bin" in only_warning(stranger)
    assert calls("tasks") == {"first half": 10, "second half": 10, "task": 5}
    assert calls("tasks", capture="capture.1.bin") == {"task": 7}


def test_runs_that_start_together_lose_nothing():
    script = 'for i in 1 2 3 4 5 6 7 8; do setsid -w "$0" plain 1000 & done; wait'
    with_collector("sh", "-c", script, SCENARIOS)
    assert [calls("tasks", capture=name) for name in os.listdir()] == [{"task": 1000}] * 8


def test_a_bad_value_gives_one_warning_and_the_default():
    result = run(SCENARIOS, "plain", 5, env={**COLLECTOR, "ITT_TRACE_MAX_SIZE": "lots\x1b[2J"})
    assert 'ITT_TRACE_MAX_SIZE="lots?[2J": expected a size' in only_warning(result)
    assert calls("tasks") == {"task": 5}


@pytest.mark.parametrize("kind, extra, kernel", [
    ("handlers", {"prepare": 1, "child handler": 1}, {}), ("mutex", {"holding": 1}, {}),
    ("raw", {}, {}), ("signal", {}, {}),
    ("mutex", {"holding": 1}, {"LD_PRELOAD": TEST_LIBRARIES / "libno_wipe_on_fork.so"})])
def test_awkward_forks_neither_hang_nor_mix_events(kind, extra, kernel):
    run(TEST_PROGRAMS / "recorder-forks", kind, env={**COLLECTOR, **kernel})
    assert calls("tasks") == {"before": 10, "parent": 100_000, "child": 100_000, **extra}
    assert summary()["processes"] == 2


def test_a_file_that_is_no_capture_is_moved_with_a_word_unless_it_is_a_program():
    Path("capture.bin").write_text("notes")
    assert "is now" in only_warning(with_collector(SCENARIOS, "plain", 1))
    assert Path("capture.1.bin").read_text() == "notes"

    Path("game").write_text("#!/bin/sh\necho played")
    Path("game").chmod(0o755)
    result = record("./game", options=["-o", "game"], status=None)
    assert result.returncode and not result.stdout and "is a program" in result.stderr
    assert run("./game").stdout == "played\n"


def test_an_output_that_is_a_link_stays_one():
    os.mkdir("disk")
    os.symlink("disk/x.bin", "capture.bin")
    for count in (1, 2):
        with_collector(SCENARIOS, "plain", count)
    assert os.path.islink("capture.bin")
    assert (calls("tasks"), calls("tasks", capture="disk/x.1.bin")) == ({"task": 2}, {"task": 1})


def test_the_capture_never_takes_the_place_of_a_closed_stream():
    run("sh", "-c", 'ulimit -n 64; "$0" record "$1" plain 1 <&- 2>&-', ITT_TRACE, SCENARIOS)
    assert calls("tasks") == {"task": 1}
