"""Writes files as i915-perf-recorder does, and reads them with Intel's i915-perf-reader."""

import random
import re
import struct
from pathlib import Path

from harness import run

SAMPLE, REPORT_LOST, BUFFER_LOST = 1, 2, 3
VERSION, DEVICE, TOPOLOGY, CORRELATION = range(65536, 65540)
TIMER_REASON, SWITCH_REASON = 1 << 19, 1 << 22
START_NS = 1_000_000_000_000


def record(kind, payload=b""):
    payload += bytes(-len(payload) % 8)
    return struct.pack("<IHH", kind, 0, 8 + len(payload)) + payload


def counter_places(model):
    """The byte of each counter's low word, and that of its bits 32-39 or None."""
    places = {f"{bank}{i}": (at + 4 * i, None) for bank, at in [("B", 192), ("C", 224)]
              for i in range(8)}
    if model.format == 5:
        return places | {f"A{i}": (12 + 4 * i, None) for i in range(45)}
    wide = range(32) if model.format == 10 else [*range(4, 24), *range(28, 32)]
    places |= {f"A{i}": (16 + 4 * i, 160 + i if i in wide else None) for i in range(36)}
    if model.format == 12:
        places |= {"A36": (160, None), "A37": (184, None)}
    return places | {"clocks": (12, None)}


class Recording:
    """Counters start just below their wrap, and the GPU's clock is exact."""

    def __init__(self, model, metric_set="RenderBasic", first_ticks=1 << 20, stored_hz=None):
        self.model = model
        self.places = counter_places(model)
        self.values = dict.fromkeys(self.places, -1_500_000)
        self.ticks = self.first_ticks = first_ticks
        self.records = [
            record(VERSION, struct.pack("<II", 1, 0)),
            record(DEVICE, struct.pack(
                "<Q7I256s40sI", stored_hz or model.streamer_hz, model.device_id, 1, 300_000_000,
                1_300_000_000, 0, 0, model.format, metric_set.encode(), b"", 0)),
            record(TOPOLOGY, model.topology)]
        self.correlate()
        self.step(1000)

    @property
    def now_ns(self):
        return START_NS + (self.ticks - self.first_ticks) * 10**9 // self.model.streamer_hz

    def correlate(self):
        self.records.append(record(CORRELATION, struct.pack("<QQ", self.now_ns,
                                                            self.ticks % 2**36)))

    def skip(self, ticks, **counts):
        self.ticks += ticks
        for name, count in counts.items():
            self.values[name] += count

    def step(self, ticks, reason=TIMER_REASON, **counts):
        """Adds a report, this many of the command streamer's ticks on."""
        self.skip(ticks, **counts)
        report = bytearray(256)
        struct.pack_into("<III", report, 0, 1 << 25 | reason | 1 << 16,
                         self.ticks * self.model.clock_ratio % 2**32, 1)
        for name, (low, high) in self.places.items():
            struct.pack_into("<I", report, low, self.values[name] % 2**32)
            if high:
                report[high] = self.values[name] >> 32 & 0xff
        self.records.append(record(SAMPLE, bytes(report)))

    def step_at_random(self, count):
        """Every counter gets steps of its own. Some of a wide one's need more than 32 bits."""
        generator = random.Random(self.model.name)
        for number in range(count):
            self.step(generator.randrange(5_000, 40_000), **{
                name: generator.randrange(1, 2**35 if high and number % 3 == 2 else 2**21)
                for name, (_, high) in self.places.items()})

    def finish(self):
        self.skip(1000)
        self.correlate()
        return self

    def save(self, path="recording"):
        Path(path).write_bytes(b"".join(self.records))
        return path


def read_pairs(path):
    """For each pair of reports, what the reader prints for each counter."""
    text = run("i915-perf-reader", "-r", "-c", "all", path).stdout
    return [dict(re.findall(r"^   (\w+): (\S+)$", pair, re.MULTILINE))
            for pair in re.split(r"^ report\d+ = .*$", text, flags=re.MULTILINE)[1:]]
