"""Writes captures with exact times, so that a test knows where everything must be drawn."""

import struct

BLOCK = 4096
RUN_ID = 7
PID = 1000
ORIGIN_NS = 10**12  # A tick of every clock is a nanosecond.

TASK, API, MARKER, SERIES, GPU_SUBMIT, GPU_PASS = 1, 2, 3, 4, 16, 19
SYNC, FUNCTION = 7, 15
EDGE_BEGIN, EDGE_END, EDGE_RELEASE, PAIRING_WAIT = 0, 1, 4, 4
ROLE_SUBMIT, ROLE_PRESENT, ROLE_GPU_WAIT = 1, 2, 4
QUEUE = GPU_CLOCK = 1


def checksum(seed, data):
    sums, weighted = [0] * 8, [0] * 8
    rows = len(data) // 32 * 32
    for row in struct.iter_unpack("<8I", data[:rows]):
        sums = [(a + b) % 2**32 for a, b in zip(sums, row)]
        weighted = [(a + b) % 2**32 for a, b in zip(weighted, sums)]
    lanes = struct.unpack("<8Q", struct.pack("<16I", *sums, *weighted))
    for value in (len(data), *lanes, *(word for word, in struct.iter_unpack("<I", data[rows:]))):
        seed = (seed ^ value) * 0x9e3779b97f4a7c15 % 2**64
        seed ^= seed >> 32
    return seed


