"""itt-gpuview with threads that come and go, and with more tracks than a picture holds."""

import re

from PIL import Image

from harness import VIEWER, run, wait_for
from viewer_driver import FIRST_LANE_Y, HEADER_HEIGHT, LEFT, ONE_LANE_TRACK, count, export, same
from written_capture import PID, Capture, Sampler

FRAMES = 200
WARNING = (0xf2, 0xc8, 0x5b)


def with_a_thread_for(frames, steady=()):
    """Frames of 10 ms, and a thread for a job of 2 ms in the middle of some."""
    capture = Capture()
    capture.thread("Main")
    for frame in range(FRAMES):
        capture.frame(10 * frame, 10 * frame + 10)
        capture.span(10 * frame, 10 * frame + 10, "Update")
    for frame in frames:
        capture.thread("Pool")
        capture.span(10 * frame + 4, 10 * frame + 6, f"Job {frame}")
    for name in steady:
        capture.thread(name)
        capture.span(0, 10 * FRAMES, name)
    return capture


def rows_in_export(frames):
    """After the first, however few: an export has a least height."""
    run(VIEWER, "capture.bin", "--export", "out.png", "--frames", frames)
    picture = Image.open("out.png").convert("RGB")
    column = [picture.getpixel((5, y)) for y in range(FIRST_LANE_Y, picture.height)]
    return column.count(picture.getpixel((5, FIRST_LANE_Y - 19))) - 1


def test_an_export_has_the_threads_of_its_frames_and_not_the_long_dead():
    with_a_thread_for(range(FRAMES)).write()
    assert rows_in_export("121-122") == 2
    assert count(export("--frames", "121-122").crop((0, 0, 1000, HEADER_HEIGHT)), WARNING) == 0


def test_a_few_brief_threads_and_any_lasting_ones_keep_their_rows():
    capture = with_a_thread_for(range(8))
    for number in range(12):
        capture.thread(f"Worker {number}")
        capture.span(0, 600, "Load")
    capture.write()
    assert rows_in_export("3") == rows_in_export("150") == 20


def test_a_threads_waits_samples_and_releases_keep_it_and_go_with_it():
    capture = with_a_thread_for(range(80, 99))
    capture.thread("Waiter")
    capture.wait(1001, 1005, "Cache")
    capture.thread("Releaser")
    capture.release(1004, "Cache")
    sampler = Sampler(capture)
    sampler.sampled_thread("Pool", tid=PID + 2)  # The first of them.
    sampler.stack(1002, 1003, "main")
    sampler.sampled_thread("Driver", tid=2000)
    sampler.state(1001, 1002, "running")
    capture.write()
    assert rows_in_export("100") == 4
    assert rows_in_export("150") == 0


def test_search_reaches_a_thread_that_was_left_out(open_window):
    with_a_thread_for(range(FRAMES)).write()
    window = open_window("--frames", "20")
    window.do("type", "/job 150")
    window.do("key", "Return")
    wait_for(lambda: (window.part("Selected") or "").startswith("Job 150"))
    window.point(window.x_of(1505), FIRST_LANE_Y + ONE_LANE_TRACK)
    window.details("Job 150")


def test_rows_in_sight_stay_while_others_come_and_go_above(open_window):
    def names():
        return window.picture().crop((0, FIRST_LANE_Y, LEFT, 560))

    with_a_thread_for(range(FRAMES), [f"Worker {number}" for number in range(40)]).write()
    window = open_window("--frames", "20")
    unscrolled = names()
    window.do("key", "Next", "Next")
    window.point(500, 400)
    wait_for(lambda: " | Worker " in window.title())
    window.point(500, 5)
    wait_for(lambda: " | Worker " not in window.title())
    scrolled = names()
    window.do("key", "f")
    window.wait_for_range(-40, 2040)
    assert same(names(), scrolled) and not same(scrolled, unscrolled)


def test_an_export_says_how_many_tracks_it_cuts_off_and_what_size_holds_them():
    def warning(*options):
        said = run(VIEWER, "capture.bin", "--export", "out.png", "--frames", "0-", *options).stderr
        header = Image.open("out.png").convert("RGB").crop((0, 0, 1400, HEADER_HEIGHT))
        assert bool(count(header, WARNING)) == bool(said)
        return said

    with_a_thread_for(range(FRAMES)).write()
    cut, size = re.search(r"warning: (\d+) tracks do not fit .*--size (\S+)", warning()).groups()
    assert int(cut) == 1 + FRAMES - (2000 - (FIRST_LANE_Y - 18)) // ONE_LANE_TRACK
    assert warning("--size", size) == ""
    assert "1 track does not" in warning("--size", f"1400x{int(size.split('x')[1]) - 20}")
