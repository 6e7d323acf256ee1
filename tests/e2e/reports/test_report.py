"""`itt-trace report`, on written captures whose every figure is known, and on vkcube."""

import csv
import io
import json
import os
import pty
import re
import signal
import subprocess
import tty
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest

from c_writer import macro
from harness import ITT_TRACE, LAYER, SOURCE, TIMEOUT_S, run, summary, table
from written_capture import BLOCK, ORIGIN_NS, PID, PRESENT, Capture, with_main_thread

MS = 10**6
CAPTURE = Path("capture.bin")

STATS = "calls total_ns self_ns mean_ns min_ns p50_ns p99_ns max_ns open"
COLUMNS = {
    "summary": "processes threads events lost_events duration_ns complete",
    "verdicts": "source series pid frames bound bound_frames software hitches fps p50_ns p90_ns "
                "p99_ns p999_ns max_ns low_1_percentile_fps low_1_average_fps "
                "low_01_percentile_fps low_01_average_fps bound_pct critical_thread top inferred "
                "paced_by cpu_headroom_pct gpu_headroom_pct gpu_clock_pct present_mode "
                "swap_interval refresh_ns skewed_by_stamps",
    "phases": "source series pid first_frame last_frame duration_ns fps bound critical_thread "
              "bound_pct loading",
    "frames": "source series pid index start_ns duration_ns cpu_busy_ns gpu_busy_ns bound draws "
              "dispatches gpu_wait_ns present_wait_ns lock_wait_ns asleep_ns preempted_ns "
              "gpu_latency_ns gpu_sure_ns critical_thread critical_tid unexplained_ns finished",
    "hitches": "source series pid index duration_ns typical_ns cause cause_ns cause_kind path "
               "track meanwhile object inferred loading finished first_drawn",
    "freeze": "track tid state kind object waited_ns holder holder_tid deadlocked submissions "
              "path function stack",
    "path": "track kind name total_ns share_pct inferred tid",
    "waits": "thread kind object site waker calls total_ns on_path_ns inferred tid",
    "submits": "pid tid queue frame submit_ns gpu_start_ns gpu_end_ns gpu_duration_ns",
    "gpu": "kind name " + STATS,
    "api": "name " + STATS,
    "tasks": "domain name " + STATS,
    "markers": "domain name time_ns scope pid tid",
}

# They set the title, clear the screen, hide text, start a line of their own, and reverse a line.
HOSTILE = ["\x1b]0;title\x07", "\x9b2J", "seen\rhidden\x08\x7f", "a\nb\u2028c", "\u202eexe.txt"]


def report(*options, capture=CAPTURE, **run_options):
    return run(ITT_TRACE, "report", capture, *options, **run_options)


def report_into(stdout, *options, **run_options):
    return subprocess.run([ITT_TRACE, "report", CAPTURE, *options], stdout=stdout,
                          stderr=subprocess.PIPE, timeout=TIMEOUT_S, **run_options)


def csv_rows(name):
    output = report_into(subprocess.PIPE, "--table", name, "--format", "csv", check=True).stdout
    return list(csv.DictReader(io.StringIO(output.decode(), newline=""), strict=True))


def text_cells(output):
    return [re.split(r"  +", line.strip()) for line in output.splitlines()]


def column(name, heading, *options):
    return [row[heading] for row in table(name, *options)]


def write_tasks(names):
    capture = with_main_thread()
    for number, name in enumerate(names):
        capture.span(number, number + 1, name)
    capture.write()


@pytest.fixture
def game():
    """Frames of 10, 20 and 10 ms, each with a submit; two frames of another series; a loader."""
    capture = with_main_thread()
    for begin, length in [(0, 10), (10, 20), (30, 10)]:
        capture.frame(begin, begin + length)
        capture.begin(begin, "Update")
        capture.span(begin + 1, begin + 3, "physics")
        capture.end(begin + length / 2)
        at = begin + length - 5
        capture.submit(at, at + 1, [(at + 1, at + 2, "Shadows"), (at + 2, at + 5, "Lighting")])
        capture.call(at + 1, at + 5, PRESENT)
    capture.thread("loader")
    capture.marker(12, "Level loaded")
    capture.frame(0, 30, series="Mini Map")
    capture.frame(30, 38, series="Mini Map")
    capture.begin(35, "stream")
    capture.write()


