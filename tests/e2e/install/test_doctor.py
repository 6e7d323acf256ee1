"""`itt-trace doctor`, on healthy and on broken set-ups."""

import errno
import getpass
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from gl_apps import gl_driver
from harness import BUILD, ITT_TRACE, LAYER, TEST_LIBRARIES, TIMEOUT_S, run, started, wait_for
from simulated_gpu import HASWELL, SONAME, Machine, broken_library
from vulkan_apps import driver, layer_stack, trace

CHECKS = ["times", "blame", "cost"]
NO_VULKAN = "libvulkan.so.1"
NO_GL = "libEGL.so.1"


def examine(*options, command=ITT_TRACE, **run_options):
    """The findings by topic, each as "ok text", "note text" or "FAIL text". The self-check's block
    is also there as a whole."""
    result = run(command, "doctor", *options, status=None, **run_options)
    before, _, rest = result.stdout.partition("\nThe self-check takes")
    block = rest and rest.split("```\n")[1]
    findings = {"block": block}
    for line in (before + block).splitlines():
        verdict, rest = line.split(maxsplit=1)
        topic, text = rest.split(": ", 1)
        findings[topic] = f"{findings.get(topic, '')}{verdict} {text}\n"
    assert result.returncode == ("\nFAIL" in "\n" + result.stdout), result.stdout + result.stderr
    return findings


def failures(findings):
    return {topic for topic, text in findings.items() if "FAIL" in text and topic != "block"}


def without(*libraries):
    return [broken_library(name) for name in libraries][-1]


@pytest.fixture
def machine(own_folder):
    return Machine()


@pytest.fixture
def prefix(own_folder):
    for folder in "bin", "lib", "libexec", "share":
        shutil.copytree(BUILD / folder, Path("prefix", folder), symlinks=True)
    return Path("prefix").resolve()


@pytest.mark.parametrize("env", [{}, LAYER | {"ITT_TRACE_PAUSED": 1}], ids=["plain", "layer on"])
def test_this_machine_passes_and_nothing_is_left_behind(env):
    findings = examine(env=env)
    assert failures(findings) == set()
    for topic in "Installation", "Vulkan driver", "Vulkan layer", "GL preload", "GL driver":
        assert findings[topic].startswith("ok")
    assert {"Vulkan timestamps", "GL timestamps", "Clock", "Perf events"} < set(findings)
    assert list(Path().iterdir()) == []

    names = [line.split("= ")[1] for line in run("vulkaninfo", "--summary").stdout.splitlines()
             if "deviceName" in line]
    assert names and all(name in findings["Vulkan driver"] for name in names)


@pytest.mark.parametrize("path, topic, phrase", [
    ("share/vulkan/explicit_layer.d/VkLayer_itt_trace.json", "Vulkan layer", "does not find it"),
    ("lib/libitt_trace.so", "Vulkan layer", "does not start"),
    ("lib/libitt_trace_gl.so", "GL preload", "does not start cleanly"),
])
def test_a_missing_or_damaged_part_fails(prefix, path, topic, phrase):
    (prefix / "share/vulkan/explicit_layer.d/VkLayer_itt_trace_32.json").unlink(missing_ok=True)
    (prefix / path).write_text("damaged")
    findings = examine(command=prefix / "bin/itt-trace")
    assert topic in failures(findings) and phrase in findings[topic]

    (prefix / path).unlink()
    findings = examine(command=prefix / "bin/itt-trace")
    assert findings["Installation"].startswith(f"FAIL {prefix / path}: No such file")


def test_no_vulkan_driver_fails_and_no_loader_is_a_note():
    findings = examine(env={"VK_ICD_FILENAMES": "/nonexistent.json"})
    assert failures(findings) == {"Vulkan driver"}
    assert "mesa-vulkan-drivers" in findings["Vulkan driver"]

    findings = examine("--self-check", env=without(NO_VULKAN, NO_GL))
    assert failures(findings) == set()
    assert findings["block"].count("the load finds no device") == 2
    assert "install libvulkan1" in findings["Vulkan"] and "install libegl1" in findings["GL driver"]


