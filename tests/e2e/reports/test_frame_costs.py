"""What the recorder does ahead, or only once, so that no frame has to."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

from harness import COLLECTOR, ITT_TRACE, TEST_PROGRAMS, calls, run, started, table, wait_for


@contextmanager
def puppet_after(*lines):
    """Gives the program's folder in /proc, once it has obeyed the lines."""
    with started(TEST_PROGRAMS / "recorder-puppet", env=COLLECTOR) as puppet:
        for line in lines:
            time.sleep(0.003)  # Time off the CPU makes the recorder look at the run queue.
            print(line, file=puppet.stdin, flush=True)
            assert puppet.stdout.readline() == "ok\n"
        yield Path(f"/proc/{puppet.pid}")
        puppet.communicate()


def size_once_alone(*lines):
    with puppet_after(*lines) as process:
        run(ITT_TRACE, "control", "capture.bin", "pause")  # Or it would watch for a freeze.
        wait_for(lambda: len(os.listdir(process / "task")) == 1)
    return Path("capture.bin").stat().st_size


def test_only_a_program_that_draws_gets_space_ahead_and_the_keeper_then_leaves():
    without_frames = size_once_alone("tasks work 1000")
    with_a_frame = size_once_alone("frame-begin", "frame-end", "tasks work 1000")
    assert with_a_frame > without_frames
    assert calls("tasks") == {"work": 1000}


def test_the_run_queue_file_is_opened_once_and_again_when_the_program_takes_its_number():
    frames = ["frame-begin", "frame-end"] * 5
    with puppet_after(*frames, "take - 256", *frames) as process:
        opened = {int(link.name): link.readlink().name for link in (process / "fd").iterdir()}

    assert {opened[number] for number in range(3, 256)} == {opened[1]}
    assert list(opened.values()).count("schedstat") == 1
    assert [row["preempted_ns"] is None for row in table("frames")] == [False] * 10
