"""itt-gpuview opens on the answer: the verdict, the strip, and one key to a hitch's cause."""

from itertools import groupby

import pytest
from PIL import Image, ImageChops

from harness import DEMO, ITT_TRACE, record, run, table, wait_for
from viewer_driver import (
    FIRST_LANE_Y, FRAMES_Y, HEADER_HEIGHT, HITCH, LANE, LEFT, RIGHT, START_UP, STRIP_Y, count,
    export, runs, same, write_game)
from written_capture import Capture

FRAMES = 60
STALLS = {10: (20, "Compile shader"), 30: (90, "Load level"), 50: (40, "Collect garbage")}
MARKS_Y, FLOOR_Y = 66, 127
CPU_BOUND, IDLE, BUDGET = (0x44, 0x88, 0xd3), (0x70, 0x7a, 0x8c), (0xff, 0xf0, 0xb0)
HITCH_BOX = (0x67, 0x44, 0x56)


def write_stalls(threads_above=0):
    """Frames of 10 ms, and three that stall. The thread works in the first 45, and then sleeps."""
    capture = Capture()
    for number in range(threads_above):
        capture.thread(f"Audio {number}")
        capture.marker(0, "Started")
        capture.marker(700, "Stopped")
    capture.thread("Main")
    start = running = 0
    for frame in range(FRAMES):
        stall_ms, name = STALLS.get(frame, (0, None))
        capture.times(start, running)
        capture.frame(start, start + 10 + stall_ms)
        capture.begin(start, "Update")
        if name:
            capture.span(start + 1, start + 1 + stall_ms, name)
        start += 10 + stall_ms
        running += stall_ms + (10 if frame < 45 else 1)
        capture.end(start)
    capture.times(start, running)
    capture.write()


def column_x(frame):
    return LEFT + (frame + 0.5) / FRAMES * (RIGHT - LEFT)


def tracks_of(picture):
    return picture.crop((LEFT, FIRST_LANE_Y - 20, RIGHT, picture.height))


def test_one_key_goes_to_the_cause_in_the_reports_words(open_window):
    write_stalls(threads_above=30)
    report = run(ITT_TRACE, "report", "capture.bin").stdout
    window = open_window()
    headline, hitches = window.part("Verdict").split(", with ")
    assert (headline + ".", hitches) == (report.splitlines()[0], "3 hitches")
    assert count(tracks_of(window.picture()), HITCH) == 0

    window.do("key", "h")
    window.wait_for_part("Selected", "Load level at 321.000 ms")
    words = "frame 30: 100 ms, usually 10.0 ms; Load level +90.0 ms, in Update"
    assert window.part("Finding") == "Hitch 2 of 3, " + words and words in report

    # It is ringed, and was scrolled into sight from below 30 other threads.
    picture, x = window.picture(), round(window.x_of(340))
    top = next(y for y in range(FIRST_LANE_Y - 20, 570) if picture.getpixel((x, y)) == HITCH)
    window.point(x, top + 12)
    assert window.details("Load level")["Frame"] == "30"


def test_keys_buttons_and_marks_step_through_the_hitches(open_window):
    write_stalls()
    window = open_window("--frames", "0-2")

    def wait_for_frame(frame):
        wait_for(lambda: (window.part("Selected") or "").startswith(STALLS[frame][1]))
        assert f"frame {frame}: " in window.part("Finding")

    for key, frame in zip("nnnnpp", (10, 30, 50, 10, 50, 30)):
        window.do("key", key)
        wait_for_frame(frame)
    window.click(column_x(10) + 4, MARKS_Y)
    wait_for_frame(10)
    window.click(column_x(50), STRIP_Y)
    wait_for_frame(50)
    for x, frame in (900, 30), (836, 10), (975, 30):
        window.click(x, HEADER_HEIGHT - 15)
        wait_for_frame(frame)
    window.do("key", "Escape")
    window.wait_for_part("Finding", None)


def test_with_no_hitch_the_key_goes_to_the_longest_frame(game):
    game.do("key", "h")
    game.wait_for_part("Finding", "No hitch; the longest is frame 0: 10.0 ms")


def test_the_demos_planted_hitch(open_window):
    record(DEMO, "--offscreen", "--size", "64x64", "--frames", 30, "--hitch", 20)
    worst = max(table("hitches"), key=lambda row: row["duration_ns"] - row["typical_ns"])
    window = open_window()
    window.do("key", "h")
    finding = wait_for(lambda: window.part("Finding"))
    assert f"frame {worst['index']}: " in finding and (worst["cause"] or "") in finding


