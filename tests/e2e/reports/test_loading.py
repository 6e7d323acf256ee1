"""Long loads and live ones: progress on a terminal and in the window, and --follow."""

import fcntl
import os
import pty
import re
import struct
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import (COLLECTOR, ITT_TRACE, TEST_LIBRARIES, TEST_PROGRAMS, TIMEOUT_S, VIEWER,
                     record, run, started, summary, wait_for)
from viewer_driver import FIRST_LANE_Y, Window, same, to_ns, write_game

PUPPET = TEST_PROGRAMS / "recorder-puppet"
GAME = TEST_PROGRAMS / "recorder-ring"
COLUMNS = 40
READERS = {
    "report": [ITT_TRACE, "report", "{}"],
    "export": [ITT_TRACE, "export", "{}", "--format", "chrome", "-o", "out.json"],
    "compare": [ITT_TRACE, "compare", "{}", "{}"],
    "viewer": [VIEWER, "{}", "--export", "out.png"],
}


def slow_disk():
    Path("slow-disk").touch()
    # A sanitizer's library wants to be the first that is preloaded.
    return {"LD_PRELOAD": TEST_LIBRARIES / "libslow_disk.so",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}


def on_terminal(command, name):
    """What the command writes to stderr, which is a narrow terminal."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, COLUMNS, 0, 0))
    run("sh", "-c", 'exec "$@" 2>"$0"', os.ttyname(theirs),
        *(str(word).format(name) for word in command), env=slow_disk())
    os.close(theirs)
    written = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while more := terminal.read(4096):
            written += more
    return written.decode()


@pytest.mark.parametrize("reader", READERS)
def test_a_long_load_shows_progress_on_a_terminal_and_then_erases_it(reader):
    write_game()
    written = on_terminal(READERS[reader], "capture.bin")
    assert re.fullmatch(r"((\rReading capture\.bin: +\d+%)+\r {25}\r)+", written)


def test_progress_rises_and_keeps_to_one_safe_line():
    name = "\x1b[31m" + "長い名前" * 10
    record(GAME, "churn", 5, options=["-o", name])
    *lines, blank = on_terminal(READERS["report"], name).strip("\r").split("\r")
    percents = [int(line[-4:-1]) for line in lines]
    assert percents == sorted(percents) and percents[0] < percents[-1] <= 100
    assert all(line.startswith(r"Reading \x1b[31m長い") for line in lines)
    assert blank.isspace() and len(blank) < COLUMNS


def test_progress_stays_out_of_a_pipe():
    write_game()
    assert run(ITT_TRACE, "report", "capture.bin", env=slow_disk()).stderr == ""


class EarlyWindow(Window):
    """One that may have no capture to show yet."""

    def find(self):
        assert self.process.poll() is None
        return run("xdotool", "search", "--all", "--pid", self.process.pid, "--name", "capture.bin",
                   status=None).stdout.strip()

    def wait_for_title(self, pattern):
        return wait_for(lambda: re.search(pattern, self.title()))

    def range_ns(self):
        return tuple(map(to_ns, self.wait_for_title(r"\| (\S+ \S+) to (\S+ \S+)").groups()))

    def wait_for_newest(self):
        """Until the last event in the file is just inside the right edge."""
        def shows_it():
            left_ns, right_ns = self.range_ns()
            return 0 < right_ns - summary()["duration_ns"] < (right_ns - left_ns) / 20
        wait_for(shows_it)

    def wakes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"^voluntary_ctxt_switches:\s+(\d+)", status, re.M).group(1))

    def stays_asleep(self):
        before = self.wakes()
        time.sleep(0.5)
        return self.wakes() == before


@contextmanager
def viewing(*options):
    window = EarlyWindow(*options)
    try:
        yield window
    finally:
        window.process.kill()
        window.process.wait()


@pytest.fixture
def loading_window(display, monkeypatch):
    """Its load would outlast any test: a file's unused blocks are read one by one."""
    write_game()
    with open("capture.bin", "ab") as file:
        file.write(bytes(16 << 20))
    for name, value in slow_disk().items():
        monkeypatch.setenv(name, str(value))
    with viewing() as window:
        window.wait_for_title(r"^Reading capture\.bin: \d+%")
        yield window


def test_the_window_shows_progress_and_then_the_capture(loading_window):
    wait_for(lambda: len(loading_window.picture().getcolors(2**24)) > 1)
    os.remove("slow-disk")
    loading_window.wait_for_title(" to ")


def test_the_window_can_be_closed_during_a_load(loading_window):
    loading_window.do("key", "q")
    assert loading_window.process.wait(TIMEOUT_S) == 0


