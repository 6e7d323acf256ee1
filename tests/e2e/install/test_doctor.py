"""`itt-trace doctor`, on healthy and on broken set-ups."""

import errno
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ITT_TRACE, LAYER, TEST_LIBRARIES, run
from simulated_gpu import HASWELL, SONAME, Machine, broken_library


def examine(*options, command=ITT_TRACE, **run_options):
    """The findings by topic, each as "ok text", "note text" or "FAIL text"."""
    result = run(command, "doctor", *options, status=None, **run_options)
    findings = {}
    for line in result.stdout.splitlines():
        verdict, rest = line.split(maxsplit=1)
        topic, text = rest.split(": ", 1)
        findings[topic] = f"{findings.get(topic, '')}{verdict} {text}\n"
    assert result.returncode == ("\nFAIL" in "\n" + result.stdout), result.stdout + result.stderr
    return findings


def failures(findings):
    return {topic for topic, text in findings.items() if "FAIL" in text}


@pytest.fixture
def machine(own_folder):
    return Machine()


@pytest.fixture
def prefix(own_folder):
    for folder in "bin", "lib", "share":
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

    broken_library("libEGL.so.1")
    findings = examine(env=broken_library("libvulkan.so.1"))
    assert failures(findings) == set()
    assert "install libvulkan1" in findings["Vulkan"] and "install libegl1" in findings["GL driver"]


def test_a_driver_that_crashes_fails_and_the_other_checks_go_on():
    Path("crash.json").write_text('{"file_format_version": "1.0.0", "ICD": {"library_path": '
                                  f'"{TEST_LIBRARIES}/libcrashing_driver.so", '
                                  '"api_version": "1.3.0"}}')
    findings = examine(env={"VK_ICD_FILENAMES": Path("crash.json").resolve()})
    assert "FAIL the check crashed" in findings["Vulkan"]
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
    findings = examine("--self-check", env=machine.env)
    for topic in "Clock", "Perf events", "GPU usage", "Intel counters", "Self-check":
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
    (dict(test_error=1), "Self-check", "B3 counted"),
    (dict(is_silent=1), "Self-check", "gives no reports"),
    (dict(model=HASWELL), "Self-check", 'no metric set "TestOa"'),
    (dict(driver="xe"), "Intel counters", "has the xe driver"),
])
def test_the_self_check_fails_unless_the_counters_are_right(machine, gpu, topic, phrase):
    machine.add(**gpu)
    findings = examine("--self-check", env=machine.env)
    assert failures(findings) == {topic} and phrase in findings[topic]