# ---- Bad input ----

def change(offset, data):
    whole = CAPTURE.read_bytes()
    CAPTURE.write_bytes(whole[:offset] + data + whole[offset + len(data):])


def replace_with(make):
    CAPTURE.unlink()
    make(CAPTURE)


@pytest.mark.parametrize("spoil, cause", [
    (lambda: CAPTURE.write_bytes(b""), "the file is empty"),
    (lambda: CAPTURE.write_text('{"traceEvents": []}'), "not an itt-trace capture"),
    (lambda: change(8, bytes([macro("ITTG_FORMAT_VERSION") + 1])), "written by a newer itt-trace"),
    (lambda: change(20, b"\xff"), "the header is damaged"),
    (lambda: os.truncate(CAPTURE, 100), "cut off inside its header"),
    (lambda: replace_with(os.mkdir), "a folder"),
    (lambda: replace_with(os.mkfifo), "not a regular file"),
    (CAPTURE.unlink, "No such file"),
])
def test_unreadable_file_is_named_with_the_cause(game, spoil, cause):
    spoil()
    result = report("--format", "json", status=2)
    assert result.stderr.startswith(f"itt-trace: capture.bin: {cause}")
    assert result.stderr.count("\n") == 1 and result.stdout == ""


def test_damaged_chunk_fails_and_the_rest_is_shown(game):
    change(3 * BLOCK + 90, b"\xff")  # The loader's.
    result = report("--table", "tasks", "--format", "json", status=2)
    assert f"damaged: at byte {3 * BLOCK}, a chunk fails its checksum" in result.stderr
    assert [row["name"] for row in json.loads(result.stdout)] == ["Update", "physics"]


def test_cut_file_opens_up_to_the_cut_and_says_so():
    write_tasks(["step"] * 50)
    # After its header, the thread's chunk holds 4 bytes for each begin and 4 for each end.
    size = 2 * BLOCK + 80 + 30 * 8 + 4 + 1
    os.truncate(CAPTURE, size)

    result = report()
    assert f"warning: capture.bin: The file is cut off at byte {size}" in result.stderr
    assert "(incomplete)" in result.stdout
    assert [(row["calls"], row["open"]) for row in table("tasks")] == [(30, 1)]
    assert summary()["complete"] is False


# ---- Tables and formats ----

@pytest.mark.parametrize("name", [name for name in COLUMNS if name != "freeze"])
def test_every_format_has_the_same_columns_and_rows(game, name):
    def as_csv(value):
        return "" if value is None else value if isinstance(value, str) else json.dumps(value)

    rows = table(name)
    assert rows and all(list(row) == COLUMNS[name].split() for row in rows)
    assert csv_rows(name) == [{key: as_csv(value) for key, value in row.items()} for row in rows]

    titles, *lines = text_cells(report("--table", name).stdout)
    assert titles == COLUMNS[name].replace("_ns", "").split()
    assert [[cell == "-" for cell in line] for line in lines] == [
        [value is None for value in row.values()] for row in rows]


def test_summary_is_the_default_table_for_scripts(game):
    # Five frames, a marker and an open task; and in each of three frames, seven spans.
    expected = dict(processes=1, threads=2, events=5 * 2 + 1 + 1 + 3 * 7 * 2, lost_events=0,
                    duration_ns=40 * MS, complete=True)
    result = report("--format", "json")
    assert json.loads(result.stdout) == [expected] and result.stderr == ""
    assert report("--format", "csv").stdout.splitlines()[1] == "1,2,54,0,40000000,true"


