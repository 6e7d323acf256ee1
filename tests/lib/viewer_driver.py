"""Drives itt-gpuview as a user does: a real window under Xvfb, and exported pictures.

The window's title gives the visible range, what is under the pointer, what is selected and what
the panel shows. It is set after each picture is shown, so tests wait for a title and then look.
"""

import os
import re
import subprocess

import pytest
from PIL import Image, ImageChops, ImageGrab

from harness import VIEWER, run, wait_for
from written_capture import PRESENT, Capture

# The picture at 1000x600 with frames and no warning. The time axis runs from LEFT to RIGHT.
SIZE = "1000x600"
LEFT, RIGHT = 150, 988
STRIP_Y, FRAMES_Y, FIRST_LANE_Y = 110, 184, 244
LANE, ONE_LANE_TRACK = 22, 36
VKCUBE_SUBMISSION_Y = 319  # Below the samples of its thread.
HEADER_HEIGHT = 58
# The rows of write_game().
MARKERS_Y, OUTER_Y, INNER_Y = (FIRST_LANE_Y + i * LANE for i in range(3))
SUBMISSION_Y, PASS_Y, WORKER_Y = 338, 360, 396
TABS = ["Selection", "Tables", "Bottom-up", "Flame", "Causal"]
TAB_WIDTH, ROW = 88, 20

BACKGROUND = (0x14, 0x17, 0x1d)
ARROW = (0xff, 0xc8, 0x90)
WARNING_PANEL = (0x2e, 0x28, 0x17)
WHITE = (0xff, 0xff, 0xff)
HITCH = (0xff, 0x6b, 0x81)
ACCENT = (0x8f, 0xd0, 0xff)
START_UP = (0x8c, 0x64, 0x34)


def write_game(path="capture.bin"):
    """40 frames of 10 ms. The GPU runs a frame's second pass after the frame has ended."""
    capture = Capture()
    capture.thread("Main")
    for start in range(0, 400, 10):
        capture.frame(start, start + 10)
        capture.begin(start, "Update")
        capture.span(start + 1, start + 3, "Physics")
        capture.end(start + 4)
        capture.marker(start + 4, "Input read")
        capture.submit(start + 5, start + 6, [(start + 7.5, start + 10.5, "Shadows"),
                                              (start + 10.5, start + 12, "Lighting")])
        capture.call(start + 6, start + 10, PRESENT)
    capture.thread("Loader")
    capture.begin(100, "Stream level")
    capture.write(path)


def write_two_series():
    capture = Capture()
    capture.thread("Main")
    for start in range(4):
        capture.frame(start, start + 1)
    capture.frame(0, 4, series="slow")
    capture.write()


def with_one_frame(length_ms):
    capture = Capture()
    capture.thread("Main")
    capture.frame(0, length_ms)
    return capture


def export(*options, capture="capture.bin", status=0):
    run(VIEWER, capture, "--size", SIZE, "--export", "out.png", *options, status=status)
    return Image.open("out.png").convert("RGB")


def same(one, other):
    return one.size == other.size and ImageChops.difference(one, other).getbbox() is None


def count(picture, colour):
    return sum(n for n, found in picture.getcolors(picture.width * picture.height)
               if found == colour)


def runs(picture, y, colour):
    """The first x of each run of a colour along a row."""
    return [x for x in range(LEFT, RIGHT)
            if picture.getpixel((x, y)) == colour != picture.getpixel((x - 1, y))]


