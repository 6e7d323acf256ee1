"""Plays the scenes of tests/corpus as an ordinary user, and judges the answers."""

import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from corpus_truths import DRAW_US, TRUTHS
from cpu_apps import NOBODY
from harness import BUILD, run, table
from vulkan_apps import driver

HITCH_FRAME = 60  # As in tests/corpus/engine/work.h.
# Each stage, and the GPU, may be two frames ahead of the next.
HITCH_FRAMES = range(HITCH_FRAME - 3, HITCH_FRAME + 5)
LEVEL_BYTES = 32 << 20
PARTS = ["bin/itt-trace", "lib", "libexec", "share", "tests/bin/game-*", "tests/bin/no-perf",
         "tests/lib/drivers", "tests/lib/libcorpus_engine.so", "tests/lib/*vulkan_test_driver.so"]


def is_named(name, wanted):
    """Namespaces, parameters and the suffixes of compilers do not make a name wrong."""
    bare = re.sub(r"\(.*|::h[0-9a-f]{16}$|\.(constprop|isra|part)\..*", "", name or "")
    return fnmatchcase(name or "", wanted) or bare.rpartition("::")[2] == wanted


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
        self.level = folder / "levels/cave.pak"
        self.level.parent.mkdir()
        self.level.write_bytes(os.urandom(LEVEL_BYTES))

    def evict_level(self):
        with self.level.open("rb") as level:
            os.fsync(level)
            os.posix_fadvise(level.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def environment(self, *more):
        env = driver(draw_us=DRAW_US) | {"HOME": self.folder, "XDG_CACHE_HOME": self.folder}
        for settings in more:
            env |= settings
        return {name: self.tree / value.relative_to(BUILD)
                if isinstance(value, Path) and value.is_relative_to(BUILD / "tests") else value
                for name, value in env.items()}

    def recorder(self, perf=True, options=()):
        """The words that go before a command to record it."""
        self.capture.unlink(missing_ok=True)
        refusal = [] if perf else [self.tree / "tests/bin/no-perf"]
        return [*refusal, self.tree / "bin/itt-trace", "record", "-o", self.capture, *options, "--"]

    def play(self, name, before=(), **settings):
        """Gives the mean frame time, by the game's own clock. work.h lists the settings."""
        truth = TRUTHS[name]
        language = name.partition("-")[0]
        program = f"game-{language if language in ('cpp', 'rust') else 'c'}"
        env = self.environment(truth.env, {f"SCENE_{key.upper()}": value
                                           for key, value in settings.items()})
        self.evict_level()
        result = run(*before, self.tree / "tests/bin" / program, truth.plays or name, env=env,
                     cwd=self.folder, **NOBODY)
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
    faults += compare("critical_thread", verdict.get("critical_thread"), truth.thread)
    if truth.cause in ("vsync", "limiter"):
        return faults + compare("paced_by", verdict.get("paced_by"), truth.cause)
    return (faults + compare("top", verdict.get("top"), truth.cause)
            + compare("paced_by", verdict.get("paced_by"), None))
