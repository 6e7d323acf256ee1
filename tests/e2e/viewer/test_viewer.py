"""itt-gpuview: moving about in the window, the exported picture, and bad input."""

import os
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops

from harness import DEMO, TIMEOUT_S, VIEWER, record, run, table, wait_for
from viewer_driver import (
    ARROW, BACKGROUND, FIRST_LANE_Y, FRAMES_Y, INNER_Y, LANE, LEFT, MARKERS_Y, ONE_LANE_TRACK,
    OUTER_Y, PASS_Y, RIGHT, STRIP_Y, SUBMISSION_Y, VKCUBE_SUBMISSION_Y, WARNING_PANEL, WHITE,
    WORKER_Y, assert_shows, count, export, runs, same, to_ns, with_one_frame, write_game,
    write_two_series)
from written_capture import BLOCK, Capture


# ---- The window ----


def test_window_shows_the_exported_picture_at_any_size_and_quits(game):
    game.wait_for_picture(export("--frames", "20-21", "--size", "1000x570"))
    game.do("windowsize", game.id, 1301, 733)
    game.wait_for_picture(export("--frames", "20-21", "--size", "1301x703"))
    game.do("key", "q")
    assert game.process.wait(TIMEOUT_S) == 0


def test_wheel_zooms_at_the_pointer(game):
    x = round(game.x_of(203))
    before = game.picture()
    physics = before.getpixel((x - 4, INNER_Y + 8))
    game.point(x, 500)
    game.do("click", "--repeat", 3, "--delay", 1, 4)
    game.wait_for_range(203 - 3.4 / 1.25**3, 203 + 17.4 / 1.25**3)

    # The span that ends at the pointer still does, and has grown to the left.
    after = game.picture()
    assert after.getpixel((x - 4, INNER_Y + 8)) == physics != after.getpixel((x + 4, INNER_Y + 8))
    assert after.getpixel((x - 120, INNER_Y + 8)) == physics
    assert before.getpixel((x - 120, INNER_Y + 8)) != physics

    game.do("click", "--repeat", 3, "--delay", 1, 5)
    game.wait_for_range(199.6, 220.4)


def test_drag_and_keys_move_the_view(game):
    game.point(800, 500)
    game.do("mousedown", 1)
    game.point(800 - (RIGHT - LEFT) / 2, 500)
    game.do("mouseup", 1)
    game.wait_for_range(210, 230.8)

    game.do("key", "d", "d", "a")
    game.wait_for_range(210 + 0.08 * 20.8, 230.8 + 0.08 * 20.8)
    game.point(LEFT, 500)
    game.do("key", "Left", "W")
    game.wait_for_range(210, 210 + 20.8 / 1.25)
    game.do("key", "s")
    game.wait_for_range(210, 230.8)
    game.do("key", "f")
    game.wait_for_range(-0.02 * 402, 1.02 * 402)


def test_strip_goes_to_a_frame_or_a_range(game):
    column = (RIGHT - LEFT) / 40
    game.point(LEFT + 7.5 * column, STRIP_Y)
    assert game.details("Frame 7")["Duration"] == "10.0 ms"
    game.do("mousedown", 1)
    game.wait_for_range(69.76, 82.24)  # With its GPU work.
    game.point(LEFT + 3.5 * column, STRIP_Y)
    game.do("mouseup", 1)
    game.wait_for_range(29, 81)


def test_hover_tells_what_is_under_the_pointer(game):
    plain = game.picture()
    game.point(game.x_of(202), INNER_Y)
    assert game.details("Physics") == {
        "Kind": "task", "Domain": "engine", "Duration": "2.00 ms", "Start": "201.000 ms",
        "Frame": "20"}
    card = ImageChops.difference(plain, game.picture()).getbbox()
    assert card[3] > INNER_Y + 100

    game.point(game.x_of(218), OUTER_Y)
    assert game.details("vkQueuePresentKHR")["Kind"] == "API call, waiting"
    game.point(game.x_of(214), MARKERS_Y)
    assert game.details("Input read")["Time"] == "214.000 ms"
    game.point(game.x_of(215), FRAMES_Y)
    assert game.details("Frame 21")["GPU busy"] == "4.50 ms"
    game.point(game.x_of(215), WORKER_Y)
    assert game.details("Stream level")["Duration"] == "unfinished after 302 ms"

    game.point(game.x_of(206), INNER_Y)
    game.wait_for_picture(plain)


