"""itt-gpuview: selecting, following links, measuring, folding, and every kind of row."""

from harness import wait_for
from viewer_driver import (
    BACKGROUND, FIRST_LANE_Y, FRAMES_Y, INNER_Y, LANE, LEFT, ONE_LANE_TRACK, OUTER_Y, PASS_Y,
    SUBMISSION_Y, WHITE, count, export, same, with_one_frame, write_two_series)
from written_capture import WAIT_FOR_FENCES, Capture, Sampler

RULER_Y, PROCESS_Y = FRAMES_Y - 24, FIRST_LANE_Y - 32
WARNING_HEIGHT = 28
RANGE, DIVIDER = (0x7c, 0xc4, 0xff), (0x4a, 0x54, 0x66)


def brightness(window, ms, y):
    """Below any label."""
    return sum(window.picture().getpixel((round(window.x_of(ms)), y + 7)))


def test_keys_follow_a_task_to_the_wait_for_its_gpu_work_and_back(open_window):
    capture = with_one_frame(20)
    capture.begin(1, "Render")
    capture.submit(2, 3, [(5, 12, "Shadows")])
    capture.end(4)
    capture.call(6, 13, WAIT_FOR_FENCES)
    capture.write()
    chain = ["Render at 1.000 ms", "vkQueueSubmit at 2.000 ms", "Submission at 5.000 ms",
             "vkWaitForFences at 6.000 ms"]

    window = open_window()
    window.click(window.x_of(3.5), FIRST_LANE_Y)
    window.wait_for_part("Selected", chain[0])
    # The whole chain is drawn at once, down to the head of its last arrow.
    assert window.picture().getpixel((round(window.x_of(13)), FIRST_LANE_Y + 16)) == WHITE
    for selected in chain[1:]:
        window.do("key", "bracketright")
        window.wait_for_part("Selected", selected)
    for selected in reversed(chain[:-1]):
        window.do("key", "bracketleft")
        window.wait_for_part("Selected", selected)


def test_a_click_on_an_arrow_follows_it(game):
    game.click(game.x_of(205.5), OUTER_Y)
    game.wait_for_part("Selected", "vkQueueSubmit at 205.000 ms")
    game.point(game.x_of(207.5), SUBMISSION_Y - 16)
    assert game.details("GPU work")["Delay"] == "2.50 ms"
    game.do("click", 1)
    game.wait_for_part("Selected", "Submission at 207.500 ms")


def test_a_wait_leads_to_its_release_in_a_folded_thread_and_back(open_window):
    capture = with_one_frame(10)
    capture.span(0, 10, "Update")
    capture.wait(2, 8, "Cache")
    capture.thread("Streamer")
    capture.begin(0, "Stream")
    capture.begin(1, "Evict")
    capture.release(7, "Cache")
    capture.end(7.5)
    capture.end(9)
    capture.write()

    window = open_window()
    window.click(window.x_of(4), FIRST_LANE_Y + 29)
    window.wait_for_part("Selected", "Cache at 2.000 ms")
    window.do("key", "c", "bracketleft")
    window.wait_for_part("Selected", "Evict at 1.000 ms")
    window.point(window.x_of(4), FIRST_LANE_Y + 28 + LANE)
    window.details("Evict")
    window.do("key", "bracketright")
    window.wait_for_part("Selected", "Cache at 2.000 ms")


def test_a_release_in_no_task_is_put_down_to_the_one_before_it(open_window):
    capture = with_one_frame(10)
    capture.wait(2, 8, "Cache")
    capture.thread("Streamer")
    capture.span(1, 6.9, "Evict")
    capture.release(7, "Cache")
    capture.span(7.5, 9, "Later")
    capture.write()

    window = open_window()
    window.click(window.x_of(4), FIRST_LANE_Y + 29)
    for key, selected in ("left", "Evict at 1.000 ms"), ("right", "Cache at 2.000 ms"):
        window.do("key", "bracket" + key)
        window.wait_for_part("Selected", selected)