def to_ns(text):
    value, unit = text.split()
    return float(value) * {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


def assert_shows(text, duration_ns):
    assert to_ns(text) == pytest.approx(duration_ns, rel=0.01, abs=1)


class Window:
    def __init__(self, *options):
        run("xdotool", "mousemove", 1599, 999)
        self.process = subprocess.Popen([VIEWER, "capture.bin", "--size", SIZE, *options])
        self.id = wait_for(self.find)
        run("xdotool", "windowfocus", "--sync", self.id)

    def find(self):
        assert self.process.poll() is None
        return run("xdotool", "search", "--all", "--pid", self.process.pid, "--name", " to ",
                   status=None).stdout.strip()

    def do(self, *words):
        run("xdotool", *words)

    def point(self, x, y):
        self.do("mousemove", "--window", self.id, round(x), round(y))

    def click(self, x, y, button=1):
        self.do("mousemove", "--window", self.id, round(x), round(y), "click", button)

    def drag(self, start, end, button=1):
        self.point(*start)
        self.do("mousedown", button)
        self.point(*end)
        self.do("mouseup", button)

    def title(self):
        return run("xdotool", "getwindowname", self.id).stdout.strip()

    def range_ms(self):
        return tuple(map(float, re.search(r"\| (\S+) ms to (\S+) ms", self.title()).groups()))

    def wait_for_range(self, left_ms, right_ms):
        wanted = pytest.approx((left_ms, right_ms), abs=(right_ms - left_ms) / 500)
        wait_for(lambda: self.range_ms() == wanted)

    def x_of(self, ms):
        left_ms, right_ms = self.range_ms()
        return LEFT + (ms - left_ms) / (right_ms - left_ms) * (RIGHT - LEFT)

    def zoom_in(self, ms, width_ms):
        while (shown := self.range_ms())[1] - shown[0] > width_ms:
            self.point(self.x_of(ms), 500)
            self.do("click", 4)
            wait_for(lambda: self.range_ms() != shown)

    def details(self, heading):
        wait_for(lambda: self.title().split(" | ")[2:3] == [heading])
        hovered = self.title().split(" | Verdict: ")[0]
        return dict(fact.split(": ", 1) for fact in hovered.split(" | ")[3:])

    def part(self, name):
        """The title's Verdict, Finding, Selected, Range, Status or Panel, or None."""
        found = re.search(rf" \| {name}: (.*?)(?= \| |$)", self.title())
        return found and found[1]

    def wait_for_part(self, name, text):
        wait_for(lambda: self.part(name) == text)

    def picture(self):
        lines = run("xdotool", "getwindowgeometry", "--shell", self.id).stdout.split()
        x, y, width, height = (int(line.split("=")[1]) for line in lines[1:5])
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=os.environ["DISPLAY"])

    def wait_for_picture(self, wanted):
        """An export has no panel, and no buttons in its header, so those are left out."""
        box = (0, HEADER_HEIGHT, *wanted.size)
        wait_for(lambda: same(self.picture().crop(box), wanted.crop(box)))


class Panel:
    def __init__(self, window):
        self.window = window
        self.top = None

    def facts(self):
        """The panel's part of the title, by label. Of equal labels it gives the first."""
        tab, *parts = self.window.title().partition(" | Panel: ")[2].split(" | ")
        facts = [part.removesuffix(":").partition(": ")[::2] for part in reversed(parts)]
        return dict(facts, Tab=tab)

    def showing(self, *labels, **values):
        def look():
            facts = self.facts()
            if "Working…" not in facts and all(label in facts for label in labels) and all(
                    facts.get(label) == value for label, value in values.items()):
                return facts
        return wait_for(look)

    def key(self, *keys):
        self.window.do("key", *keys)

    def open(self, tab):
        """Finds the top of the panel's contents by the line under the tab."""
        self.key(TABS.index(tab) + 1)
        facts = self.showing(Tab=tab)
        picture = self.window.picture()
        x = 4 + TAB_WIDTH * TABS.index(tab) + 10
        self.top = next(y for y in range(HEADER_HEIGHT, picture.height)
                        if picture.getpixel((x, y)) == ACCENT == picture.getpixel((x + 60, y))) + 3
        return facts

    def bar_y(self):
        picture = self.window.picture()
        return next(y for y in reversed(range(picture.height))
                    if picture.getpixel((100, y)) == ACCENT) - 10

    def row_y(self, row):
        """Row -1 has the headings."""
        return self.top + 32 + ROW * row

    def point(self, x, y, label):
        self.window.point(600, self.top - 15)
        wait_for(lambda: label not in self.facts())
        self.window.point(x, y)
        return self.showing(label)

    def row(self, row, label="name"):
        return self.point(600, self.row_y(row), label)

    def choose_table(self, name):
        while (shown := self.showing("Table")["Table"]) != name:
            self.key("Tab")
            wait_for(lambda: self.facts()["Table"] != shown)
        return self.showing("Rows")

    def find_heading(self, title):
        return next(x for x in range(LEFT + 10, 1000, 45)
                    if self.point(x, self.row_y(-1), "Heading")["Heading"] == title)

    def selected(self, **values):
        """Looks at the Selection tab, and goes back."""
        tab = self.facts()["Tab"]
        self.key(1)
        facts = self.showing("Name", Tab="Selection", **values)
        self.key(TABS.index(tab) + 1)
        self.showing(Tab=tab)
        return facts

    def picture(self):
        picture = self.window.picture()
        return picture.crop((0, self.top, picture.width, picture.height))
