"""itt-gpuview on what plain `record` adds: waits, wakes, and threads that have no track."""

from harness import wait_for
from viewer_driver import FIRST_LANE_Y, FRAMES_Y, HITCH, LEFT, RIGHT, WHITE, export, with_one_frame
from written_capture import WAIT_FOR_FENCES
from written_pipeline import HITCH as ODD
from written_pipeline import collect_garbage, read_level, write_pipeline


def ringed(picture):
    """The y, and the first and last x, of the top of the ring around a cause."""
    for y in range(FIRST_LANE_Y - 20, picture.height):
        red = [x for x in range(LEFT, RIGHT) if picture.getpixel((x, y)) == HITCH]
        if len(red) > 300:
            return y, red[0], red[-1]


def assert_rings(window, begin_ms, end_ms, heading):
    y, left, right = wait_for(lambda: ringed(window.picture()))
    assert abs(left - window.x_of(begin_ms)) < 4 and abs(right - window.x_of(end_ms)) < 4
    window.point((left + right) / 2, y + 12)
    return window.details(heading)


def test_h_rings_a_sampled_function_on_another_thread(open_window):
    write_pipeline(collect_garbage)
    window = open_window()
    window.do("key", "h")
    window.wait_for_part("Selected", f"Frame {ODD} at 150.000 ms")
    assert assert_rings(window, 150, 190, "collect_garbage")["Called in"] == "tick"
    window.point(window.x_of(170), FRAMES_Y)
    assert window.details(f"Frame {ODD}")["Critical thread"] == "Game"


def test_h_selects_a_read_on_another_thread(open_window):
    write_pipeline(read_level)
    window = open_window()
    window.do("key", "h")
    window.wait_for_part("Selected", "read of cave.pak at 150.000 ms")
    details = assert_rings(window, 150, 190, "read of cave.pak")
    assert (details["Thread"], details["Site"], details["Duration"]) == ("Game", "open_level",
                                                                         "40.0 ms")
    assert ringed(export("--frames", ODD))


def test_a_task_points_to_the_thread_that_woke_it(open_window):
    write_pipeline(task="Take")
    window = open_window("--frames", "10")
    window.click(window.x_of(103), FIRST_LANE_Y)
    window.wait_for_part("Selected", "Take at 100.000 ms")
    window.point(window.x_of(106), FIRST_LANE_Y + 30)
    assert window.details("Woken by")["On"] == "Game"


def test_a_thread_that_only_waits_has_no_row(open_window):
    write_pipeline()
    window = open_window("--frames", "10")
    window.point(window.x_of(102), FIRST_LANE_Y + 29)
    assert window.details("waits for Game")["Site"] == "take_frame"
    window.point(60, FIRST_LANE_Y + 57)
    window.details("Game")
    window.point(60, FIRST_LANE_Y + 85)
    wait_for(lambda: window.title().split(" | ")[2].startswith("Verdict"))


def test_an_inferred_link_says_so_and_is_dashed(open_window):
    capture = with_one_frame(20)
    capture.submit(2, 3, [(5, 12, "Shadows")])
    capture.call(6, 12, WAIT_FOR_FENCES)
    capture.write()
    window = open_window()
    window.click(window.x_of(8), FIRST_LANE_Y)
    window.wait_for_part("Selected", "vkWaitForFences at 6.000 ms")
    window.point(600, 500)
    wait_for(lambda: "Kind" not in window.title())
    picture, x = window.picture(), round(window.x_of(12))
    shaft = [WHITE in (picture.getpixel((x + step, y)) for step in (-1, 0, 1))
             for y in range(FIRST_LANE_Y + 20, FIRST_LANE_Y + 34)]
    assert any(shaft) and not all(shaft)
    window.point(x, FIRST_LANE_Y + 26)
    assert "timing" in window.details("Waited for")["Inferred"]
