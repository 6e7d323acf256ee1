"""Programs that leave a call without its returning, or the process without cleaning up."""

import json

import pytest

from harness import ITT_TRACE, LAYER, SANITIZE, SOURCE, run, summary, table
from vulkan_apps import CALLS, OFFSCREEN, driver, timed

ROUNDS = 40  # tests/support/vulkan/leaving.cpp has the same.

# The program makes the first two itself. The layer makes the rest, while it has a queue or slots.
FUNCTIONS = ["vkQueueSubmit", "vkCmdExecuteCommands", "vkCreateQueryPool", "vkCreateCommandPool",
             "vkGetEventStatus", "vkResetEvent"]


@pytest.fixture(scope="module")
def leave(tmp_path_factory):
    program = tmp_path_factory.mktemp("leaving") / "leaving"
    # A sanitizer must see the jumps, or it finds fault with the frames that they leave behind.
    run("g++", SOURCE / "tests/support/vulkan/leaving.cpp", "-rdynamic", "-lvulkan", "-o", program,
        *[f"-fsanitize={SANITIZE}"] * bool(SANITIZE))

    def play(how, function):
        result = run("timeout", 30, program, how, function, env=LAYER | CALLS | driver())
        assert (result.stdout, result.stderr) == ("left\n", "")
    return play


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("how", ["throw", "jump", "cancel"])
def test_all_threads_go_on_being_timed_after_one_has_left_a_call(leave, how, function):
    leave(how, function)
    later = ROUNDS + (how != "cancel")
    assert timed(table("submits"))[-later:] == [True] * later
    assert timed(table("submits")).count(False) <= 1
    assert summary()["lost_events"] == 0


@pytest.mark.parametrize("how", ["throw", "jump"])
def test_a_call_that_was_left_holds_no_later_one(leave, how):
    leave(how, "vkQueueSubmit")
    run(ITT_TRACE, "export", "capture.bin", "--format", "chrome", "-o", "trace.json")
    with open("trace.json") as file:
        edges = [event for event in json.load(file)["traceEvents"]
                 if event.get("name") == "vkQueueSubmit"]
    (thread,) = [edge["tid"] for edge in edges if "unfinished" in edge.get("args", {})]
    assert [edge["ph"] for edge in edges if edge["tid"] == thread] == list("BEBE")


@pytest.mark.parametrize("how", ["throw", "jump"])
def test_a_device_works_on_after_its_destruction_was_left(leave, how):
    leave(how, "vkDestroyDevice")
    assert timed(table("submits")) == [True] * (2 * ROUNDS + 1)


@pytest.mark.parametrize("ending", ["plain", "blocked"])
def test_offscreen_work_that_has_finished_unseen_by_the_exit_has_its_time(ending):
    run(OFFSCREEN, "exit-unseen", ending, env=LAYER)
    first, _, unfinished = timed(table("submits"))
    assert first and not unfinished


@pytest.mark.parametrize("ending", ["signal", "fork"])
def test_offscreen_nothing_is_read_in_a_signal_handler_or_twice_in_a_child(ending):
    run(OFFSCREEN, "exit-unseen", ending, env=LAYER)
    labels = [row["calls"] for row in table("gpu") if row["name"] == "unseen"]
    assert labels == [1] * (ending == "fork")


def test_a_program_exits_while_another_thread_submits():
    for _ in range(10):
        run(OFFSCREEN, "exit-busy", env=LAYER | driver())
        assert all(timed(table("submits"))[:100])