def test_hover_ties_a_submit_to_its_gpu_work(game):
    link = {"Frame": "20", "Queue": "Graphics", "Submit to GPU start": "2.50 ms"}
    game.point(game.x_of(205.5), OUTER_Y)
    assert game.details("vkQueueSubmit").items() >= {**link, "GPU time": "4.50 ms"}.items()
    game.point(game.x_of(211), PASS_Y)
    assert game.details("Lighting").items() >= link.items()
    assert game.picture().getpixel((round(game.x_of(207.5)), SUBMISSION_Y - 17)) == WHITE


def test_question_mark_lists_the_keys(game):
    plain = game.picture()
    game.do("key", "question")
    wait_for(lambda: not same(game.picture(), plain))
    game.do("key", "Escape")
    game.wait_for_picture(plain)


@pytest.fixture
def layout(display):
    yield lambda name: run("setxkbmap", name)
    run("setxkbmap", "us")


# X's numbers for keys, by their place on a US keyboard.
KEY_Q, KEY_F, KEY_H, KEY_J, KEY_PERIOD = 24, 41, 43, 44, 60


def test_keys_go_by_their_place_on_a_russian_keyboard_except_in_the_search_box(layout, game):
    layout("ru")
    game.do("key", KEY_H, KEY_PERIOD)
    game.wait_for_part("Selected", "Frame 1 at 10.000 ms")
    game.do("key", "ctrl+" + str(KEY_F), KEY_H, KEY_Q)
    wait_for(lambda: "Typing: рй" in game.title())
    game.do("key", "Escape", KEY_Q)
    assert game.process.wait(TIMEOUT_S) == 0


def test_keys_go_by_their_letter_on_a_latin_keyboard(layout, game):
    layout("dvorak")
    game.do("key", KEY_J)
    game.wait_for_part("Selected", "Frame 0 at 0.000 ms")


def test_idle_window_sleeps(game):
    def wakeups():
        status = Path(f"/proc/{game.process.pid}/status").read_text()
        stat = Path(f"/proc/{game.process.pid}/stat").read_text().split()
        return re.findall(r"ctxt_switches:\s*(\d+)", status), stat[13:15]

    def slept_through():
        before = wakeups()
        time.sleep(0.5)
        return wakeups() == before

    assert wait_for(slept_through)
    game.do("key", "h", "t")
    wait_for(lambda: game.part("Panel"))
    assert wait_for(slept_through)


def test_many_threads_and_lanes_scroll(open_window):
    capture = with_one_frame(10)
    for depth in range(20000):
        capture.begin(0, "Deepest" if depth == 19999 else "Nested")
    for depth in range(20000):
        capture.end(10)
    for number in range(1000):
        capture.thread(f"Worker {number}")
        capture.span(0, 10, f"Job {number}")
    capture.write()

    window = open_window()
    window.point(500, 552)
    window.details("Nested")
    window.do("key", "End")
    window.details("Job 999")
    window.point(50, 552)
    window.do("click", "--repeat", 6, "--delay", 1, 4)  # Six times three lanes are eleven tracks.
    window.point(500, 552)
    window.details("Job 988")

    window.point(994, 560)
    window.do("mousedown", 1)
    window.point(994, 10)
    window.do("mouseup", 1)
    window.wait_for_picture(export("--size", "1000x570"))


def test_content_scale_doubles_everything(open_window):
    write_game()
    run("xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi:192")
    try:
        window = open_window("--frames", "20-21", "--size", "700x450")
    finally:
        run("xprop", "-root", "-remove", "RESOURCE_MANAGER")
    wait_for(lambda: window.picture().size == (1400, 900))
    window.point(2 * (130 + (202 - 199.6) / 20.8 * 558), 2 * INNER_Y)
    assert window.details("Physics")["Start"] == "201.000 ms"


