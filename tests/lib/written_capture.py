"""Writes captures with exact times, so that a test knows every figure and where it must be drawn.
Names get the facts that real producers give them. The bytes come from written_capture.c."""

import ctypes
import os
from collections import namedtuple

from c_writer import c, enumeration, macro, structure

BLOCK = macro("ITTG_BLOCK_SIZE")
ORIGIN_NS = macro("ORIGIN_NS")
PID = 1000
GPU_CLOCK = 1

ApiLevel = enumeration("ittg_api_level", "ITTG_API_LEVEL_")
Category = enumeration("ittg_category", "ITTG_CATEGORY_")
ClockFlag = enumeration("ittg_clock_flags", "ITTG_CLOCK_")
Edge = enumeration("ittg_edge_kind", "ITTG_EDGE_")
FrameEdge = enumeration("ittg_frame_edge", "ITTG_FRAME_")
NameFlag = enumeration("ittg_name_flags", "ITTG_NAME_")
Pairing = enumeration("ittg_pairing", "ITTG_PAIRING_")
PointKind = enumeration("ittg_recorded_point", "ITTG_RECORDED_")
PresentMode = enumeration("ittg_present_mode", "ITTG_PRESENT_")
StampKind = enumeration("ittg_stamp_kind", "ITTG_STAMP_")
QueueKind = enumeration("ittg_queue_kind", "ITTG_QUEUE_")
Role = enumeration("ittg_role", "ITTG_ROLE_")
Subject = enumeration("ittg_subject_kind", "ITTG_SUBJECT_")
TargetKind = enumeration("ittg_recorded_target", "ITTG_RECORDED_")
ThreadState = enumeration("ittg_thread_state", "ITTG_STATE_")
ValueType = enumeration("ittg_value_type", "ITTG_VALUE_")
WaitFlag = enumeration("ittg_wait_flags", "ITTG_")
WaitKind = enumeration("ittg_wait_kind", "ITTG_WAIT_")

Api = namedtuple("Api", "domain level")
VULKAN, GL = Api("vulkan", ApiLevel.EXPLICIT), Api("gl", ApiLevel.MANAGED)

Call = namedtuple("Call", "text role flags api", defaults=[Role.NONE, 0, VULKAN])
ACQUIRE = Call("vkAcquireNextImageKHR", Role.ACQUIRE)
PRESENT = Call("vkQueuePresentKHR", Role.PRESENT)
SUBMIT = Call("vkQueueSubmit", Role.SUBMIT)
WAIT_FOR_FENCES = Call("vkWaitForFences", Role.GPU_WAIT)
WAIT_FOR_IDLE = Call("vkQueueWaitIdle", Role.GPU_WAIT, NameFlag.WAITS_FOR_ALL_WORK)
GL_FINISH = Call("glFinish", Role.GPU_WAIT, NameFlag.WAITS_FOR_ALL_WORK, GL)
GL_FLUSH = Call("glFlush", Role.SUBMIT, api=GL)
GL_SWAP = Call("glXSwapBuffers", Role.PRESENT, api=GL)


def ns(ms):
    return round(ms * 1e6)


def monotonic_ns(ms):
    return ORIGIN_NS + ns(ms)


def array(element, values):
    """The two arguments by which the writer takes an array."""
    return (element * len(values))(*values), len(values)


class Process:
    def __init__(self, process):
        self.process = process
        self.names = {}

    def name(self, category, domain, text, role=Role.NONE, flags=0, number=0):
        """Returns the name's id."""
        key = category, domain, text, role, flags, number
        if key not in self.names:
            facts = structure("ittg_name_facts")(category, role, flags, number)
            self.names[key] = c.name_with_facts(self.process, facts, domain, text)
        return self.names[key]


