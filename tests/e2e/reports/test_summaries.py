"""What a whole run is said to be: its phases, its primary series and its findings."""

import random
import re

import pytest

from c_writer import c
from harness import ITT_TRACE, run, table
from written_capture import PID, WAIT_FOR_FENCES, Capture, FrameEdge, with_main_thread

MS = 1_000_000


class Window:
    """Presents frames on the capture's current thread, which keeps its own clock."""

    def __init__(self, capture, name="swapchain 0", now=0, running=0):
        self.capture, self.name, self.now, self.running = capture, name, now, running
        capture.frame_edge(now, FrameEdge.BEGIN, series=name)
        capture.times(now, running)
        self.cpu(1)

    def present(self, ms, running_ms):
        self.now += ms
        self.running += running_ms
        self.capture.frame_edge(self.now, series=self.name)
        self.capture.times(self.now, self.running)

    def cpu(self, ms, count=1, task="update"):
        for _ in range(count):
            self.capture.span(self.now, self.now + ms, task)
            self.present(ms, ms)
        return self

    def gpu(self, ms, count=1):
        for _ in range(count):
            passes = [(self.now + 0.1, self.now + ms, "scene")]
            self.capture.submit(self.now, self.now + 0.1, passes)
            self.capture.call(self.now + 0.1, self.now + ms, WAIT_FOR_FENCES)
            self.present(ms, 0.1)
        return self

    def idle(self, ms, count=1):
        for _ in range(count):
            self.present(ms, 0.2)
        return self


def play():
    return Window(with_main_thread())


def overview(window=None):
    if window:
        window.capture.write()
    return " ".join(run(ITT_TRACE, "report", "capture.bin").stdout.split())


def phases():
    return [(row["first_frame"], row["last_frame"], row["bound"], row["loading"])
            for row in table("phases")]


def test_a_burst_of_cheap_frames_does_not_outvote_the_game():
    text = overview(play().cpu(0.25, 4000).gpu(20, 450))
    assert text.startswith("GPU-bound at 445.0 fps (90% of the time; cpu 10%).")
    (verdict,) = table("verdicts")
    assert (verdict["bound"], verdict["bound_frames"], verdict["bound_pct"]) == ("gpu", 450, 90)
    assert phases() == [(1, 4000, "cpu", False), (4001, 4450, "gpu", False)]


def test_a_run_with_no_main_bound_is_mixed_and_gets_no_firm_advice():
    text = overview(play().cpu(10, 350).gpu(10, 400).idle(10, 250))
    assert text.startswith("Mixed at 100.0 fps (gpu 40% of the time; cpu 35%; idle 25%).")
    assert "Cut" not in text
    assert ("Phases: 3 frames 1-350, 3.50 s: CPU-bound at 100.0 fps frames 351-750, 4.00 s: "
            "GPU-bound at 100.0 fps frames 751-1000, 2.50 s: Mostly idle at 100.0 fps") in text


def test_noise_and_hitches_make_no_phase_and_do_not_turn_the_verdict():
    window, noise = play(), random.Random(1)
    for index in range(1500):
        window.gpu(noise.uniform(8, 12))
        if index % 500 == 250:
            window.cpu(4000, task="save")
    assert overview(window).startswith("GPU-bound")
    assert phases() == [(1, 1503, "gpu", False)]


def test_loading_is_a_phase_and_its_stalls_come_after_those_of_play():
    window = play()
    for index in range(12):
        window.cpu(2, 5, "spinner").cpu(500 + 50 * index, task=f"load {index}")
    text = overview(window.gpu(10, 150).cpu(60, task="collect").gpu(10, 150))
    assert text.startswith("GPU-bound")
    assert "Hitches: the worst 3 of 13 (--table hitches) frame 223: 60.0 ms" in text
    assert "frame 72, while loading: 1.05 s" in text
    assert phases() == [(1, 72, "cpu", True), (73, 373, "gpu", False)]


def test_two_stalls_before_play_are_loading_and_come_before_what_nobody_notices():
    window = play().cpu(20).cpu(450, task="menus").cpu(20, 22).cpu(1100, task="track")
    text = overview(window.cpu(3, 400).cpu(12, task="poll").cpu(3, 400).cpu(40, task="collect")
                    .cpu(3, 400))
    assert phases() == [(1, 25, "cpu", True), (26, 1227, "cpu", False)]
    assert re.findall(r"frame (\d+)(, while loading)?:", text) == [
        ("827", ""), ("25", ", while loading"), ("2", ", while loading")]