def test_strip_has_each_frames_bound_and_marks_the_hitches():
    write_stalls()
    picture = export("--frames", "0-2")
    colours = {"cpu": CPU_BOUND, "idle": IDLE}
    expected = [colours[row["bound"]] for row in table("frames")]
    assert set(expected) == {CPU_BOUND, IDLE}
    assert [picture.getpixel((round(column_x(i)), FLOOR_Y)) for i in range(FRAMES)] == expected
    assert runs(picture, MARKS_Y, HITCH) == pytest.approx(list(map(column_x, STALLS)), abs=4)


def write_frames(count, longer_ms):
    """Frames of 10 ms, but for those that `longer_ms` has. Returns where each begins."""
    capture = Capture()
    capture.thread("Main")
    starts = [0]
    for frame in range(count):
        starts.append(starts[-1] + longer_ms.get(frame, 10))
        capture.frame(*starts[-2:])
    capture.write()
    return starts


def test_a_frames_number_does_not_hide_a_hitch():
    starts = write_frames(8000, {1020: 900})
    row = export("--frames", "0-").crop((LEFT, FRAMES_Y - 9, RIGHT, FRAMES_Y - 8))
    assert count(row, HITCH_BOX) == pytest.approx(900 / starts[-1] / 1.04 * (RIGHT - LEFT), abs=1)


def test_hitches_narrower_than_a_pixel_show_in_the_row_of_frames():
    hitches = range(1500, 7900, 333)
    starts = write_frames(8000, dict.fromkeys(hitches, 30))
    assert runs(export("--frames", "0-"), FRAMES_Y - 9, HITCH_BOX) == pytest.approx(
        [LEFT + (starts[frame] / starts[-1] + 0.02) / 1.04 * (RIGHT - LEFT) for frame in hitches],
        abs=1)


def strip_marks(longer_ms):
    """With 419 frames, each is two pixels wide."""
    write_frames(419, longer_ms)
    return export("--frames", "0-2").crop((LEFT, HEADER_HEIGHT, 1000, HEADER_HEIGHT + 14))


def test_the_worst_hitchs_label_takes_the_place_of_its_neighbours():
    crowded = strip_marks({160: 50, 200: 153, 210: 40})
    assert same(crowded, strip_marks({160: 70, 200: 153, 210: 40}))
    assert not same(crowded, strip_marks({160: 50, 200: 175, 210: 40}))


def test_a_label_with_no_room_covers_no_hitchs_mark_and_goes_to_the_legend():
    def marks_and_legend(worst_ms):
        marks = strip_marks({185: 50, 200: worst_ms, 215: 40})
        return marks, export().crop((LEFT, FLOOR_Y + 5, RIGHT, FLOOR_Y + 22))

    (marks, legend), (other_marks, other_legend) = map(marks_and_legend, (153, 175))
    line = [marks.getpixel((x, MARKS_Y - HEADER_HEIGHT)) for x in range(marks.width)]
    assert sum(colour == HITCH for colour, _ in groupby(line)) == 3
    assert same(marks, other_marks) and not same(legend, other_legend)


def test_start_up_has_a_colour_that_the_legend_explains(open_window):
    capture = Capture()
    capture.thread("Main")
    capture.span(0, 90, "Load")
    for start in range(99, 99 + 10 * FRAMES, 10):
        capture.present(start, start + 1)
    capture.write()
    window = open_window()
    picture = export()
    assert [picture.getpixel((round(column_x(i)), FLOOR_Y - 2)) == START_UP for i in range(3)] == [
        True, False, False]
    assert count(picture.crop((LEFT, FLOOR_Y + 5, RIGHT, FLOOR_Y + 22)), START_UP) == 100
    window.point(column_x(0), STRIP_Y)
    assert window.details("Frame 0")["Start-up"] == "not counted"
    window.do("key", "h")
    window.wait_for_part("Finding", "No hitch; the longest after start-up is frame 1: 10.0 ms")

    write_game()
    assert count(export(), START_UP) == 0


def test_budget_line_is_at_its_height():
    def height(*options):
        picture = export(*options)
        (y,) = (y for y in range(HEADER_HEIGHT, FLOOR_Y) if picture.getpixel((LEFT, y)) == BUDGET)
        return FLOOR_Y + 2 - y

    write_stalls()
    assert height("--budget", "30ms") == pytest.approx(3 * height("--budget", " 100 FPS"), abs=2)
    assert height() == height("--budget", "60Hz") == height("--budget", "16.67 ms")


def test_export_of_frames_with_a_hitch_points_to_its_cause():
    write_stalls()
    assert count(tracks_of(export("--frames", "28-32")), HITCH) > 500
    assert count(tracks_of(export("--frames", "20-24")), HITCH) == 0


