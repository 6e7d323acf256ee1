"""Perfetto's trace processor must find exactly our slices, flows and counters in both exports."""

import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from c_writer import c
from cpu_apps import CALLS, SPINNER
from export_command import ODD_NAMES, export
from gl_apps import play
from harness import DEMO, ITT_TRACE, SCENARIOS, TEST_PROGRAMS, calls, record, run, summary, table
from trace_processor import count_names, start_processor, uncompressed
from written_capture import (ORIGIN_NS, PID, WAIT_FOR_FENCES, Category, Pairing, Sampler, Subject,
                             monotonic_ns, ns, with_main_thread)
from written_pipeline import FRAMES, GAME, HITCH, read_level, write_pipeline

QUEUE = "GPU: Graphics (Written GPU)"
processor = pytest.fixture(scope="module")(start_processor)
capture = pytest.fixture(with_main_thread, name="capture")


@pytest.fixture(params=["perfetto", "chrome"])
def load(request, processor):
    def exported(*options):
        export("--format", request.param, "-o", "trace", *options)
        return processor.load("trace")
    return exported


def ms(time_ns):
    return (time_ns - ORIGIN_NS) / 1e6


def layout(trace):
    return sorted((s.row, s.depth, ms(s.ts), ms(s.ts + s.dur), s.name) for s in trace.slices)


def arrows(trace):
    return sorted((start.name, ms(start.ts), end.name, ms(end.ts)) for start, end in trace.flows)


def arguments(trace):
    return {found.name: dict(found.args) for found in trace.slices if found.args}


def write_two_frames(capture):
    for start in (0, 10):
        capture.frame(start, start + 10)
        capture.value(start + 1, "enemies", start + 3, unit="heads")
        capture.begin(start + 1, "render")
        capture.marker(start + 2, "culled")
        capture.submit(start + 3, start + 4,
                       [(start + 8, start + 9, "shadows"), (start + 9, start + 12, "light")])
        capture.end(start + 5)
    capture.write()


def test_tasks_frames_gpu_work_markers_and_counters(capture, load):
    write_two_frames(capture)
    trace = load()
    assert layout(trace) == sorted(
        (row, depth, start + begin, start + end, name)
        for index, start in enumerate((0, 10))
        for row, depth, begin, end, name in [
            ("Frames: itt:screen", 0, 0, 10, f"frame {index}"), ("main", 0, 1, 5, "render"),
            ("main", 1, 2, 2, "culled"), ("main", 1, 3, 4, "vkQueueSubmit"),
            (QUEUE, 0, 8, 12, "Submission"), (QUEUE, 1, 8, 9, "shadows"),
            (QUEUE, 1, 9, 12, "light")])
    assert {s.category for s in trace.slices} == {
        "frame", "task,engine", "marker,engine", "api,vulkan", "gpu,submit", "gpu,pass"}
    assert {s.pid for s in trace.slices} == {PID}
    assert {s.tid for s in trace.slices if s.row == "main"} == {PID + 1}
    assert arrows(trace) == [("vkQueueSubmit", 3, "Submission", 8),
                             ("vkQueueSubmit", 13, "Submission", 18)]
    # In Chrome's format, the unit follows the name.
    assert [(pid, name.removesuffix(" heads"), ms(ts), value)
            for pid, name, ts, value in trace.counters] == [(PID, "enemies", 1, 3),
                                                            (PID, "enemies", 11, 13)]
    assert b"heads" in uncompressed("trace")


def test_chosen_frames_keep_their_late_gpu_work_and_the_counters_value(capture, load):
    write_two_frames(capture)
    first, second = load("--frames", "0"), load("--frames", "1-")
    assert sorted(layout(first) + layout(second)) == layout(load())
    assert (QUEUE, 1, 9, 12, "light") in layout(first)
    assert arrows(second) == [("vkQueueSubmit", 13, "Submission", 18)]
    assert arguments(second) == {"frame 1": {"index": 1, "gpu_busy_ns": 4_000_000},
                                 "vkQueueSubmit": {"submit": 1, "frame": 1},
                                 "Submission": {"submit": 1, "frame": 1}}
    assert [(ms(ts), value) for *_, ts, value in second.counters] == [(10, 3), (11, 13)]


