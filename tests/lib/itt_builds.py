"""Building programs against our ITT library or Intel's, as their authors would."""

import os
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, TEST_LIBRARIES, run

SUPPORT = SOURCE / "tests/support/itt"
OURS = [f"-I{SOURCE}/itt/api/include", BUILD / "lib/libitt_trace_notify.a", "-ldl", "-pthread"]
FOREIGN = {"INTEL_LIBITTNOTIFY64": TEST_LIBRARIES / "libforeign_collector.so"}


def intels_python():
    python = os.environ.get("TEST_ITTAPI_PYTHON")
    if not python:
        pytest.skip("needs Intel's ittapi, which scripts/test installs where micromamba is present")
    return Path(python)


def intels():
    prefix = intels_python().parents[1]
    return [f"-I{prefix}/include", prefix / "lib/libittnotify.a", "-ldl", "-pthread"]


def library(maker):
    return OURS if maker == "ours" else intels()


def compile_text(name, text, *command):
    """`command` is a compiler and what follows the source file."""
    Path(name).write_text(text + "\n")
    run(command[0], name, *command[1:])