def test_a_driver_that_crashes_fails_and_the_other_checks_go_on():
    Path("crash.json").write_text('{"file_format_version": "1.0.0", "ICD": {"library_path": '
                                  f'"{TEST_LIBRARIES}/libcrashing_driver.so", '
                                  '"api_version": "1.3.0"}}')
    findings = examine("--self-check", env=gl_driver(draw_us=100) | {
        "VK_ICD_FILENAMES": Path("crash.json").resolve()})
    assert "FAIL the check crashed" in findings["Vulkan"]
    assert "FAIL the load cannot list the devices: it crashed" in findings["Vulkan"]
    assert findings["GL 0 blame"].startswith("ok")
    assert findings["GL preload"].startswith("ok")


def test_a_bad_variable_fails_and_a_folder_that_takes_no_file_is_a_note():
    findings = examine(env={"ITT_TRACE_MAX_SIZE": "lots"}, cwd="/proc")
    assert failures(findings) == {"Variables"}
    assert 'ITT_TRACE_MAX_SIZE is "lots"' in findings["Variables"]
    assert findings["Captures"].startswith("note") and findings["Vulkan layer"].startswith("ok")
    assert "unexpected argument" in run(ITT_TRACE, "doctor", "me", status=2).stderr


def test_a_healthy_intel_machine_passes_the_self_check(machine):
    machine.add().set_fdinfo("drm-engine-render:\t0 ns")
    machine.set_clocksource("tsc")
    machine.sysctl("kernel.perf_event_paranoid", 2)
    findings = examine("--self-check", env=machine.env | without(NO_VULKAN, NO_GL))
    for topic in "Clock", "Perf events", "GPU usage", "Intel counters", "Intel ratios":
        assert findings[topic].startswith("ok")
    assert "cycle counter" in findings["Clock"] and "frequency" in findings["GPU usage"]


def test_a_locked_down_machine_gets_each_remedy(machine):
    machine.add()
    machine.add(node_errno=errno.EACCES)
    machine.set_clocksource("hpet")
    machine.sysctl("kernel.perf_event_paranoid", 3)
    machine.sysctl("dev.i915.perf_stream_paranoid", 1)
    findings = examine(env=machine.env)

    assert failures(findings) == set()
    assert findings["Clock"].startswith("note the kernel uses hpet")
    assert "sysctl kernel.perf_event_paranoid=2" in findings["Perf events"]
    assert "sysctl dev.i915.perf_stream_paranoid=0" in findings["Intel counters"]
    assert "does not report" in findings["GPU usage"] and "`render`" in findings["GPU usage"]
    assert "Install intel-gpu-tools" in examine(
        env=machine.env | broken_library(SONAME))["Intel counters"]


@pytest.mark.parametrize("gpu, topic, phrase", [
    (dict(test_error=1), "Intel ratios", "FAIL card0: B3 counted"),
    (dict(is_silent=1), "Intel ratios", "FAIL card0: the stream opens, but gives no reports"),
    (dict(model=HASWELL), "Intel ratios", "inconclusive card0: the set TestOa cannot be sampled"),
    (dict(driver="xe"), "Intel counters", "has the xe driver"),
])
def test_the_self_check_fails_if_the_counters_are_wrong(machine, gpu, topic, phrase):
    machine.add(**gpu)
    findings = examine("--self-check", env=machine.env | without(NO_VULKAN, NO_GL))
    assert phrase in findings[topic]
    assert failures(findings) == ({topic} if "FAIL" in phrase else set())


def test_the_self_check_passes_on_this_machines_drivers_and_tells_nothing_private():
    findings = examine("--self-check")
    assert failures(findings) == set()
    for device in "Vulkan 0", "GL 0":
        assert findings[device].startswith("ok")
        for check in CHECKS:
            assert re.match(r"(ok|inconclusive) .*\d ms", findings[f"{device} {check}"])
    assert os.uname().release in findings["System"]
    assert not re.search(r"\B/\w", findings["block"])
    assert {getpass.getuser(), os.uname().nodename}.isdisjoint(findings["block"].split())
    assert list(Path().iterdir()) == []


