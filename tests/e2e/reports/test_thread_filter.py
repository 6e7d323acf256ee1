"""`report --thread` and `--process`."""

import re

import pytest

from harness import ITT_TRACE, SCENARIOS, record, run, table
from written_capture import PID, WAIT_FOR_FENCES, Capture, Sampler
from written_pipeline import GAME, write_pipeline

THREADS = ["Render Thread", "Worker", "Worker", "worker", "Audio Mixer Thr", "1003", "42",
           "Загрузк\ufffd", "A very long name given by ITT", "io/0"]


def refusal(*options):
    return run(ITT_TRACE, "report", "capture.bin", *options, status=2).stderr


def names(name, *options):
    return {row["name"] for row in table(name, *options)}


@pytest.mark.parametrize("typed, chosen", [
    (["Render Thread"], [0]), ([" render_thread "], [0]), (["RENDERTHREAD"], [0]),
    (["Worker"], [1, 2]), (["worker"], [3]), (["WORKER"], [1, 2, 3]), (["work*"], [1, 2, 3]),
    (["Audio Mixer Thread 2"], [4]), (["audiomixerthread"], [4]), (["Загрузка карты"], [7]),
    (["A very long nam"], [8]), ([PID + 2], [1]), (["1003"], [2]), (["42"], [6]), (["io/0"], [9]),
    (["42", "Render Thread"], [0, 6])])
def test_names_as_users_type_them(typed, chosen):
    capture = Capture()
    for index, name in enumerate(THREADS):
        capture.thread(name)
        capture.span(0, 1, str(index))
    capture.write()
    assert names("tasks", *(f"--thread={word}" for word in typed)) == set(map(str, chosen))


@pytest.mark.parametrize("typed", ["Gam", "Game 2", "", "99", "\x1b[2J"])
def test_an_unknown_name_lists_what_there_is(typed):
    write_pipeline()
    assert refusal("--thread", typed).endswith(
        "choose from: 'Render' (1001), 'Game' (1002), 'Idle' (1003)\n")
    message = refusal("--process", typed.replace("Game 2", "game 2"))
    assert "unknown process" in message and "'game' (1000)" in message and "\x1b" not in message


def test_each_table_keeps_only_the_threads_own():
    capture = Capture()
    sampler = Sampler(capture)
    for index, name in enumerate(["mine", "other"]):
        capture.thread(name)
        capture.begin(1, name)
        capture.argument(1, "key", name)
        capture.marker(2, name)
        capture.submit(3, 4, [(5, 6, name)], queue=index + 1)
        capture.wait(7, 8, name)
        capture.end(9)
        capture.overlapped_span(1, 2, f"{name} job", key=index + 1)
        for call in range(index + 1):
            capture.call(10 + call, 11 + call, WAIT_FOR_FENCES)
        sampler.sampled_thread(name, PID + 1 + index)
        sampler.stack(1, 2, name)
    capture.write()

    def mine(name):
        return table(name, "--thread", "mine")

    for name in ["markers", "metadata", "sync", "hotspots", "lines", "threads", "tasks-top-down",
                 "tasks-bottom-up", "samples-top-down", "samples-bottom-up"]:
        assert names(name) == {"mine", "other"}, name
        assert [row["name"] for row in mine(name)] == ["mine"], name
    assert {row["name"] for row in mine("tasks")} == {"mine", "mine job"}
    assert {row["name"]: row["calls"] for row in mine("gpu")} == {"mine": 1, "Submission": 1}
    assert {row["name"]: row["calls"] for row in mine("api")} == {"vkQueueSubmit": 1,
                                                                  "vkWaitForFences": 1}
    assert [row["tid"] for row in mine("submits")] == [PID + 1]
    assert {row["thread"] for row in mine("waits")} == {"mine"}
    overview = run(ITT_TRACE, "report", "capture.bin", "--thread", "mine").stdout
    assert "mine job" in overview and "other" not in overview


def test_the_path_and_the_folded_stacks_of_a_thread_with_no_track():
    write_pipeline()
    assert table("path", "--thread", "game") == [row for row in table("path")
                                                 if row["tid"] == GAME] != []
    assert [row["site"] for row in table("waits", "--thread", "idle")] == ["take_job"]
    export = [ITT_TRACE, "export", "capture.bin", "--thread", "Game", "-o", "-", "--format"]
    assert run(*export, "folded").stdout == "main;tick;update_physics 300000000\n"
    assert "only for the format folded" in run(*export, "chrome", status=2).stderr


def test_every_table_obeys_or_refuses():
    write_pipeline()
    listed = re.search(r"choose from: (.*)", refusal("--table", "?"))[1].split(", ")
    whole = {"summary", "causal", "frame_counters", "pass_counters", "gpu_samples"}
    by_process = {"verdicts", "phases", "frames", "hitches", "counters", "jit"}
    for name in listed:
        for option, refused in [("--process", whole), ("--thread", whole | by_process)]:
            result = run(ITT_TRACE, "report", "capture.bin", "--table", name, option, "game",
                         status=2 * (name in refused))
            assert (f"cannot be narrowed by {option}" in result.stderr) == (name in refused)


def test_one_of_two_real_processes():
    record("sh", "-c", '"$0" frames 3; "$0" frames 5', SCENARIOS)
    frames = table("frames")
    pids = sorted({row["pid"] for row in frames})
    assert len(pids) == 2
    for pid in pids:
        own = [row for row in frames if row["pid"] == pid]
        assert table("frames", "--process", pid) == own
        assert table("frames", "--process", pid, "--frames", "1") == own[1:2]
    assert table("frames", "--process", SCENARIOS) == frames
    assert "unknown thread" in refusal("--process", pids[0], "--thread", pids[1])

    record("sh", "-c", '"$0" plain 3; "$0" plain 5', SCENARIOS)
    assert sorted(row["calls"] for pid in re.findall(r"scenarios \(pid (\d+)", run(
        ITT_TRACE, "report", "capture.bin").stdout) for row in table("tasks", "--process", pid)
    ) == [3, 5]
