"""What can befall a traced program, in every way of recording it. The program must come through
unharmed, and so must an earlier capture.

TEST_SEED chooses other moments and sizes, and --all tries more of them.
"""

import lzma
import os
import random
import resource
import shutil
import signal
import struct
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from gl_apps import PRELOAD
from harness import (COLLECTOR, ITT_TRACE, LAYER, SOURCE, TEST_LIBRARIES, TEST_PROGRAMS, TIMEOUT_S,
                     run, started, summary, table)

SEED = os.environ.get("TEST_SEED", "1")
RECORD = [ITT_TRACE, "record"]
EARLIER = lzma.decompress((SOURCE / "tests/released/version1-plain.bin.xz").read_bytes())
OUTPUT = Path("out/capture.bin")
KILLED_THREADS = 8  # As in tests/support/recorder/ordeal.c, over two processes.
MANY_STEPS = 400_000  # More than fit in any room that is given here.

# For each work, the table that has its steps and their name.
STEPS = {"itt": ("tasks", "step"), "functions": ("functions", None),
         "vulkan": ("api", "vkDestroySampler"), "gl": ("api", "glIsEnabled")}


@dataclass
class Way:
    work: str
    launcher: list = field(default_factory=list)
    env: dict = field(default_factory=dict)

    def command(self, ordeal, count):
        return [*self.launcher, TEST_PROGRAMS / f"ordeal-{self.work}", ordeal, count]

    def settings(self, **options):
        options = {"output": OUTPUT, "detail": "calls"} | options
        return self.env | {f"ITT_TRACE_{name.upper()}": value for name, value in options.items()}

    def run(self, ordeal, count, options={}, **run_options):
        return run(*self.command(ordeal, count), env=self.settings(**options), **run_options)

    def recorded_steps(self, capture=OUTPUT):
        name, step = STEPS[self.work]
        return sum(row["calls"] for row in table(name, capture=capture)
                   if step in (None, row["name"]))


WAYS = {
    "itt": Way("itt", env=COLLECTOR),
    "vulkan": Way("vulkan", env=LAYER),
    "gl": Way("gl", env={"LD_PRELOAD": PRELOAD}),
    "record-itt": Way("itt", RECORD),
    "record-vulkan": Way("vulkan", RECORD),
    "record-gl": Way("gl", RECORD),
    "record-functions": Way("functions", [*RECORD, "--functions"]),
    "record-sample": Way("itt", [*RECORD, "--sample"]),
    "record-timer": Way("itt", [TEST_PROGRAMS / "no-perf", *RECORD, "--sample"]),
}


@pytest.fixture(params=WAYS)
def way(request):
    return WAYS[request.param]


@pytest.fixture
def chance(request):
    print(f"TEST_SEED={SEED}")
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def size(request):
    """The first of two in CI, and the second with --all."""
    return lambda small, full: full if request.config.getoption("--all") else small


@pytest.fixture(autouse=True)
def earlier_capture(own_folder):
    OUTPUT.parent.mkdir()
    OUTPUT.write_bytes(EARLIER)


def assert_earlier_is_whole():
    assert [path.read_bytes() for path in OUTPUT.parent.iterdir()].count(EARLIER) == 1


def steps_done(stdout):
    """The program says so last, if all was well. The tracer has added nothing to its output."""
    assert "itt-trace" not in stdout and "complaint" not in stdout
    word, steps = stdout.splitlines()[-1].split()
    assert word == "steps"
    return int(steps)


def assert_nothing_is_lost(way, stdout, capture=OUTPUT):
    assert way.recorded_steps(capture) == steps_done(stdout)
    assert_earlier_is_whole()


# ---- SIGKILL ----

def finished():
    return struct.unpack_from(f"{KILLED_THREADS}q", Path("counts").read_bytes())


def kill_at_random(way, chance, least_steps, numbered=False, **options):
    """Returns how many steps each thread had finished. `record` is killed too."""
    for path in OUTPUT.parent.iterdir():
        path.unlink()
    OUTPUT.write_bytes(EARLIER)
    Path("counts").write_bytes(bytes(4096))
    with started(*way.command("until-killed", int(numbered)),
                 env=way.settings(**options)) as program:
        deadline = time.monotonic() + TIMEOUT_S
        while sum(finished()) < least_steps:
            assert program.poll() is None and time.monotonic() < deadline
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.005))
        os.killpg(program.pid, signal.SIGKILL)
        program.communicate()  # Every process holds the pipes until it is dead.
    assert_earlier_is_whole()
    return finished()