def write_one_hitch(fill):
    """Frame 20 takes 50 ms, from 200 ms on, and the others 10."""
    capture = Capture()
    capture.thread("Main")
    for start in [*range(0, 210, 10), *range(250, 400, 10)]:
        capture.frame(start, start + (50 if start == 200 else 10))
    fill(capture)
    capture.write()


def runs_down(picture, x, colour):
    column = (picture.getpixel((x, y)) for y in range(FIRST_LANE_Y - 20, picture.height))
    return sum(found == colour for found, _ in groupby(column))


def tags_of(picture):
    """The widths of the tags, from top to bottom. A ring is thinner than a tag."""
    rows = [count(picture.crop((LEFT, y, RIGHT, y + 1)), HITCH)
            for y in range(FIRST_LANE_Y - 20, picture.height)]
    thick = [list(group) for is_tag, group in groupby(rows, lambda width: width > 10) if is_tag]
    return [group[-3] for group in thick if len(group) > 12]


def test_a_cause_that_ran_many_times_is_not_put_down_to_one_run():
    def tag_width(runs_ms):
        write_one_hitch(lambda capture: [capture.span(start, start + runs_ms, "Compile")
                                         for start in range(201, 249, runs_ms)])
        (width,) = tags_of(export("--frames", "20"))
        return width

    assert tag_width(4) > 2 * tag_width(48)


@pytest.mark.parametrize("workers, folds", [(1, False), (6, True), (30, False)])
def test_tracks_fold_if_that_shows_a_wait_and_its_holder_together(open_window, workers, folds):
    def fill(capture):
        capture.wait(201, 249, "Cache")
        for number in range(workers):
            capture.thread(f"Pool {number}")
            for name in "Job", "Step", "Part":
                capture.begin(210, name)
            for _ in range(3):
                capture.end(220)
        capture.thread("Streamer")
        capture.span(201, 249, "Evict")

    write_one_hitch(fill)
    window = open_window()
    window.do("key", "h")
    wait_for(lambda: "meanwhile Evict" in (window.part("Finding") or ""))
    rings = runs_down(window.picture(), round(window.x_of(205)), HITCH) / 2
    assert rings == (2 if workers < 30 else 1)
    window.do("key", "Home")
    window.point(window.x_of(215), FIRST_LANE_Y + 3 * LANE + 16)
    window.details("Job" if folds else "Step")


def test_the_first_view_avoids_odd_frames_in_the_middle(open_window):
    capture = Capture()
    capture.thread("Main")
    start = 0
    for frame in range(80):
        capture.frame(start, start := start + (30 if 30 <= frame < 50 else 10))
    capture.write()
    left_ms, right_ms = open_window().range_ms()
    assert right_ms - left_ms == pytest.approx(3 * 10 * 1.04)


def test_a_right_to_left_cause_leaves_its_figure_where_it_is():
    def end_of_finding(name):
        write_one_hitch(lambda capture: capture.span(201, 249, name))
        line = export("--frames", "20").crop((0, 32, 780, HEADER_HEIGHT - 2))
        right = ImageChops.difference(
            line, Image.new("RGB", line.size, line.getpixel((779, 0)))).getbbox()[2]
        return line.crop((right - 55, 0, right, line.height))

    latin = end_of_finding("Load")
    assert all(same(end_of_finding(name), latin) for name in ("טעינה", "تحميل المستوى"))


def write_gl(early_ms):
    """A GL context whose work begins before a call 8 ms into each frame, and ends 1 ms after it."""
    capture = Capture()
    capture.thread("Main")
    for start in range(0, 10 * FRAMES, 10):
        capture.frame(start, start + 10)
        capture.flush(start + 8, start + 8.1, [(start + 8 - early_ms, start + 9, "Window")],
                      since_ms=start)
    capture.write()


def test_gl_work_that_starts_early_has_a_least_time_which_the_strip_shows(open_window):
    def bar_and_details():
        x = round(column_x(5))
        window = open_window("--frames", "30")
        window.point(x, STRIP_Y)
        return export().crop((x, MARKS_Y, x + 1, FLOOR_Y + 2)), window.details("Frame 5")

    write_gl(7)
    bar, details = bar_and_details()
    assert details["GPU busy"] == "at least 1.00 ms"
    write_gl(0)
    sure_bar, details = bar_and_details()
    assert details["GPU busy"] == "1.00 ms" and same(bar, sure_bar)


def test_missing_gpu_times_are_said(open_window):
    def legend():
        return export().crop((0, FLOOR_Y + 8, LEFT, FLOOR_Y + 22))

    write_game()
    with_gpu = legend()
    write_stalls()
    assert not same(legend(), with_gpu)
    window = open_window()
    window.point(100, HEADER_HEIGHT - 15)
    wait_for(lambda: "no GPU times were recorded" in window.title())