def test_overlapping_frames_and_a_chosen_series(capture, load):
    for begin, end in [(0, 10), (2, 4), (5, 12), (10, 11)]:
        capture.frame(begin, end)
    capture.frame(1, 2, series="physics")
    capture.write()
    physics = ("Frames: itt:physics", 0, 1, 2, "frame 0")
    assert layout(load()) == [
        physics,
        ("Frames: itt:screen", 0, 0, 10, "frame 0"), ("Frames: itt:screen", 0, 10, 11, "frame 3"),
        ("Frames: itt:screen #2", 0, 2, 4, "frame 1"),
        ("Frames: itt:screen #2", 0, 5, 12, "frame 2")]
    assert layout(load("--series", "physics")) == [physics]


def test_empty_spans_and_equal_times_keep_their_depths(capture, load):
    for name in ("outer", "same bounds"):
        capture.begin(1, name)
    capture.span(1, 1, "empty first")
    capture.span(2, 2, "empty last")
    capture.end(2)
    capture.end(2)
    capture.span(2, 3, "next")
    capture.span(3, 3, "empty after")
    capture.submit(4, 4, [(4, 4, "empty pass")])
    capture.submit(4, 4, [(4, 5, "pass"), (5, 5, "empty end")])
    capture.submit(5, 5, [(5, 6, "next pass")])
    capture.write()
    trace = load()
    assert {s.name: s.depth for s in trace.slices} == {
        "outer": 0, "same bounds": 1, "empty first": 2, "empty last": 2, "next": 0,
        "empty after": 0, "vkQueueSubmit": 0, "Submission": 0, "empty pass": 1, "pass": 1,
        "empty end": 1, "next pass": 1}
    assert {s.row for s in trace.slices} == {"main", QUEUE}
    assert sorted((call.name, dict(call.args)["submit"], work.name, dict(work.args)["submit"])
                  for call, work in trace.flows) == [
        ("vkQueueSubmit", number, "Submission", number) for number in range(3)]


def test_stacks_deeper_than_the_reader_allows(capture, load):
    for depth in range(700):
        capture.begin(depth, "walk")
        capture.overlapped_span(depth, 2000 - depth, "job", key=depth + 1)
    for depth in range(700):
        capture.end(1000 + depth)
    capture.write()
    assert sorted((s.name, ms(s.ts), ms(s.ts + s.dur)) for s in load().slices) == [
        *(("job", depth, 2000 - depth) for depth in range(700)),
        *(("walk", depth, 1699 - depth) for depth in range(700))]


def test_open_and_cut_spans_end_where_they_were_last_seen(capture, load):
    capture.begin(1, "cut")
    capture.pause(2, 5)
    capture.begin(6, "open")
    capture.span(7, 9, "whole")
    capture.write()
    trace = load()
    assert layout(trace) == [("main", 0, 1, 2, "cut"), ("main", 0, 6, 9, "open"),
                             ("main", 1, 7, 9, "whole")]
    assert arguments(trace) == {"cut": {"unfinished": "cut by a pause"},
                                "open": {"unfinished": "no end was recorded"}}


def test_overlapping_submissions_keep_their_own_passes(capture, load):
    capture.submit(1, 2, [(10, 20, "a"), (15, 30, "overlaps a")])
    capture.submit(3, 4, [(12, 14, "b")])
    capture.write()
    trace = load()
    assert [entry for entry in layout(trace) if entry[0] != "main"] == [
        (QUEUE, 0, 10, 30, "Submission"), (QUEUE, 1, 10, 20, "a"),
        (f"{QUEUE} #2", 0, 12, 14, "Submission"), (f"{QUEUE} #2", 0, 15, 30, "overlaps a"),
        (f"{QUEUE} #2", 1, 12, 14, "b")]
    assert arrows(trace) == [("vkQueueSubmit", 1, "Submission", 10),
                             ("vkQueueSubmit", 3, "Submission", 12)]


def test_gl_work_that_starts_or_ends_before_its_call(capture, load):
    capture.flush(5, 6, [(3, 8, "starts early")])
    capture.flush(15, 16, [(11, 12, "ends early")])
    capture.write()
    assert arrows(load()) == [("Submission", 11, "glFlush", 15), ("glFlush", 5, "Submission", 3)]


