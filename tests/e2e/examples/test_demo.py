"""The demo, and the whole product on it: the demo's flags plant what a capture must show.

The tests named "offscreen" need no display and hold for any conformant driver, so `-k offscreen`
checks a real GPU. Where Khronos validation is not installed, set TEST_VALIDATION=0.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageStat

import harness
from harness import DEMO, calls, record, run, summary, table, wait_for

SMALL = ("--size", "160x90")
WORKERS = 3
HITCH_TASK = "Load level on main thread"
HITCH_NS = 300_000_000

MAIN_TASKS = ("Update", "Move camera", "Wait for flock", "Render", "Record simulation",
              "Record drawing")
WORKER_TASKS = ("Update fireflies", "Steer", "Fly")
PASSES = ("Shadow pass", "Lighting pass", "Mist pass", "Bloom pass X", "Bloom pass Y",
          "Tone map pass")
LABELS = ("Waves", "Scene", "Post-processing", "Mist", "Bloom", "Tone map")
COMMAND_BUFFERS = ("Simulation commands", "Drawing commands")

OUR_LAYER = ["VK_LAYER_itt_trace"]
VALIDATION = [] if os.environ.get("TEST_VALIDATION") == "0" else ["VK_LAYER_KHRONOS_validation"]


def with_layer(*command):
    return run(*command, env=harness.LAYER)


either_way = pytest.mark.parametrize("trace", [with_layer, record])


def layer_settings(layers):
    """The loader ignores a layer that it cannot find, so it is asked to say what it loads."""
    return {
        **harness.LAYER,
        "VK_INSTANCE_LAYERS": ":".join(layers),
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
                            "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
        "VK_LOADER_DEBUG": "layer",
    }


def assert_silent(layers, stdout, stderr):
    """`layers` are in order from the program to the driver; the loader inserts them upwards."""
    inserted = re.findall(r'Insert instance layer "?(\w+)', stderr)
    assert [name for name in reversed(inserted) if name in OUR_LAYER + VALIDATION] == layers
    assert re.fullmatch(r"\d+ frames in .*\n", stdout)  # Validation would write here.
    assert "itt-trace:" not in stderr


def assert_counts(frames, source, labels=LABELS, command_buffers=COMMAND_BUFFERS, submissions=1):
    rows = table("frames")
    assert [row["index"] for row in rows] == list(range(frames))
    assert {row["source"] for row in rows} == {source}
    assert len({row["series"] for row in rows}) == 1

    assert calls("tasks", domain="demo") == dict.fromkeys(MAIN_TASKS, frames)
    assert calls("tasks", domain="demo.flock") == dict.fromkeys(WORKER_TASKS, WORKERS * frames)
    assert len(table("tasks")) == len(MAIN_TASKS + WORKER_TASKS)
    assert [row["name"] for row in table("markers")] == ["Ready", "Splash"]

    assert calls("gpu", kind="pass") == dict.fromkeys(PASSES, frames)
    assert calls("gpu", kind="label") == dict.fromkeys(labels, frames)
    assert calls("gpu", kind="command_buffer") == dict.fromkeys(command_buffers, frames)

    submits = table("submits")
    assert [row["frame"] for row in submits] == sorted([*range(frames)] * submissions)
    assert all("Main queue" in row["queue"] for row in submits)
    assert all(row["submit_ns"] <= row["gpu_start_ns"] < row["gpu_end_ns"] for row in submits)

    whole = summary()
    assert (whole["processes"], whole["lost_events"], whole["complete"]) == (1, 0, True)


def by_name(name, column):
    return {row["name"]: row[column] for row in table(name)}


@either_way
def test_offscreen_counts_are_exact(trace):
    trace(DEMO, "--offscreen", "--frames", 12, *SMALL)
    assert_counts(12, "itt")


@either_way
def test_windowed_counts_are_exact(display, trace):
    trace(DEMO, "--frames", 12, *SMALL)
    assert_counts(12, "vulkan", LABELS + ("Copy to window",),
                  COMMAND_BUFFERS + ("Window commands",),
                  submissions=2)  # The call's second batch waits for the window's image.
    assert calls("api")["vkQueuePresentKHR"] == 12


def test_offscreen_cpu_load_is_charged_to_its_task():
    load_ns = 100_000_000
    record(DEMO, "--offscreen", "--frames", 9, "--cpu-load", 100, *SMALL)
    tasks = {row["name"]: row for row in table("tasks")}
    busy = tasks.pop("Busy work")
    assert busy["calls"] == 9
    assert busy["min_ns"] >= 0.99 * load_ns
    assert tasks["Update"]["min_ns"] >= busy["min_ns"]
    assert tasks.pop("Update")["self_ns"] < busy["self_ns"] / 2
    for name in ("Move camera", "Wait for flock", "Record simulation", *WORKER_TASKS):
        assert tasks[name]["p50_ns"] < load_ns / 2, name
    assert all(row["duration_ns"] >= 0.99 * load_ns for row in table("frames"))


def test_offscreen_gpu_load_is_charged_to_its_pass():
    command = (DEMO, "--offscreen", "--frames", 5, "--size", "320x180")
    record(*command)
    plain = by_name("gpu", "min_ns")
    for load in 400, 5000:  # A driver that draws on the CPU would take minutes over the second.
        record(*command, "--gpu-load", load)
        loaded = by_name("gpu", "min_ns")
        if loaded["Drawing commands"] > max(5 * plain["Drawing commands"], 10_000_000):
            break

    heavy_ns = loaded["Mist pass"]
    assert heavy_ns > 5 * plain["Mist pass"]
    holders = ("Mist", "Post-processing", "Drawing commands")
    for name in PASSES + LABELS + COMMAND_BUFFERS:
        if name in holders:
            assert loaded[name] >= heavy_ns, name
        elif name != "Mist pass":
            assert loaded[name] < heavy_ns / 3, name
    assert min(row["gpu_busy_ns"] for row in table("frames")) >= heavy_ns


def test_offscreen_hitch_is_in_its_frame_and_task():
    record(DEMO, "--offscreen", "--frames", 21, "--hitch", 13, *SMALL)
    assert calls("tasks")[HITCH_TASK] == 1
    stall_ns = by_name("tasks", "total_ns")[HITCH_TASK]
    assert stall_ns >= 0.99 * HITCH_NS
    durations = [row["duration_ns"] for row in table("frames")]
    assert durations[13] >= stall_ns
    assert min(durations[11:13]) < stall_ns and min(durations[14:16]) < stall_ns
    assert by_name("tasks", "self_ns")["Update"] < stall_ns


def test_offscreen_stall_with_no_task_is_named_by_its_function():
    record(DEMO, "--offscreen", "--frames", 21, "--collect", 13, *SMALL)
    (hitch,) = [row for row in table("hitches") if row["index"] == 13]
    assert (hitch["cause"], hitch["cause_kind"], hitch["track"]) == (
        "collect_garbage", "function", "Main")
    assert hitch["cause_ns"] > HITCH_NS / 4


def test_offscreen_picture_is_the_same_when_traced():
    command = (DEMO, "--offscreen", "--frames", 10, *SMALL, "--screenshot")
    run(*command, "plain.png")
    assert not Path("capture.bin").exists()
    record(*command, "traced.png")
    assert calls("gpu", kind="pass") == dict.fromkeys(PASSES, 10)
    assert Path("traced.png").read_bytes() == Path("plain.png").read_bytes()

    picture = Image.open("plain.png")
    assert picture.size == (160, 90)
    assert min(ImageStat.Stat(picture).stddev) > 10


@pytest.mark.parametrize("kind", ["pipeline", "pass", "lock"])
def test_offscreen_hitch_is_valid_and_leaves_the_picture_the_same(kind):
    command = (DEMO, "--offscreen", "--frames", 3, "--size", "48x32", "--screenshot")
    run(*command, "plain.png")
    result = run(*command, "hitched.png", "--hitch", 2, "--hitch-kind", kind, "--take-turns",
                 env=layer_settings(VALIDATION))
    assert_silent(VALIDATION, result.stdout, result.stderr)
    assert Path("hitched.png").read_bytes() == Path("plain.png").read_bytes()


def test_window_does_not_change_the_picture(display):
    run(DEMO, "--frames", 3, *SMALL, "--screenshot", "window.png")
    run(DEMO, "--frames", 3, *SMALL, "--screenshot", "offscreen.png", "--offscreen")
    assert Path("window.png").read_bytes() == Path("offscreen.png").read_bytes()


@pytest.mark.parametrize("size", ["161x91", "1x1"])
@pytest.mark.parametrize("layers", [VALIDATION, OUR_LAYER + VALIDATION], ids=["alone", "traced"])
def test_offscreen_validation_is_silent(layers, size):
    result = run(DEMO, "--offscreen", "--frames", 4, "--size", size, "--screenshot", "last.png",
                 env=layer_settings(layers))
    assert_silent(layers, result.stdout, result.stderr)


def test_window_follows_a_resize_and_closes_on_escape(display):
    def find_window():
        return run("xdotool", "search", "--onlyvisible", "--name", "^itt-trace demo$",
                   status=None).stdout.strip()

    def markers():
        return run(harness.ITT_TRACE, "report", "capture.bin", "--table", "markers",
                   status=None).stdout

    with open("out", "w") as out, open("err", "w") as err:
        demo = subprocess.Popen(
            [DEMO, *SMALL, "--screenshot", "last.png"], stdout=out, stderr=err,
            env=harness.environment(layer_settings(OUR_LAYER + VALIDATION)))
    try:
        window = wait_for(find_window)
        wait_for(lambda: "Splash" in markers())
        run("xdotool", "windowsize", window, 230, 120)
        wait_for(lambda: "Resized" in markers())
        run("xdotool", "windowfocus", "--sync", window, "key", "Escape")
        assert demo.wait(harness.TIMEOUT_S) == 0
    finally:
        demo.kill()
        demo.wait()

    stdout = Path("out").read_text()
    assert_silent(OUR_LAYER + VALIDATION, stdout, Path("err").read_text())
    assert Image.open("last.png").size == (230, 120)
    frames = int(stdout.split()[0])
    assert len(table("frames")) == frames
    assert calls("gpu", kind="pass") == dict.fromkeys(PASSES, frames)


def test_offscreen_values_are_read_as_people_type_them():
    result = run(DEMO, "--offscreen", "--frames= 2 ", "--size", " 48 X 32", "--cpu-load", "0.5 MS",
                 "--screenshot", "a b.png")
    assert result.stdout.startswith("2 frames in ")
    assert Image.open("a b.png").size == (48, 32)


@pytest.mark.parametrize("arguments, message", [
    (["--frames", "0"], "--frames takes a whole number from 1"),
    (["--frames", "ten"], '"ten"'),
    (["--frames"], "--frames"),
    (["--size", "640"], "--size takes WIDTHxHEIGHT"),
    (["--size", "0x10"], "--size takes WIDTHxHEIGHT"),
    (["--size", "\x1b[2J"], r'"\033[2J"'),
    (["--cpu-load", "-1"], "--cpu-load takes milliseconds"),
    (["--cpu-load", "nan"], "--cpu-load takes milliseconds"),
    (["--cpu-load", "2s"], "--cpu-load takes milliseconds"),
    (["--gpu-load", "0"], "--gpu-load takes a whole number from 1"),
    (["--frames", "5", "--hitch", "5"], "--hitch takes a whole number from 0 to 4"),
    (["--frames", "5", "--collect", "5"], "--collect takes a whole number from 0 to 4"),
    (["--sleep", "soon"], "--sleep takes milliseconds"),
    (["--hitch", "1", "--hitch-kind", "disk"], "--hitch-kind takes task, pipeline, pass or lock"),
    (["--hitch-kind", "lock"], "--hitch-kind needs --hitch"),
    (["--fast"], "--fast"),
    (["extra"], '"extra"'),
    (["--frames", "1", *SMALL, "--screenshot", "missing/a.png"], "No such file or directory"),
])
def test_offscreen_bad_usage_is_explained(arguments, message):
    assert message in run(DEMO, "--offscreen", *arguments, status=2).stderr


def test_offscreen_help_names_what_the_flags_plant():
    text = run(DEMO, "--help").stdout
    assert all(f'"{name}"' in text for name in ("Busy work", "Mist pass", HITCH_TASK))


def test_offscreen_is_suggested_without_a_display():
    assert "--offscreen" in run(DEMO, status=1).stderr


def test_offscreen_without_a_driver_says_what_to_install():
    nothing = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), Path("none.json").resolve())
    assert "mesa-vulkan-drivers" in run(DEMO, "--offscreen", env=nothing, status=1).stderr


@pytest.mark.heavy
def test_the_readmes_first_command_builds_traces_and_draws():
    result = subprocess.run([harness.SOURCE / "scripts/demo"], capture_output=True, text=True,
                            env=os.environ | {"ITT_TRACE_BUILD": str(Path("fresh").resolve())},
                            timeout=10 * harness.TIMEOUT_S)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(table("frames", capture="fresh/demo.bin")) == 240
    assert re.search(f"frame 12[01]: .*{HITCH_TASK}", result.stdout)
    assert re.search("frame 6[01]: .*collect_garbage", result.stdout)
    assert Image.open("fresh/demo.png").width == 1400
