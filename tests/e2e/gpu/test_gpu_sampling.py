"""Intel's counters, sampled live on the simulated device: by `record`, and from inside."""

import errno
import os
import re
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from harness import (BUILD, COLLECTOR, DEMO, ITT_TRACE, LAYER, RUNTIME, TEST_LIBRARIES, record, run,
                     summary, table, wait_for)
from simulated_gpu import (CLIENT, DG2, MODELS, SONAME, TIGER_LAKE, Machine, Model, broken_library,
                           end_of, gaps, library_with_wider_counters, samples, talking_to)

MS = 1_000_000
BASIC = ["--gpu-metrics", "RenderBasic"]
BASIC_INSIDE = {"ITT_TRACE_GPU_METRICS": "RenderBasic"}
RECORD = [ITT_TRACE, "record", *BASIC]
KERNEL_ENOTSUPP = 524

BURSTS = dict(cycle_ns=97 * MS, burst_ns=23 * MS, burst_percent=90, busy_percent=10)


@pytest.fixture
def machine(own_folder):
    return Machine()


def period_ns(model):
    """The longest period of the hardware's that is within the default of 1 ms."""
    return max(ns for shift in range(1, 32) if (ns := 2**shift * 1e9 / model.report_hz) <= MS)


def busy_ns(begin_ns, end_ns):
    """How long the GPU is busy in that time, with BURSTS."""
    def bursts_until(ns):
        cycles, into_ns = divmod(ns, BURSTS["cycle_ns"])
        return cycles * BURSTS["burst_ns"] + min(into_ns, BURSTS["burst_ns"])

    return 0.1 * (end_ns - begin_ns) + 0.8 * (bursts_until(end_ns) - bursts_until(begin_ns))


def wait_for_samples(count, after_ns=0):
    wait_for(lambda: sum(row["samples"] for row in table("counters") if row["name"] == "GpuBusy")
             >= count and (not after_ns or samples("GpuBusy")[-1]["start_ns"] > after_ns))


def record_client(machine, *options, least_samples=0, env=None):
    with talking_to(*RECORD, *options, CLIENT, env=machine.env | (env or {})) as client:
        client.first_ns = client.mark()
        wait_for_samples(least_samples)
        client.last_ns = client.mark()
    return client


@pytest.mark.parametrize("way", ["record", "layer"])
def test_a_burst_of_load_lands_on_the_right_frames_and_passes(machine, way):
    machine.add(**BURSTS)
    demo = [DEMO, "--offscreen", "--frames", 40, "--size", "64x64", "--cpu-load", 5]
    if way == "record":
        result = record(*demo, options=BASIC, env=machine.env)
    else:
        result = run(*demo, env=machine.env | LAYER | BASIC_INSIDE)
    assert "Intel GPU counters" not in result.stderr

    frames = table("frames")
    figures = {(row["frame"], row["counter"]): row for row in table("frame_counters")}
    assert len(frames) == 40 and len(figures) == 40 * 34
    # One sample period of the wrong load, at the worst.
    slack_ns = 0.8 * period_ns(TIGER_LAKE)
    for frame in frames:
        busy, threads = figures[frame["index"], "GpuBusy"], figures[frame["index"], "VsThreads"]
        expected_ns = busy_ns(frame["start_ns"], end_of(frame))
        assert (busy["covered_ns"], busy["scope"]) == (frame["duration_ns"], "whole GPU (card0)")
        assert busy["value"] / 100 * frame["duration_ns"] == pytest.approx(expected_ns,
                                                                           abs=slack_ns)
        assert (threads["unit"], threads["value"]) == (
            "threads", pytest.approx(expected_ns / 1000, abs=slack_ns / 1000))

    work = {(row["kind"], row["name"]): row for row in table("gpu")}
    passes = {(row["kind"], row["name"]): row for row in table("pass_counters")
              if row["counter"] == "GpuBusy"}
    assert {key: row["calls"] for key, row in passes.items()} == {
        key: row["calls"] for key, row in work.items()}
    assert all(9.9 < row["value"] < 90.1 for row in passes.values() if row["total_ns"])
    submits = [row for row in table("submits") if row["gpu_start_ns"]]
    measured_ns = sum(row["value"] / 100 * row["covered_ns"] for (kind, _), row in passes.items()
                      if kind == "submit")
    assert measured_ns == pytest.approx(
        sum(busy_ns(row["gpu_start_ns"], row["gpu_end_ns"]) for row in submits),
        abs=slack_ns * (1 + 2 * (end_of(frames[-1]) - frames[0]["start_ns"]) / BURSTS["cycle_ns"]))


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_each_gpu_is_sampled_from_start_to_end_across_a_wrap_of_its_clock(machine, model):
    gpu = machine.add(model, switches=True, **BURSTS)
    client = record_client(machine, least_samples=250)
    assert "warning" not in client.stderr
    assert len(gpu.calls("add_config")) == 1

    rows = samples("GpuBusy")
    assert rows[0]["start_ns"] < client.first_ns + 2 * MS and end_of(rows[-1]) > client.last_ns
    assert gaps(rows) == []
    for row in rows:
        assert row["duration_ns"] == pytest.approx(period_ns(model), rel=0.2)
        assert row["value"] / 100 * row["duration_ns"] == pytest.approx(
            busy_ns(row["start_ns"], end_of(row)), abs=period_ns(model) / 4)
    (frequency,) = [row for row in table("counters") if row["name"] == "AvgGpuCoreFrequency"]
    assert frequency["mean"] == pytest.approx(1e9, rel=0.001)


