"""itt-trace record, as a user and a script meet it."""

import os
import pty
import re
import select
import shlex
import signal
import struct
import sys
from pathlib import Path

import pytest

from harness import (COLLECTOR, ITT_TRACE, MANIFESTS, RUNTIME, SCENARIOS, TIMEOUT_S, calls, record,
                     run, started, summary, wait_for)

SIZE_LIMIT_OFFSET = 32  # In the file's header.
DURATION_OFFSET = 40


def passed_environment(**options):
    return dict(line.split("=", 1) for line in record("env", "-0", **options).stdout.split("\0")
                if line)


def test_it_ends_with_the_frames_and_what_to_open(display):
    result = record("vkcube", "--c", 20)
    assert "20 frames" in result.stderr
    assert "`itt-trace report capture.bin`" in result.stderr.splitlines()[-1]


def test_a_large_capture_is_summed_up_from_its_header():
    stderr = record("sh", "-c", '"$0" plain 9000000; "$0" frames 96', SCENARIOS).stderr
    assert "100 frames" in stderr and "events" not in stderr


def test_it_says_why_nothing_was_captured_and_leaves_a_readable_file():
    assert "no process used Vulkan, GL or the ITT API" in record("true").stderr
    assert (summary()["events"], summary()["complete"]) == (0, True)
    assert "loaded the tracer" in record(SCENARIOS, "plain", 0).stderr
    assert "while recording was on" in record(SCENARIOS, "plain", 3, options=["--paused"]).stderr


def test_programs_that_run_one_after_another_in_other_folders_share_the_file():
    record("sh", "-c", '"$0" plain 1; mkdir sub; cd sub; setsid -w "$0" plain 20', SCENARIOS)
    assert calls("tasks") == {"task": 21}
    assert os.listdir("sub") == []


def test_a_game_that_outlives_its_launcher_is_recorded_and_mentioned():
    with started(ITT_TRACE, "record", "sh", "-c", 'exec 3<&0; "$0" handshake 4 <&3 &',
                 SCENARIOS) as launcher:
        assert launcher.wait() == 0
        assert launcher.stdout.readline() == "ready\n"
        assert not summary()["complete"]
        stderr = launcher.communicate()[1]
    assert "still running" in stderr
    assert calls("tasks") == {"first half": 4, "second half": 4}


def test_a_straggler_finds_its_own_capture_and_never_joins_a_later_run():
    earlier = passed_environment()
    record(SCENARIOS, "plain", 2)
    assert run(SCENARIOS, "plain", 5, env=earlier).stderr == ""
    assert calls("tasks", capture="capture.1.bin") == {"task": 5}

    os.remove("capture.1.bin")
    assert "later run" in run(SCENARIOS, "plain", 5, env=earlier).stderr
    assert calls("tasks") == {"task": 2}


def test_a_live_run_is_left_alone():
    with started(ITT_TRACE, "record", SCENARIOS, "handshake", 3) as first:
        assert first.stdout.readline() == "ready\n"
        second = record(SCENARIOS, "plain", 7)
        first.communicate()
    assert "capture.1.bin`" in second.stderr
    assert calls("tasks") == {"first half": 3, "second half": 3}
    assert calls("tasks", capture="capture.1.bin") == {"task": 7}


@pytest.mark.parametrize("command, status, complete", [
    (["sh", "-c", "exit 42"], 42, True), (["sh", "-c", "kill -KILL $$"], 137, False),
    (["no-such-program"], 127, True), (["/etc/passwd"], 126, True)])
def test_the_status_is_the_programs(command, status, complete):
    record(*command, status=status)
    assert summary()["complete"] == complete


def test_streams_and_arguments_are_the_programs():
    result = run(ITT_TRACE, "record", "sh", "-c", 'cat; echo "$@"; echo oops >&2', "sh", "--help",
                 "--", "-o", input="typed\n")
    assert result.stdout == "typed\n--help -- -o\n"
    assert result.stderr.startswith("oops\n")


