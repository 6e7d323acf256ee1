"""The flight recorder: --ring and --on-hitch."""

import os
import signal
import struct
from pathlib import Path

import pytest

from harness import (COLLECTOR, ITT_TRACE, SCENARIOS, TEST_LIBRARIES, TEST_PROGRAMS, calls, record,
                     run, started, summary, table, wait_for)

RING = TEST_PROGRAMS / "recorder-ring"
STEPS = 50


def laps():
    """Chunks written, in ringfuls. capture/format.h gives the offsets."""
    if not Path("capture.bin").exists():
        return 0
    with open("capture.bin", "rb") as file:
        header = file.read(88).ljust(88, b"\0")
    size, slot_size, chunks = (struct.unpack_from(*field)[0] for field in (
        ("<Q", header, 32), ("<I", header, 52), ("<Q", header, 80)))
    return chunks * slot_size / size if size else 0


def play_and_kill(*hitches, lap_count=100, **settings):
    env = {**COLLECTOR, **{f"ITT_TRACE_{name}": value for name, value in settings.items()}}
    with started(RING, "game", *hitches, env=env) as game:
        wait_for(lambda: laps() >= lap_count or game.poll() is not None)
        game.send_signal(signal.SIGKILL)
        assert game.communicate()[1] == ""


def tasks(*options):
    return {row["name"]: row for row in table("tasks", *options)}


def assert_frames_are_whole(indexes):
    """Within a frame every count is known, and so is each parent's share of its children."""
    for index in indexes:
        found = tasks("--frames", index)
        assert [found[name]["calls"] for name in ("frame", "step", "leaf")] == [1, STEPS, 2 * STEPS]
        assert found["step"]["self_ns"] == found["step"]["total_ns"] - found["leaf"]["total_ns"]


def test_a_ring_that_has_not_wrapped_holds_everything():
    result = record(SCENARIOS, "tree", options=["--ring", "8M"])
    assert calls("tasks") == {
        "parent": 51_005, "forking": 1, "forked": 70_000, "before exec": 11, "task": 30_000}
    assert os.path.getsize("capture.bin") < 8 << 20 and summary()["complete"]
    assert "warning" not in result.stderr + run(ITT_TRACE, "report", "capture.bin").stderr


@pytest.mark.parametrize("size", [256 << 10, 20 << 20])
def test_a_wrapped_ring_holds_the_newest_tasks_and_the_spans_open_around_them(size):
    record("sh", "-c", '"$0" plain 4000000; "$0" deep 100', SCENARIOS, options=["--ring", size])
    found = tasks()
    assert os.path.getsize("capture.bin") == size
    assert (found["level"]["calls"], found["level"]["open"]) == (100, 0)
    assert (found["level"]["self_ns"] is None) == (found["leaf"]["calls"] < 100_000)
    assert size / 16 < summary()["events"] / 2 < size / 8
    assert summary()["complete"]
    assert "ring has wrapped" in run(ITT_TRACE, "report", "capture.bin").stderr


def test_after_a_hundred_laps_and_a_kill_nesting_is_exact_and_an_early_hitch_is_there():
    play_and_kill("20:300", RING="2M", ON_HITCH="200ms")

    report = run(ITT_TRACE, "report", "capture.bin")
    assert "damaged" not in report.stderr and "ignored" not in report.stderr
    assert os.path.getsize("capture.bin") == 2 << 20
    found, frames = tasks(), table("frames")
    assert set(found) == {"game", "frame", "step", "leaf", "job", "part", "hitch 20"}
    assert (found["game"]["calls"], found["game"]["open"]) == (0, 1)
    assert found["hitch 20"]["calls"] == 1

    hitch = next(row for row in frames if row["duration_ns"] >= 300_000_000)
    assert tasks("--frames", hitch["index"])["hitch 20"]["total_ns"] >= 300_000_000
    index = hitch["index"]
    assert_frames_are_whole([index - 1, index, index + 1, len(frames) - 2, len(frames) - 1])


def test_without_on_hitch_the_hitch_is_overwritten():
    play_and_kill("20:50", RING="512K")
    assert "hitch 20" not in tasks()
    assert_frames_are_whole([len(table("frames")) - 1])


def test_the_longest_hitches_win():
    short = [f"{frame}:30" for frame in range(200, 6000, 100)]
    play_and_kill("100:400", *short, RING="512K", ON_HITCH="20ms", lap_count=150)

    kept = [name for name in tasks() if name.startswith("hitch")]
    assert "hitch 100" in kept and len(kept) < len(short)
    assert_frames_are_whole([len(table("frames")) - 1])


def test_on_hitch_alone_implies_a_ring_of_which_only_the_used_part_stays():
    result = record("stat", "--format=%s", "capture.bin", options=["--on-hitch", "50ms"])
    assert int(result.stdout) == 256 << 20 and os.path.getsize("capture.bin") < 1 << 20
    assert "no process used" in result.stderr and "wrote" not in result.stderr
    result = record(SCENARIOS, "frames", 10, options=["--on-hitch", "0.1 FPS"])
    assert "no frame took over 10.0 s" in result.stderr


