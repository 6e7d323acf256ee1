"""The layer in programs with several threads, on the test driver with no other layer.
`scripts/sanitize` also runs these under ThreadSanitizer."""

from collections import Counter

import pytest

from harness import LAYER, run, summary, table
from vulkan_apps import OFFSCREEN, Output, driver, gpu_calls, recorded_waits, timed

# As in tests/support/vulkan/scenarios/threads.c.
WORKERS = [f"worker {i}" for i in range(4)]
SWAPCHAINS_EACH, FRAMES_EACH, DEVICES_EACH = 5, 10, 5
MAKERS, MADE_EACH = 4, 50  # As in pipelines.c there.

both_drivers = pytest.mark.parametrize(
    "gpu", [driver(), driver(draw_us=100, dispatch_us=100)], ids=["instant", "timed"])


def play_alone(*scenario, gpu, detail="passes"):
    played = Output(run(OFFSCREEN, *scenario, env=LAYER | gpu | {"ITT_TRACE_DETAIL": detail}))
    assert played.complaints == []
    assert (summary()["lost_events"], summary()["complete"]) == (0, True)
    return played


@both_drivers
@pytest.mark.parametrize("detail", ["passes", "calls"])
def test_offscreen_threads_record_submit_present_create_and_destroy_at_once(gpu, detail):
    played = play_alone("everything-at-once", "render-pass", gpu=gpu, detail=detail)
    frames, swapchains = SWAPCHAINS_EACH * FRAMES_EACH, SWAPCHAINS_EACH * len(WORKERS)
    assert [*Counter(row["series"] for row in table("frames")).values()] == [
        FRAMES_EACH] * swapchains
    assert timed(table("submits")) == [True] * played.calls["vkQueueSubmit"]

    named = dict.fromkeys(WORKERS, frames) | {"shared": frames * len(WORKERS)}
    assert gpu_calls("pass") == named
    assert gpu_calls("command_buffer") == named | {
        "secondary": frames * len(WORKERS), "command buffer": DEVICES_EACH * len(WORKERS)}


@both_drivers
def test_offscreen_recording_may_pause_while_threads_are_at_work(gpu):
    played = play_alone("everything-at-once", "render-pass", "pausing", gpu=gpu)
    assert len(table("submits")) < played.calls["vkQueueSubmit"]


@both_drivers
@pytest.mark.parametrize("scenario", ["threads", "two-threads-two-queues"])
def test_offscreen_a_queue_of_the_programs_is_used_only_within_its_calls(scenario, gpu):
    played = play_alone(scenario, gpu=gpu)
    assert timed(table("submits")) == [True] * played.calls["vkQueueSubmit"]


@both_drivers
def test_offscreen_threads_take_turns_on_one_timeline(gpu):
    play_alone("wait-on-two-threads", gpu=gpu)
    first, second = ([i for i, submit in enumerate(table("submits")) if submit["queue"] == queue]
                     for queue in ("queue 0.0", "queue 0.1"))
    turns = [submit for pair in zip(first, second) for submit in pair]
    assert len(turns) == 200
    assert recorded_waits()[1] == sorted(map(list, zip(turns[1:], turns)))


def test_offscreen_threads_make_name_and_bind_pipelines_at_once():
    play_alone("pipelines-on-threads", "dynamic", gpu=driver(), detail="calls")
    made = {row["name"]: row["made"] for row in table("pipelines") if "vertex" in row["shaders"]}
    assert made == {"shared": 1, **{f"maker {i}": MADE_EACH for i in range(MAKERS)}}