@contextmanager
def puppet(*command, env=None):
    with started(*command, PUPPET, env=env) as process:
        def tell(*orders):
            for order in orders:
                print(order, file=process.stdin, flush=True)
                assert process.stdout.readline() == "ok\n"

        def play(frames, within=None):
            """`within` names another series, of which they make one frame."""
            if within:
                tell(f"frame-begin {within}")
            for _ in range(frames):
                tell("frame-begin", "begin Update")
                time.sleep(0.005)
                tell("end", "frame-end")
            if within:
                tell(f"frame-end {within}")
        yield play
        process.communicate()


@pytest.mark.parametrize("command, env", [([ITT_TRACE, "record", "--"], {}), ([], COLLECTOR)],
                         ids=["record", "alone"])
def test_follow_waits_keeps_up_holds_returns_and_ends(display, capfd, command, env):
    with viewing("--follow") as window:
        window.wait_for_title(r"^Waiting for capture\.bin")
        with puppet(*command, env=env) as play:
            for _ in range(2):
                play(40)
                window.wait_for_newest()
            window.wait_for_title("Status: Live")

            window.do("key", "a")
            window.wait_for_title("Status: Held")
            held = window.range_ns()
            play(40)
            time.sleep(0.5)
            assert window.range_ns() == held

            window.do("key", "End")
            window.wait_for_newest()
            assert window.range_ns()[0] > held[1]

        wait_for(lambda: "Status" not in window.title())
        left_ns, right_ns = window.range_ns()
        assert left_ns <= 0 and right_ns >= summary()["duration_ns"]
        wait_for(window.stays_asleep)
    assert capfd.readouterr().err == ""


def test_the_end_of_the_program_leaves_a_held_view_where_it_is(display):
    with viewing("--follow") as window:
        with puppet(ITT_TRACE, "record", "--") as play:
            play(40)
            window.wait_for_newest()
            window.do("key", "a")
            window.wait_for_title("Status: Held")
            held = window.range_ns()
            play(40)
        wait_for(lambda: "Status" not in window.title())
        assert window.range_ns() == pytest.approx(held, rel=0.001)


def test_a_return_to_live_drops_the_finding(display):
    with viewing("--follow") as window, puppet(ITT_TRACE, "record", "--") as play:
        play(40)
        window.wait_for_newest()
        window.do("key", "h")
        window.wait_for_title("Finding: .*Status: Held")
        window.do("key", "End")
        window.wait_for_title("Status: Live")
        assert window.part("Finding") is None


def test_a_series_chosen_by_a_click_stays_in_the_strip(display):
    def rate():
        return re.search(r"\S+ fps", window.part("Verdict"))[0]

    with viewing("--follow") as window:
        with puppet(ITT_TRACE, "record", "--") as play:
            play(40, within="level")
            window.wait_for_newest()
            window.point(500, FIRST_LANE_Y - 4)
            window.wait_for_title("Series: level")
            window.do("click", 1)
            window.wait_for_title("Selected: Frame 0")
            chosen = rate()
            window.do("key", "End")
            play(20)
            window.wait_for_newest()
            assert rate() == chosen
        wait_for(lambda: "Status" not in window.title())
        assert rate() == chosen


@pytest.mark.parametrize("setting", [{"ITT_TRACE_RING": "2M"}, {"ITT_TRACE_MAX_SIZE": "200M"}],
                         ids=["ring", "plain"])
def test_follow_outlasts_a_fast_program_and_warns_only_once_it_is_killed(display, capfd, setting):
    with viewing("--follow") as window:
        with started(GAME, "game", env={**COLLECTOR, **setting}):
            window.wait_for_title("Status: Live")
            for _ in range(3):
                before = window.picture()
                wait_for(lambda: not same(window.picture(), before))
            assert capfd.readouterr().err == ""
        wait_for(lambda: "Status" not in window.title())
        wait_for(window.stays_asleep)
    warnings = capfd.readouterr().err
    assert "warning" in warnings and "damaged" not in warnings


def test_follow_shows_a_finished_capture_as_usual_and_then_the_next_run(display):
    record(GAME, "churn", 5)
    with viewing() as window:
        usual = window.range_ns()
    with viewing("--follow") as window:
        assert window.range_ns() == usual
        wait_for(window.stays_asleep)
        with puppet(ITT_TRACE, "record", "--") as play:
            play(40)
            window.wait_for_title("Status: Live")
            window.wait_for_newest()
        wait_for(lambda: "Status" not in window.title())
        window.do("key", "q")
        assert window.process.wait(TIMEOUT_S) == 0


@pytest.mark.parametrize("options, cause", [
    ([], "not an itt-trace capture"), (["--frames", "3"], "cannot go with --frames"),
    (["--export", "out.png"], "cannot go with --export")])
def test_follow_refuses(display, options, cause):
    Path("notes.txt").write_text("These are not the bytes of a capture.")
    assert cause in run(VIEWER, "notes.txt", "--follow", *options, status=2).stderr
