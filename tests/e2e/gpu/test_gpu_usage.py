"""Engine load, memory and frequency, which `record` takes from fdinfo and sysfs unasked."""

import shlex
import time

import pytest

from gl_apps import gl_driver
from harness import ITT_TRACE, TEST_PROGRAMS, record, run, summary, table, wait_for
from simulated_gpu import CLIENT, Machine, talking_to, write

MIB = 1 << 20

# A driver's fdinfo, its file of the frequency, and the counters that they must give.
DRIVERS = {
    "i915": (["drm-engine-render:\t{0.25} ns", "drm-engine-copy:\t5000 ns",
              "drm-engine-video:\t{1} ns", "drm-engine-capacity-video:\t2",
              "drm-total-system0:\t9 MiB", "drm-resident-system0:\t8 MiB"],
             ("gt/gt0/rps_act_freq_mhz", 1100),
             {"render load": 25, "video load": 50, "system0 memory": 8 * MIB, "frequency": 11e8}),
    "xe": (["drm-cycles-rcs:\t{0.006}", "drm-total-cycles-rcs:\t{0.02}", "drm-cycles-bcs:\t0",
            "drm-total-cycles-bcs:\t{0.02}", "drm-total-vram0:\t3072 KiB", "drm-total-gtt:\t0"],
           ("device/tile0/gt0/freq0/act_freq", 2400),
           {"rcs load": 30, "vram0 memory": 3 * MIB, "frequency": 24e8}),
    "amdgpu": (["drm-memory-vram: \t2048 KiB", "drm-engine-gfx:\t{0.6} ns"],
               ("device/hwmon/hwmon3/freq1_input", 1_800_000_000),
               {"gfx load": 60, "vram memory": 2 * MIB, "frequency": 18e8}),
    "panfrost": (["drm-engine-fragment:\t{0.4} ns", "drm-cycles-fragment:\t{0.1}",
                  "drm-maxfreq-fragment:\t799999987 Hz", "drm-resident-memory:\t4096"],
                 ("device/devfreq/ff9a0000.gpu/cur_freq", 800_000_000),
                 {"fragment load": 40, "memory memory": 4096, "frequency": 8e8}),
}


def counters():
    return {row["name"]: row for row in table("counters")}


def watch(machine, gpu, name, *launcher):
    with talking_to(ITT_TRACE, "record", *launcher, CLIENT, env=machine.env) as client:
        client.mark()
        client.ask(f"open {gpu.node}")
        wait_for(lambda: counters().get(name, {}).get("samples", 0) >= 8)
    return client


@pytest.mark.parametrize("driver", DRIVERS)
def test_load_memory_and_frequency_need_no_option_and_no_privilege(driver):
    fdinfo, (frequency_file, frequency), expected = DRIVERS[driver]
    machine = Machine()
    machine.sysctl("dev.i915.perf_stream_paranoid", 1)
    gpu = machine.add(driver=driver)
    gpu.set_fdinfo(*fdinfo)
    write(gpu.card / frequency_file, frequency)

    client = watch(machine, gpu, "frequency", "sh", "-c", '"$0"; true')
    assert "warning" not in client.stderr
    # A descriptor that was counted twice, or a capacity that was not, would double a figure.
    assert {name: row["mean"] for name, row in counters().items()} == pytest.approx(expected,
                                                                                    rel=0.25)
    (marker,) = table("markers")
    assert {row["domain"] for row in counters().values()} == {
        f"gpu-client (pid {marker['pid']}) on card0", "whole GPU (card0)"}
    assert (summary()["processes"], summary()["threads"], summary()["complete"]) == (1, 1, True)


@pytest.mark.parametrize("driver, file, highest", [
    ("i915", "gt/gt0/rps_max_freq_mhz", 2200),
    ("amdgpu", "device/pp_dpm_sclk", "0: 500Mhz\n1: 3600Mhz *")])
def test_a_paced_games_verdict_has_the_gpus_clock_rate(driver, file, highest):
    fdinfo, (frequency_file, frequency), _ = DRIVERS[driver]
    machine = Machine()
    gpu = machine.add(driver=driver)
    gpu.set_fdinfo(*fdinfo)
    write(gpu.card / frequency_file, frequency)
    write(gpu.card / file, highest)

    settings = gl_driver(draw_us=100) | {"SCENE_API": "gl", "SCENE_FRAMES": 30}
    game = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items()),
                       str(TEST_PROGRAMS / "game-c"), "fixed-sleep"])
    watch(machine, gpu, "frequency", "sh", "-c", f'{game} >/dev/null & "$0"; wait')
    assert table("verdicts")[0]["gpu_clock_pct"] == 50


def test_an_idle_xe_gpu_is_left_to_sleep_and_followed_again_once_it_works():
    machine = Machine()
    gpu = machine.add(driver="xe")
    status = gpu.device / "power/runtime_status"
    write(status, "suspended")
    write(gpu.device / "power/autosuspend_delay_ms", 3_600_000)
    gpu.set_fdinfo("drm-cycles-rcs:\t0", "drm-total-cycles-rcs:\t{0.02}", "drm-total-vram0:\t4096")

    def is_left_alone():
        readings = len(gpu.calls("fdinfo"))
        time.sleep(0.5)
        return len(gpu.calls("fdinfo")) == readings

    with talking_to(ITT_TRACE, "record", CLIENT, env=machine.env) as client:
        client.ask(f"open {gpu.node}")
        assert is_left_alone() and not gpu.calls("fdinfo")
        write(status, "active")
        wait_for(lambda: gpu.calls("fdinfo"))
        wait_for(is_left_alone)

        gpu.set_fdinfo(*DRIVERS["xe"][0])
        write(gpu.device / "power/autosuspend_delay_ms", 0)
        wait_for(lambda: counters().get("rcs load", {}).get("samples", 0) >= 5)
    # The first reading spans the gap, and here has a jump of the count too.
    assert counters()["rcs load"]["max"] == pytest.approx(30, rel=0.01)


def test_an_odd_line_is_named_once_and_the_rest_is_recorded():
    machine = Machine()
    gpu = machine.add(driver="amdgpu")
    gpu.set_fdinfo("drm-engine-gfx:\t-5 fortnights", "drm-memory-vram:\t1 MiB")
    stderr = watch(machine, gpu, "vram memory").stderr

    complaint = "amdgpu driver's fdinfo is odd"
    assert stderr.count(complaint) == 1 and "-5 fortnights" in stderr
    assert complaint in run(ITT_TRACE, "report", "capture.bin").stderr
    assert set(counters()) == {"vram memory"}


def test_a_kernel_with_no_usage_in_fdinfo_still_gives_the_frequency():
    machine = Machine()
    gpu = machine.add()
    write(gpu.folder / "fdinfo", "pos:\t0")
    watch(machine, gpu, "frequency")
    assert {name: row["max"] for name, row in counters().items()} == {"frequency": 10**9}


def test_a_program_that_uses_no_gpu_gets_no_counter():
    machine = Machine()
    machine.add().set_fdinfo("drm-engine-render:\t{0.25} ns")
    stderr = record("sleep", 0.15, env=machine.env).stderr
    assert "was captured: no process used" in stderr and "sampler" not in stderr
    assert (summary()["processes"], summary()["events"]) == (0, 0)
