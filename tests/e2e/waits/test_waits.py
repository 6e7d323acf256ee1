"""What the hooks on libc record, against what the programs are known to do."""

import os
from pathlib import Path

import pytest

from foreign_apps import needs_32bit
from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, record, run, summary, table
from sampler_records import SamplerRecords, functions

SUPPORT = SOURCE / "tests/support/waits"
VOLUME = TEST_PROGRAMS / "waits-volume"
WAKE = 67

WOKEN = {
    "lock": "mutex xmutex robust handover mtx reader writer spinlock futexlock",
    "condition": "signal xsignal broadcast cnd",
    "semaphore": "sem xsem",
    "barrier": "barrier xbarrier",
    "join": "join xchild",
    "futex": "futex fence xfsync",
    "pipe": "xpipe full stdio poll epoll",
    "socket": "xpair client server tcp select",
    "event": "xeventfd xesync ntsync",
}
NOT_WOKEN = {"condition": "timeout", "gpu": "syncobj", "display": "vblank",
             "sleep": "sleep nothing", "spin": "yield zero"}
TRUTH = {name: (kind, f"+{name}" if ways is WOKEN else None)
         for ways in (WOKEN, NOT_WOKEN) for kind, names in ways.items() for name in names.split()}


def check_pairs(program):
    record(program)
    rows = sorted(table("waits"), key=lambda row: row["total_ns"])
    found = {row["thread"]: row for row in rows
             if row["site"] in (f"wait_{row['thread']}", "wait_for_either")}
    # Nothing says who ends a spin, so the waker of one is a guess.
    assert {name: (row["kind"], None if row["kind"] == "spin" else row["waker"])
            for name, row in found.items()} == TRUTH
    assert [name for name, row in found.items() if row["inferred"] and row["kind"] != "spin"] == []
    assert (found["client"]["object"], found["server"]["object"]) == ("a.socket", "b.socket")
    assert found["zero"]["calls"] < 100, "of 200 calls"
    assert summary()["lost_events"] == 0


def test_each_way_to_wait_has_its_kind_its_place_and_its_waker():
    check_pairs(TEST_PROGRAMS / "waits-pairs")


@needs_32bit
@pytest.mark.parametrize("flags", [[], ["-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64"]],
                         ids=["time32", "time64"])
def test_a_32_bit_program_too(flags):
    compiler = ["gcc", "-m32", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE}", *flags]
    run(*compiler, "-shared", "-fPIC", SUPPORT / "devices.c", "-o", "devices.so")
    run(*compiler, "-D_FORTIFY_SOURCE=2", SUPPORT / "pairs.c", "./devices.so", "-o", "app")
    check_pairs("./app")


def test_files_have_their_names_and_short_reads_add_up():
    record(VOLUME, "files")
    rows = {(row["kind"], row["object"], row["site"]): row for row in table("waits")}
    assert {("write", "level.pak", "write_level"), ("read", "level.pak", "read_in_bits"),
            ("read", "renamed \ufffd.pak", "read_stream")} <= set(rows)
    bits = rows["read", "level.pak", "read_in_bits"]
    assert bits["total_ns"] > 20_000 * 50 and bits["calls"] < 500
    assert b"S" * 16 not in Path("capture.bin").read_bytes()


def test_two_callers_of_one_wrapper_keep_their_own_stacks():
    record(VOLUME, "callers")
    stacks = [functions(wait.stack) for wait in SamplerRecords().waits if wait.stack]
    callers = [stack[stack.index("delay") + 1] for stack in stacks if "delay" in stack]
    assert callers == ["first_caller", "second_caller"] * 20


def test_wakes_that_ended_no_wait_stay_out_of_the_capture():
    record(VOLUME, "idle-wakes")
    assert 1 <= len(SamplerRecords().of(WAKE, "QQII")) <= 2, "the last thread's start and end"


def test_a_new_thread_waits_for_its_creator():
    record(VOLUME, "threads")
    starts = [row for row in table("waits") if row["object"] == "thread start"]
    assert sum(row["calls"] for row in starts) == 601
    assert all(row["waker"] == "waits-volume" and not row["inferred"] for row in starts)
    assert summary()["lost_events"] == 0


def test_a_process_that_is_gone_at_once_has_its_name():
    record("sh", "-c", "for _ in 1 2 3 4 5 6 7 8; do sleep 0.001; done")
    assert [row["thread"] for row in table("waits") if row["kind"] == "sleep"] == ["sleep"] * 8


def has_last_sleep():
    return any(row["site"] == "last_sleep" for row in table("waits"))


def test_a_thread_over_its_share_is_named_and_keeps_its_long_waits():
    record(VOLUME, "storm")
    report = run(ITT_TRACE, "report", "capture.bin")
    assert "only counted: Chatterbox" in " ".join((report.stdout + report.stderr).split())
    assert any(row["kind"] == "join" for row in table("waits"))
    assert summary()["lost_events"] == 0


@pytest.mark.parametrize("scenario", ["killed-children", "execs"])
def test_rings_are_used_again(scenario):
    record(VOLUME, scenario)
    assert has_last_sleep() and summary()["lost_events"] == 0


def test_a_program_that_writes_over_the_rings_harms_nobody():
    record(VOLUME, "scribble")
    assert summary()["complete"] and summary()["lost_events"] > 0
    assert os.path.getsize("capture.bin") < 16 << 20
    table("waits")


def test_causes_off_puts_no_hook_on_libc():
    def preloads(*options):
        return record("cat", "/proc/self/maps", options=options).stdout

    assert "libitt_trace_waits" in preloads()
    assert "libitt_trace_waits" not in preloads("--causes", "off")