def test_the_vulkan_load_is_valid():
    trace(BUILD / "libexec/itt-trace/vulkan-load", 0, 1)


def test_the_self_check_sizes_its_load_for_each_device_of_a_fast_and_a_slow_gpu():
    findings = examine("--self-check", env=driver(draw_us=5) | gl_driver(draw_us=1500))
    assert failures(findings) == set()
    for device in "Vulkan 0", "Vulkan 1", "GL 0":
        assert findings[f"{device} times"].startswith("ok")
        before, heavy, after = (
            float(number) * {"µs": 1e-3, "ms": 1}[unit]
            for number, unit in re.findall(r"([\d.]+) (.s)", findings[f"{device} blame"]))
        assert findings[f"{device} blame"].startswith("ok it blames heavy")
        assert heavy == pytest.approx(4 * (before + after), rel=0.02) and 2 < heavy < 20


def test_a_driver_that_draws_nothing_proves_nothing():
    findings = examine("--self-check", env=driver() | gl_driver())
    assert failures(findings) == set()
    assert findings["block"].count("no load keeps it busy") == 3


@pytest.mark.parametrize("drift_ppm, phrase", [(1_000_000, "too long"), (-900_000, "too short")])
def test_a_wrong_timestamp_period_fails(drift_ppm, phrase):
    """Calibration would put it right, between any two readings."""
    env = driver(draw_us=1500, drift_ppm=drift_ppm) | without(NO_GL)
    env |= layer_stack("no-calibration", traced=False, validated=False)
    findings = examine("--self-check", env=env)
    assert failures(findings) == {"Vulkan 0 times", "Vulkan 1 times"}
    assert phrase in findings["Vulkan 0 times"]


@pytest.mark.parametrize("fault, check, phrase", [
    (dict(lazy_stamps=1), "blame", "it blames before"),
    (dict(stamp_us=4000), "cost", "too costly")])
def test_a_gl_driver_whose_stamps_are_bad_fails(fault, check, phrase):
    env = gl_driver(draw_us=1500, **fault) | {"VK_ICD_FILENAMES": "/nonexistent.json"}
    findings = examine("--self-check", env=env)
    assert failures(findings) == {"Vulkan driver", f"GL 0 {check}"}
    assert phrase in findings[f"GL 0 {check}"]


@pytest.mark.parametrize("quirk, topic, start", [
    ("device-loss", "Vulkan 0", "FAIL the load failed by itself: vkQueueSubmit lost the device."),
    ("no-timestamps", "Vulkan 0 times", "note it has no timestamps")])
def test_a_device_that_gives_no_times(quirk, topic, start):
    env = driver(draw_us=100) | layer_stack(quirk, traced=False, validated=False) | without(NO_GL)
    findings = examine("--self-check", env=env)
    assert start in findings[topic]


def test_a_preload_that_records_nothing_fails_the_self_check(prefix):
    (prefix / "lib/libitt_trace_gl.so").write_text("damaged")
    findings = examine("--self-check", command=prefix / "bin/itt-trace",
                       env=driver() | gl_driver(draw_us=1500))
    assert findings["GL 0 times"].startswith("FAIL 0 of 16 frames have a GPU time")


@pytest.mark.heavy
def test_a_driver_that_hangs_fails_and_the_other_checks_go_on():
    findings = examine("--self-check", env=driver(draw_us=1500) | gl_driver(draw_us=10 ** 9))
    assert failures(findings) == {"GL 0"} and "it hung" in findings["GL 0"]


def test_an_interrupted_self_check_leaves_nothing_behind():
    env = driver() | gl_driver(draw_us=10 ** 9)
    with started(ITT_TRACE, "doctor", "--self-check", env=env) as doctor:
        wait_for(lambda: "Vulkan 1" in doctor.stdout.readline())
        os.killpg(doctor.pid, signal.SIGINT)
        assert doctor.wait(TIMEOUT_S) == -signal.SIGINT
    assert list(Path().iterdir()) == []
