"""What the layer says that calls, polls and queues waited for, against what the program knows."""

from pathlib import Path

import pytest

from harness import LAYER, calls, run, table
from vulkan_apps import (OFFSCREEN, WINDOWED, Output, assert_waits_as_told, driver, play,
                         recorded_waits, trace)

POLLS = ["vkGetFenceStatus", "vkWaitForFences", "vkWaitForFences-1ms", "vkWaitSemaphores",
         "vkGetSemaphoreCounterValue", "vkGetQueryPoolResults", "vkGetEventStatus"]
POLLED_SUBMIT = "1"
LABELS = ["awaited", "decoy", "producer", "consumer"]
SCENARIOS = ["wait-for-fences", "wait-for-timelines", "wait-for-queries", "wait-between-queues"]


def play_alone(*scenario, detail="passes", **settings):
    env = LAYER | driver(**settings) | {"ITT_TRACE_DETAIL": detail}
    played = Output(run(OFFSCREEN, *scenario, env=env))
    assert played.complaints == []
    return played


def runs_of_polls():
    return [wait for wait in recorded_waits()[0] if wait.form == "polls"]


def gpu_path():
    return {row["name"]: row for row in table("path") if row["name"] in LABELS}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_offscreen_each_wait_names_its_work(scenario):
    assert_waits_as_told(play(scenario, quirks=["second-queue"]))


@pytest.mark.parametrize("detail, function", [
    ("submits", "vkQueueSubmit"), ("passes", "vkQueueSubmit2"), ("calls", "vkQueueSubmit")])
@pytest.mark.parametrize("scenario", [*SCENARIOS, "wait-before-signal", "wait-for-long-timeline"])
def test_offscreen_waits_are_known_at_each_level(scenario, detail, function):
    assert_waits_as_told(play_alone(scenario, function, detail=detail))


def test_offscreen_waits_are_known_on_a_queue_that_cannot_be_timed():
    assert_waits_as_told(play("wait-for-timelines", quirks=["second-queue", "no-timestamps"]))


def test_offscreen_level_of_frames_claims_nothing_about_a_wait():
    play_alone("wait-for-fences", detail="frames")
    assert recorded_waits() == ([], [])
    assert calls("api")["vkQueueWaitIdle"] == 1


def test_offscreen_path_follows_the_awaited_work_and_not_that_which_ends_later():
    play_alone("wait-beside-decoy", dispatch_us=5)
    assert list(gpu_path()) == ["awaited"]
    assert not any(row["inferred"] for row in table("path"))


def test_offscreen_path_goes_from_queue_to_queue_through_submits_with_no_work():
    play_alone("wait-through-relay", dispatch_us=1000)
    path = gpu_path()
    assert (path["producer"]["track"], path["consumer"]["track"]) == ("queue 0.1", "queue 0.0")
    assert path["producer"]["total_ns"] > 4 * path["consumer"]["total_ns"]
    assert not any(row["inferred"] for row in table("path"))


@pytest.mark.parametrize("between, detail", [
    ("nothing", "submits"), ("yield", "calls"), ("sleep", "passes")])
@pytest.mark.parametrize("call", POLLS)
def test_offscreen_run_of_polls_is_one_wait(call, between, detail):
    played = play_alone("poll", call, between, 10, detail=detail)
    (polls,) = runs_of_polls()
    assert (polls.call, polls.awaited) == (call.removesuffix("-1ms"), POLLED_SUBMIT)
    assert 0 < polls.length_ns <= 1.01 * played.numbers("polled")[0][0]


def test_offscreen_polls_are_a_wait_on_the_default_driver():
    # Validation can deadlock when one thread signals a timeline that another's work waits for.
    play("poll", "vkGetFenceStatus", "sleep", 10, validated=False)
    assert [polls.awaited for polls in runs_of_polls()] == [POLLED_SUBMIT]


@pytest.mark.parametrize("between", ["work", "submit"])
@pytest.mark.parametrize("call", ["vkGetFenceStatus", "vkWaitForFences",
                                  "vkGetSemaphoreCounterValue"])
def test_offscreen_program_that_is_busy_between_polls_is_not_waiting(call, between):
    play_alone("poll", call, between, 10)
    assert [wait for wait in recorded_waits()[0] if wait.awaited == POLLED_SUBMIT] == []


@pytest.mark.parametrize("call", ["vkGetFenceStatus", "vkGetSemaphoreCounterValue"])
def test_offscreen_sleep_of_a_frame_limiter_between_polls_is_no_wait_for_the_gpu(call):
    play_alone("poll-around-limiter", call, dispatch_us=5000)
    assert [polls for polls in runs_of_polls() if polls.length_ns > 40_000_000] == []


@pytest.mark.parametrize("call", ["vkWaitForFences", "vkGetQueryPoolResults"])
def test_offscreen_million_polls_take_no_room(call):
    play_alone("poll", call, "nothing", 1_000_000)
    assert len(runs_of_polls()) == 1
    # A run starts anew if the machine takes too much CPU time from it at once.
    assert calls("api")[call] < 1000
    assert Path("capture.bin").stat().st_size < 1 << 20


def test_offscreen_program_that_spins_on_a_fence_has_the_gpus_work_on_its_path():
    play_alone("poll-each-frame", dispatch_us=20_000)
    path = table("path")
    gpu_ns, cpu_ns = (sum(row["total_ns"] for row in path if row["kind"] == kind)
                      for kind in ("pass", "untraced"))
    assert gpu_ns > 5 * cpu_ns
    assert not any(row["inferred"] for row in path)


@pytest.mark.usefixtures("display")
def test_fence_of_an_acquire_stands_for_the_display_and_not_for_its_last_submit():
    trace(WINDOWED, "recreated", env=driver())
    awaited = [wait.awaited for wait in recorded_waits()[0] if wait.call == "vkWaitForFences"]
    assert awaited == [word for submit in range(20) for word in ("display", str(submit))]


@pytest.mark.usefixtures("display")
def test_present_with_no_semaphore_follows_the_last_work_of_its_queue():
    trace(WINDOWED, "recreated", env=driver())
    awaited = [wait.awaited for wait in recorded_waits()[0] if wait.call == "vkQueuePresentKHR"]
    assert awaited == [str(submit) for submit in range(20)]


@pytest.mark.usefixtures("display")
def test_vkcube_presents_each_frames_work_and_waits_for_that_of_two_frames_before():
    trace("vkcube", "--c", "10", validated=False)
    waits, between_queues = recorded_waits()
    by_call = {call: [wait.awaited for wait in waits if wait.call == call]
               for call in ("vkQueuePresentKHR", "vkWaitForFences")}
    frames = [str(submit) for submit in range(1, 11)]
    assert by_call["vkQueuePresentKHR"] == frames
    assert by_call["vkWaitForFences"][:11] == ["0", "nothing", "nothing", *frames[:8]]
    assert between_queues == []