def test_names_stay_plain_text(open_window):
    names = {"<b>bold</b> &amp;": "<b>bold</b> &amp;", "Тени ظلال": "Тени ظلال",
             "two\nlines\x1b[0m": r"two\x0alines\x1b[0m", "W" * 100000: "W" * 400 + "…"}
    capture = with_one_frame(len(names))
    for start, name in enumerate(names):
        capture.span(start, start + 1, name)
    capture.write()

    window = open_window()
    below = window.picture().crop((0, FIRST_LANE_Y + LANE, 1000, 570))
    assert count(below, BACKGROUND) == below.width * below.height
    for start, shown in enumerate(names.values()):
        window.point(window.x_of(start + 0.5), FIRST_LANE_Y)
        window.details(shown)


@pytest.mark.parametrize("start, one_end, other_end", [
    ("Update the physics", " now", " later"), ("עדכון הפיזיקה של העולם", " עכשיו", " אחר כך"),
    ("تحديث الفيزياء والتصادم", " الآن", " لاحقا")], ids=["Latin", "Hebrew", "Arabic"])
def test_a_name_that_is_cut_keeps_its_start(start, one_end, other_end):
    def label(name):
        capture = with_one_frame(10)
        capture.span(0, 1.2, name)
        capture.write()
        box = export().crop((LEFT + 19, FIRST_LANE_Y - 8, LEFT + 110, FIRST_LANE_Y + 8))
        return box.convert("L").point(lambda light: 255 * (light < 70))

    def differences(one, other):
        return ImageChops.difference(label(one), label(other)).histogram()[255]

    assert differences(start + one_end, start + other_end) < 40
    assert differences(one_end + start, other_end + start) > 80


def test_threads_are_in_the_order_of_their_names(open_window):
    capture = with_one_frame(1)
    capture.span(0, 1, "Job of Main")
    for name in "Worker 10", "Audio", "Worker 2":
        capture.thread(name)
        capture.span(0, 1, f"Job of {name}")
    capture.write()

    window = open_window()
    for row, name in enumerate(["Audio", "Main", "Worker 2", "Worker 10"]):
        window.point(500, FIRST_LANE_Y + row * ONE_LANE_TRACK)
        assert window.details(f"Job of {name}")["Kind"] == "task"


