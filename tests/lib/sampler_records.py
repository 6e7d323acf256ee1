"""Reads what `record` itself wrote, straight from the bytes that capture/format.h describes."""

import struct
from collections import namedtuple
from pathlib import Path

BLOCK, CHUNK_HEADER, OPEN_SPAN = 4096, 80, 16
NAME, SYMBOL, PLACE, THREAD, STACK, OBSERVER = 10, 17, 18, 19, 20, 24
SAMPLE, WAIT = 64, 66
LOCK, SPIN, CLOCK_SPIN = 1, 16, 17
ORIGINS = ["program", "library", "runtime"]

Place = namedtuple("Place", "function module origin line")
Sample = namedtuple("Sample", "ns thread weight_ns stack")
Wait = namedtuple("Wait", "begin_ns end_ns thread stack name kind flags")


def chunks_of(data):
    """Each one's writer, its place in that writer's streams, and its words."""
    offset = BLOCK
    while offset < len(data):
        magic, size, writer, thread, _, _, sequence = struct.unpack_from("<4s6I", data, offset)
        if magic == b"CHNK":
            (listed,) = struct.unpack_from("<I", data, offset + 52)
            yield writer, (thread, sequence), data[offset + CHUNK_HEADER + listed * OPEN_SPAN:
                                                   offset + size]
        offset += size if magic == b"CHNK" else BLOCK


def records_in(words):
    offset = 0
    while offset < len(words) and (word := struct.unpack_from("<I", words, offset)[0]):
        if word & 3:
            return  # A span, which `record` does not write.
        yield word >> 2 & 255, words[offset + 4:(offset := offset + 4 + 4 * (word >> 10))]


def texts(payload):
    return payload.decode(errors="replace").split("\0")


class SamplerRecords:
    """Stacks are lists of places, innermost first. Threads are given by their last names."""

    def __init__(self, capture="capture.bin"):
        chunks = sorted(chunks_of(Path(capture).read_bytes()))
        observers = {writer for writer, _, words in chunks if OBSERVER in dict(records_in(words))}
        self.records = [record for writer, _, words in chunks if writer in observers
                        for record in records_in(words)]
        self.names = {id: texts(rest) for (id,), rest in self.of(NAME, "16xI4x")}
        symbols = {id: texts(rest)[0] for (id,), rest in self.of(SYMBOL, "I4x")}
        self.threads = {id: texts(rest)[1] for (id,), rest in self.of(THREAD, "I8x")}
        self.places = {
            id: Place(symbols.get(name), Path(self.names.get(name, [""])[0]).name, ORIGINS[origin],
                      line)
            for (id, name, line, origin), _ in self.of(PLACE, "8x4I")}
        self.stacks = {id: self.stack(rest) for (id,), rest in self.of(STACK, "I")}
        self.samples = [Sample(ns, self.threads[thread], weight, self.stack(rest))
                        for (ns, thread, weight), rest in self.of(SAMPLE, "QII")]
        self.waits = [
            Wait(begin, end, self.threads[thread], self.stacks.get(stack),
                 self.names[name][1] if name else None, kind, flags)
            for (begin, end, thread, stack, name, kind, flags), _ in self.of(WAIT, "QQ8x3IHH")]

    def of(self, wanted, layout):
        """The fields of each record of a kind, and what follows them."""
        fields = struct.Struct("<" + layout)
        return [(fields.unpack_from(payload), payload[fields.size:])
                for kind, payload in self.records if kind == wanted]

    def stack(self, ids):
        return [self.places[id] for (id,) in struct.iter_unpack("<I", ids)]


def functions(stack):
    return [place.function for place in stack]
