"""The cookbook's lines for Steam and Flatpak, run by an ordinary user in containers laid out as
theirs are. And any process that cannot open the capture is recorded all the same, or named."""

import os
import re
import shutil
import socket
import struct
from pathlib import Path

import pytest

from cookbook import commands_of
from corpus import judge, open_stage
from corpus_truths import TRUTHS
from cpu_apps import NOBODY, build_32bit
from foreign_apps import GLMARK2_FRAMES, GLMARK2_SCENE, needs_32bit
from harness import (BUILD, ITT_TRACE, SCENARIOS, SOURCE, TEST_LIBRARIES, TEST_PROGRAMS, calls,
                     record, recorders, run, started, summary, table)
from vulkan_apps import driver

HEADINGS = {"steam": "Steam and Proton", "flatpak": "Flatpak"}
JAIL = TEST_PROGRAMS / "symbols-jail"

both_containers = pytest.mark.parametrize("kind", HEADINGS)
needs_root = pytest.mark.skipif(not NOBODY, reason="only root can change user")


def lines_of(kind, start):
    commands = commands_of("setup.md", HEADINGS[kind]).replace("\\\n", "").splitlines()
    return [line for line in commands if line.startswith(start)]


@pytest.fixture(scope="module")
def stage():
    """Its home has the installations that the cookbook makes, and its tree is the game's folder."""
    with open_stage() as opened:
        home = opened.folder / "home"
        for kind in HEADINGS:
            (install,) = lines_of(kind, "cmake --install")
            run("bash", "-ec", install.replace(" build ", f" '{BUILD}' "), env={"HOME": home})
        run("chmod", "--recursive", "a+rX", home)
        # The game's folder must not be another place to find us.
        for part in "lib", "libexec", "share", "bin":
            shutil.rmtree(opened.tree / part)
        for program in "causal-workloads", "every-api":
            shutil.copy(TEST_PROGRAMS / program, opened.program(program))

        launcher = shutil.copy(SOURCE / "tests/support/containers.py", opened.folder)
        flatpak = opened.folder / "flatpak"
        flatpak.write_text(f'#!/bin/bash\nexec -a flatpak /usr/bin/python3 -S {launcher} "$@"')
        flatpak.chmod(0o755)
        opened.capture = home / "game.bin"
        yield opened


def play(stage, kind, *command, subcommand="record", line=None, env=None):
    """Runs the page's line, with more options if `subcommand` has some."""
    (line,) = [line] if line else lines_of(kind, "~/")
    game = " ".join(map(str, command))
    line = line.replace("%command%", f"/usr/bin/python3 -S containers.py steam {game}")
    stage.capture.unlink(missing_ok=True)
    result = stage.run("bash", "-ec", line.replace(" record ", f" {subcommand} "), env={
        "PATH": f"{stage.folder}:/usr/bin", "GAME_FOLDER": stage.tree, "APP_COMMAND": game,
        **(env or {})})
    assert not re.search("ld.so|cannot record|not recorded", result.stderr), result.stderr
    assert summary(stage.capture)["complete"]
    return result


def with_test_driver(stage):
    """The game sets these itself, since Flatpak clears them."""
    env = stage.environment({})
    return ["env", *(f"{name}={env[name]}" for name in driver())]


@both_containers
def test_a_game_gets_frames_gpu_times_samples_waits_and_a_verdict(stage, kind):
    scene = "two-stages-condition"
    result = play(stage, kind, *with_test_driver(stage), stage.program("game-c"), scene)
    assert judge(TRUTHS[scene], stage.capture) == []
    assert "update_physics" in result.stderr

    def column(name, title):
        return {row[title] for row in table(name, capture=stage.capture)}

    assert "update_physics" in column("hotspots", "name")
    assert "condition" in column("waits", "kind")
    assert "Lighting" in column("gpu", "name")


@both_containers
@pytest.mark.parametrize("command, frames", [
    (["vkcube", "--c", 20, "--width", 64, "--height", 64], 20),
    (["glmark2", *GLMARK2_SCENE], GLMARK2_FRAMES)], ids=["vkcube", "glmark2"])