def test_vkcube_from_frame_to_gpu_work_to_submit_matches_the_report(open_window):
    # The driver's own threads could earn a warning, which would move every row.
    record("vkcube", "--c", 100, env={"LP_NUM_THREADS": "0"})
    window = open_window()
    wait_for(lambda: count(window.picture(), ARROW))

    window.point((LEFT + RIGHT) / 2, FRAMES_Y)
    index = int(wait_for(lambda: re.search(r"\| Frame (\d+) \|", window.title()))[1])
    frame, shown = table("frames")[index], window.details(f"Frame {index}")
    assert_shows(shown["Duration"], frame["duration_ns"])
    start_ms = to_ns(shown["Start"]) / 1e6
    origin_ns = frame["start_ns"] - start_ms * 1e6
    assert (window.x_of(start_ms) - 2 < (LEFT + RIGHT) / 2
            < window.x_of(start_ms + frame["duration_ns"] / 1e6) + 2)

    (submit,) = (row for row in table("submits") if row["frame"] == index)
    called, began, ended = (submit[column] - origin_ns
                            for column in ("submit_ns", "gpu_start_ns", "gpu_end_ns"))
    window.point(window.x_of((began + ended) / 2e6), VKCUBE_SUBMISSION_Y)
    shown = window.details(submit["queue"])
    assert (shown["Kind"], shown["Frame"]) == ("GPU submission", str(index))
    assert_shows(shown["Duration"], ended - began)

    window.zoom_in(called / 1e6, width_ms=0.05)
    window.point(window.x_of(called / 1e6 + 0.001), FIRST_LANE_Y)
    shown = window.details("vkQueueSubmit")
    assert to_ns(shown["Start"]) == pytest.approx(called, abs=1000)
    assert_shows(shown["Submit to GPU start"], began - called)
    assert_shows(shown["GPU time"], ended - began)
    assert window.picture().getpixel(
        (round(window.x_of(to_ns(shown["Start"]) / 1e6)), FIRST_LANE_Y + LANE // 2)) == WHITE


# ---- The picture ----


def test_arrows_end_where_gpu_work_begins_unless_crowded():
    write_game()
    heads = runs(export("--frames", "20-21"), SUBMISSION_Y - 16, ARROW)
    starts = [LEFT + (ms - 199.6) / 20.8 * (RIGHT - LEFT) for ms in (207.5, 217.5)]
    assert heads == pytest.approx(starts, abs=3)
    assert count(export("--frames", "0-39"), ARROW) == 0


def test_an_arrow_to_work_that_began_before_its_call_runs_straight_down():
    capture = with_one_frame(10)
    capture.submit(6, 7, [(1, 9, "Scene")])
    capture.write()
    picture = export()
    columns = [x for x in range(LEFT, RIGHT) if count(picture.crop((x, 200, x + 1, 600)), ARROW)]
    assert 0 < columns[-1] - columns[0] < 10


def test_first_view_of_the_demo_has_arrows():
    record(DEMO, "--offscreen", "--frames", 12)
    assert count(export(), ARROW) > 0


def test_one_long_span_and_frame_show_among_many_short_ones():
    capture = Capture()
    capture.thread("Main")
    for step in range(12000):
        start = step + (100 if step > 9000 else 0)
        end = start + (101 if step == 9000 else 1)
        capture.frame(start, end)
        capture.span(start, end, "Long" if step == 9000 else "Short")
    capture.write()

    colour = export("--frames", "9000").getpixel((900, FIRST_LANE_Y))
    picture = export("--frames", "0-")
    assert runs(picture, FIRST_LANE_Y, colour) == [
        pytest.approx(LEFT + (9000 / 12100 + 0.02) / 1.04 * (RIGHT - LEFT), abs=2)]
    top_of_strip = [picture.getpixel((x, 80)) for x in range(LEFT + 5, RIGHT - 5)]
    (tall,) = [x for x, found in enumerate(top_of_strip, LEFT + 5) if found != top_of_strip[0]]
    assert tall == pytest.approx(LEFT + 0.75 * (RIGHT - LEFT), abs=1)


def test_frame_taller_than_the_strip_gets_its_duration():
    def above_the_strip(hitch_ms):
        capture = with_one_frame(hitch_ms)
        for start in range(hitch_ms, hitch_ms + 40):
            capture.frame(start, start + 1)
        capture.write()
        return export("--frames", "0").crop((LEFT, 60, 1000, 72))

    assert not same(above_the_strip(50), above_the_strip(70))


def test_submission_is_labelled_with_its_frame():
    def label(frame, y):
        return export("--frames", frame).crop((780, y - 8, 900, y + 8))

    write_game()
    assert not same(label(20, SUBMISSION_Y), label(21, SUBMISSION_Y))
    assert same(label(20, PASS_Y), label(21, PASS_Y))


def test_export_is_as_tall_as_its_tracks():
    def height(threads):
        capture = with_one_frame(1)
        for number in range(threads):
            capture.thread(f"Worker {number}")
            capture.span(0, 1, "Job")
        capture.write()
        run(VIEWER, "capture.bin", "--export", "out.png")
        return Image.open("out.png").height

    assert height(30) - height(10) == 20 * ONE_LANE_TRACK
    assert (height(1), height(100)) == (360, 2000)


def test_waits_are_hatched_and_work_is_solid():
    write_game()
    picture = export("--frames", "20")

    def colours(ms):
        x = round(LEFT + (ms - 199.8) / 10.4 * (RIGHT - LEFT))
        return len(picture.crop((x, OUTER_Y - 5, x + 20, OUTER_Y + 5)).getcolors())

    assert colours(3.5 + 200) == 1
    assert colours(9.5 + 200) > 1


def test_series_chooses_the_frames():
    write_two_series()
    assert not same(export("--series", " Slow"), export())
    assert same(export("--series", "screen"), export())


def test_svg_has_the_size_and_the_arrows():
    write_game()
    run(VIEWER, "capture.bin", "--export", "OUT.SVG", "--size", " 900 X 500", "--frames", "20 - 21")
    root = ElementTree.parse("OUT.SVG").getroot()
    assert root.get("viewBox") == "0 0 900 500"
    strokes = re.findall(r"stroke[:=]\"?rgb\(100%, ?78\.43\d*%", Path("OUT.SVG").read_text())
    assert len(strokes) == 2


def test_what_is_missing_is_said():
    Capture().write()
    empty = export()
    assert empty.crop((0, 34, 1000, 56)).getcolors(1) is None  # No frames.
    assert empty.crop((0, 90, 1000, 600)).getcolors(1) is None  # No events.

    capture = Capture()
    capture.thread("Main")
    capture.span(0, 1, "Work")
    capture.write()
    assert same(export().crop((0, 34, 1000, 56)), empty.crop((0, 34, 1000, 56)))


# ---- Bad input ----


def test_no_display_points_to_export_and_report():
    write_game()
    message = run(VIEWER, "capture.bin", status=2).stderr
    assert "--export" in message and "itt-trace report" in message


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), (b"", "empty"), (b"plain text" * 1000, "not a")])
def test_unreadable_file(content, cause):
    if content is not None:
        Path("bad.bin").write_bytes(content)
    message = run(VIEWER, "bad.bin", "--export", "out.png", status=2).stderr
    assert "bad.bin" in message and cause in message
    assert not Path("out.png").exists()


