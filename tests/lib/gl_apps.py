"""Runs the GL programs of tests/support/gl under the preload, and reads what they did."""

import re
from collections import Counter

from harness import BUILD, ITT_TRACE, TEST_LIBRARIES, TEST_PROGRAMS, calls, run, table

PRELOAD = BUILD / "lib/libitt_trace_gl.so"
QUIRKS = TEST_LIBRARIES / "libgl_quirks.so"
FRAMES = 10
DETAILS = ["frames", "submits", "passes", "calls"]
APIS = ["core", "compatibility", "es1", "es2", "es3"]

# This allows for the error of a calibration, and for a stamp that is taken a moment early or late.
CLOCK_SLACK_NS = 1_000_000


class Said:
    """What a program printed. tests/support/gl/rig.h gives the form."""

    def __init__(self, result):
        self.rows = [line.split() for line in result.stdout.splitlines()]
        self.calls = Counter()
        for name, count in self["call"]:
            self.calls[name] += int(count)
        assert not self["complaint"] and not re.search("itt-trace|ld.so", result.stderr), result

    def __getitem__(self, word):
        return [row[1:] for row in self.rows if row[:1] == [word]]

    def number(self, word):
        ((number,),) = self[word]
        return int(number)


def arguments(scenario, system="egl-pbuffer", api="core", route="dlsym-proc", libraries=None):
    """With these defaults a program needs no display, and no GL library but EGL."""
    library = "libGL.so.1" if system == "glx" else "libEGL.so.1"
    return [scenario, system, api, route, *(libraries or [library, library])]


def gl_driver(**settings):
    """The variables that choose the test driver. tests/support/gl/timed_driver.h lists the
    settings."""
    text = ",".join(f"{name.replace('_', '-')}={value}" for name, value in settings.items())
    return {"LD_LIBRARY_PATH": TEST_LIBRARIES / "drivers", "GL_TEST_DRIVER": text}


def play(scenario, program="gl-unlinked", detail="passes", preloads=(PRELOAD,), env=None, **how):
    settings = {"LD_PRELOAD": ":".join(map(str, preloads)), "ITT_TRACE_DETAIL": detail}
    return Said(run(TEST_PROGRAMS / program, *arguments(scenario, **how),
                    env=settings | (env or {})))


def play_with_quirks(scenario, *quirks, env=None, **how):
    return play(scenario, "gl-libgl", route="linked-proc", preloads=[PRELOAD, QUIRKS],
                env={"GL_QUIRKS": ",".join(quirks)} | (env or {}), **how)


def gpu(kind):
    return calls("gpu", kind=kind)


def commands(*options):
    """How many timed draws and dispatches each function made."""
    return Counter(row["command"] for row in table("draws", *options))


def frames_by_series():
    return Counter(frame["series"] for frame in table("frames") if frame["source"] == "gl")


def timed_submits():
    return [submit["gpu_start_ns"] is not None for submit in table("submits")]


def notes():
    return run(ITT_TRACE, "report", "capture.bin", "--table", "summary").stderr


def assert_work_fits_windows(said):
    """Each submission ran after the program's first command, and before its wait returned."""
    submits = table("submits")
    assert len(submits) == len(said["window"]) == FRAMES
    for submit, window in zip(submits, said["window"]):
        from_ns, to_ns = map(int, window)
        assert from_ns - CLOCK_SLACK_NS <= submit["gpu_start_ns"] <= submit["gpu_end_ns"]
        assert submit["gpu_end_ns"] <= to_ns + CLOCK_SLACK_NS
    assert "approximate" not in notes()
