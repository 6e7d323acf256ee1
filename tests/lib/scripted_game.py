"""A game that runs on paper, and leaves the capture that it would have left. It knows its fences
and its display, which the capture does not tell."""

import math
from contextlib import contextmanager

import export_runs
import written_capture as written

CALL_MS = 0.002
ROLE_ACQUIRE, ROLE_GPU_WAIT = 3, 4
THREAD_TIMES = 88


class Game(export_runs.Capture):
    """Its methods take milliseconds of the current thread's time. `faster` has the share that
    is taken off each name."""

    def __init__(self, faster=None):
        super().__init__()
        self.faster = faster or {}
        self.streams = {}
        self.clocks = {}
        self.queues = {}
        self.fences = []
        self.frame_ends = []
        self.running = self.queued = self.pauses = 0
        self.current = None
        self.switch("main")
        self.end_frame()

    @property
    def now(self):
        return self.clocks[self.current]

    def switch(self, name):
        """Events go to the last of `threads`, so that place is lent to each thread in turn."""
        if name not in self.streams:
            self.streams[name] = bytearray()
            self.clocks[name] = 0
        self.current = name
        self.threads = [self.streams[name]]

    @contextmanager
    def on(self, name, from_ms=0):
        """Another thread, which is idle until that time."""
        self.switch(name)
        self.sleep_until(from_ms)
        yield
        self.switch("main")

    def sleep_until(self, ms):
        self.clocks[self.current] = max(self.now, ms)

    def work(self, ms):
        self.clocks[self.current] += ms
        self.running += ms * (self.current == "main")

    @contextmanager
    def inside(self, name, **kind):
        self.begin(self.now, name, **kind)
        yield
        self.end(self.now)

    def task(self, name, ms, **kind):
        """Returns when it ends."""
        with self.inside(name, **kind):
            self.work(ms * (1 - self.faster.get(name, 0)))
        return self.now

    def draw(self, queue=1, after_ms=0, **passes):
        """Submits passes of these lengths. Returns when they will have finished."""
        at = max(self.now, self.queues.get(queue, 0), after_ms)
        timed = []
        for name, ms in passes.items():
            timed.append((at, at := at + ms * (1 - self.faster.get(name, 0)), name))
        self.submit(self.now, self.now + CALL_MS, timed, queue)
        self.work(CALL_MS)
        self.queues[queue] = at
        self.fences.append(at)
        return at

    def block(self, call, until_ms, role=ROLE_GPU_WAIT):
        with self.inside(call, category=written.API, domain="vulkan", role=role):
            self.sleep_until(until_ms)
            self.work(CALL_MS)

    def wait_for_fence(self, in_flight=2, wake_ms=0):
        done = ([0] * in_flight + self.fences)[-in_flight]
        self.block("vkWaitForFences", done + wake_ms * (done > self.now))

    def wait_for_idle(self):
        self.block("vkDeviceWaitIdle", max(self.queues.values()))

    def next_beat(self, hz):
        return math.floor(self.now * hz / 1000 + 1) * 1000 / hz

    def wait_for_object(self, name, until_ms):
        begin = self.now
        self.sleep_until(until_ms)
        self.work(CALL_MS)
        self.wait(begin, self.now, name, self.name(export_runs.SYNC, "engine", name))

    def release_object(self, name):
        self.release(self.now, name, self.name(export_runs.SYNC, "engine", name))
        return self.now

    def end_frame(self):
        self.frame_edge(self.now, export_runs.FRAME_NEXT, self.pauses)
        self.add(self.now, THREAD_TIMES, "2Q", round(self.running * 1e6), round(self.queued * 1e6))
        self.frame_ends.append(self.now)

    def pause_for(self, ms):
        self.pause(self.now, self.now + ms)
        self.sleep_until(self.now + ms)
        self.pauses += 2
        self.end_frame()

    def play(self, frame, count=105):
        """`frame` is called with the game and each frame's number."""
        for number in range(count):
            frame(self, number)
            self.block("vkQueuePresentKHR", 0, written.ROLE_PRESENT)
            self.end_frame()
        return self

    def write(self, path="capture.bin"):
        self.threads = []
        for name, stream in self.streams.items():
            self.thread(name)
            self.threads[-1] = stream
        super().write(path)