@pytest.mark.parametrize("longest_ms", [6, 400])  # The second needs hundreds of rows.
def test_random_overlaps_with_many_equal_times(capture, load, longest_ms):
    chance = random.Random(longest_ms)
    expected = []
    for number in range(600):
        begin = chance.randrange(200)
        end = begin + chance.randrange(longest_ms)
        capture.overlapped_span(begin, end, f"job {number}", key=number + 1)
        capture.frame(begin, end + 1)
        expected.append((f"job {number}", monotonic_ns(begin), monotonic_ns(end)))
    capture.write()
    trace = load()
    assert sorted((s.name, s.ts, s.ts + s.dur) for s in trace.slices
                  if s.category != "frame") == sorted(expected)
    assert sorted((s.ts, s.dur, s.depth) for s in trace.slices if s.category == "frame") == sorted(
        (begin, end - begin + 10**6, 0) for _, begin, end in expected)


def test_releases_point_to_the_waits_that_they_end(capture, load):
    capture.frame(0, 3)
    capture.frame(3, 10)
    capture.begin(1, "load")
    capture.release(5, "queue")
    capture.end(6)
    for name, begin, end in [("first", 2, 5), ("second", 4, 7)]:
        capture.thread(name)
        capture.wait(begin, end, "queue")
    capture.write()
    trace = load()
    assert sorted((start.category, start.row, ms(start.ts), end.row, ms(end.ts + end.dur))
                  for start, end in trace.flows) == [("release", "main", 5, "first (waits)", 5),
                                                     ("release", "main", 5, "second (waits)", 7)]
    assert count_names(trace, "release") == {"queue": 1}
    assert arrows(load("--frames", "0")) == []
    assert arrows(load("--frames", "1")) == [("queue", 5, "queue", 4)]


def test_recorded_waits_are_slices_with_arrows_from_their_wakers(load):
    write_pipeline(read_level)
    trace = load()
    waits = [s for s in trace.slices if s.category == "blocked"]
    assert Counter((s.row, s.name, s.args) for s in waits) == {
        ("Render (blocked)", "condition",
         (("object", "0x10"), ("site", "take_frame"), ("waker", "Game"))): FRAMES,
        ("Game (blocked)", "read", (("object", "cave.pak"), ("site", "open_level"))): 1,
        ("Idle (blocked)", "semaphore", (("object", "0x20"), ("site", "take_job"))): 1}
    assert sum(s.dur for s in waits) == sum(row["total_ns"] for row in table("waits"))
    assert [(wake.category, wake.row, wake.tid, wake.ts - wait.ts - wait.dur, wait.row)
            for wake, wait in trace.flows] == [
        ("wake", "Game", GAME, 0, "Render (blocked)")] * FRAMES
    assert arrows(load("--frames", HITCH)) == [("wake", 196, "condition", 150)]


def test_one_wake_of_a_thread_with_a_track_ends_two_waits(capture, load):
    capture.span(0, 9, "update")
    sampler = Sampler(capture)
    sampler.sampled_thread("main", PID + 1)
    sampler.wake(5, 0x10)
    for index, end in enumerate([5, 7]):
        sampler.sampled_thread(f"worker {index}", PID + 2 + index)
        sampler.wait(1, end, "barrier", 0x10)
    capture.write()
    assert sorted((wake.row, wake.depth, ms(wake.ts), wait.row) for wake, wait in load().flows) == [
        ("main", 1, 5, "worker 0 (blocked)"), ("main", 1, 5, "worker 1 (blocked)")]


def test_gpu_work_points_to_the_calls_polls_and_work_that_waited_for_it(capture, load):
    capture.submit(1, 2, [(2, 8, "upload")], queue=2)
    capture.submit(3, 4, [(8, 12, "draw")])
    c.add_queue_wait(capture.stream, 1, 1, 2, 1)
    capture.submit(4, 5, [(12, 20, "blur")])
    capture.begin_call(6, WAIT_FOR_FENCES)
    c.mark_gpu_wait(capture.stream, 1, 1)
    capture.end(12)
    polls = capture.name(Category.API, "vulkan", "vkGetFenceStatus")
    c.add_gpu_polls(capture.stream, ns(14), ns(21), polls, 1, 2)
    capture.submit(22, 23, [(23, 26, "late")])
    capture.call(24, 27, WAIT_FOR_FENCES)
    capture.write()
    assert sorted((ms(work.ts), waiter.name, ms(waiter.ts), "inferred" in dict(waiter.args))
                  for work, waiter in load().flows if work.category == "gpu,submit") == [
        (2, "Submission", 8, False), (8, "vkWaitForFences", 6, False), (12, "gpu", 14, False),
        (23, "vkWaitForFences", 24, True)]