def test_neighbours_and_zoom_to_the_selection(game):
    game.click(game.x_of(202), INNER_Y)
    game.do("key", "period", "period", "comma")
    game.wait_for_part("Selected", "Physics at 211.000 ms")
    game.do("key", "z")
    game.wait_for_range(210.96, 213.04)
    game.click(500, 500)
    game.wait_for_part("Selected", None)


def test_a_frame_keeps_its_work_bright_wherever_it_ran(game):
    places = [(203.8, OUTER_Y), (211.8, PASS_Y), (213.8, OUTER_Y), (201.8, PASS_Y)]
    before = [brightness(game, *place) for place in places]
    game.click(game.x_of(208), FRAMES_Y)
    game.wait_for_part("Selected", "Frame 20 at 200.000 ms")
    game.point(500, 560)
    wait_for(lambda: game.title().split(" | ")[2].startswith("Verdict"))
    after = [brightness(game, *place) for place in places]
    assert after[:2] == before[:2]
    assert all(now < was / 2 for now, was in zip(after[2:], before[2:]))


def test_three_ways_to_measure_a_range(game):
    def measure(from_ms, to_ms, y, button=1):
        game.drag((game.x_of(from_ms), y), (game.x_of(to_ms), y), button)
        words = wait_for(lambda: game.part("Range")).split()
        assert abs(float(words[0]) - abs(to_ms - from_ms)) < 0.05
        assert abs(float(words[3]) - min(from_ms, to_ms)) < 0.03
        assert count(game.picture(), RANGE) > 500

    measure(202, 207, RULER_Y)
    game.do("key", "Escape")
    game.wait_for_part("Range", None)
    measure(215, 212, 450, button=3)
    game.click(500, RULER_Y)
    game.wait_for_part("Range", None)
    assert count(game.picture(), RANGE) == 0
    game.do("keydown", "shift")
    try:
        measure(204, 206, 450)
    finally:
        game.do("keyup", "shift")
    game.wait_for_range(199.6, 220.4)


def test_tracks_and_processes_fold(game):
    plain = game.picture()
    game.click(60, FIRST_LANE_Y)
    game.point(game.x_of(203), FIRST_LANE_Y - 4)
    game.details("Update")
    game.point(game.x_of(211), PASS_Y - 52)
    game.details("Lighting")

    game.click(60, PROCESS_Y)
    game.point(500, 560)
    below = (0, FIRST_LANE_Y - 10, 1000, 560)
    wait_for(lambda: game.picture().crop(below).getcolors(1))
    game.click(60, PROCESS_Y)
    game.do("key", "c", "c")
    game.point(500, 560)
    game.wait_for_picture(plain)


def test_panel_opens_is_resized_and_closes(game):
    def tracks_end():
        picture = game.picture()
        return next(y for y in range(FIRST_LANE_Y, 600) if picture.getpixel((1, y)) == DIVIDER)

    game.do("key", "t")
    wait_for(lambda: tracks_end() == 408)
    game.drag((700, 408), (700, 480))
    wait_for(lambda: tracks_end() == 480)
    game.click(985, 495)
    wait_for(lambda: tracks_end() == 570)