@pytest.mark.parametrize("word, status", [("cut off", 0), ("damaged", 2)])
def test_broken_file_is_shown_with_a_warning(word, status):
    write_game()
    assert count(export(), WARNING_PANEL) == 0
    content = bytearray(Path("capture.bin").read_bytes())
    if word == "cut off":
        del content[-BLOCK:]
    else:
        content[-BLOCK + 84] ^= 1
    Path("capture.bin").write_bytes(content)

    assert word in run(VIEWER, "capture.bin", "--export", "out.png", status=status).stderr
    picture = export(status=status)
    assert count(picture, WARNING_PANEL) > 0 and count(picture, ARROW) > 0


@pytest.mark.parametrize("options, cause", [
    (["--size", "big"], "'big' is not WIDTHxHEIGHT"),
    (["--size", "10x10"], "from 480x360"),
    (["--size", "800x99999999999999999999"], "to 16384x16384"),
    (["--frames", "x"], "not a range of frames"),
    (["--frames", "9-3"], "ends before it starts"),
    (["--frames", "40-50"], "frames 0-39"),
    (["--budget", "60"], "such as 120fps"),
    (["--budget", "0ms"], "from 1us to 1h"),
    (["--series", "other"], "screen"),
    (["--export", "out.jpg"], ".png or .svg"),
    (["--export", "missing/out.png"], "No such file or directory"),
    (["--zoom"], "--zoom"),
    (["second.bin"], "one capture file"),
])
def test_bad_option(options, cause):
    write_game()
    assert cause in run(VIEWER, "capture.bin", "--export", "out.png", *options, status=2).stderr
    assert os.listdir() == ["capture.bin"]


def test_full_disk():
    write_game()
    os.symlink("/dev/full", "out.png")
    assert "No space left" in run(VIEWER, "capture.bin", "--export", "out.png", status=2).stderr


def test_export_never_overwrites_the_capture():
    write_game("capture.png")
    content = Path("capture.png").read_bytes()
    os.symlink("capture.png", "soft.png")
    os.link("capture.png", "hard.svg")
    for name in "./capture.png", "soft.png", "hard.svg":
        assert "capture itself" in run(VIEWER, "capture.png", "--export", name, status=2).stderr
    assert Path("capture.png").read_bytes() == content
