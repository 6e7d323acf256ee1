"""`itt-trace import`, against Intel's own reader and recorder, and against the report formats."""

import random
import re
import signal
import struct
from pathlib import Path

import pytest

from harness import ITT_TRACE, TIMEOUT_S, VIEWER, run, started, summary, table, wait_for
from oa_recordings import (BUFFER_LOST, CORRELATION, REPORT_LOST, SAMPLE, START_NS, SWITCH_REASON,
                           Recording, read_pairs, record)
from simulated_gpu import (DG2, HASWELL, METEOR_LAKE, MODELS, SKYLAKE, SONAME, TIGER_LAKE, Machine,
                           broken_library, end_of, gaps, library_with_wider_counters, samples)

MS = 1_000_000


def imported(recording, **options):
    run(ITT_TRACE, "import", recording.finish().save(), **options)
    return samples()


def values(rows):
    return [row["value"] for row in rows]


def assert_equal_to_reader(ours, pairs):
    assert set(ours) == set(pairs[0])
    for name, rows in ours.items():
        printed = [pair[name] for pair in pairs]
        if "." in printed[0]:
            assert [f"{value:.6f}" for value in values(rows)] == printed, name
        else:
            assert [float(value) for value in values(rows)] == list(map(float, printed)), name


def steady(recording, count, busy_percent=75):
    """Milliseconds at 1 GHz."""
    for _ in range(count):
        recording.step(recording.model.streamer_hz // 1000, clocks=MS, A0=busy_percent * MS // 100,
                       A1=100)
    return recording


@pytest.mark.parametrize("metric_set", ["RenderBasic", "ComputeBasic"])
@pytest.mark.parametrize("model", [HASWELL, SKYLAKE, TIGER_LAKE, DG2], ids=str)
def test_every_pair_of_reports_equals_intels_reader(model, metric_set):
    recording = Recording(model, metric_set)
    recording.step_at_random(40)
    assert all(value > 0 for value in recording.values.values()), "every counter has wrapped"

    ours = imported(recording)
    pairs = read_pairs("recording")
    assert len(pairs) == 40
    assert_equal_to_reader(ours, pairs)
    assert sum(any(values(rows)) for rows in ours.values()) > 0.8 * len(ours)


def test_the_newer_layout_of_the_library_gives_the_same_values():
    recording = Recording(TIGER_LAKE)
    recording.step_at_random(5)
    ours = imported(recording, env=library_with_wider_counters(2))
    assert_equal_to_reader(ours, read_pairs("recording"))


