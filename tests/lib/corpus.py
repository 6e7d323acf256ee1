"""Plays the scenes of tests/corpus as an ordinary user, and judges the answers."""

import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from corpus_truths import DRAW_US, TRUTHS
from cpu_apps import NOBODY
from harness import BUILD, SOURCE, run, table
from vulkan_apps import driver

HITCH_FRAME = 60  # As in tests/corpus/engine/work.h.
# Each stage, and the GPU, may be two frames ahead of the next.
HITCH_FRAMES = range(HITCH_FRAME - 3, HITCH_FRAME + 5)
LEVEL_BYTES = 32 << 20
ON_A_DISPLAY = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 640x480x24 -noreset"]
# Some kernels refuse an ordinary user the kernel's call chains, which perf asks for by default.
PERF_RECORD = ["perf", "record", "--call-graph", "dwarf", "--user-callchains", "-o", "perf.data"]
PARTS = ["bin/itt-trace", "lib", "libexec", "share", "tests/bin/game-*", "tests/bin/no-perf",
         "tests/lib/drivers", "tests/lib/libcorpus_engine.so", "tests/lib/*vulkan_test_driver.so"]


def scenes_matching(patterns):
    return [name for name in TRUTHS if any(fnmatchcase(name, pattern) for pattern in patterns)]


def bare(name):
    """A function's name without its parameters, or a suffix that a compiler has added."""
    return re.sub(r"(?<=\w)\(.*|::h[0-9a-f]{16}$|\.(constprop|isra|part)\..*", "", name)


def is_named(name, wanted):
    return name is not None and (fnmatchcase(name, wanted)
                                 or bare(name).rpartition("::")[2] == wanted)


class Stage:
    """A folder that any user may work in, with a copy of the build that any user may run."""

    def __init__(self, folder):
        self.folder, self.tree = folder, folder / "build"
        self.capture = folder / "capture.bin"
        self.tree.mkdir()
        run("cp", "--archive", "--parents",
            *(path.relative_to(BUILD) for part in PARTS for path in BUILD.glob(part)), self.tree,
            cwd=BUILD)
        run("chmod", "--recursive", "a+rX", self.tree)
        self.run("mkdir", "--mode=700", "home")
        self.level = folder / "levels/cave.pak"
        self.level.parent.mkdir()
        self.level.write_bytes(os.urandom(LEVEL_BYTES))

    def evict_level(self):
        with self.level.open("rb") as level:
            os.fsync(level)
            os.posix_fadvise(level.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def environment(self, settings):
        home = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")
        env = driver(draw_us=DRAW_US) | dict.fromkeys(home, self.folder / "home") | {
            "WINEPREFIX": self.folder / "home/wine",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Or Wine offers to download Mono and Gecko.
            "SDL_AUDIODRIVER": "dummy",
            "ALSOFT_DRIVERS": "null",
        } | settings
        return {name: self.tree / value.relative_to(BUILD)
                if isinstance(value, Path) and value.is_relative_to(BUILD / "tests") else value
                for name, value in env.items()}

    def recorder(self, perf=True, options=()):
        """The words that go before a command to record it."""
        self.capture.unlink(missing_ok=True)
        refusal = [] if perf else [self.program("no-perf")]
        return [*refusal, self.tree / "bin/itt-trace", "record", "-o", self.capture, *options, "--"]

    def run(self, *command, env=None, user=NOBODY):
        return run(*command, env=self.environment(env or {}), cwd=self.folder, **user)

    def program(self, name):
        return self.tree / "tests/bin" / name

    @cached_property
    def windows_game(self):
        """Builds it, and has Wine make its prefix, which takes many seconds."""
        sources = [SOURCE / "tests" / name for name in (
            "corpus/windows/game.c", "corpus/engine/work.c", "support/direct3d/d3d11.c")]
        run("x86_64-w64-mingw32-gcc", "-O2", "-g", "-Wall", "-Wextra", "-Werror", f"-I{SOURCE}",
            *sources, "-ld3d11", "-ld3dcompiler", "-ldxguid", "-static", "-o",
            self.folder / "game.exe")
        self.run(*ON_A_DISPLAY, "sh", "-c", "wineboot && wineserver --wait")
        return "game.exe"

    def command(self, name, before):
        language = name.partition("-")[0]
        if language == "wine":
            # Wine's server starts with the game, as it does for a user, and ends before the next.
            return [*ON_A_DISPLAY, *before, "sh", "-c", 'wine "$@" && wineserver --kill', "sh",
                    self.windows_game]
        return [*before, self.program(f"game-{language if language in ('cpp', 'rust') else 'c'}")]

    def play(self, name, before=(), **settings):
        """Gives the mean frame time, by the game's own clock. work.h lists the settings."""
        truth = TRUTHS[name]
        env = truth.env | {f"SCENE_{key.upper()}": value for key, value in settings.items()}
        self.evict_level()
        result = self.run(*self.command(name, before), truth.plays or name, env=env)
        return float(re.search(r"frame_ns (\d+)", result.stdout)[1])

    def record(self, name, perf=True, **settings):
        return self.play(name, self.recorder(perf), **settings)


@contextmanager
def open_stage():
    # Some scenes need a disk, and /tmp may be in memory.
    folder = Path(tempfile.mkdtemp(prefix="itt-trace-", dir="/var/tmp"))
    try:
        folder.chmod(0o777)
        yield Stage(folder)
    finally:
        shutil.rmtree(folder)


def compare(what, found, wanted):
    right = found is None if wanted is None else is_named(found, wanted)
    return [] if right else [f"{what} is {found!r}, not {wanted!r}"]


def judge_hitch(truth, capture, frames=HITCH_FRAMES):
    rows = [row for row in table("hitches", capture=capture) if row["index"] in frames]
    if not rows:
        return ["the hitch is not listed"]
    row = max(rows, key=lambda row: row["duration_ns"])
    faults = compare("track", row["track"], truth.thread)
    faults += compare("cause", row["cause"], truth.cause)
    if truth.kind:
        faults += compare("cause_kind", row["cause_kind"], truth.kind)
    path = iter((row["path"] or "").split(" > "))
    if not all(any(is_named(step, caller) for step in path) for caller in truth.callers):
        faults.append(f"path {row['path']!r} lacks {' > '.join(truth.callers)!r}")
    return faults


def judge(truth, capture):
    """What is wrong with the answers, a phrase for each fault."""
    verdict = max(table("verdicts", capture=capture), key=lambda row: row["frames"])
    faults = compare("bound", verdict["bound"], truth.bound)
    if truth.hitch:
        return faults + judge_hitch(truth, capture)
    return (faults + compare("critical_thread", verdict["critical_thread"], truth.thread)
            + compare("top", verdict["top"], truth.cause))