def test_other_peoples_programs_get_frames_and_gpu_times(stage, display, kind, command, frames):
    play(stage, kind, "env", "-u", "VK_ICD_FILENAMES", "-u", "VK_DRIVER_FILES", *command)
    rows = table("frames", capture=stage.capture)
    assert len(rows) == frames
    assert any(row["gpu_busy_ns"] for row in rows)


def test_the_layer_alone_in_steam(stage):
    (line,) = lines_of("steam", "VK_INSTANCE_LAYERS")
    play(stage, "steam", stage.program("game-c"), "one-thread", line=line, env={"SCENE_FRAMES": 9})
    assert len(table("frames", capture=stage.capture)) == 9


@both_containers
def test_every_library_at_once_shares_one_recorder(stage, kind):
    play(stage, kind, *with_test_driver(stage),
         f"LD_LIBRARY_PATH={stage.tree}/{TEST_LIBRARIES.relative_to(BUILD)}/drivers",
         stage.program("every-api"), "itt", "vulkan", "gl",
         subcommand="record --functions --detail calls --causes off")
    assert recorders(stage.capture) == 2  # The other is the command's.
    assert calls("tasks", capture=stage.capture) == {"task": 1}
    assert calls("functions", capture=stage.capture)["use_vulkan"] == 1
    assert {"vkCreateInstance", "eglSwapBuffers"} <= set(calls("api", capture=stage.capture))


@both_containers
def test_experiments_run(stage, kind):
    play(stage, kind, stage.program("causal-workloads"), "lock", 700,
         subcommand="causal --target commit --speedup 50 --precision 100 --max-runs 20")
    assert "commit" in {row["name"] for row in table("causal", capture=stage.capture)
                        if row["method"] == "experiment" and row["visits"]}


@needs_32bit
@both_containers
def test_a_32bit_program_gets_tasks_functions_samples_and_waits(stage, kind):
    program = shutil.copy(build_32bit("spinner.c", "-finstrument-functions"), stage.program("old"))
    play(stage, kind, program, "states", subcommand="record --functions")
    assert calls("functions", capture=stage.capture)["main"] == 1
    assert {"sleep", "join"} <= {row["kind"] for row in table("waits", capture=stage.capture)
                                 if row["thread"] == "old"}
    assert "old" in {row["module"] for row in table("hotspots", capture=stage.capture)}


@pytest.mark.heavy
@needs_32bit
@both_containers
def test_a_32bit_program_gets_its_vulkan_and_gl_calls(stage, kind):
    rig = [SOURCE / "tests/support/gl" / name for name in ("functions.c", "rig.c", "scene.c")]
    program = shutil.copy(build_32bit("../recorder/every_api.c", *rig), stage.program("old"))
    play(stage, kind, "env", "-u", "VK_ICD_FILENAMES", "-u", "VK_DRIVER_FILES", program, "vulkan",
         "gl", "itt", subcommand="record --detail calls")
    assert recorders(stage.capture) == 2
    assert {"vkCreateInstance", "eglSwapBuffers"} <= set(calls("api", capture=stage.capture))


def hiding_the_capture(*options):
    return ["bwrap", "--unshare-user", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc",
            "--tmpfs", os.getcwd(), *options]


@pytest.mark.parametrize("options", [[], ["--unshare-net"]], ids=str)
@pytest.mark.parametrize("scenario", [["plain", 1_000_000], ["tree"]], ids=lambda words: words[0])
def test_a_container_that_cannot_see_the_capture_is_recorded(options, scenario):
    record(SCENARIOS, *scenario)
    outside = calls("tasks")
    assert "cannot" not in record(*hiding_the_capture(*options), SCENARIOS, *scenario).stderr
    assert calls("tasks") == outside and summary()["complete"]


def test_a_program_in_a_container_may_close_every_descriptor():
    record(SCENARIOS, "close_descriptors", 100_000)
    outside = calls("tasks")
    record(*hiding_the_capture(), SCENARIOS, "close_descriptors", 100_000)
    assert calls("tasks") == outside and summary()["complete"]


def test_a_jail_with_no_proc_that_cannot_see_the_capture_is_recorded_or_named():
    result = record(*hiding_the_capture("--tmpfs", "/proc"), SCENARIOS, "plain", 3)
    if re.search(r"Seccomp:\s*0", Path("/proc/self/status").read_text()):
        assert calls("tasks") == {"task": 3}
    else:
        assert_named(result, "No such file")


