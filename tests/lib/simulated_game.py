"""Simulates a game's threads, GPU queues and display, and writes the capture that it would leave.
The simulation knows what each wait is for, of which a capture tells only a part."""

import math
import random
from contextlib import contextmanager
from dataclasses import dataclass, field

from c_writer import c
from written_capture import (PID, PRESENT, WAIT_FOR_FENCES, WAIT_FOR_IDLE, Capture, PresentMode,
                             Sampler)

CALL_MS = 0.002
SAMPLE_MS = 4


class Moment(float):
    """A time, and the thread or the submission that something came from then."""

    def __new__(cls, ms, source):
        moment = super().__new__(cls, ms)
        moment.source = source
        return moment


@dataclass
class Thread:
    stream: object  # None if it calls no traced API.
    sampled: int
    clock: float = 0
    until_sample: float = SAMPLE_MS / 2
    stack: list = field(default_factory=list)


class Game(Capture):
    """Its methods take milliseconds of the current thread's time. `faster` has the share that
    is taken off each name. Without `waits`, no record says what any wait was for."""

    def __init__(self, faster=None, waits=True, **options):
        super().__init__(**options)
        self.faster = faster or {}
        self.has_waits = waits
        self.sampler = Sampler(self) if waits else None
        self.chance = random.Random(0)
        self.threads = {}
        self.keys = {}
        self.queues = {}
        self.fences = []
        self.frame_ends = []
        self.running = self.queued = self.pauses = 0
        self.presentation = None  # The mode, the interval and the refresh period in ms.
        self.current = None
        self.switch("main")
        self.end_frame()

    @property
    def now(self):
        return Moment(self.threads[self.current].clock, self.current)

    def switch(self, name, has_track=True):
        if name not in self.threads:
            tracks = sum(thread.stream is not None for thread in self.threads.values())
            tid = PID + 1 + (tracks if has_track else 100 + len(self.threads))
            self.threads[name] = Thread(self.thread(name) if has_track else None,
                                        self.sampler and self.sampler.sampled_thread(name, tid))
        self.current = name
        self.stream = self.threads[name].stream

    def sampler_of(self, thread):
        self.sampler.sampled = self.threads[thread].sampled
        return self.sampler

    @contextmanager
    def on(self, name, given=None, has_track=True):
        """Runs the block on another thread, which first waits to be given work at that moment."""
        earlier = self.current
        self.switch(name, has_track)
        if given is not None:
            self.wait_for(given, "work")
        yield
        self.switch(earlier)

    # ---- Waits ----

    def skip_to(self, ms):
        """The time passes with no record of it."""
        self.threads[self.current].clock = max(self.now, ms)

    def sleep_until(self, ms, kind="sleep", key=0, **more):
        if self.has_waits and ms > self.now:
            self.sampler_of(self.current).wait(self.now, ms, kind, key, **more)
        self.skip_to(ms)

    def wait_for(self, moment, name="done", kind="condition"):
        """As in a real capture, neither side has a record unless it blocks."""
        key = self.keys.setdefault(name, len(self.keys) + 1)
        if self.has_waits and moment > self.now:
            self.sampler_of(moment.source).wake(moment, key)
        self.sleep_until(moment, kind, key)

    def wait_for_object(self, name, until_ms):
        begin = self.now
        self.skip_to(until_ms)
        self.work(CALL_MS)
        self.wait(begin, self.now, name)

    def release_object(self, name):
        self.release(self.now, name)
        return self.now

    # ---- Work ----

    def work(self, ms):
        thread = self.threads[self.current]
        while thread.stack and thread.until_sample < ms:
            at = thread.clock + thread.until_sample
            self.sampler_of(self.current).stack(at - SAMPLE_MS, at, *thread.stack)
            thread.until_sample += SAMPLE_MS * self.chance.uniform(0.8, 1.2)
        thread.until_sample -= ms * bool(thread.stack)
        thread.clock += ms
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

    def run(self, path, ms):
        """As `task`, for functions that only samples show. `path` is as in "main tick blend"."""
        thread = self.threads[self.current]
        thread.stack = path.split()
        self.work(ms * math.prod(1 - self.faster.get(name, 0) for name in set(thread.stack)))
        thread.stack = []
        return self.now

    # ---- The GPU and the display ----

    def draw(self, queue=1, after_ms=0, **passes):
        """Submits passes of these lengths. Returns when they will have finished."""
        at = max(self.now, self.queues.get(queue, 0), after_ms)
        timed = []
        for name, ms in passes.items():
            timed.append((at, at := at + ms * (1 - self.faster.get(name, 0)), name))
        self.submit(self.now, self.now + CALL_MS, timed, queue)
        self.work(CALL_MS)
        done = self.queues[queue] = Moment(at, (queue, self.submits[queue]))
        if self.has_waits and isinstance(after_ms, Moment):
            c.add_queue_wait(self.stream, *done.source, *after_ms.source)
        self.fences.append(done)
        return done

    def block(self, call, until_ms, awaited=()):
        self.begin_call(self.now, call)
        self.skip_to(until_ms)
        self.work(CALL_MS)
        for done in awaited if self.has_waits else ():
            c.mark_gpu_wait(self.stream, *done.source)
        self.end(self.now)

    def wait_for_fence(self, in_flight=2, wake_ms=0, call=WAIT_FOR_FENCES):
        done = ([Moment(0, (0, 0))] * in_flight + self.fences)[-in_flight]
        self.block(call, done + wake_ms * (done > self.now), [done])

    def wait_for_idle(self):
        self.block(WAIT_FOR_IDLE, max(self.queues.values(), default=0), self.queues.values())

    def shown(self, mode="fifo", refresh_ms=0):
        """Records from now on how presents are shown."""
        self.presentation = (PresentMode[mode.upper()], int(mode == "fifo"), refresh_ms)
        return self

    def next_beat(self, hz):
        return math.floor(self.now * hz / 1000 + 1) * 1000 / hz

    # ---- Frames ----

    def end_frame(self):
        self.frame_edge(self.now, pauses=self.pauses)
        if self.presentation:
            mode, interval, refresh_ms = self.presentation
            c.add_presentation(self.stream, mode, interval, round(refresh_ms * 1e6))
        self.times(self.now, self.running, self.queued)
        self.frame_ends.append(self.now)

    def pause_for(self, ms):
        self.pause(self.now, self.now + ms)
        self.skip_to(self.now + ms)
        self.pauses += 2
        self.end_frame()

    def play(self, frame, count=105):
        """`frame` is called with the game and each frame's number."""
        for number in range(count):
            frame(self, number)
            self.block(PRESENT, 0)
            self.end_frame()
        return self