def test_the_program_inherits_descriptors_and_signal_state_unchanged():
    def as_under_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        traced = record(*command, preexec_fn=as_under_nohup, env=COLLECTOR)
        assert traced.stdout == run(*command, preexec_fn=as_under_nohup).stdout


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_to_record_reaches_the_program(number):
    with started(ITT_TRACE, "record", SCENARIOS, "handshake", 3,
                 preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert calls("tasks") == {"first half": 3}


SIGNAL_PRINTER = """
import signal
wanted = {signal.SIGUSR1, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while (got := signal.sigwaitinfo(wanted)).si_signo != signal.SIGTERM:
    print(got.si_pid, flush=True)
"""


@pytest.mark.parametrize("launcher", [[], ["setsid"]])
def test_a_signal_to_the_whole_group_reaches_the_program_once(launcher):
    with started(ITT_TRACE, "record", *launcher, sys.executable, "-c", SIGNAL_PRINTER) as process:
        assert process.stdout.readline() == "ready\n"
        # A copy that came at once would merge with the first, and hide.
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        os.killpg(process.pid, signal.SIGUSR1)
        if not launcher:
            assert int(process.stdout.readline()) == os.getpid()
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGTERM)
        passed_on = process.stdout.read().split()
        assert process.wait() == 0
    assert passed_on == [str(process.pid)] * len(launcher)


def test_a_signal_to_record_alone_is_passed_on_after_one_to_the_group():
    with started(ITT_TRACE, "record", sys.executable, "-c", SIGNAL_PRINTER) as process:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGUSR1)
        assert int(process.stdout.readline()) == os.getpid()
        status = Path(f"/proc/{process.pid}/status")
        wait_for(lambda: re.search(r"ShdPnd:\s0+\n", status.read_text()))
        process.send_signal(signal.SIGUSR1)
        assert int(process.stdout.readline()) == process.pid


def test_closed_streams_stay_closed_and_no_socket_of_records_takes_their_place():
    script = "test ! -e /proc/$$/fd/0 -a ! -e /proc/$$/fd/2 -a ! -S /proc/$PPID/fd/2"
    run("sh", "-c", '"$@" <&- 2>&-', "sh", ITT_TRACE, "record", "sh", "-c", script)


def test_killing_record_ends_its_signal_probe_and_not_the_program():
    with started(ITT_TRACE, "record", "sh", "-c", "echo $$; read line; echo on") as process:
        program = process.stdout.readline().strip()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        probe, = [os.pidfd_open(int(child)) for child in children if child != program]
        process.kill()
        assert select.select([probe], [], [], TIMEOUT_S)[0]
        os.close(probe)
        assert process.communicate("\n")[0] == "on\n"