@pytest.mark.parametrize("period, exponent, ticks", [("100us", 9, 1024), ("100ms", 18, 3 << 19)])
def test_the_period_is_the_hardwares_or_a_sum_of_short_ones(machine, period, exponent, ticks):
    gpu = machine.add()
    record_client(machine, "--gpu-period", period, least_samples=2)
    assert [detail for _, detail in gpu.calls("open")] == [str(exponent)]
    assert samples("GpuTime")[0]["value"] == ticks * 10**9 // TIGER_LAKE.report_hz


def test_losses_are_gaps_and_never_spikes(machine):
    machine.add(lose_report_at=20, lose_buffer_at=40)
    client = record_client(machine, least_samples=60)
    assert client.stderr.count("lost reports: 1, lost buffers: 1") == 1

    rows = samples("VsThreads")
    assert [round((end - begin) / period_ns(TIGER_LAKE)) for begin, end in gaps(rows)] == [6, 51]
    assert max(row["value"] for row in rows) <= 0.75 * period_ns(TIGER_LAKE) / 1000 + 1


def test_a_jump_of_the_gpus_clock_is_a_gap(machine):
    gpu = machine.add(**BURSTS)
    with talking_to(*RECORD, CLIENT, env=machine.env) as client:
        wait_for_samples(10, after_ns=client.mark())
        gpu.set(clock_jump_ticks=10**9)
        wait_for(lambda: gaps(samples("GpuBusy")))
    assert "jumps of the GPU's clock: 1" in client.stderr
    for row in samples("GpuBusy"):
        assert row["value"] / 100 * row["duration_ns"] == pytest.approx(
            busy_ns(row["start_ns"], end_of(row)), abs=MS / 4)


def test_a_pause_is_a_gap(machine):
    machine.add()
    with talking_to(*RECORD, CLIENT, env=machine.env) as client:
        wait_for_samples(10, after_ns=client.mark())
        before_ns = time.monotonic_ns()
        run(ITT_TRACE, "control", "capture.bin", "pause")
        paused_ns = time.monotonic_ns()
        time.sleep(0.06)
        resumed_ns = time.monotonic_ns()
        run(ITT_TRACE, "control", "capture.bin", "resume")
        after_ns = time.monotonic_ns()
        wait_for_samples(10, after_ns=resumed_ns)

    for rows in samples().values():
        ((begin_ns, end_ns),) = gaps(rows)
        assert before_ns <= begin_ns <= paused_ns + 2 * MS
        assert resumed_ns - 2 * MS <= end_ns <= after_ns
        assert max(row["duration_ns"] for row in rows) < 1.2 * period_ns(TIGER_LAKE)