class Capture(Process):
    """One process. Times are milliseconds. Events go to `stream`, which is the thread that was
    added last."""

    def __init__(self, program="game", device="Written GPU", device_flags=0):
        self.file = c.new_capture()
        super().__init__(c.add_process(self.file, PID, program))
        self.device, self.device_flags = device, device_flags
        self.submits = {}

    def write(self, path="capture.bin"):
        """Frees it too, so that adding an event afterwards raises an AttributeError."""
        assert c.write_capture(self.file, str(path)), os.strerror(ctypes.get_errno())
        c.free_capture(self.file)
        for pointer in "file", "process", "stream":
            vars(self).pop(pointer, None)

    def thread(self, name):
        self.stream = c.add_thread(self.process)
        c.name_thread(self.stream, name)
        return self.stream

    def times(self, ms, running_ms, queued_ms=0):
        """How long the thread has run so far, and how long it has waited for a core."""
        c.add_thread_times(self.stream, ns(ms), ns(running_ms), ns(queued_ms))

    def pause(self, begin_ms, end_ms):
        c.add_pause(self.stream, ns(begin_ms), ns(end_ms), 0)

    def lose_events_until(self, ms):
        c.skip_chunk(self.stream, ns(ms))

    # ---- Spans and markers ----

    def begin(self, ms, text, category=Category.TASK, domain="engine", **facts):
        c.begin_named(self.stream, ns(ms), self.name(category, domain, text, **facts))

    def begin_call(self, ms, call):
        self.begin(ms, call.text, Category.API, call.api.domain, role=call.role, flags=call.flags,
                   number=call.api.level)

    def end(self, ms):
        c.end_span(self.stream, ns(ms))

    def span(self, begin_ms, end_ms, text, **kind):
        self.begin(begin_ms, text, **kind)
        self.end(end_ms)

    def call(self, begin_ms, end_ms, call):
        self.begin_call(begin_ms, call)
        self.end(end_ms)

    def marker(self, ms, text):
        c.add_instant(self.stream, ns(ms), self.name(Category.MARKER, "engine", text))

    def edge(self, ms, pairing, kind, key, name):
        c.add_named_edge(self.stream, ns(ms), structure("edge")(pairing, kind, key), name)

    def overlapped_span(self, begin_ms, end_ms, text, key, pairing=Pairing.OVERLAPPED,
                        category=Category.TASK):
        for ms, kind in (begin_ms, Edge.BEGIN), (end_ms, Edge.END):
            self.edge(ms, pairing, kind, key, self.name(category, "engine", text))

    def lock_edge(self, ms, kind, lock):
        name = self.name(Category.SYNC, "mutex", lock)
        self.edge(ms, Pairing.WAIT, kind, name, name)

    def wait(self, begin_ms, end_ms, lock):
        self.lock_edge(begin_ms, Edge.BEGIN, lock)
        self.lock_edge(end_ms, Edge.END, lock)

    def release(self, ms, lock):
        self.lock_edge(ms, Edge.RELEASE, lock)

    # ---- Frames ----

    def frame(self, begin_ms, end_ms, series="screen"):
        """A frame that the program marks through ITT."""
        c.add_whole_frame(self.stream, ns(begin_ms), ns(end_ms), self.name(
            Category.SERIES, "itt", series, flags=NameFlag.BOTH_ENDS_MARKED))

    def frame_edge(self, ms, edge=FrameEdge.NEXT, pauses=0, series="swapchain 0",
                   flags=NameFlag.PRESENTED, api=VULKAN):
        name = self.name(Category.SERIES, api.domain, series, flags=flags, number=api.level)
        c.add_frame_edge(self.stream, ns(ms), name, edge, pauses, 0)

    def present(self, begin_ms, end_ms, pauses=0):
        self.call(begin_ms, end_ms, PRESENT)
        self.frame_edge(end_ms, pauses=pauses)

    # ---- GPU work ----

    def define_queue(self, queue, kind):
        """All queues share one clock, whose ticks are those of CLOCK_MONOTONIC."""
        if not self.submits:
            c.define_gpu_clock(self.process, structure("ittg_clock_record")(
                ns_per_tick=1, id=GPU_CLOCK, valid_bits=64, flags=self.device_flags), self.device)
            c.add_clock_pair(self.process, GPU_CLOCK, ORIGIN_NS, 0)
        track = structure("ittg_track_record")(id=queue, kind=kind, clock=GPU_CLOCK, valid_bits=64)
        c.define_gpu_queue(self.process, track, "Graphics" if queue == 1 else f"Queue {queue}")
        self.submits[queue] = 0

    def submit(self, begin_ms, end_ms, passes, queue=1, gl_since_ms=None):
        """`passes` are (begin, end, name), in order. `gl_since_ms` is for `flush`."""
        is_gl = gl_since_ms is not None
        if queue not in self.submits:
            self.define_queue(queue, QueueKind.CONTEXT if is_gl else QueueKind.EXPLICIT)
        self.submits[queue] += 1
        self.begin_call(begin_ms, GL_FLUSH if is_gl else SUBMIT)
        c.mark_submit(self.stream, queue, self.submits[queue])
        self.end(end_ms)

        work = [(begin, end, self.name(Category.GPU_PASS, "", text)) for begin, end, text in passes]
        work.append((passes[0][0], passes[-1][1], self.name(Category.GPU_SUBMIT, "", "Submission")))
        issue = StampKind.ISSUED if is_gl else 0  # With no delay since `gl_since_ms`.
        spans = [(monotonic_ns(begin), monotonic_ns(end), name, issue) for begin, end, name in work]
        c.add_work_spans(self.stream, queue, self.submits[queue],
                         ns(gl_since_ms if is_gl else begin_ms), ns(passes[-1][1]),
                         *array(structure("ittg_work_span"), spans))

    def flush(self, begin_ms, end_ms, passes, since_ms=None):
        """A submit to a GL context. Its driver has had the work since that time, or else since
        the first pass began, which may be before the call."""
        self.submit(begin_ms, end_ms, passes,
                    gl_since_ms=passes[0][0] if since_ms is None else since_ms)

    # ---- Counters, metadata and relations ----

    def value(self, ms, text, number, unit="", description="", domain="engine", flags=0,
              highest=0):
        """None is a gap. The flags are those of a GPU's counter, and `highest` is a clock's."""
        kind, holder = ((ValueType.NONE, ctypes.c_uint64) if number is None else
                        (ValueType.REAL, ctypes.c_double) if isinstance(number, float) else
                        (ValueType.SIGNED, ctypes.c_int64) if number < 0 else
                        (ValueType.UNSIGNED, ctypes.c_uint64))
        of_device = flags & NameFlag.WHOLE_DEVICE
        c.add_counter_value(
            self.stream, ns(ms), of_device,
            self.name(Category.COUNTER, domain, text, flags=flags & ~NameFlag.AMOUNT,
                      number=int(highest)),
            self.name(Category.UNIT, unit, description, flags=flags & NameFlag.AMOUNT), kind,
            ctypes.byref(holder(number or 0)))

    def argument(self, ms, name, text, subject=Subject.SPAN):
        c.add_argument(self.stream, ns(ms), subject, 0, self.name(Category.ARGUMENT, "", name),
                       text)

    def identify(self, ms, key):
        c.give_id(self.stream, ns(ms), Subject.SPAN, key)

    def relate(self, ms, key):
        c.add_relation(self.stream, ns(ms), self.name(Category.RELATION, "", "depends on"), key)

    # ---- Causal experiments ----

    def experiment(self, end_ms, point, target, **fields):
        """`fields` are those of struct ittg_experiment_record, with tuples for its structs."""
        record = structure("ittg_experiment_record")(end_ns=monotonic_ns(end_ms), **fields)
        c.define_experiment(self.process, record, point, target)

    def delays(self, begin_ms, end_ms):
        c.define_delays(self.process, ns(begin_ms), ns(end_ms))