def test_frames_with_no_thread_clock_have_no_verdict(game):
    assert table("frames")[1] == dict(
        source="itt", series="screen", pid=PID, index=1, start_ns=ORIGIN_NS + 10 * MS,
        duration_ns=20 * MS, cpu_busy_ns=None, gpu_busy_ns=4 * MS, bound=None, draws=None,
        dispatches=None, gpu_wait_ns=4 * MS, present_wait_ns=0, lock_wait_ns=0, asleep_ns=None,
        preempted_ns=None, gpu_latency_ns=MS, gpu_sure_ns=4 * MS, critical_thread=None,
        critical_tid=None, unexplained_ns=None, finished=True)


def test_submits_and_markers_are_on_the_monotonic_clock(game):
    assert table("submits")[1] == dict(
        pid=PID, tid=PID + 1, queue="Graphics", frame=1, submit_ns=ORIGIN_NS + 25 * MS,
        gpu_start_ns=ORIGIN_NS + 26 * MS, gpu_end_ns=ORIGIN_NS + 30 * MS, gpu_duration_ns=4 * MS)
    assert table("markers") == [dict(
        domain="engine", name="Level loaded", time_ns=ORIGIN_NS + 12 * MS, scope="thread", pid=PID,
        tid=PID + 2)]


def test_figures_as_text(game):
    assert report("--table", "tasks").stdout == (
        "domain  name     calls    total     self     mean      min      p50      p99      max"
        "  open\n"
        "engine  Update       3  20.0 ms  14.0 ms  6.67 ms  5.00 ms  5.00 ms  10.0 ms  10.0 ms"
        "     0\n"
        "engine  physics      3  6.00 ms  6.00 ms  2.00 ms  2.00 ms  2.00 ms  2.00 ms  2.00 ms"
        "     0\n"
        "engine  stream       0        -        -        -        -        -        -        -"
        "     1\n")
    assert [line[:5] for line in text_cells(report("--table", "gpu").stdout)[1:]] == [
        ["submit", "Submission", "3", "12.0 ms", "0 ns"],
        ["pass", "Lighting", "3", "9.00 ms", "9.00 ms"],
        ["pass", "Shadows", "3", "3.00 ms", "3.00 ms"]]


@pytest.mark.parametrize("name", sorted(set(COLUMNS) - {"summary"}))
def test_table_with_no_rows_is_still_well_formed(name):
    Capture().write()
    assert report("--table", name, "--format", "json").stdout == "[]\n"
    assert report("--table", name, "--format", "csv").stdout.split() == [
        COLUMNS[name].replace(" ", ",")]


# ---- Names ----

def test_json_keeps_names_exact():
    names = ["", " padded ", "=1+1", 'a,"b"\\/', "影 🌑", "x" * 3000, *HOSTILE]
    write_tasks(names)
    assert column("tasks", "name") == names


def test_csv_quotes_names_and_guards_formulas():
    plain = ["a,b", 'say "hi"', "1-2", "影", "'quoted", *HOSTILE]
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", '=HYPERLINK("x","y")']
    write_tasks(plain + formulas)
    assert [row["name"] for row in csv_rows("tasks")] == plain + ["'" + name for name in formulas]


def test_invalid_utf8_is_replaced_and_merges_no_rows():
    class Latin1(str):
        def encode(self):
            return super().encode("latin-1")

    write_tasks(map(Latin1, ["café", "café", "cafè"]))
    assert [(row["name"], row["calls"]) for row in csv_rows("tasks")] == [
        ("caf\ufffd", "2"), ("caf\ufffd", "1")]
    assert column("tasks", "name") == ["caf\ufffd"] * 2