@pytest.mark.parametrize("way", ["record", "inside"])
@pytest.mark.parametrize("line, frames, settings", [
    ("frames", 10, {"ITT_TRACE_PAUSED": "on"}),
    ("frames", 10, {"ITT_TRACE_PAUSED": "on", "ITT_TRACE_GPU_PERIOD": "200ms"}),
    ("detach", 1, {}),
])
def test_frames_just_before_a_pause_have_all_their_counters(machine, inside, way, line, frames,
                                                            settings):
    machine.add()
    command, env = (RECORD, machine.env) if way == "record" else ([], inside)
    with talking_to(*command, CLIENT, env=env | settings) as client:
        client.mark()
        client.ask(line)
    assert "Intel GPU counters" not in client.stderr

    rows = [row for row in table("frame_counters") if row["counter"] == "VsThreads"]
    assert len(rows) == frames
    for row in rows:
        assert row["covered_ns"] == row["duration_ns"]
        assert row["value"] == pytest.approx(0.75 * row["duration_ns"] / 1000, rel=0.01)


def test_a_run_that_is_never_resumed_says_why_it_has_no_counters(machine):
    machine.add()
    assert record_client(machine, "--paused").stderr.count("was paused or over") == 1
    assert samples() == {}


def is_gpu(descriptor):
    with suppress(FileNotFoundError):
        return "renderD" in os.readlink(descriptor)


def test_the_unit_is_let_go_when_the_recording_has_ended_for_good(machine):
    machine.add()
    with talking_to(*RECORD, "--paused", "--duration", "40ms", CLIENT, env=machine.env) as client:
        client.mark()
        run(ITT_TRACE, "control", "capture.bin", "resume")
        opened = Path(f"/proc/{client.process.pid}/fd")
        wait_for(lambda: not any(map(is_gpu, opened.iterdir())))
    assert "warning" not in client.stderr
    rows = samples("GpuBusy")
    assert gaps(rows) == [] and end_of(rows[-1]) - rows[0]["start_ns"] >= 40 * MS


def test_record_samples_in_its_own_process_which_is_not_one_of_the_captures(machine):
    gpu = machine.add()
    client = record_client(machine, env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "loaded"})
    assert [pid for pid, _ in gpu.calls("open")] == [client.process.pid]
    assert not any("libitt_trace_gpu" in path.read_text() for path in Path().glob("loaded.*"))

    row = summary()
    assert (row["processes"], row["threads"], row["complete"]) == (1, 1, True)
    assert run(ITT_TRACE, "report", "capture.bin").stdout.count("(pid ") == 1
    assert "wrote capture.bin" in client.stderr


def test_record_still_says_that_a_program_traced_nothing(machine):
    machine.add()
    stderr = record("true", options=BASIC, env=machine.env).stderr
    assert "nothing was captured: no process used" in stderr
    assert samples("GpuBusy")
    assert (summary()["processes"], summary()["complete"]) == (0, True)


def test_a_loaded_set_is_reused_even_if_another_process_has_just_loaded_it(machine):
    gpu = machine.add(loses_config_race=True)
    for _ in range(2):
        assert "warning" not in record_client(machine, "--gpu-metrics", "renderbasic").stderr
    assert (len(gpu.calls("add_config")), len(gpu.calls("open"))) == (1, 2)