def record(kind, layout, *fields, texts=()):
    payload = struct.pack("<" + layout, *fields) + b"".join(t.encode() + b"\0" for t in texts)
    payload += bytes(-len(payload) % 4)
    return struct.pack("<I", kind << 2 | len(payload) // 4 << 10) + payload


def ticks(ms):
    return ORIGIN_NS + round(ms * 1e6)


def chunk(thread, words, writer=1, sequence=0, base_ms=0):
    size = (80 + len(words)) // BLOCK * BLOCK + BLOCK
    fields = struct.pack("<7I2Q2I", size, writer, thread, PID, PID + thread, sequence, 0,
                         ticks(base_ms), ticks(base_ms), 0, 0)
    header = checksum(checksum(RUN_ID, fields), b"")
    seal = struct.pack("<Q2IQ", header, 1, len(words), checksum(header, words))
    return (b"CHNK" + fields + seal + words).ljust(size, b"\0")


class Capture:
    """One process. Times are milliseconds; events go to the thread that was added last."""

    def __init__(self):
        self.definitions = bytearray(record(1, "Q2I", 1, PID, 1, texts=["game"]))
        self.names = {}
        self.threads = []
        self.submits = {}
        self.sampler = None
        self.last_ms = 0

    def name(self, category, domain, text, role=0):
        if (category, text) not in self.names:
            number = self.names[category, text] = len(self.names) + 1
            self.definitions += record(3, "I2H", number, category, role, texts=[domain, text])
        return self.names[category, text]

    def thread(self, name):
        self.threads.append(bytearray())
        number = len(self.threads)
        self.definitions += record(4, "3I", number, PID + number, 1, texts=[name])

    def at(self, ms, *words):
        self.last_ms = max(self.last_ms, ms)
        self.threads[-1] += record(32, "Q", ticks(ms)) + struct.pack(f"<{len(words)}I", *words)

    def begin(self, ms, text, category=TASK, domain="engine", role=0):
        self.at(ms, 3, self.name(category, domain, text, role))

    def end(self, ms):
        self.at(ms, 1)

    def span(self, begin_ms, end_ms, text, **kind):
        self.begin(begin_ms, text, **kind)
        self.end(end_ms)

    def marker(self, ms, text):
        self.threads[-1] += record(33, "Q2I", ticks(ms), self.name(MARKER, "engine", text), 0)

    def frame(self, begin_ms, end_ms, series="screen"):
        self.threads[-1] += record(35, "2Q2I", ticks(begin_ms), ticks(end_ms),
                                   self.name(SERIES, "itt", series), 0)

    def submit(self, begin_ms, end_ms, passes, queue=QUEUE):
        """`passes` are (begin, end, name), in order."""
        if not self.submits:
            self.definitions += record(6, "d2I", 1.0, GPU_CLOCK, 64, texts=["Written GPU"])
            self.definitions += record(7, "2Q2I", ORIGIN_NS, ORIGIN_NS, GPU_CLOCK, 0)
        if queue not in self.submits:
            self.definitions += record(5, "4I", queue, 1, GPU_CLOCK, 64,
                                       texts=["Graphics" if queue == QUEUE else f"Queue {queue}"])
        number = self.submits[queue] = self.submits.get(queue, 0) + 1
        self.begin(begin_ms, "vkQueueSubmit", API, "vulkan", ROLE_SUBMIT)
        self.threads[-1] += record(36, "2I", queue, number)
        self.end(end_ms)

        work = [(begin, end, self.name(GPU_PASS, "", text)) for begin, end, text in passes]
        work.append((passes[0][0], passes[-1][1], self.name(GPU_SUBMIT, "", "Submission")))
        fields = [field for begin, end, name in work
                  for field in (ticks(begin), ticks(end), name, 0)]
        self.threads[-1] += record(37, "2Q2I" * (len(work) + 1), ticks(begin_ms),
                                   ticks(passes[-1][1]), queue, number, *fields)

    def wait(self, begin_ms, end_ms, lock):
        for ms, kind in (begin_ms, EDGE_BEGIN), (end_ms, EDGE_END):
            self.sync_edge(ms, kind, lock)

    def release(self, ms, lock):
        self.sync_edge(ms, EDGE_RELEASE, lock)

    def sync_edge(self, ms, kind, lock):
        name = self.name(SYNC, "mutex", lock)
        self.threads[-1] += record(42, "2Q2I2BHIQ", ticks(ms), 0, name, 0, kind, PAIRING_WAIT, 0, 0,
                                   name)

    def pause(self, begin_ms, end_ms):
        self.threads[-1] += record(39, "Q", ticks(begin_ms))
        self.threads[-1] += record(40, "Q2I", ticks(end_ms), 0, 0)

    def times(self, ms, running_ms):
        """The thread's CPU time so far."""
        self.threads[-1] += record(88, "3Q", ticks(ms), round(running_ms * 1e6), 0)

    def chunks(self, writer):
        last = ticks(self.last_ms)
        ending = record(7, "2Q2I", last, last, 0, 0) + record(2, "Q", last)
        return [chunk(number, bytes(words), writer)
                for number, words in enumerate([self.definitions + ending, *self.threads])]

    def write(self, path="capture.bin"):
        chunks = self.chunks(1) + (self.sampler.chunks(2) if self.sampler else [])
        size = BLOCK + sum(map(len, chunks))
        fixed = b"\x89ITTCAP\n" + struct.pack("<2I4Q2I", 1, 0, RUN_ID, ORIGIN_NS, 2**32, 0, 1, 0)
        shared = struct.pack("<5QI", checksum(0, fixed), size, size, len(chunks), 0,
                             2 if self.sampler else 1)
        with open(path, "wb") as file:
            file.write((fixed + shared).ljust(BLOCK, b"\0") + b"".join(chunks))


class Sampler(Capture):
    """What `record --sample` adds. Make it a capture's `sampler`."""

    def __init__(self):
        super().__init__()
        self.definitions = bytearray(record(1, "Q2I", 2, 1, 0, texts=["itt-trace"]))
        self.definitions += record(24, "")
        self.thread("Sampler")
        self.sampled = 0
        self.places = {}

    def sampled_thread(self, name, tid):
        """Stacks and states go to the one that was added last."""
        self.sampled += 1
        self.definitions += record(19, "3I", self.sampled, PID, tid, texts=["game", name])

    def stack(self, begin_ms, end_ms, *functions):
        """From the outermost."""
        for text in functions:
            if text not in self.places:
                self.places[text] = len(self.places) + 1
                self.definitions += record(18, "Q4I", 0, self.places[text],
                                           self.name(FUNCTION, "game", text), 0, 0, texts=[""])
        places = [self.places[text] for text in reversed(functions)]
        self.threads[-1] += record(64, f"Q{2 + len(places)}I", ticks(end_ms), self.sampled,
                                   ticks(end_ms) - ticks(begin_ms), *places)

    def state(self, begin_ms, end_ms, state):
        self.threads[-1] += record(65, "2Q2I", ticks(begin_ms), ticks(end_ms), self.sampled,
                                   ["running", "preempted", "blocked"].index(state))
