"""Perfetto's trace processor as the judge of an export. It runs under Node, with no network."""

import os
import struct
import zlib
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from harness import SOURCE, started

APPEND, FINISH, QUERY, RESET = 1, 2, 3, 11
NULL, INTEGER, REAL, TEXT = 1, 2, 3, 4

Slice = namedtuple("Slice", "pid tid row category name ts dur depth args")
Trace = namedtuple("Trace", "slices flows counters")

# A row is a thread in Chrome's format, and may be a process's track in Perfetto's.
SLICES = """
    select s.id, p.pid, t.tid, coalesce(t.name, track.name), s.category, s.name, s.ts, s.dur,
           s.depth, s.arg_set_id
    from slice s join track on track.id = s.track_id
    left join thread_track on thread_track.id = s.track_id left join thread t using (utid)
    left join process_track on process_track.id = s.track_id
    left join process p on p.upid = coalesce(t.upid, process_track.upid)"""
COUNTERS = """
    select pid, track.name, ts, value from counter
    join process_counter_track track on track.id = track_id join process using (upid)
    order by ts, counter.id"""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def read_varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 127) << shift
        shift, at = shift + 7, at + 1
        if data[at - 1] < 128:
            return number, at


def fields(data, wanted):
    """The values of one field of a message that has only varints and strings of bytes."""
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        if tag >> 3 == wanted:
            yield value


def uncompressed(path):
    """The bytes of a trace in either format."""
    data = Path(path).read_bytes()
    return data if data.startswith(b"{") else b"".join(
        next(map(zlib.decompress, fields(packet, 50)), packet) for packet in fields(data, 1))


def packed(data):
    at = 0
    while at < len(data):
        number, at = read_varint(data, at)
        yield number - (number >> 63 << 64)


def cells(batch):
    def joined(number):
        return b"".join(fields(batch, number))

    values = {INTEGER: packed(joined(2)),
              REAL: (value for value, in struct.iter_unpack("<d", joined(3))),
              TEXT: iter(joined(5).decode().split("\0"))}
    return [None if kind == NULL else next(values[kind]) for kind in packed(joined(1))]


class Processor:
    def __init__(self, node):
        self.node = node
        self.sequence = 0

    def call(self, method, arguments, reply_field):
        request = field(1, field(1, self.sequence) + field(2, method) + arguments)
        self.sequence += 1
        print(request.hex(), file=self.node.stdin, flush=True)
        line = self.node.stdout.readline()
        assert line, "the trace processor died"
        return [result for reply in fields(bytes.fromhex(line), 1)
                for result in fields(reply, reply_field)]

    def query(self, sql):
        results = self.call(QUERY, field(103, field(1, sql.encode())), 203)
        assert not any(error for result in results for error in fields(result, 2)), results
        width = len(list(fields(results[0], 1)))
        flat = [cell for result in results for batch in fields(result, 3) for cell in cells(batch)]
        return [tuple(flat[i:i + width]) for i in range(0, len(flat), width)]

    def append(self, path):
        """Fails if the processor reports any error or loss of data."""
        self.call(RESET, field(107, b""), 0)
        (result,) = self.call(APPEND, field(101, Path(path).read_bytes()), 201)
        assert not any(fields(result, 2)), result
        self.call(FINISH, b"", 0)
        assert self.query("select name, value from stats where value and (severity != 'info' or "
                          "name glob 'flow_*' or name glob '*misplaced*')") == []

    def load(self, path):
        self.append(path)
        arguments = {}
        for group, key, value in self.query("""
                select arg_set_id, key, coalesce(string_value, int_value, real_value) from args
                where key glob 'debug.*' or key glob 'args.*'"""):
            arguments.setdefault(group, []).append((key.partition(".")[2], value))
        slices = {number: Slice(*columns, tuple(sorted(arguments.get(group, []))))
                  for number, *columns, group in self.query(SLICES)}
        assert all(found.dur >= 0 for found in slices.values())
        flows = [(slices[start], slices[end])
                 for start, end in self.query("select slice_out, slice_in from flow")]
        return Trace(list(slices.values()), flows, self.query(COUNTERS))


def start_processor():
    """Pass this to pytest.fixture."""
    folder = os.environ.get("TEST_TRACE_PROCESSOR")
    if not folder:
        pytest.skip("needs Perfetto's trace processor, which scripts/test installs where "
                    "micromamba is present")
    with started("node", SOURCE / "tests/support/trace_processor.js", folder, stderr=None) as node:
        yield Processor(node)


def count_names(trace, category):
    """Counts by name the slices of a category such as "task" or "gpu,pass"."""
    return Counter(found.name for found in trace.slices
                   if f"{found.category},".startswith(f"{category},"))