class Sampler(Process):
    """What `record` adds to a capture. It too ends when that is written."""

    def __init__(self, capture):
        super().__init__(c.add_observer(capture.file))
        self.stream = c.add_thread(self.process)
        self.sampled = self.thread_count = 0
        self.places = {}
        self.stacks = {}

    def sampled_thread(self, name, tid):
        """Returns its id. Events go to the thread `sampled`, which is the one added last."""
        self.sampled = self.thread_count = self.thread_count + 1
        c.add_sampled_thread(self.process, self.sampled, PID, tid, name)
        return self.sampled

    def place(self, module, function):
        text, address = (function, 0) if isinstance(function, str) else ("", function)
        name = self.name(Category.FUNCTION, module, text, number=address)
        if name not in self.places:
            self.places[name] = len(self.places) + 1
            c.add_place(self.process, self.places[name], name, 0)
        return self.places[name]

    def stack(self, begin_ms, end_ms, *functions, module="game"):
        """`functions` are names or addresses, from the outermost."""
        places = [self.place(module, function) for function in functions]
        c.add_stack(self.stream, self.sampled, ns(end_ms), ns(end_ms) - ns(begin_ms),
                    *array(ctypes.c_uint32, places[::-1]))

    def state(self, begin_ms, end_ms, state):
        c.add_thread_state(self.stream, self.sampled, ns(begin_ms), ns(end_ms),
                           ThreadState[state.upper()])

    def wait(self, begin_ms, end_ms, kind, key=0, *functions, name=None, flags=0):
        """`kind` is the last part of an ITTG_WAIT_ name, and `functions` are its stack."""
        if functions and functions not in self.stacks:
            self.stacks[functions] = len(self.stacks) + 1
            places = [self.place("game", function) for function in functions]
            c.define_stack(self.process, len(self.stacks), *array(ctypes.c_uint32, places[::-1]))
        c.add_wait(self.stream, structure("ittg_wait_record")(
            ns(begin_ms), ns(end_ms), key, self.sampled, self.stacks.get(functions, 0),
            self.name(Category.WAIT_OBJECT, "", name) if name else 0, WaitKind[kind.upper()],
            flags), 0)

    def wake(self, ms, key, flags=0):
        c.add_wake(self.stream, self.sampled, ns(ms), key, flags)

    def totals(self, ms, running_ms, queued_ms=0):
        c.add_thread_totals(self.stream, self.sampled, ns(ms), ns(running_ms), ns(queued_ms))


def with_main_thread(**options):
    capture = Capture(**options)
    capture.thread("main")
    return capture
