"""`itt-trace export` as a command: its options, and what becomes of the output file."""

import json
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from export_command import export
from harness import ITT_TRACE, SCENARIOS, TIMEOUT_S, record, run, started, wait_for
from written_capture import with_main_thread

FORMATS = {"perfetto": "a.pftrace", "chrome": "a.JSON", "presentmon": "a.csv",
           "folded": "a.folded"}


@pytest.fixture(autouse=True)
def small_capture(own_folder):
    capture = with_main_thread()
    for frame in range(20):
        capture.frame(frame, frame + 1)
        capture.span(frame, frame + 0.5, f"task number {frame}")
    capture.write()


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def export_to(out, *options):
    return subprocess.run([ITT_TRACE, "export", "capture.bin", *options], stdout=out,
                          stderr=subprocess.PIPE, text=True, timeout=TIMEOUT_S)


@pytest.mark.parametrize("name", FORMATS)
def test_the_extension_tells_the_format_and_standard_output_gets_the_same(name):
    assert export("-o", FORMATS[name]).stdout == ""
    with open("piped", "wb") as out:
        assert export_to(out, "--format", name.upper(), "-o", "-").returncode == 0
    assert files()["piped"] == files()[FORMATS[name]] != b""


def test_the_format_overrides_the_extension():
    export("--format", "chrome", "-o", "a.pftrace")
    assert json.loads(files()["a.pftrace"])["traceEvents"]


@pytest.mark.parametrize("options, complaint", [
    ([], "name one capture and an output"),
    (["other.bin", "-o", "old.json"], "name one capture"),
    (["-o", "-"], "add --format, one of: perfetto, chrome"),
    (["-o", "a.txt"], "does not tell the format"),
    (["-o", "old.json", "--format", "xml"], "unknown format 'xml'"),
    (["-o", "old.json", "--frames", "3-1"], "ends before it starts"),
    (["-o", "old.json", "--frames", "20"], "there is no frame 20"),
    (["-o", "old.json", "--series", "other"], "unknown series"),
    (["-o", "missing/a.json"], "No such file"),
    (["-o", "", "--format", "chrome"], "No such file"),
    (["-o", ".", "--format", "chrome"], "Is a directory"),
])
def test_bad_usage_changes_no_file(options, complaint):
    Path("old.json").write_text("old")
    before = files()
    assert complaint in export(*options, status=2).stderr
    assert files() == before


def test_an_unreadable_capture_leaves_no_output():
    Path("capture.bin").write_text("not a capture")
    assert "capture.bin" in export("-o", "a.json", status=2).stderr
    assert list(files()) == ["capture.bin"]


def test_a_damaged_capture_is_exported_as_far_as_it_can_be_read():
    damaged = bytearray(files()["capture.bin"])
    damaged[damaged.rindex(b"CHNK") + 100] ^= 1
    Path("capture.bin").write_bytes(damaged)
    assert "damaged" in export("-o", "a.json", status=2).stderr
    assert "traceEvents" in json.loads(files()["a.json"])


@pytest.mark.parametrize("target", ["capture.bin", "hard", "soft", "copy", "-", "/dev/stdout"])
def test_no_capture_is_overwritten(target):
    os.link("capture.bin", "hard")
    os.symlink("capture.bin", "soft")
    Path("copy").write_bytes(files()["capture.bin"])
    before = files()
    with open("copy", "ab") as out:
        result = export_to(out, "--format", "chrome", "-o", target)
    assert result.returncode == 2 and "it is a capture" in result.stderr
    assert files() == before


def test_replacing_a_file_keeps_its_mode_and_a_link_to_it():
    Path("private").write_text("old")
    os.chmod("private", 0o600)
    os.symlink("private", "a.json")
    export("-o", "a.json")
    assert Path("a.json").is_symlink() and os.stat("private").st_mode & 0o777 == 0o600
    assert json.loads(files()["private"])["traceEvents"]


def test_a_named_pipe_is_written_to_and_not_replaced():
    os.mkfifo("a.json")
    with started("cat", "a.json") as reader:
        export("-o", "a.json")
        assert json.load(reader.stdout)["traceEvents"]
    assert Path("a.json").is_fifo()


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_write_keeps_the_old_file(name):
    Path("old").write_text("old")
    before = files()
    result = export("--format", name, "-o", "old", status=2,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "cannot write 'old': File too large" in result.stderr
    assert files() == before
    assert "No space left" in export("--format", name, "-o", "/dev/full", status=2).stderr


def test_an_interrupted_export_leaves_nothing():
    os.remove("capture.bin")
    record(SCENARIOS, "crash", status=None)
    # Its warning about the crash meets a full pipe, which holds it with the output open.
    read_end, write_end = os.pipe2(os.O_NONBLOCK)
    os.write(write_end, bytes(2**22))
    os.set_blocking(write_end, True)
    with started(ITT_TRACE, "export", "capture.bin", "-o", "a.json", stderr=write_end) as process:
        wait_for(lambda: len(files()) == 2)
        process.terminate()
        assert process.wait(TIMEOUT_S) == -signal.SIGTERM
    os.close(read_end)
    os.close(write_end)
    assert list(files()) == ["capture.bin"]


def test_no_binary_goes_to_a_terminal():
    master, terminal = pty.openpty()
    result = export_to(terminal, "--format", "perfetto", "-o", "-")
    os.close(master)
    os.close(terminal)
    assert result.returncode == 2 and "is binary" in result.stderr


def test_memory_does_not_grow_with_the_output():
    def peak_kib(*options):
        with started(ITT_TRACE, *options, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0
        return usage.ru_maxrss

    os.remove("capture.bin")
    record(SCENARIOS, "plain", 2_000_000)
    loading_kib = peak_kib("report", "capture.bin", "--table", "summary")
    for name in FORMATS.keys() - {"presentmon"}:
        assert peak_kib("export", "capture.bin", "--format", name, "-o", "-") < loading_kib + 4096


def test_the_help_names_every_format():
    assert ", ".join(FORMATS) in run(ITT_TRACE, "export", "--help").stdout