def test_of_two_gpus_the_one_that_the_program_uses_is_sampled(machine):
    idle, used = machine.add(), machine.add(DG2)
    idle.set_fdinfo("drm-engine-render:\t0 ns")
    used.set_fdinfo("drm-engine-render:\t{0.5} ns")
    with talking_to(*RECORD, CLIENT, env=machine.env) as client:
        client.ask(f"open {idle.node}")
        client.ask(f"open {used.node}")
        wait_for_samples(5)
    assert (len(idle.calls("open")), len(used.calls("open"))) == (0, 1)
    assert samples("XveActive")[0]["scope"] == "whole GPU (card1)"

    assert "not seen to use any" in record_client(machine).stderr


def test_counters_of_a_gpu_that_the_program_does_not_use_get_a_warning(machine):
    machine.add()
    other = machine.add(driver="amdgpu")
    other.set_fdinfo("drm-engine-gfx:\t{0.5} ns")
    with talking_to(*RECORD, CLIENT, env=machine.env) as client:
        client.ask(f"open {other.node}")
        wait_for(lambda: any(row["name"] == "gfx load" for row in table("counters")))
    assert "are of card0, but the program ran mostly on card1 (amdgpu)" in client.stderr


def test_list_prints_the_sets_with_no_program_and_no_privilege(machine):
    command = [ITT_TRACE, "record", "--gpu-metrics", "list"]
    assert "no GPU in /dev/dri" in run(*command, env=machine.env, status=2).stderr

    machine.add()
    machine.sysctl("dev.i915.perf_stream_paranoid", 1)
    lines = run(*command, env=machine.env).stdout.splitlines()
    assert lines[0] == "card0 (/dev/dri/renderD128, device id 0x9a49):"
    intels = run("i915-perf-recorder", "-m", "list", env=machine.env).stdout
    assert len(lines) > 20
    assert {line.split()[0] for line in lines[1:]} == {
        line.split(":")[0] for line in intels.splitlines() if not line.startswith("Device name")}
    assert not Path("capture.bin").exists()


def assert_told_once(client, *phrases):
    (line,) = [line for line in client.stderr.splitlines() if "Intel GPU counters" in line]
    for phrase in phrases:
        assert phrase in line
        assert phrase in run(ITT_TRACE, "report", "capture.bin").stderr
    assert len(table("markers")) == 2 and summary()["complete"]


@pytest.mark.parametrize("setting, error, cause, remedy", [
    ("node_errno", errno.ENOENT, "renderD128 cannot be opened: No such", "pass /dev/dri in"),
    ("node_errno", errno.EACCES, "renderD128 cannot be opened: Permission", "`render`"),
    ("config_errno", KERNEL_ENOTSUPP, "no OA support", "Haswell or later"),
    ("config_errno", errno.EADDRINUSE, "has the set RenderBasic already", "mount /sys"),
    ("config_errno", errno.EINVAL, "does not allow the registers", "another set"),
    ("config_errno", errno.ENOMEM, "Cannot allocate memory", "dmesg"),
    ("open_errno", errno.EACCES, "although dev.i915.perf_stream_paranoid is 0", "sandbox"),
    ("open_errno", errno.EBUSY, "another profiler", "Stop it"),
    ("open_errno", errno.EINVAL, "rejected the stream's parameters", "newer kernel"),
    ("open_errno", errno.ENOENT, "rejected the stream's parameters", "newer kernel"),
    ("open_errno", errno.ENODEV, "no OA support", "Haswell or later"),
    ("open_errno", KERNEL_ENOTSUPP, "no OA support", "Haswell or later"),
    ("read_errno", errno.EIO, "disabled the stream", "record again"),
    ("read_errno", errno.ENOSPC, "too large to read", "later release"),
    ("is_silent", True, "gave no reports", "--self-check"),
])
def test_each_errno_gives_its_cause_and_remedy(machine, setting, error, cause, remedy):
    machine.add(**{setting: error})
    assert_told_once(record_client(machine), cause, remedy)
    assert samples() == {}


def test_an_interrupted_read_is_tried_again_and_a_failed_one_keeps_what_came_before(machine):
    gpu = machine.add(read_errno=errno.EINTR, fail_at=5)
    assert "warning" not in record_client(machine, least_samples=80).stderr
    assert gaps(samples("GpuBusy")) == []

    gpu.set(read_errno=errno.EIO)
    assert_told_once(record_client(machine, least_samples=4), "stopped early")


