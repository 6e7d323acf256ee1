"""Counters, waits and metadata in the viewer."""

import pytest

from viewer_driver import (
    BACKGROUND, FIRST_LANE_Y, LANE, LEFT, ONE_LANE_TRACK, RIGHT, count, export, with_one_frame)

THREAD_ARROW = (0x8f, 0xd0, 0xff)
COUNTER_TOP = FIRST_LANE_Y - LANE // 2 + ONE_LANE_TRACK
COUNTER_BOTTOM = COUNTER_TOP + 2 * LANE - 1


def add_value(capture, ms, value):
    capture.value(ms, "Busy", float(value), unit="%", description="How busy", domain="")


def write_counter():
    """Over 100 ms: a level of 50 with one sample of 100 and one of 0, and a gap from 80 to 90."""
    capture = with_one_frame(100)
    capture.span(0, 100, "Update")
    for step in range(20_000):
        add_value(capture, step / 250, {5001: 100, 15_003: 0}.get(step, 50))
    add_value(capture, 80, float("nan"))
    add_value(capture, 90, 25)
    capture.write("capture.bin")


def write_wait():
    capture = with_one_frame(100)
    capture.begin(10, "Produce")
    capture.argument(10, "file", "a.png")
    capture.argument(10, "size", "large")
    capture.end(50)
    capture.release(50, "Queue lock")
    capture.thread("Worker")
    capture.wait(20, 60, "Queue lock")
    capture.write("capture.bin")


def test_a_counter_keeps_single_spikes_and_shows_its_gaps():
    write_counter()
    picture = export()
    brightest = max((picture.getpixel((300, y)) for y in range(COUNTER_TOP, COUNTER_BOTTOM)),
                    key=sum)

    def columns(y):
        return [x for x in range(LEFT, RIGHT) if picture.getpixel((x, y)) == brightest]

    (spike,), (dip,) = columns(COUNTER_TOP + 1), columns(COUNTER_BOTTOM - 1)
    per_ms = (dip - spike) / 40
    assert per_ms == pytest.approx((RIGHT - LEFT) / 100, rel=0.1)
    assert picture.getpixel((round(dip + 25 * per_ms), COUNTER_BOTTOM - 2)) == BACKGROUND
    assert picture.getpixel((round(dip + 35 * per_ms), COUNTER_BOTTOM - 2)) != BACKGROUND


def test_pointing_at_a_counter_gives_its_value(open_window):
    write_counter()
    window = open_window()
    window.point(window.x_of(95), COUNTER_TOP + 5)
    facts = window.details("Busy")
    assert (facts["Value"], facts["About"]) == ("25 %", "How busy")


def test_an_arrow_goes_from_the_release_to_the_wait(open_window):
    write_wait()
    assert count(export(), THREAD_ARROW) > 10

    window = open_window()
    window.point(window.x_of(40), FIRST_LANE_Y + 2 * ONE_LANE_TRACK)
    facts = window.details("Queue lock")
    assert (facts["Kind"], facts["Duration"]) == ("wait", "40.0 ms")
    assert (facts["Released by"], facts["Release to acquire"]) == ("Main", "10.0 ms")

    window.point(window.x_of(30), FIRST_LANE_Y)
    facts = window.details("Produce")
    assert (facts["file"], facts["size"]) == ("a.png", "large")