def test_relations_are_arrows_even_at_equal_times(capture, load):
    capture.begin(1, "twin")
    capture.relate(1, key=7)
    capture.end(2)
    capture.begin(3, "later")
    capture.relate(3, key=7)
    capture.end(4)
    capture.thread("worker")
    capture.begin(1, "source")
    capture.identify(1, key=7)
    capture.end(2)
    capture.write()
    trace = load()
    assert arrows(trace) == [("source", 1, "later", 3), ("twin", 1, "source", 1)]
    assert arguments(trace) == {name: {"depends on": "source"} for name in ("twin", "later")}


@pytest.mark.parametrize("cores", [[], ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]])
def test_perfettos_compressed_blocks_keep_their_order(processor, cores):
    record(SCENARIOS, "plain", 200_000, options=["--causes=off"])
    run(*cores, ITT_TRACE, "export", "capture.bin", "-o", "trace.pftrace")
    assert os.path.getsize("trace.pftrace") < 200_000 * 15
    (row,) = table("tasks")
    processor.append("trace.pftrace")
    assert processor.query("select count(*), sum(dur), max(depth) from slice") == [
        (200_000, row["total_ns"], 0)]


def test_a_slice_with_more_metadata_than_a_compressed_block_holds(capture, load):
    texts = {f"note{i}": chr(ord("a") + i % 26) * 4000 for i in range(150)}
    capture.span(0, 1, "before")
    capture.begin(2, "wordy")
    for name, text in texts.items():
        capture.argument(2, name, text)
    capture.end(3)
    capture.span(4, 5, "wordy")
    capture.write()
    assert [(found.name, dict(found.args)) for found in sorted(load().slices, key=lambda s: s.ts)
            ] == [("before", {}), ("wordy", texts), ("wordy", {})]


def test_metadata_regions_and_counter_values(capture, load):
    capture.argument(0, "build", "nightly", Subject.PROCESS)
    capture.overlapped_span(0, 9, "level", 1, Pairing.REGION, Category.REGION)
    capture.marker(1, "spawn")
    capture.argument(1, "kind", "boss", Subject.INSTANT)
    capture.begin(2, "load")
    for name, text in [("file", "a"), ("file", "b"), ("file", "c"), ("unfinished", "mine")]:
        capture.argument(2, name, text)
    values = [2**53, -5, 0.1, None, 2**64 - 1, 1e300]
    for time, number in enumerate(values):
        capture.value(time, "level", number)
    capture.write()
    trace = load()
    assert arguments(trace) == {
        "build": {"value": "nightly", "of": "process"}, "spawn": {"kind": "boss"},
        "load": {"unfinished": "no end was recorded", "file": "a", "file #2": "b", "file #3": "c",
                 "unfinished #2": "mine"}}
    assert count_names(trace, "region") == {"level": 1}
    assert [(ms(ts), value) for *_, ts, value in trace.counters] == [
        (time, float(number)) for time, number in enumerate(values) if number is not None]


def test_counters_of_one_name_in_two_domains_stay_apart(capture, load, processor):
    capture.value(1, "load", 5)
    capture.value(2, "load", 7, domain="audio")
    capture.write()
    load()
    assert processor.query("select count(distinct track_id), sum(value) from counter") == [(2, 12)]


def test_names_stay_exact_text(capture, load):
    for time, name in enumerate(ODD_NAMES):
        capture.thread(name[:60])
        capture.begin(time, name)
        capture.argument(time, name, name)
        capture.end(time + 1)
    capture.write()
    assert [(s.row, s.name, [value for _, value in s.args]) for s in load().slices] == [
        (name[:60], name, [name]) for name in ODD_NAMES]

    text = export("--format", "chrome", "-o", "-").stdout
    assert text.replace("\n", "").isprintable()
    assert [event["name"] for event in json.loads(text)["traceEvents"]
            if event["ph"] == "B"] == ODD_NAMES


def test_a_capture_with_no_events(capture, load):
    capture.write()
    assert load() == ([], [], [])


def busy_ns(work):
    return dict(work.args).get("gpu_busy_ns", work.dur)


