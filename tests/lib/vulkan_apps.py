"""Runs Vulkan programs with the layer on top and two checking layers below.

Those are the quirks layer (tests/support/vulkan/quirks) and Khronos validation.
TEST_VALIDATION=0 leaves the second out, for a machine that does not have it.
"""

import os
import re
from collections import Counter, namedtuple

from harness import ITT_TRACE, MANIFESTS, TEST_LIBRARIES, TEST_PROGRAMS, calls, run, table

OFFSCREEN = TEST_PROGRAMS / "vulkan-offscreen"
WINDOWED = TEST_PROGRAMS / "vulkan-windowed"
VALIDATION = os.environ.get("TEST_VALIDATION") != "0"

COMPLAINT_PREFIXES = ("quirks: offence", "driver: offence", "itt-trace")
CALLS = {"ITT_TRACE_DETAIL": "calls"}

RENDER_PASS_STYLES = ["render-pass", "render-pass-2"]
DYNAMIC_STYLES = ["dynamic", "dynamic-khr"]
BOTH_KINDS_OF_PASS = ["render-pass", "dynamic"]
UNNAMED_PASS = "256x128 RGBA8"
VKCUBE_PASS = "500x500 BGRA8+depth"

# This allows for the error of a calibration, and for a stamp that is taken a moment early or late.
CLOCK_SLACK_NS = 1_000_000


class Output:
    """What a program printed. tests/support/vulkan/rig.h gives the form."""

    def __init__(self, result):
        self.output = result.stdout + result.stderr
        self.lines = result.stdout.splitlines()

    def said(self, word):
        return [line.partition(" ")[2] for line in self.lines if line.startswith(word + " ")]

    def numbers(self, word):
        return [[int(number) for number in rest.split()] for rest in self.said(word)]

    @property
    def calls(self):
        return Counter(self.said("call"))

    @property
    def on_lavapipe(self):
        return self.said("device")[0].startswith("llvmpipe")

    @property
    def complaints(self):
        # Newer validation layers obey VK_LAYER_ENABLES, but remark that it is deprecated.
        lines = [line for line in self.output.splitlines() if "VALIDATION-SETTINGS" not in line]
        return [line for line in lines if line.startswith(COMPLAINT_PREFIXES)
                or re.search(r"Validation (Error|Warning|Performance)", line)]


def layer_stack(*quirks, traced=True, validated=True):
    layers = ["VK_LAYER_itt_trace"] * traced + ["VK_LAYER_TEST_quirks"]
    layers += ["VK_LAYER_KHRONOS_validation"] * (validated and VALIDATION)
    return {
        # Loaders before 1.3.247 stack layers in the order in which they find them.
        "VK_ADD_LAYER_PATH": f"{MANIFESTS}:{TEST_LIBRARIES}",
        "VK_INSTANCE_LAYERS": ":".join(layers),
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "VULKAN_QUIRKS": ",".join(["police", *quirks]),
    }


def driver(**settings):
    """The variables that choose the test driver. tests/support/vulkan/driver/driver.h lists the
    settings."""
    manifest = TEST_LIBRARIES / "drivers/test_driver.json"
    text = ",".join(f"{name.replace('_', '-')}={value}" for name, value in settings.items())
    return {"VK_ICD_FILENAMES": manifest, "VK_DRIVER_FILES": manifest, "VULKAN_TEST_DRIVER": text}


def trace(*command, quirks=(), validated=True, env=None, status=0):
    """Fails if a checking layer, or the tracer itself, complains."""
    stack = layer_stack(*quirks, validated=validated)
    played = Output(run(*command, env=stack | (env or {}), status=status))
    assert not played.complaints, "\n".join(played.complaints[:5])
    assert status != 0 or "quirks: 0 offences" in played.output
    return played


def play(scenario, *arguments, **options):
    return trace(OFFSCREEN, scenario, *arguments, **options)


def gpu_calls(kind):
    return calls("gpu", kind=kind)


def gpu_rows(kind):
    return {row["name"]: row for row in table("gpu") if row["kind"] == kind}


def unnamed_pipeline(stage="vertex"):
    """The name of the only one that starts with that stage. It depends on the shader compiler."""
    (name,) = [row["name"] for row in table("pipelines")
               if re.fullmatch(r"pipeline [0-9a-f]{8}", row["name"])
               and row["shaders"].startswith(stage)]
    return name


def frame_counts():
    return [(frame["draws"], frame["dispatches"]) for frame in table("frames")]


def warnings():
    """The report's warnings, but for the one that any driver without calibration brings."""
    return [line for line in all_warnings() if "offers no clock calibration" not in line]


def all_warnings():
    return run(ITT_TRACE, "report", "capture.bin", "--table", "summary").stderr.splitlines()


def timed(submits):
    return [submit["gpu_start_ns"] is not None for submit in submits]


def assert_submits_fit_windows(played, parts=1):
    """Each submit ran on the GPU after the program's call, and before its wait returned."""
    submits = table("submits")
    windows = [window for window in played.numbers("window") for _ in range(parts)]
    assert len(submits) == len(windows) > 0
    for submit, (from_ns, to_ns) in zip(submits, windows):
        assert submit["submit_ns"] <= submit["gpu_start_ns"] <= submit["gpu_end_ns"]
        assert from_ns - CLOCK_SLACK_NS <= submit["submit_ns"]
        assert submit["gpu_end_ns"] <= to_ns + CLOCK_SLACK_NS


Wait = namedtuple("Wait", "call form awaited length_ns")


def recorded_waits():
    """Those of threads and those between queues, as tests/support/vulkan/list_waits.c has them."""
    listed = Output(run(TEST_PROGRAMS / "list-gpu-waits", "capture.bin"))
    waits = [line.split() for line in listed.said("wait")]
    return [Wait(*words[:3], int(words[3])) for words in waits], sorted(listed.numbers("queue"))


def assert_waits_as_told(played):
    waits, between_queues = recorded_waits()
    told = [tuple(line.split()) for line in played.said("waited")]
    assert [wait[:3] for wait in waits] == told != []
    assert between_queues == sorted(played.numbers("queued"))


def assert_heavier(heavy, *light):
    """Compares the shortest of several runs, since losing the CPU only makes a span longer."""
    for row in light:
        assert heavy["min_ns"] > 3 * row["min_ns"], (heavy, row)