def after_ctrl_c(*command, then=b""):
    """The status and the further output of a command on a terminal, which first says "ready"."""
    terminal, program_side = pty.openpty()
    with started("setsid", "--ctty", *command, stdin=program_side, process_group=None,
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == "ready\n"
        os.write(terminal, b"\x03")
        os.write(terminal, then)
        output = process.communicate(timeout=TIMEOUT_S)[0]
    os.close(terminal)
    os.close(program_side)
    return process.returncode, output


def test_ctrl_c_reaches_the_program_once_and_record_waits_for_it():
    script = "trap 'echo interrupted' INT; echo ready; read line; sleep 0.3; exit 5"
    assert after_ctrl_c(ITT_TRACE, "record", "sh", "-c", script, then=b"\n") == (5, "interrupted\n")


def test_ctrl_c_gives_130_and_a_script_goes_on_to_read_the_capture():
    command = [ITT_TRACE, "record", SCENARIOS, "handshake", 3]
    assert after_ctrl_c("bash", "-c", '"$@"; echo $?', "bash", *command) == (0, "130\n")
    assert calls("tasks") == {"first half": 3}
    assert after_ctrl_c(*command) == (130, "")


def test_it_adds_to_the_users_layers():
    passed = passed_environment(env={"VK_INSTANCE_LAYERS": "VK_LAYER_x", "VK_ADD_LAYER_PATH": "/x"})
    assert passed["VK_INSTANCE_LAYERS"] == "VK_LAYER_itt_trace:VK_LAYER_x"
    assert passed["VK_ADD_LAYER_PATH"] == f"{MANIFESTS}:/x"

    own_order = "VK_LAYER_x:VK_LAYER_itt_trace"
    assert passed_environment(env={"VK_INSTANCE_LAYERS": own_order})[
        "VK_INSTANCE_LAYERS"] == own_order


def test_the_layer_is_found_when_the_user_overrides_the_search_path(display):
    assert "5 frames" in record("vkcube", "--c", 5, env={"VK_LAYER_PATH": "/nowhere"}).stderr


def test_a_collector_that_cannot_be_loaded_is_replaced():
    result = record(SCENARIOS, "plain", 3, env={"INTEL_LIBITTNOTIFY64": "/nowhere/x.so"})
    assert "cannot be loaded" in result.stderr
    assert calls("tasks") == {"task": 3}


def test_our_collector_under_another_name_gives_no_warning():
    os.symlink(RUNTIME, "other.so")
    result = record(SCENARIOS, "plain", 3, env={"INTEL_LIBITTNOTIFY64": "./other.so"})
    assert "warning" not in result.stderr
    assert calls("tasks") == {"task": 3}


@pytest.mark.parametrize("name", ["my run's $(capture).bin", "-x.bin", "кадр.bin", "plain"])
def test_the_suggested_command_works_for_any_file_name(name):
    last_line = record(SCENARIOS, "plain", 3, options=[f"--output={name}"]).stderr.splitlines()[-1]
    assert os.listdir() == [name]
    command = last_line.split("`")[1].replace("itt-trace", shlex.quote(str(ITT_TRACE)), 1)
    assert "6 events" in run("sh", "-c", command).stdout


def test_a_flag_wins_over_its_variable():
    record(SCENARIOS, "plain", 1, options=["-o", "flag.bin", "--detail", "frames"],
           env={"ITT_TRACE_OUTPUT": "variable.bin", "ITT_TRACE_DETAIL": "nonsense"})
    assert os.listdir() == ["flag.bin"]
    record(SCENARIOS, "plain", 1, env={"ITT_TRACE_OUTPUT": "variable.bin"})
    assert calls("tasks", capture="variable.bin") == {"task": 1}


@pytest.mark.parametrize("typed, size", [
    ("64M", 64 << 20), ("64 MiB", 64 << 20), ("64mb", 64 << 20), (" 64m\r\n", 64 << 20),
    ("1.5G", 3 << 29), (".5 gib", 1 << 29), ("100k", 100 << 10), ("1T", 1 << 40),
    ("70000", 70000), ("70000 B", 70000), ("Unlimited", 1 << 61)])
def test_sizes_are_read_as_people_type_them(typed, size):
    record("true", options=["--max-size", typed])
    assert struct.unpack_from("<Q", Path("capture.bin").read_bytes(), SIZE_LIMIT_OFFSET) == (size,)


@pytest.mark.parametrize("typed, seconds", [
    ("90s", 90), ("1m30s", 90), (" 1 Min 30 sec ", 90), ("1h2m3s500ms", 3723.5)])
def test_times_are_read_as_people_type_them(typed, seconds):
    record("true", options=["--duration", typed])
    header = Path("capture.bin").read_bytes()
    assert struct.unpack_from("<Q", header, DURATION_OFFSET) == (seconds * 10**9,)


def test_a_table_may_follow_the_capture():
    record(SCENARIOS, "plain", 3)
    Path("tasks").touch()
    assert (run(ITT_TRACE, "report", "capture.bin", "tasks").stdout
            == run(ITT_TRACE, "report", "capture.bin", "--table", "tasks").stdout)
    assert "hitches" in run(ITT_TRACE, "report", "capture.bin", "hiches", status=2).stderr
    assert "name one" in run(ITT_TRACE, "report", "capture.bin", "capture.bin", status=2).stderr


@pytest.mark.parametrize("options, env, message", [
    (["--max-size", "1,5G"], {}, '--max-size "1,5G": expected a size'),
    (["--max-size", "64"], {}, "at least 64K"),
    (["--max-size", "-1G"], {}, "expected a size"),
    (["--max-size", "9" * 400], {}, "expected a size"),
    (["--detail", "all"], {}, "expected frames, submits, passes or calls"),
    (["-o", ""], {}, "expected a file name"),
    (["-o", "-"], {}, "cannot go to standard output"),
    (["-o", "missing/x.bin"], {}, "missing/x.bin: No such file"),
    (["-o", "."], {}, "Is a directory"),
    (["--duration", "30s1m"], {}, "expected a time"),
    (["--duration", "1m30"], {}, "expected a time"),
    (["--on-hitch", "0fps"], {}, "or a frame rate"),
    (["--colour"], {}, "itt-trace record --help"),
    ([], {"ITT_TRACE_CLOCK": "sun"}, 'ITT_TRACE_CLOCK="sun": expected auto or monotonic')])
def test_bad_usage_runs_nothing(options, env, message):
    assert message in record("touch", "ran", options=options, env=env, status=2).stderr
    assert os.listdir() == []


def test_a_missing_program_name_is_explained():
    assert "name a program" in record(status=2).stderr


def test_an_api_that_is_dropped_is_not_even_loaded():
    passed = passed_environment(options=["--domains", "-gl, -vulkan", "--causes", "off"])
    assert "LD_PRELOAD" not in passed and "VK_INSTANCE_LAYERS" not in passed


def test_a_capture_that_was_renamed_is_not_offered_under_its_old_name():
    stderr = record("mv", "capture.bin", "kept.bin").stderr
    assert "renamed" in stderr and "open it" not in stderr