@pytest.mark.parametrize("options", [{}, {"ring": "64M"}], ids=["plain", "ring"])
def test_sigkill_loses_no_step_that_had_finished(way, options, chance, size):
    for _ in range(size(2, 200 if way is WAYS["itt"] else 25)):
        least_steps = int(10 ** chance.uniform(-1, 5.8))
        steps = sum(kill_at_random(way, chance, least_steps, **options))
        if steps:
            # Each thread may have ended one that it had not yet counted.
            assert 0 <= way.recorded_steps() - steps <= KILLED_THREADS
            assert not summary(OUTPUT)["complete"]
        else:
            assert_nothing_is_lost(way, way.run("plain", 10).stdout)


def test_sigkill_loses_none_of_the_newest_steps_in_a_ring_that_has_wrapped(chance, size):
    for _ in range(size(5, 200)):
        counts = kill_at_random(WAYS["itt"], chance, chance.randrange(100_000, 300_000),
                                numbered=True, ring="1M")
        rows = {int(row["name"]): row for row in table("counters", capture=OUTPUT)}
        for thread, count in enumerate(counts):
            row = rows[thread]
            assert row["min"] > 1 and row["max"] - count in (0, 1)
            assert row["samples"] == row["max"] - row["min"] + 1


# ---- No room ----

def run_on_a_small_disk(way, room, **options):
    """On a file system that really fills, or where the test may mount none, under a stand-in."""
    command, env = way.command("plain", MANY_STEPS), way.settings(**options)
    mount = f"mount -t tmpfs -o size={room + len(EARLIER)} none out"
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if run(*in_namespace, mount, status=None).returncode:
        preloads = f"{TEST_LIBRARIES}/libfull_disk.so {env.get('LD_PRELOAD', '')}"
        return run(*command, env=env | {"LD_PRELOAD": preloads, "DISK_SIZE": room})

    script = f'mv out kept; mkdir out; {mount}; mv kept/* out; "$@"; cp out/* kept'
    result = run(*in_namespace, script, "sh", "env", *(f"{name}={env[name]}" for name in env),
                 *command)
    os.replace("kept", "out")
    return result


def assert_stopped_for(cause, way, result):
    assert steps_done(result.stdout) == MANY_STEPS
    assert result.stderr.count(cause) == 1, result.stderr
    assert_earlier_is_whole()
    if "cannot record" not in result.stderr:
        assert way.recorded_steps() < MANY_STEPS and not summary(OUTPUT)["complete"]
    for path in OUTPUT.parent.iterdir():
        path.unlink()
    OUTPUT.write_bytes(EARLIER)


def rooms(chance, size):
    """None, just enough for the header, and more."""
    return [0, 4096, *(4096 * chance.randrange(2, 256) for _ in range(size(1, 10)))]


def test_a_full_disk(way, chance, size):
    for room in rooms(chance, size):
        assert_stopped_for("No space left", way, run_on_a_small_disk(way, room))


def test_a_disk_that_is_too_small_for_the_ring(way):
    assert_stopped_for("No space left", way, run_on_a_small_disk(way, 1 << 20, ring="2M"))


def limit_file_size(limit):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))


def test_a_limit_on_the_size_of_files(way, chance, size, monkeypatch):
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")  # The driver would pass the limit.
    for room in rooms(chance, size):
        limit = limit_file_size(room + chance.randrange(4096))
        assert_stopped_for("ulimit -f", way, way.run("plain", MANY_STEPS, preexec_fn=limit))


@pytest.mark.parametrize("stderr", ["a file at the limit", "a closed pipe"])
def test_a_warning_that_cannot_be_written_kills_nobody(way, stderr, monkeypatch):
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open("log", "w") as log, open(write_end) as pipe, started(
            *way.command("plain", 10), env=way.settings(), preexec_fn=limit_file_size(0),
            stderr=log if "file" in stderr else pipe) as program:
        assert (steps_done(program.communicate()[0]), program.returncode) == (10, 0)
    assert_earlier_is_whole()


# ---- The output, and other runs ----

def interrupted(way, count, interruption, **options):
    with started(*way.command("interrupted", count), env=way.settings(**options)) as program:
        assert "ready\n" in program.stdout
        interruption()
        stdout, stderr = program.communicate()
    assert program.returncode == 0 and steps_done(stdout) > count
    return stdout, stderr