@pytest.mark.parametrize("set_is_loaded", [False, True])
def test_the_paranoid_sysctl_is_named(machine, set_is_loaded):
    machine.add()
    if set_is_loaded:
        record_client(machine)
    machine.sysctl("dev.i915.perf_stream_paranoid", 1)
    assert_told_once(record_client(machine), "sysctl dev.i915.perf_stream_paranoid=0",
                     "CAP_PERFMON")


def sets_with(capability, status):
    masks = dict(re.findall(r"^Cap(Inh|Prm|Eff|Amb):\t(\w+)$", status, re.MULTILINE))
    assert len(masks) == 4
    return {name for name, mask in masks.items() if int(mask, 16) >> capability & 1}


def test_an_ambient_capability_stays_with_record():
    """A user namespace grants it with no privilege."""
    sys_nice, perfmon = 23, 38
    result = run("unshare", "--map-user=1", "--keep-caps", ITT_TRACE, "record", "--", "sh", "-c",
                 "cat /proc/$PPID/status > record; cat /proc/self/status; echo $TMPDIR",
                 env={"INTEL_LIBITTNOTIFY64": TEST_LIBRARIES / "libcapability_probe.so",
                      "TMPDIR": "/kept"})
    assert sets_with(perfmon, Path("record").read_text()) == {"Prm", "Eff"}
    assert sets_with(perfmon, result.stdout) == sets_with(perfmon, result.stderr) == set()
    assert "Amb" in sets_with(sys_nice, result.stdout) and result.stdout.endswith("/kept\n")


def test_the_limit_on_the_rate_is_named(machine):
    machine.add()
    assert_told_once(record_client(machine, "--gpu-period", "5us"), "limit of 100000",
                     "dev.i915.oa_max_sample_rate")


def test_a_unit_that_another_recording_holds_is_named(machine):
    machine.add()
    with talking_to(*RECORD, "-o", "first.bin", CLIENT, env=machine.env) as first:
        first.mark()
        assert_told_once(record_client(machine), "another profiler")


@pytest.mark.parametrize("gpu, phrase", [
    (None, "no GPU in /dev/dri"),
    (dict(driver="xe"), "has the xe driver"),
    (dict(driver="amdgpu"), "has the amdgpu driver"),
    (dict(model=Model("unknown", 0x3e90, 10, 12_000_000, 1, 2, 6)), "device id 0x3e90"),
    (dict(model=Model("huge", 0x9a49, 10, 12_000_000, 8, 8, 16)), "topology"),
    (dict(streamer_hz=0), "Linux 4.17"),
])
def test_a_machine_with_no_counters_says_why(machine, gpu, phrase):
    if gpu:
        machine.add(**gpu)
    assert_told_once(record_client(machine), phrase)


def test_an_unknown_set_and_an_unusable_library_are_named(machine):
    machine.add()
    assert_told_once(record_client(machine, "--gpu-metrics", "Nope"), '"Nope"', "list")
    assert_told_once(record_client(machine, env=broken_library(SONAME)), "Install intel-gpu-tools")
    assert_told_once(record_client(machine, env=library_with_wider_counters(3)), "layout")


# ---- With no `record`. ----

@pytest.fixture
def inside(machine):
    return machine.env | COLLECTOR | BASIC_INSIDE


def test_the_sampler_is_loaded_only_on_request(machine):
    machine.add()
    for request in {}, BASIC_INSIDE:
        loaded = run(CLIENT, input="mark\n",
                     env=machine.env | COLLECTOR | request | {"LD_DEBUG": "files"}).stderr
        for library in "libitt_trace_gpu", "libdrm", SONAME:
            assert (library in loaded) == bool(request)