@pytest.mark.parametrize("bits", [31, 32, 36])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_times_are_right_across_a_wrap_of_the_timestamp(model, bits):
    """Intel's reader aborts on most of these."""
    recording = Recording(model, first_ticks=2**bits - 50_000)
    first_ns = recording.now_ns
    for _ in range(10):
        recording.step(model.streamer_hz // 1000)
    rows = imported(recording)["GpuTime"]

    assert values(rows) == [MS] * 10
    assert [row["start_ns"] for row in rows] == pytest.approx(
        [first_ns + i * MS for i in range(10)], abs=3)


@pytest.mark.parametrize("stored", ["streamer_hz", "report_hz"])
@pytest.mark.parametrize("model", [DG2, METEOR_LAKE], ids=str)
def test_a_doubled_clock_gives_true_times_whichever_frequency_is_stored(model, stored):
    """Intel's reader is out by a factor of two, or aborts, on three of these."""
    ours = imported(steady(Recording(model, stored_hz=getattr(model, stored)), 5))
    assert values(ours["GpuTime"]) == [MS] * 5
    assert values(ours["AvgGpuCoreFrequency"]) == [10**9] * 5
    assert values(ours["GpuBusy"]) == [75] * 5
    assert [row["duration_ns"] for row in ours["GpuBusy"]] == pytest.approx([MS] * 5, abs=2)


def test_a_drifting_clock_is_followed_between_correlations():
    recording = steady(Recording(TIGER_LAKE), 1000)
    recording.records.append(record(CORRELATION, struct.pack(
        "<QQ", START_NS + (recording.now_ns - START_NS) * 1001 // 1000, recording.ticks)))
    run(ITT_TRACE, "import", recording.save())
    rows = samples("GpuTime")
    assert end_of(rows[-1]) - rows[0]["start_ns"] == pytest.approx(1001 * MS, abs=10)


@pytest.mark.parametrize("loss, lost_s", [(REPORT_LOST, 1), (BUFFER_LOST, 1), (BUFFER_LOST, 500)])
def test_a_loss_is_a_gap_and_never_a_spike(loss, lost_s):
    """Intel's reader subtracts across it. In 500 s the timestamp goes round twice."""
    recording = steady(Recording(TIGER_LAKE), 3)
    lost_from_ns = recording.now_ns
    recording.skip(lost_s * TIGER_LAKE.streamer_hz, clocks=lost_s * 10**9, A0=10**9, A1=10**7)
    recording.correlate()
    recording.records.append(record(loss))
    result = run(ITT_TRACE, "import", steady(recording, 4).finish().save())

    rows = samples("VsThreads")
    assert values(rows) == [100] * 6
    (gap,) = gaps(rows)
    assert gap == pytest.approx((lost_from_ns, lost_from_ns + lost_s * 10**9 + MS), abs=3)
    sentence = "lost reports: 1" if loss == REPORT_LOST else "lost buffers: 1"
    assert sentence in result.stderr
    assert sentence in run(ITT_TRACE, "report", "capture.bin").stderr


@pytest.mark.parametrize("model", [SKYLAKE, DG2], ids=str)
def test_lost_reports_are_a_gap_where_they_are_missing_and_not_where_the_kernel_says_so(model):
    recording = steady(Recording(model), 3)
    recording.records.append(record(REPORT_LOST))
    holes = []
    for lost in 19, 1:
        begin_ns = steady(recording, 3).now_ns
        recording.step((lost + 1) * model.streamer_hz // 1000)
        holes.append(pytest.approx((begin_ns, recording.now_ns), abs=3))
    rows = imported(steady(recording, 2))["GpuTime"]
    assert values(rows) == [MS] * 11
    assert gaps(rows) == holes


def test_context_switches_are_not_taken_for_the_period_after_a_loss():
    recording = Recording(TIGER_LAKE)
    recording.records.append(record(REPORT_LOST))
    for _ in range(3):
        for _ in range(4):
            recording.step(100, reason=SWITCH_REASON)
        recording.step(16_384 - 400)
    rows = imported(recording)["GpuTime"]
    assert (len(rows), gaps(rows)) == (15, [])


def test_reports_at_one_time_lose_no_count_and_a_step_back_is_a_gap():
    recording = steady(Recording(TIGER_LAKE), 1)
    recording.step(0, A1=7)
    steady(recording, 2)
    recording.step(-19_200, A1=10**6)
    rows = imported(steady(recording, 3))["VsThreads"]
    assert values(rows)[:3] == [100, 107, 100]
    assert set(values(rows)[3:]) == {100}
    assert all(end_of(a) <= b["start_ns"] for a, b in zip(rows, rows[1:]))


def test_a_period_in_which_counters_can_lap_gets_a_warning():
    recording = Recording(HASWELL)
    recording.step(HASWELL.streamer_hz // 2)
    stderr = run(ITT_TRACE, "import", recording.finish().save()).stderr
    assert "500 ms apart, and a busy counter can wrap around in 165 ms" in stderr


def test_a_set_that_is_not_the_librarys_gets_a_warning():
    path = steady(Recording(TIGER_LAKE), 1).finish().save()  # These have no GUID.
    assert "metric set differs" in run(ITT_TRACE, "import", path).stderr


def test_the_capture_has_units_and_descriptions_and_opens_without_the_library():
    recording = steady(Recording(TIGER_LAKE), 4, busy_percent=50)
    recording.records.append(record(4242, b"a record from the future"))
    run(ITT_TRACE, "import", steady(recording, 4, busy_percent=100).finish().save(), "-o", "x.bin")

    rows = {row["name"]: row for row in table("counters", capture="x.bin")}
    assert len(rows) == 34
    busy = rows["GpuBusy"]
    assert [busy[column] for column in ("unit", "samples", "min", "mean", "max", "domain")] == [
        "%", 8, 50, 75, 100, "whole GPU"]
    assert "percentage of time" in busy["description"]
    assert rows["VsThreads"]["unit"] == "threads per sample"
    assert summary("x.bin") | {"events": 0} == dict(
        processes=0, threads=0, events=0, lost_events=0, complete=True,
        duration_ns=pytest.approx(8 * MS, abs=3))

    without = broken_library(SONAME)
    assert "GpuBusy" in run(ITT_TRACE, "report", "x.bin", "--table", "counters", env=without).stdout
    run(VIEWER, "x.bin", "--export", "x.png", env=without)


@pytest.mark.parametrize("model", [HASWELL, TIGER_LAKE, DG2], ids=str)
def test_intels_recorder_runs_on_the_simulated_device(model):
    machine = Machine()
    machine.add(model, wrap_from_ns=0)
    path = Path("recording")
    with started("i915-perf-recorder", "-m", "RenderBasic", "-o", path, env=machine.env) as process:
        wait_for(lambda: process.poll() is not None or path.exists() and path.stat().st_size > 9999)
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=TIMEOUT_S)
    assert process.returncode == 0, output

    result = run(ITT_TRACE, "import", path)
    assert "warning" not in result.stderr
    ours = samples()
    assert len(ours["GpuBusy"]) > 30
    assert values(ours["GpuBusy"]) == pytest.approx([75] * len(ours["GpuBusy"]), abs=0.01)
    assert ours["AvgGpuCoreFrequency"][0]["value"] == pytest.approx(10**9, rel=0.001)
    if model != DG2:  # There the recorder stores a frequency that its reader gets wrong.
        assert_equal_to_reader(ours, read_pairs(path))


def refusal(path="recording", **options):
    stderr = run(ITT_TRACE, "import", path, status=2, **options).stderr
    assert stderr.count("\n") == 1 and str(path) in stderr
    assert not Path("capture.bin").exists()
    return stderr


def patched(original, at, layout, value):
    return original[:at] + struct.pack(layout, value) + original[at + struct.calcsize(layout):]


# The records are the version, the device, the topology, a correlation, and then reports.
DAMAGE = {
    "not a recording": (0, lambda old: b"#!/bin/sh\n"),
    "of version 2": (0, lambda old: patched(old, 8, "<I", 2)),
    "no record of the device": (1, lambda old: b""),
    "the device's record has the wrong size": (1, lambda old: record(65537, old[8:-8])),
    "a second recording starts": (1, lambda old: old + old),
    "no GPU has its timestamp frequency": (1, lambda old: patched(old, 8, "<Q", 0)),
    "no metrics for the GPU with device id 0x64a0": (1, lambda old: patched(old, 16, "<I", 0x64a0)),
    "reports are of format 5": (1, lambda old: patched(old, 40, "<I", 5)),
    'no metric set "XenderBasic"': (1, lambda old: patched(old, 44, "c", b"X")),
    "no topology": (2, lambda old: b""),
    "topology is malformed": (2, lambda old: patched(old, 10, "<H", 7)),
    "topology is too large": (2, lambda old: record(65538, bytes(2000))),
    "correlation has the wrong size": (3, lambda old: record(CORRELATION, bytes(8))),
    "disagree on how much time has passed": (3, lambda old: patched(old, 8, "<Q", 1)),
    "a record is shorter than its header": (5, lambda old: patched(old, 6, "<H", 0)),
    "a report has the wrong size": (5, lambda old: record(SAMPLE, bytes(64))),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_recording_gets_a_clear_error(message):
    recording = steady(Recording(TIGER_LAKE), 3).finish()
    index, change = DAMAGE[message]
    recording.records[index] = change(recording.records[index])
    assert message in refusal(recording.save())


def test_a_truncated_recording_gets_a_clear_error_whose_remedy_works():
    recording = steady(Recording(TIGER_LAKE), 3).finish()
    whole = b"".join(recording.records)
    for size in [1, 7, 12, 16, 100, 360, 400, 424, 500, 688, 700, len(whole) - 1]:
        Path("recording").write_bytes(whole[:size])
        assert "cut off" in (stderr := refusal())

    run(*re.search("`(truncate.*)`", stderr)[1].split(), "recording")
    run(ITT_TRACE, "import", "recording")
    assert values(samples("GpuBusy")) == [75] * 3


def test_random_damage_never_crashes_or_hangs():
    whole = b"".join(steady(Recording(TIGER_LAKE), 3).finish().records)
    generator = random.Random(1)
    statuses = set()
    for _ in range(60):
        damaged = bytearray(whole)
        for at in generator.sample([*range(16, 64), *range(360, 440)], 2):
            damaged[at] = generator.choice([0, 1, 2, 8, 127, 255])
        Path("recording").write_bytes(damaged)
        statuses.add(run(ITT_TRACE, "import", "recording", status=None).returncode)
    assert statuses == {0, 2}


def test_bad_files_and_libraries_get_clear_errors():
    assert "No such file" in refusal("missing")
    assert "not a regular file" in refusal(".")
    Path("empty").touch()
    assert "it is empty" in refusal("empty")
    assert "name one recording" in run(ITT_TRACE, "import", status=2).stderr

    path = steady(Recording(TIGER_LAKE), 3).finish().save()
    assert "Install intel-gpu-tools" in refusal(env=broken_library(SONAME))
    assert "layout that itt-trace does not know" in refusal(env=library_with_wider_counters(3))
    assert "also the output" in run(ITT_TRACE, "import", path, "-o", path, status=2).stderr
    assert "cannot write no/x" in run(ITT_TRACE, "import", path, "-o", "no/x", status=2).stderr
