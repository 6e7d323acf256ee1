"""The limits of docs/limits.md, and files that lie about their sizes."""

import os
import re
import resource
import signal
import struct
from pathlib import Path

import pytest

from c_writer import c, enumeration, macro, structure
from harness import ITT_TRACE, SANITIZE, TEST_PROGRAMS, VIEWER, record, run, summary, table
from written_capture import BLOCK, Category, Edge, Pairing, QueueKind, with_main_thread

MIB = 1 << 20
LIMIT = 1_000_000
READERS = {
    "report": [ITT_TRACE, "report", "capture.bin"],
    "tree": [ITT_TRACE, "report", "capture.bin", "--table", "tasks-top-down", "--format", "csv"],
    "compare": [ITT_TRACE, "compare", "capture.bin", "capture.bin"],
    "perfetto": [ITT_TRACE, "export", "capture.bin", "-o", "out.pftrace"],
    "chrome": [ITT_TRACE, "export", "capture.bin", "-o", "out.json"],
    "picture": [VIEWER, "capture.bin", "--export", "out.png"],
}


def read(reader, memory, status=0, seconds=15):
    """With a small stack, and so little CPU time that a quadratic step runs out of it."""
    def confine():
        if SANITIZE:  # It reserves terabytes.
            return
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_STACK, (MIB, MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    return run(*READERS[reader], preexec_fn=confine, status=status, env={"MALLOC_ARENA_MAX": 1})


def make(shape, count):
    assert record(TEST_PROGRAMS / "itt-limits", shape, count).stdout == "done\n"


def task_calls():
    return sum(row["calls"] for row in table("tasks"))


def counted(shape):
    if shape in ("threads", "processes"):
        return summary()[shape] - 1
    if shape in ("frames", "series"):
        return len(table("frames")) - 30
    if shape == "unended":
        return sum(row["open"] for row in table("tasks"))
    return len(table("counters")) if shape == "counters" else task_calls()


def at_full_size(shape, count):
    return pytest.param(shape, count, marks=pytest.mark.heavy)


@pytest.mark.parametrize("shape, count", [
    ("nesting", 100_000), ("unended", 100_000), ("names", 30_000), ("overlaps", 100_000),
    ("frames", 30_000), ("tracks", 30_000), ("counters", 30_000), ("series", 30_000),
    ("threads", 5000), ("processes", 500),
    *(at_full_size(shape, LIMIT - 10) for shape in ["names", "overlaps", "tracks", "counters"]),
    at_full_size("nesting", LIMIT), at_full_size("threads", 100_000),
    at_full_size("processes", 10_000)])
def test_every_command_copes_with_a_great_many(shape, count):
    make(shape, count)

    assert counted(shape) == count
    for reader in READERS:
        result = read(reader, 256 * MIB + 2048 * count, seconds=15 + count // 20_000)
        assert not re.search(r"\blimit\b", result.stderr)  # Others may name the program.


def test_every_command_copes_with_submissions_that_all_overlap():
    count = 60_000
    capture = with_main_thread()
    for ms in range(count):
        capture.submit(ms, ms + 0.1, [(ms + 0.2, ms + count, "pass")])
    capture.write()

    assert [row["calls"] for row in table("gpu")] == [count, count]
    for reader in READERS:
        read(reader, 512 * MIB)


def test_nesting_past_the_limit_is_kept_with_a_warning():
    make("nesting", LIMIT + 1)

    assert task_calls() == LIMIT + 1
    assert "past the limit of 1000000" in read("report", 512 * MIB).stderr


@pytest.mark.parametrize("shape, count", [("names", LIMIT + 1000), at_full_size("texts", 70_000)])
def test_names_past_the_limit_share_one_and_no_task_is_lost(shape, count):
    make(shape, count)

    result = run(ITT_TRACE, "report", "capture.bin", "--sort", "calls")
    assert "past the limit on names" in result.stderr
    assert "(too many names)" in result.stdout
    assert summary()["events"] >= 2 * count


def write_capture(spoil=lambda capture: None):
    capture = with_main_thread()
    capture.span(0, 1, "task")
    spoil(capture)
    capture.write()


def overlong_record(capture):
    """All the bits of its length are set."""
    kind = enumeration("ittg_record_kind", "ITTG_RECORD_").INSTANT
    c.put_word(capture.stream, 0xfffffc00 | kind << 2)


def name_past_the_limit(capture):
    c.define_name(capture.process, 2**32 - 1, structure("ittg_name_facts")(Category.TASK), "a", "b")


def track_past_the_limit(capture):
    capture.define_queue(2**20 + 1, QueueKind.EXPLICIT)


def checksum(seed, data):
    return c.ittg_checksum(seed, data, len(data))


def patch(offset, layout, *values):
    with open("capture.bin", "r+b") as file:
        file.seek(offset)
        file.write(struct.pack("<" + layout, *values))


def lie_in_header(offset, layout, *values):
    write_capture()
    patch(offset, layout, *values)
    patch(56, "Q", checksum(0, Path("capture.bin").read_bytes()[:56]))


def lie_in_chunk(offset, *values):
    """In the thread's, with a checksum that agrees."""
    start = 2 * BLOCK
    write_capture()
    patch(start + offset, f"{len(values)}I", *values)
    fields = Path("capture.bin").read_bytes()[start + 4:start + 56]
    patch(start + 56, "Q", checksum(checksum(macro("WRITTEN_RUN_ID"), fields), b""))


def make_sparse():
    lie_in_header(64, "3Q", 1 << 40, 1 << 40, 1 << 28)
    os.truncate("capture.bin", 1 << 40)


LIES = {
    "sparse": (make_sparse, "chunks are missing"),
    "chunk count": (lambda: lie_in_header(80, "Q", 1 << 62), "chunks are missing"),
    "chunk size": (lambda: lie_in_chunk(4, 0xfffff000), "header fails its check"),
    "open spans": (lambda: lie_in_chunk(48, 2**32 - 1, 2**32 - 1), "header fails its check"),
    "used": (lambda: lie_in_chunk(68, 2**32 - 4), "fails its checksum"),
    "record length": (lambda: write_capture(overlong_record), "malformed"),
    "name": (lambda: write_capture(name_past_the_limit), "malformed"),
    "track": (lambda: write_capture(track_past_the_limit), "malformed"),
}


@pytest.mark.parametrize("lie", LIES)
def test_a_file_that_lies_is_refused_in_little_memory(lie):
    write, cause = LIES[lie]
    write()

    for reader in READERS:
        assert cause in read(reader, 256 * MIB, status=2).stderr


def test_a_chunk_behind_a_terabyte_of_nothing_is_found():
    write_capture()
    whole = Path("capture.bin").read_bytes()
    os.truncate("capture.bin", 2 * BLOCK)
    patch(1 << 40, f"{BLOCK}s", whole[2 * BLOCK:])

    assert "task" in read("tree", 256 * MIB).stdout


@pytest.mark.parametrize("shape, count", [at_full_size("nesting", 6 * LIMIT), ("names", LIMIT)])
def test_a_good_capture_that_is_too_large_gets_a_message(shape, count):
    """The one runs out in a large block, and the other in a small one."""
    make(shape, count)

    for reader in READERS:
        result = read(reader, (160 if reader == "picture" else 64) * MIB, status=2)
        assert "too large for the memory at hand" in result.stderr
    assert os.listdir() == ["capture.bin"]


@pytest.mark.parametrize("crash", [signal.SIGSEGV, signal.SIGABRT], ids=lambda crash: crash.name)
@pytest.mark.parametrize("reader", ["report", "perfetto", "picture"])
def test_a_crash_is_not_taken_for_a_lack_of_memory(reader, crash):
    """An earlier failure that did no harm may have left ENOMEM in errno."""
    make("names", 10)
    Path("crash.c").write_text("""
        #include <errno.h>
        #include <signal.h>
        long pread64(void) { errno = ENOMEM; return raise(CRASH); }""")
    run("cc", "-shared", "-fPIC", f"-DCRASH={crash.name}", "-o", "crash.so", "crash.c")

    result = run(*READERS[reader], status=-crash, env={"LD_PRELOAD": "./crash.so"})
    assert "memory" not in result.stderr


@pytest.mark.parametrize("overlapped", [False, True])
def test_every_hitch_has_its_cause_though_tasks_that_never_end_pile_up(overlapped):
    capture, ms = with_main_thread(), 0
    for frame in range(30_000):
        capture.frame_edge(ms)
        if overlapped:
            capture.edge(ms, Pairing.OVERLAPPED, Edge.BEGIN, frame + 1,
                         capture.name(Category.TASK, "engine", "leaked"))
        else:
            capture.begin(ms, "leaked")
        capture.span(ms, ms := ms + (9 if frame % 30 == 20 else 1), "update")
    capture.frame_edge(ms)
    capture.write()
    assert [row["cause"] for row in table("hitches")] == ["update"] * 1000