def test_the_preload_alone_samples_too(machine, display):
    machine.add()
    preloads = f"{machine.env['LD_PRELOAD']}:{BUILD}/lib/libitt_trace_gl.so"
    run("glmark2", "-s", "64x64", "-b", "clear:nframes=5",
        env=machine.env | BASIC_INSIDE | {"LD_PRELOAD": preloads})
    busy = [row["value"] for row in table("frame_counters") if row["counter"] == "GpuBusy"]
    assert busy[1:] and busy[1:] == pytest.approx([75] * len(busy[1:]), abs=0.01)


def test_only_one_process_of_a_run_samples_and_a_forked_child_lets_go(machine, inside):
    gpu = machine.add()
    with talking_to(CLIENT, env=inside) as first:
        first.mark()
        assert first.ask("fork")[0] == 0
        assert run(CLIENT, input="mark\n", env=inside).stderr == ""
        last_ns = first.mark()
    assert first.stderr == ""
    assert [pid for pid, _ in gpu.calls("open")] == [first.process.pid]
    assert (summary()["processes"], summary()["complete"]) == (2, True)
    assert gaps(samples("GpuBusy")) == [] and end_of(samples("GpuBusy")[-1]) > last_ns


def test_a_game_takes_over_from_a_launcher_that_ends(machine, inside):
    gpu = machine.add()
    with ExitStack() as game_runs:
        with talking_to(CLIENT, env=inside) as launcher:
            launcher.mark()
            game = game_runs.enter_context(talking_to(CLIENT, env=inside))
            game.mark()
        wait_for(lambda: len(gpu.calls("open")) == 2)
        wait_for_samples(1, after_ns=game.mark())
        game.ask("detach")
    assert launcher.stderr == game.stderr == ""
    assert [pid for pid, _ in gpu.calls("open")] == [launcher.process.pid, game.process.pid]
    (row,) = [row for row in table("frame_counters") if row["counter"] == "GpuBusy"]
    assert (row["value"], row["covered_ns"]) == (pytest.approx(75, abs=0.01), row["duration_ns"])


def test_descriptors_that_the_program_takes_over_are_left_alone(machine, inside):
    machine.add()
    with talking_to(CLIENT, env=inside) as client:
        wait_for_samples(20, after_ns=client.ask("close")[0])
        client.ask("check")
    assert client.stderr == "" and gaps(samples("GpuBusy")) == []


def test_a_sampler_with_no_table_of_its_own_stops_if_its_descriptors_are_taken(machine, inside):
    machine.add()
    with talking_to(CLIENT, env=inside | {"NO_CLOSE_RANGE": 1}) as client:
        client.mark()
        # No check guards a descriptor that is taken while in use, so let the first round pass.
        wait_for_samples(20)
        client.ask("close")
        wait_for(lambda: "stopped early" in run(ITT_TRACE, "report", "capture.bin").stderr)
        client.ask("check")
    assert "the program closed the sampler's descriptors" in client.stderr


def test_a_program_with_no_stderr_keeps_the_samplers_warning_out_of_the_capture(machine, inside):
    machine.add()
    run("sh", "-c", '"$0" 2>&-', CLIENT, input="mark\n",
        env=inside | {"ITT_TRACE_GPU_METRICS": "Nope"})
    assert '"Nope"' in run(ITT_TRACE, "report", "capture.bin").stderr


def test_the_sampler_does_not_keep_a_program_alive(machine, inside):
    machine.add()
    assert run(CLIENT, input="mark\nend-thread\n", env=inside).stdout.endswith("unflushed\n")
    assert samples("GpuBusy") and summary()["complete"]


def test_a_missing_sampler_is_named(machine, inside):
    Path(RUNTIME.name).write_bytes(RUNTIME.read_bytes())
    with talking_to(CLIENT,
                    env=inside | {"INTEL_LIBITTNOTIFY64": Path(RUNTIME.name).resolve()}) as client:
        client.mark()
        client.mark()
    assert_told_once(client, "libitt_trace_gpu.so", "Use `itt-trace record`")