def on_a_terminal(*options):
    """All that the terminal receives, on both streams."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    shown = b""
    with subprocess.Popen([ITT_TRACE, "report", CAPTURE, *options], stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):  # How a terminal tells that its last user has gone.
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("options", [
    [], ["--series", "title"], *(["--table", name, "--format", form]
                                 for name in ["frames", "gpu", "tasks", "markers"]
                                 for form in ["text", "csv", "json"])])
def test_names_cannot_drive_the_terminal(options):
    def shown_with(names):
        capture = Capture()
        capture.thread(names[0])
        for at, name in enumerate(names):
            capture.frame(at, at + 1, series=name)
            capture.marker(at, name)
            capture.span(at, at + 0.5, name, domain=name)
            capture.submit(at + 0.5, at + 1, [(at + 0.5, at + 1, name)])
        capture.write()
        return on_a_terminal(*options)

    shown = shown_with(HOSTILE)
    assert "]0;title" in shown
    assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cf", "Zl")} == {"\n"}
    assert shown.count("\n") == shown_with("abcde").count("\n")


def test_file_name_cannot_drive_the_terminal():
    assert "\\x1b[2J.bin: No such file" in report(capture="\x1b[2J.bin", status=2).stderr


def test_wide_characters_keep_the_columns_aligned():
    write_tasks(["影影影", "e\u0301", "abc"])
    lines = report("--table", "tasks").stdout.replace("影", "##").replace("\u0301", "")
    assert len({len(line) for line in lines.splitlines()}) == 1


# ---- Options ----

def test_frames_option_narrows_the_tables(game):
    assert column("frames", "index", "--frames", "1-2") == [1, 2]
    assert column("frames", "index", "--frames", "2-99") == [2]
    assert column("submits", "frame", "--frames", "1-") == [1, 2]
    assert column("tasks", "total_ns", "--frames", "1") == [10 * MS, 2 * MS]
    assert column("gpu", "calls", "--frames", "0-1") == [2, 2, 2]
    assert column("api", "calls", "--frames", "2") == [1, 1]
    assert table("markers", "--frames", "2") == []


def test_series_option_changes_what_a_frame_is(game):
    assert column("frames", "series") == ["screen"] * 3 + ["Mini Map"] * 2
    assert column("frames", "duration_ns", "--series", "Mini Map") == [30 * MS, 8 * MS]
    assert column("submits", "frame", "--series", "Mini Map") == [0, 0, 1]
    assert column("api", "calls", "--series", "Mini Map", "--frames", "0") == [2, 2]


def test_sort_puts_amounts_largest_first_and_nulls_last(game):
    assert column("gpu", "name", "--sort", "self_ns") == ["Lighting", "Shadows", "Submission"]
    assert column("tasks", "name", "--sort", "name") == ["physics", "stream", "Update"]
    assert column("tasks", "name", "--sort", "open")[0] == "stream"
    assert column("tasks", "name", "--sort", "min_ns")[-1] == "stream"
    assert column("frames", "index", "--sort", "start_ns") == [0, 0, 1, 2, 1]


@pytest.mark.parametrize("typed", [
    ["--table", "FRAMES", "--format", "Csv", "--series", "mini map", "--sort", "Duration"],
    ["--table", " frames ", "--format", "csv ", "--series", " MINI_MAP", "--sort", "duration ns"],
    ["--table=Frames", "--format=CSV", "--series=itt:minimap", "--frames= 0 - 1 "],
])
def test_values_are_read_as_people_type_them(game, typed):
    exact = report("--table", "frames", "--format", "csv", "--series", "Mini Map").stdout
    assert report(*typed, env={"LC_ALL": "C"}).stdout == exact


@pytest.mark.parametrize("options, message", [
    (["--table", "taks"], "unknown table 'taks'; choose from: " + ", ".join(COLUMNS)),
    (["--table", ""], "unknown table ''"),
    (["--format", "xml"], "unknown format 'xml'; choose from: text, csv, json"),
    (["--table", "api", "--sort", "domain"], "unknown column 'domain'; choose from: name, calls"),
    (["--frames", "two"], "'two' is not a range of frames; write 10-20"),
    (["--frames", "2-1"], "ends before it starts"),
    (["--frames", "3"], "there is no frame 3; 'screen' has frames 0-2"),
    (["--frames", "9" * 30], f"'{'9' * 30}' is not a range of frames"),
    (["--series", "hud"], "unknown series 'hud'; choose from: 'itt:screen@1000', 'itt:Mini Map@"),
    (["--series", "itt"], "more than one series 'itt'"),
    (["--table"], "see `itt-trace report --help`"),
    (["--tabel", "api"], "--tabel"),
    (["second.bin"], "name one capture"),
])
def test_bad_option_is_named_with_what_would_do(game, options, message):
    result = report(*options, status=2)
    assert message in result.stderr and result.stdout == ""


def test_frames_cannot_be_chosen_where_there_are_none():
    write_tasks(["step"])
    assert "no frames" in report("--frames", "0", status=2).stderr


def test_help_and_manual_name_every_table_and_option():
    usage = run(ITT_TRACE, "report", "--help").stdout
    manual = "".join((SOURCE / f"docs/{page}.md").read_text()
                     for page in ("reports", "answers", "freezes"))
    assert ", ".join(COLUMNS) in usage
    options = re.findall(r"(--\w+)=", usage)
    words = {*options, *COLUMNS, *" ".join(COLUMNS.values()).split()}
    assert options and [word for word in words if f"`{word}" not in manual] == []


# ---- Output that cannot be written ----

@pytest.fixture(params=[[], *(["--table", "tasks", "--format", form]
                              for form in ["text", "csv", "json"])])
def output_options(request):
    """The overview fits in one buffer, and the tables take many."""
    write_tasks(f"task {number}" for number in range(500))
    return request.param


def test_full_disk_is_an_error(output_options):
    with open("/dev/full", "wb") as full:
        result = report_into(full, *output_options)
    assert result.returncode == 2
    assert result.stderr == b"itt-trace: cannot write the output: No space left on device\n"


def test_closed_pipe_ends_it_quietly_unless_sigpipe_is_ignored(output_options):
    read_end, write_end = os.pipe()
    os.close(read_end)
    usual = report_into(write_end, *output_options)
    ignoring = report_into(write_end, *output_options, restore_signals=False)
    os.close(write_end)
    assert (usual.returncode, usual.stderr) == (-signal.SIGPIPE, b"")
    assert ignoring.returncode == 2 and b"Broken pipe" in ignoring.stderr


# ---- The overview ----

def sections(*options):
    return report(*options).stdout.split("\n\n")


def test_overview_leads_with_the_verdict_and_ranks_by_self_time(game):
    answers, heading, frames, gpu, api, tasks, markers = sections()
    assert answers.startswith("No verdict at 75.0 fps.\n")
    assert "Hitches: 1\n  frame 1: 20.0 ms, usually 10.0 ms; " in answers
    assert heading.startswith("capture.bin: 40.0 ms, 54 events on 2 threads, 3 submits\n")
    assert frames.startswith("3 frames of screen (itt): 75.0 fps; the longest is frame 1\n")
    assert ["frame time", "13.3 ms", "10.0 ms", "10.0 ms", "20.0 ms", "20.0 ms"] in text_cells(
        frames)
    assert text_cells(gpu)[2][:2] == ["pass", "Lighting"]
    assert text_cells(api)[1][-1] == "max" and text_cells(tasks)[1][-1] == "open"
    assert markers.startswith("Markers: 1")


def test_overview_follows_the_options(game):
    _, _, frames, gpu, *_ = sections("--frames", "1-2", "--sort", "total")
    assert frames.startswith("2 frames (1-2) of screen")
    assert text_cells(gpu)[2][:4] == ["submit", "Submission", "2", "8.00 ms"]


def test_overview_stays_small_however_many_and_long_the_names():
    write_tasks(f"{number} " + "long " * 100 for number in range(200))
    _, frames, tasks = sections()
    assert frames.startswith("No frames")
    assert "the top 4 of 200 (--table tasks)" in tasks
    assert len(tasks.splitlines()) == 6 and max(map(len, tasks.splitlines())) <= 100


def test_overview_of_an_empty_capture_says_so():
    Capture().write()
    assert "holds no events" in report().stdout


def test_overview_of_vkcube_fits_a_screen(display):
    run("vkcube", "--c", "20", env=LAYER)
    result = report()
    lines = result.stdout.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100
    assert "21 submits" in result.stdout and "\n20 frames of " in result.stdout
    assert "includes start-up" in result.stdout