def test_a_program_that_is_slow_throughout_is_not_loading():
    play().cpu(300, 20).capture.write()
    assert phases() == [(1, 20, "cpu", False)]


def test_hitches_with_one_cause_are_one_finding_and_unnoticed_ones_come_last():
    window = play()
    for index in range(130):
        window.cpu(3, 30).cpu(12, task="poll input")
        if index % 10 == 0:
            window.cpu(3, 30).cpu(40 + index // 10, task="compile")
    text = overview(window.cpu(3, 30).cpu(150, task="save").cpu(3, 30))
    assert "Hitches: 144 13 hitches, 559 ms in all: compile. The worst is frame" in text
    assert text.index("compile.") < text.index("save +150 ms") < text.index(
        "130 hitches, 1.17 s in all but none over 16.7 ms: poll input.")


def test_a_missed_refresh_is_a_hitch_whichever_way_its_edges_jitter():
    window, noise = play(), random.Random(2)
    for _ in range(40):
        for beats in [1] * 24 + [2]:
            window.idle(beats * 50 / 3 + noise.uniform(-0.6, 0.6))
    window.capture.write()
    assert [row["index"] for row in table("hitches")] == list(range(25, 1001, 25))


@pytest.mark.parametrize("presents", [2, 3, 4])
def test_several_presents_for_each_frame_are_one_finding_about_pacing(presents):
    window = play()
    for index in range(60):
        window.cpu(90 if index == 30 else 20).idle(0.5, presents - 1)
    text = overview(window)
    assert text.startswith("CPU-bound") and "A typical frame takes 20.0 ms" in text
    assert "they take 20.0 ms and 500 µs by turns" in text
    assert [(row["duration_ns"], row["typical_ns"]) for row in table("hitches")] == [
        (90 * MS, 20 * MS)]


def test_a_stutter_in_every_fourth_frame_of_a_game_is_a_hitch():
    window = play()
    for _ in range(20):
        window.cpu(7, 3).cpu(45)
    assert "A typical frame takes 7.00 ms" in overview(window)
    assert [row["duration_ns"] for row in table("hitches")] == [45 * MS] * 20


def test_a_handful_of_frames_gets_no_verdict_unless_they_were_selected():
    assert overview(play().cpu(10, 5)).startswith("No verdict")
    assert "Cut" not in overview()
    play().cpu(10, 50).capture.write()
    assert run(ITT_TRACE, "report", "capture.bin", "--frames", "7-8").stdout.startswith("CPU-bound")


def test_a_stall_while_the_window_is_replaced_is_the_worst_hitch():
    old = play().cpu(8, 200)
    old.capture.span(old.now, old.now + 400, "reload textures")
    new = Window(old.capture, "swapchain 1", old.now + 400, old.running + 400).cpu(8, 30)
    assert "Hitches: 1 frame 0 of swapchain 1: 401 ms, usually 8.00 ms; reload textures" in (
        overview(new))


def test_a_second_window_beside_the_first_starts_up_as_usual():
    main = play().cpu(8, 100)
    main.capture.thread("tools")
    Window(main.capture, "swapchain 1", 100).idle(8, 20)
    Window(main.capture, "swapchain 2", 600, 10).idle(8, 20).capture.write()
    assert table("hitches") == []


def other_process(capture, name, now=0):
    other = Capture.__new__(Capture)
    vars(other).update(vars(capture), process=c.add_process(capture.file, PID + 100, name),
                       names={}, submits={})
    other.thread(name)
    return Window(other, now=now)


def primary():
    first = table("verdicts")[0]
    return first["pid"], first["series"]


def test_a_launcher_that_stays_open_is_not_the_game():
    launcher = play().idle(8, 2000)
    other_process(launcher.capture, "real-game", now=10000).cpu(20, 250)
    text = overview(launcher)
    assert primary() == (PID + 100, "swapchain 0") and text.startswith("CPU-bound at 50.0 fps")
    assert "swapchain 0 (vulkan) of game, 2,001 frames: Mostly idle at 125.0 fps" in text


def test_a_splash_window_is_not_the_game_and_nor_is_a_brief_dialog_after_it():
    splash = play().cpu(0.5, 3000)
    game = Window(splash.capture, "swapchain 1", splash.now + 5, splash.running).gpu(20, 100)
    Window(game.capture, "swapchain 2", game.now + 5, game.running).idle(1, 300).capture.write()
    assert primary() == (PID, "swapchain 1")
