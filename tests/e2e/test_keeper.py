"""The thread that prepares the capture's space, so that no frame has to."""

from pathlib import Path

from harness import COLLECTOR, TEST_PROGRAMS, calls, started, wait_for


def size_once_alone(*lines):
    """The capture's size, when the program has obeyed the lines and has one thread again."""
    with started(TEST_PROGRAMS / "recorder-puppet", env=COLLECTOR) as puppet:
        for line in lines:
            print(line, file=puppet.stdin, flush=True)
            assert puppet.stdout.readline() == "ok\n"
        wait_for(lambda: len(list(Path(f"/proc/{puppet.pid}/task").iterdir())) == 1)
        puppet.communicate()
    return Path("capture.bin").stat().st_size


def test_only_a_program_that_draws_gets_space_ahead_and_the_keeper_then_leaves():
    without_frames = size_once_alone("tasks work 1000")
    with_a_frame = size_once_alone("frame-begin", "frame-end", "tasks work 1000")
    assert with_a_frame > without_frames
    assert calls("tasks") == {"work": 1000}