def test_samples_and_states_of_a_thread_that_has_no_track(open_window):
    capture = with_one_frame(10)
    sampler = Sampler(capture)
    sampler.sampled_thread("Driver", tid=2000)
    sampler.state(0, 4, "running")
    sampler.state(4, 6, "preempted")
    sampler.state(6, 10, "blocked")
    for start, inner in enumerate(["parse", "parse", "link", "link"]):
        sampler.stack(start, start + 1, "main", "compile", inner)
    capture.write()
    states_y = FIRST_LANE_Y + ONE_LANE_TRACK - 12
    stack_y = states_y + 16

    window = open_window()
    for ms, state, duration in (2, "Running", 4), (5, "Pre-empted", 2), (8, "Blocked", 4):
        window.point(window.x_of(ms), states_y)
        assert window.details(state)["Duration"] == f"{duration}.00 ms"
    window.point(window.x_of(2.5), stack_y)
    assert window.details("link")["Called in"] == "compile"

    window.click(60, stack_y)
    for lane, function in enumerate(["main", "compile", "parse"]):
        window.point(window.x_of(0.5), stack_y + lane * LANE)
        window.details(function)
    assert len({brightness(window, ms, stack_y + LANE) for ms in (0.9, 1, 2, 3.5)}) == 1
    assert len({brightness(window, ms, stack_y + 2 * LANE) for ms in (1.5, 3.5, 5)}) == 3


def test_another_series_has_a_row_and_a_click_puts_it_in_the_strip(open_window):
    write_two_series()
    window = open_window()
    assert "1000.0 fps" in window.part("Verdict")
    window.point(500, FIRST_LANE_Y - 4)
    assert window.details("Frame 0")["Series"] == "slow"
    window.do("click", 1)
    wait_for(lambda: "250.0 fps" in window.part("Verdict"))
    assert window.details("Frame 1")["Series"] == "screen"


def test_a_pause_is_drawn_across_all_tracks(open_window):
    capture = with_one_frame(1)
    capture.begin(0, "Update")
    capture.pause(2, 7)
    capture.span(8, 10, "Update")
    capture.write()

    window = open_window("--frames", "0")
    window.do("key", "f")
    window.wait_for_range(-0.2, 10.2)
    assert brightness(window, 1.5, 500) == brightness(window, 7.5, 500) == sum(BACKGROUND)
    assert brightness(window, 4, 500) > sum(BACKGROUND)
    window.point(window.x_of(4), 500)
    assert window.details("Recording paused") == {"Duration": "5.00 ms", "Start": "2.000 ms"}


def test_lost_events_are_drawn_in_their_thread_only(open_window):
    capture = with_one_frame(1)
    capture.span(1, 2, "Update")
    capture.lose_events_until(7)
    capture.span(7, 10, "Update")
    capture.write()

    window = open_window("--frames", "0")
    window.do("key", "f")
    window.wait_for_range(-0.2, 10.2)
    y = FIRST_LANE_Y + WARNING_HEIGHT
    assert brightness(window, 6, y) > sum(BACKGROUND) == brightness(window, 6, 500)
    window.point(window.x_of(6), y)
    assert window.details("Events lost") == {"Duration": "5.00 ms", "Start": "2.000 ms"}


def test_a_thread_that_slept_through_two_pauses_does_not_join_them(open_window):
    capture = with_one_frame(1)
    capture.pause(2, 3)
    capture.span(4, 5, "Update")
    capture.pause(6, 7)
    capture.thread("Sleeper")
    capture.pause(2, 7)
    capture.span(8, 10, "Woken")
    capture.write()

    window = open_window("--frames", "0")
    window.do("key", "f")
    window.wait_for_range(-0.2, 10.2)
    assert [brightness(window, ms, 500) > sum(BACKGROUND) for ms in (2.5, 4.5, 6.5)] == [
        True, False, True]


def test_the_queue_in_use_is_next_to_its_thread_however_many_there_were():
    def queue_row(queues):
        capture = Capture()
        capture.thread("Main")
        for queue in range(1, queues + 1):
            start = 10 * (queue - queues + 40)
            capture.frame(start, start + 2)
            capture.submit(start, start + 0.1, [(start + 0.5, start + 1.5, "Scene")], queue=queue)
        capture.write()
        return export("--frames", queues - 1).crop((LEFT, FIRST_LANE_Y + 3 * LANE - 4, 1000, 600))

    assert queue_row(1).getcolors(3) is None
    assert same(queue_row(30), queue_row(1))