def test_a_container_with_its_own_network_has_its_waits_and_samples():
    record(*hiding_the_capture("--unshare-net"), TEST_PROGRAMS / "cpu-spinner", "states")
    assert {"sleep", "join"} <= {row["kind"] for row in table("waits")
                                 if row["thread"] == "cpu-spinner"}
    assert "cpu-spinner" in {row["module"] for row in table("hotspots")}


def assert_named(result, cause, program=SCENARIOS.name):
    sentence = rf"{program} is not recorded: .*{cause}"
    assert re.search(sentence, result.stderr) and "no process used" not in result.stderr
    assert re.search(sentence, " ".join(run(ITT_TRACE, "report", "capture.bin").stderr.split()))
    assert not summary()["complete"]


def test_a_jail_that_kills_for_sockets_and_cannot_see_the_capture_is_named():
    result = record(*hiding_the_capture("--unshare-net"), JAIL, SCENARIOS, "plain", 3)
    assert_named(result, "No such file")


@needs_root
@pytest.mark.parametrize("become", [
    "setpriv --reuid 65534 --regid 65534 --clear-groups", "runuser -u nobody --",
    "su -s /bin/sh nobody -c 'exec \"$0\" \"$@\"' --"], ids=lambda line: line.split()[0])
@pytest.mark.parametrize("own_tasks", [0, 2])
def test_a_child_of_another_user_is_named_and_gets_no_file(tree, open_folder, become, own_tasks):
    program = shutil.copy(SCENARIOS, "game")
    first = f"./game plain {own_tasks};" * bool(own_tasks)
    result = run(tree / "bin/itt-trace", "record", "sh", "-c", f"{first} {become} ./game plain 5",
                 umask=0o022)
    assert_named(result, "user nobody.*Permission denied", program)
    assert calls("tasks").get("task", 0) == own_tasks
    assert Path("capture.bin").stat().st_mode & 0o777 == 0o644


@needs_root
def test_a_child_of_another_user_is_recorded_if_the_file_was_made_theirs(tree, open_folder):
    shutil.copy(SCENARIOS, "game")
    Path("capture.bin").touch()
    os.chown("capture.bin", NOBODY["user"], NOBODY["group"])
    run(tree / "bin/itt-trace", "record", "setpriv", "--reuid=nobody", "./game", "plain", 5)
    assert calls("tasks") == {"task": 5} and summary()["complete"]


def ask_for_capture(run_id, key, user):
    """Returns how many descriptors the command sent."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        connection.connect(f"\0itt-trace-{run_id & 0xffffffff:08x}")
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours:
            with theirs:
                connection.sendmsg([struct.pack("Qi52s", key, 0, b"capture")], [
                    (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", theirs.fileno())),
                    (socket.SOL_SOCKET, socket.SCM_CREDENTIALS,
                     struct.pack("iII", os.getpid(), user, os.getegid()))])
            descriptors = socket.recv_fds(ours, 1, 1)[1]
    for descriptor in descriptors:
        os.close(descriptor)
    return len(descriptors)


@needs_root
def test_the_capture_goes_only_to_the_runs_key_and_user():
    with started(ITT_TRACE, "record", "sh", "-c",
                 "echo $ITT_TRACE_RUN_ID $ITT_TRACE_RUN_KEY; cat") as recorder:
        run_id, key = (int(word, 16) for word in recorder.stdout.readline().split())
        assert ask_for_capture(run_id, run_id, os.geteuid()) == 0
        assert ask_for_capture(run_id, key, NOBODY["user"]) == 0
        assert ask_for_capture(run_id, key, os.geteuid()) == 1
        recorder.communicate()
    assert summary()["complete"]


def test_a_process_that_outlives_record_and_cannot_see_the_capture_runs_on():
    script = 'read -r go <&3; "$0" plain 3; echo $?'
    with started(ITT_TRACE, "record", "--duration", "1ms", "sh", "-c", 'exec 3<&0; "$@" &', "sh",
                 *hiding_the_capture("--unshare-net"), "sh", "-c", script, SCENARIOS) as recorder:
        assert recorder.wait() == 0
        output, errors = recorder.communicate("go\n")
    assert output == "done\n0\n" and "cannot record" in errors