def assert_same_as_the_reports(trace):
    for category, name in [("task", "tasks"), ("api", "api")]:
        assert count_names(trace, category) == calls(name)
    for row in table("gpu"):
        found = [busy_ns(s) for s in trace.slices
                 if (s.category, s.name) == (f"gpu,{row['kind']}", row["name"])]
        assert (len(found), min(found), max(found)) == (row["calls"], row["min_ns"], row["max_ns"])
    figures = ["index", "bound", "cpu_busy_ns", "gpu_busy_ns", "draws", "dispatches"]
    assert {(s.ts, s.dur, *map(dict(s.args).get, figures))
            for s in trace.slices if s.category == "frame"} == {
        (row["start_ns"], row["duration_ns"], *map(row.get, figures)) for row in table("frames")}

    submits = [sorted(ends, key=lambda end: end.category) for ends in trace.flows
               if len({end.category for end in ends}) == 2
               and len({dict(end.args).get("submit") for end in ends} - {None}) == 1
               and all("submit" in dict(end.args) for end in ends)]
    assert sorted((call.tid, call.ts, work.ts, busy_ns(work)) for call, work in submits) == sorted(
        (row["tid"], row["submit_ns"], row["gpu_start_ns"], row["gpu_duration_ns"])
        for row in table("submits") if row["gpu_start_ns"] is not None)


def test_the_demo_offscreen(load):
    record(DEMO, "--offscreen", "--frames", 12, "--size", "160x90", options=["--detail", "calls"])
    trace = load()
    assert count_names(trace, "task")["Render"] == 12 <= len(trace.flows)
    assert_same_as_the_reports(trace)


def test_a_gl_program(load):
    play("frames", detail="calls")
    trace = load()
    assert trace.flows
    assert_same_as_the_reports(trace)


def test_a_program_that_uses_the_whole_itt_api(load):
    record(TEST_PROGRAMS / "itt-whole-api", options=["--sync"])
    trace = load()
    assert_same_as_the_reports(trace)
    assert count_names(trace, "region") + count_names(trace, "event") == Counter(
        calls("regions")) + Counter(["event"])  # One that never ended is an instant.
    assert count_names(trace, "wait") == {"queue lock": 2}
    assert len(trace.counters) == sum(row["samples"] for row in table("counters"))
    assert {("read", "decode"), ("decode", "upload"), ("queue lock", "queue lock")} <= {
        (start.name, end.name) for start, end in trace.flows}
    values = {value for found in trace.slices for _, value in found.args}
    assert values >= {row["value"] for row in table("metadata")}


def test_instrumented_functions_beside_tasks(load):
    record(CALLS, "tasks", options=["--functions"])
    trace = load()
    assert count_names(trace, "function") == calls("functions") != {}
    assert count_names(trace, "task") == calls("tasks") != {}


def test_samples_and_context_switches(load):
    result = record(SPINNER, "states", options=["--sample"])
    trace = load()
    samples = [(s.name, dict(s.args)) for s in trace.slices if s.category == "sample"]
    assert sum(found["weight_ns"] for _, found in samples) == sum(
        row["self_ns"] for row in table("hotspots")) > 0
    assert all(found["stack"].splitlines()[0] == name for name, found in samples)
    assert any(found["stack"].startswith("heavy\nwork\n") for _, found in samples)
    by_timer = "a timer samples" in result.stderr
    assert by_timer or set(count_names(trace, "scheduler")) >= {"running", "blocked"}


def test_two_processes_an_exec_and_a_crash(load):
    record("sh", "-c", '"$0" crash 5; "$0" exec_self', SCENARIOS)
    trace = load()
    trace = trace._replace(slices=[s for s in trace.slices
                                   if s.category not in ("blocked", "wake")])
    assert sorted(Counter(s.pid for s in trace.slices).values()) == [5 + 1, 11 + 22]
    assert {s.depth for s in trace.slices} == {0}
    assert list(arguments(trace)) == ["crashing"]


def test_a_cut_off_capture(load):
    record(SCENARIOS, "plain", 5000)
    whole = Path("capture.bin").read_bytes()
    Path("capture.bin").write_bytes(whole[:len(whole) // 3])
    assert not summary()["complete"]
    assert 0 < len(load().slices) == sum(row["calls"] + row["open"] for row in table("tasks"))