def test_a_ring_that_nobody_cuts_off_takes_only_the_disk_space_that_it_used():
    run(SCENARIOS, "plain", 10, env=COLLECTOR | {"ITT_TRACE_ON_HITCH": "1s"})
    assert os.stat("capture.bin").st_blocks * 512 < 2 << 20 and calls("tasks") == {"task": 10}

    result = record("sh", "-c", 'sleep 1000 >/dev/null 2>&1 & echo $!; "$0" frames 10 >&2',
                    SCENARIOS, options=["--on-hitch", "1s"])
    os.kill(int(result.stdout), signal.SIGKILL)
    assert os.stat("capture.bin").st_blocks * 512 < 2 << 20
    assert "frames (median" in result.stderr and "still running" in result.stderr


def test_a_disk_that_fills_before_the_ring_does_stops_only_the_recording():
    os.mkdir("disk")
    script = ('mount -t tmpfs -o size=12M none disk && "$0" record -o disk/x.bin --ring 8M '
              "--on-hitch 1s -- "
              """sh -c 'fallocate -l 10M disk/other && "$0" plain 2000000' "$1" """
              "&& cp disk/x.bin .")
    result = run("unshare", "--map-root-user", "--mount", "sh", "-c", script, ITT_TRACE, SCENARIOS)
    assert result.stderr.count("No space left") == 1 and "newest" not in result.stderr
    assert 0 < calls("tasks", capture="x.bin")["task"] < 2_000_000


def test_the_slots_of_dead_processes_are_reused():
    result = run(RING, "children", 500, env={**COLLECTOR, "ITT_TRACE_RING": "512K"})
    assert result.stderr == ""
    assert calls("tasks")["last child"] == 10
    assert calls("tasks")["child"] % 10 == 0


def test_endless_threads_and_names_do_not_fill_the_ring():
    result = run(RING, "churn", 15000, env={**COLLECTOR, "ITT_TRACE_RING": "256K"})
    found = calls("tasks")
    assert result.stderr == "" and summary()["complete"]
    assert found["after the threads"] >= 1 and found["(too many names)"] > 10000


def test_the_name_of_a_thread_that_lasts_is_written_to_last():
    play_and_kill("1:1500", RING="256K")
    assert Path("capture.bin").read_bytes().count(b"worker\0") == 2 * 2  # As given, and lasting.


def test_a_live_ring_can_be_read_while_it_wraps():
    with started(RING, "game", env={**COLLECTOR, "ITT_TRACE_RING": "4M"}):
        wait_for(lambda: laps() >= 2)
        for _ in range(10):
            assert set(tasks()) <= {"game", "frame", "step", "leaf", "job", "part"}


def test_too_many_threads_for_the_ring_give_one_warning():
    result = run(RING, "threads", 40, env={**COLLECTOR, "ITT_TRACE_RING": "256K"})
    assert result.stdout == "done\n"
    assert result.stderr.count("\n") == 1 and "ring is too small" in result.stderr
    assert not summary()["complete"]


def test_a_ring_that_does_not_fit_the_disk_takes_none_of_it():
    result = run(SCENARIOS, "plain", 1, env={
        **COLLECTOR, "ITT_TRACE_RING": "8M", "DISK_SIZE": 1 << 20,
        "LD_PRELOAD": TEST_LIBRARIES / "libfull_disk.so"})
    assert result.stderr.count("\n") == 1 and "No space left" in result.stderr
    assert os.path.getsize("capture.bin") == 0


def small_cube(frames):
    """A frame takes about 250 bytes."""
    return f"vkcube --c {frames} --width 16 --height 16 --present_mode 0"


def assert_gpu_work_is_whole(frames):
    assert 100 < len(table("frames")) < frames
    assert "approximate" not in run(ITT_TRACE, "report", "capture.bin").stderr
    assert set(calls("gpu", kind="pass")) == {"16x16 BGRA8+depth"}
    assert all(row["submit_ns"] < row["gpu_start_ns"] for row in table("submits"))


@pytest.mark.parametrize("size, causes, frames", [("256K", "off", 1500), ("768K", "on", 4000)])
def test_gpu_work_in_a_wrapped_ring_keeps_its_names_and_its_clock(display, size, causes, frames):
    record(*small_cube(frames).split(), options=["--ring", size, "--causes", causes])
    assert_gpu_work_is_whole(frames)


def test_gpu_work_keeps_its_clock_when_a_later_process_wraps_the_ring(display):
    """The first fills half of the ring, and the second two thirds."""
    record("sh", "-c", f'{small_cube(1500)}; "$0" plain 60000', SCENARIOS,
           options=["--ring", "768K", "--causes", "off"])
    assert_gpu_work_is_whole(1500)