@pytest.mark.parametrize("removed", [OUTPUT, OUTPUT.parent], ids=["file", "folder"])
def test_a_removed_output_stays_removed_and_its_successor_is_left_alone(way, removed):
    def replace():
        shutil.rmtree(removed) if removed.is_dir() else removed.unlink()
        OUTPUT.parent.mkdir(exist_ok=True)
        OUTPUT.write_bytes(EARLIER)

    stderr = interrupted(way, MANY_STEPS, replace)[1]
    assert stderr.count("stopped recording") == 1 and "it was removed" in stderr
    assert {path.read_bytes() for path in OUTPUT.parent.iterdir()} == {EARLIER}


def test_a_renamed_output_is_recorded_to_its_end(way):
    stdout = interrupted(way, MANY_STEPS * 3, lambda: OUTPUT.rename("kept.bin"))[0]
    assert_nothing_is_lost(way, stdout, "kept.bin")
    assert not OUTPUT.exists()


def test_two_runs_in_one_folder(way, chance):
    other, other_steps = WAYS[chance.choice(list(WAYS))], chance.randrange(1, 50_000)
    stdout = interrupted(way, chance.randrange(1, 50_000),
                         lambda: other.run("plain", other_steps, start_new_session=True))[0]
    assert_nothing_is_lost(way, stdout)
    assert other.recorded_steps("out/capture.2.bin") == other_steps
    assert len(os.listdir("out")) == 3


NAMES = ["two  words ", "кадр 帧 إطار 🎮", "%s%n $HOME `x` 'q\" \\*", "a:b;c,d=e", "-line\nbreak",
         os.fsdecode(b"caf\xe9")]


def test_paths_with_spaces_and_other_scripts(way, chance, size, monkeypatch):
    for name in chance.sample(NAMES, size(2, len(NAMES))):
        folder = Path.cwd() / name
        folder.mkdir()
        (folder / f"{name}.bin").write_bytes(EARLIER)
        program = shutil.copy(TEST_PROGRAMS / f"ordeal-{way.work}", folder / name)
        run(*way.launcher, program, "plain", 1000, env=way.settings(output=f"{name}.bin"),
            cwd=folder)
        assert way.recorded_steps(folder / f"{name}.bin") == 1000
        assert (folder / f"{name}.1.bin").read_bytes() == EARLIER


# ---- What the program does ----

def test_descriptors_that_the_program_closes_and_reuses(way, size):
    assert_nothing_is_lost(way, way.run("descriptors", size(1_500_000, 20_000_000)).stdout)
    assert os.path.getsize("own") == 0


@pytest.mark.parametrize("way", ["itt", "record-itt", "record-sample"], indirect=True)
def test_a_descriptor_that_another_thread_takes_just_before_the_file_grows(way):
    tasks = 1_500_000  # Enough for the tracer's own threads to start.
    result = run(*way.launcher, TEST_PROGRAMS / "recorder-descriptor_race", tasks,
                 env=way.settings())
    assert int(result.stdout) >= 7 and os.path.getsize("own") == 0
    assert [row["calls"] for row in table("tasks", capture=OUTPUT)] == [tasks]
    assert summary(OUTPUT)["threads"] == (2 if "--sample" in way.launcher else 1)


def test_a_warning_never_goes_into_a_file_that_took_the_number_of_stderr(way):
    result = way.run("no-stderr", MANY_STEPS, {"max_size": "256K"})
    assert steps_done(result.stdout) and ("stopped early" in result.stderr) == bool(way.launcher)
    assert os.path.getsize("own") == 0
    assert "size limit" in run(ITT_TRACE, "report", OUTPUT).stderr


def test_a_warning_follows_stderr_to_where_stdout_goes(way):
    assert "stopped recording" in way.run("redirected", MANY_STEPS, {"max_size": "256K"}).stdout


def test_a_pipe_and_a_lock_that_the_program_closes_are_let_go(way):
    assert_nothing_is_lost(way, way.run("pipe-and-lock", MANY_STEPS * 3).stdout)


@pytest.mark.parametrize("steps_before", [1, 1_500_000])  # Without and with the tracer's threads.
@pytest.mark.parametrize("way", [name for name in WAYS if WAYS[name].work == "itt"], indirect=True)
def test_a_program_that_enters_a_sandbox(way, steps_before):
    assert_nothing_is_lost(way, way.run("sandbox", steps_before).stdout)


def test_forks_from_threads(way, size):
    assert_nothing_is_lost(way, way.run("forks", size(5, 100)).stdout)


def test_short_threads(way, size):
    count = size(10_000 if way is WAYS["itt"] else 400, 10_000)
    assert_nothing_is_lost(way, way.run("short-threads", count).stdout)
    assert summary(OUTPUT)["threads"] >= count and summary(OUTPUT)["complete"]
