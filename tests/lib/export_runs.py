"""What the tests of `itt-trace export` share."""

import struct

import written_capture as written
from harness import ITT_TRACE, run
from written_capture import record, ticks

REGION, SYNC, COUNTER, UNIT, ARGUMENT, RELATION = 5, 7, 8, 9, 12, 13
BEGIN, END, RELEASE = 0, 1, 4
PAIR_OVERLAPPED, PAIR_REGION, PAIR_WAIT = 1, 2, 4
OF_PROCESS, OF_SPAN, OF_INSTANT = 1, 3, 4
NO_VALUE, UNSIGNED, SIGNED, REAL, TEXT = range(5)
FRAME_BEGIN, FRAME_NEXT = 0, 2

ODD_NAMES = ['say "hi" \\ \\" there', "a;b", "two\nlines\r\t", "=cmd|' /C calc'!A0", "@SUM(1)",
             "\x1b]0;title\x07\x1b[2J", "\x9b31m\x7f", "\u202eright to left", "</script><b>&amp;",
             "%s%n", "日本語 🎮", "# pass 2", "x" * 3000]


def export(*options, capture="capture.bin", **run_options):
    return run(ITT_TRACE, "export", capture, *options, **run_options)


class Capture(written.Capture):
    """Adds what the ITT API records beyond tasks, and presents."""

    def add(self, ms, kind, layout, *fields, texts=()):
        self.last_ms = max(self.last_ms, ms)
        self.threads[-1] += record(kind, "Q" + layout, ticks(ms), *fields, texts=texts)

    def edge(self, ms, kind, pairing, key, name):
        self.add(ms, 42, "Q2I2BHIQ", 0, name, 0, kind, pairing, 0, 0, key)

    def loose_span(self, begin_ms, end_ms, text, key, pairing=PAIR_OVERLAPPED,
                   category=written.TASK):
        name = self.name(category, "engine", text)
        self.edge(begin_ms, BEGIN, pairing, key, name)
        self.edge(end_ms, END, pairing, key, name)

    def wait(self, begin_ms, end_ms, text, address):
        self.loose_span(begin_ms, end_ms, text, address, PAIR_WAIT, SYNC)

    def release(self, ms, text, address):
        self.edge(ms, RELEASE, PAIR_WAIT, address, self.name(SYNC, "engine", text))

    def value(self, ms, text, number, unit=""):
        kind, layout = ((NO_VALUE, "Q") if number is None else
                        (REAL, "d") if isinstance(number, float) else
                        (SIGNED, "q") if number < 0 else (UNSIGNED, "Q"))
        self.add(ms, 41, layout + "4I", number or 0, self.name(COUNTER, "engine", text),
                 self.name(UNIT, unit, unit), kind, 0)

    def argument(self, ms, name, text, subject=OF_SPAN):
        self.add(ms, 43, "I2H", self.name(ARGUMENT, "", name), subject, TEXT, texts=[text])

    def identify(self, ms, key):
        self.add(ms, 44, "I2H3Q", 0, OF_SPAN, 0, key, 0, 0)

    def relate(self, ms, key):
        self.add(ms, 45, "I2H3Q", self.name(RELATION, "", "depends on"), OF_SPAN, 0, key, 0, 0)

    def pause(self, ms, resume_ms):
        self.add(ms, 39, "")
        self.add(resume_ms, 40, "2I", 0, 0)

    def frame_edge(self, ms, edge=FRAME_NEXT, pauses=0):
        self.add(ms, 34, "I2H", self.name(written.SERIES, "vulkan", "swapchain 0"), edge, pauses)

    def present(self, begin_ms, end_ms, pauses=0):
        self.span(begin_ms, end_ms, "vkQueuePresentKHR", category=written.API, domain="vulkan",
                  role=written.ROLE_PRESENT)
        self.frame_edge(end_ms, pauses=pauses)

    def flush(self, begin_ms, end_ms, passes):
        """A submit to a GL context, whose work may start before the call."""
        self.submit(begin_ms, end_ms, passes)
        self.threads[-1][:] = self.threads[-1].replace(
            struct.pack("<2Q", ticks(begin_ms), ticks(passes[-1][1])),
            struct.pack("<2Q", ticks(passes[0][0]), ticks(passes[-1][1])))
        self.definitions = self.definitions.replace(
            struct.pack("<4I", written.QUEUE, 1, written.GPU_CLOCK, 64),
            struct.pack("<4I", written.QUEUE, 2, written.GPU_CLOCK, 64))


def new_capture():
    """For a fixture."""
    capture = Capture()
    capture.thread("main")
    return capture
