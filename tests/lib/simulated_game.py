"""Simulates a game's threads, GPU queues and display, and writes the capture that it would leave.
The simulation knows what each wait is for, which the capture does not tell."""

import math
from contextlib import contextmanager

from written_capture import PRESENT, WAIT_FOR_FENCES, WAIT_FOR_IDLE, Capture

CALL_MS = 0.002


class Game(Capture):
    """Its methods take milliseconds of the current thread's time. `faster` has the share that
    is taken off each name."""

    def __init__(self, faster=None, **options):
        super().__init__(**options)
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
        if name not in self.streams:
            self.streams[name] = self.thread(name)
            self.clocks[name] = 0
        self.current = name
        self.stream = self.streams[name]

    @contextmanager
    def on(self, name, from_ms=0):
        """Runs the block on another thread, which is idle until that time."""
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

    def block(self, call, until_ms):
        self.begin_call(self.now, call)
        self.sleep_until(until_ms)
        self.work(CALL_MS)
        self.end(self.now)

    def wait_for_fence(self, in_flight=2, wake_ms=0):
        done = ([0] * in_flight + self.fences)[-in_flight]
        self.block(WAIT_FOR_FENCES, done + wake_ms * (done > self.now))

    def wait_for_idle(self):
        self.block(WAIT_FOR_IDLE, max(self.queues.values()))

    def next_beat(self, hz):
        return math.floor(self.now * hz / 1000 + 1) * 1000 / hz

    def wait_for_object(self, name, until_ms):
        begin = self.now
        self.sleep_until(until_ms)
        self.work(CALL_MS)
        self.wait(begin, self.now, name)

    def release_object(self, name):
        self.release(self.now, name)
        return self.now

    def end_frame(self):
        self.frame_edge(self.now, pauses=self.pauses)
        self.times(self.now, self.running, self.queued)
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
            self.block(PRESENT, 0)
            self.end_frame()
        return self
