"""Piglit's tests give the same results under `itt-trace record` as without it. Some fail or skip
on any given driver. scripts/test --all unpacks them into the build."""

import ast
import gzip
import re
import xml.etree.ElementTree as ElementTree

import pytest

from harness import BUILD, record, run

PIGLIT = BUILD / "piglit"
PARTS = 16
LEAST_PASSES = 400

# These are about what the preload follows or uses itself. Of the others, every fourth is run.
CLOSE_TO_HOOKS = re.compile(
    "glx|egl|context|flush|list|begin|quer|sync|debug|label|error|robust|binary|readpix|map")
# Even untraced, these depend on time or chance, or they take much time or memory.
LEFT_OUT = re.compile(
    "timestamp-get|time-elapsed|timeout|multithread|oml|swap-event|egl_khr_fence_sync|"
    "max.*size|max-|leak|large|huge|stress|ppgtt|longprim|combinations|-formats$|copyteximage|"
    "texsubimage|swizzle|query-comp|image_load_store|built-in-.*-state|mipmap-copypix|"
    "extended-blend")


def commands():
    """Of each program, the first that piglit's own list has."""
    by_program = {}
    with gzip.open(PIGLIT / "tests/quick_gl.xml.gz") as file:
        for option in ElementTree.parse(file).iterfind("Test[@type='gl']/option[@name='command']"):
            program, *arguments = ast.literal_eval(option.get("value"))
            if (PIGLIT / "bin" / program).exists() and not LEFT_OUT.search(program):
                by_program.setdefault(program, arguments)
    return [[PIGLIT / "bin" / program, *by_program[program], "-auto"]
            for index, program in enumerate(sorted(by_program))
            if CLOSE_TO_HOOKS.search(program) or index % 4 == 0]


def outcome(result):
    """With a signal as a shell has it, which is how `record` passes one on."""
    status = result.returncode if result.returncode >= 0 else 128 - result.returncode
    return status, re.findall(r"^PIGLIT: (.*)", result.stdout, re.M)


@pytest.mark.heavy
@pytest.mark.parametrize("part", range(PARTS))
def test_piglit_gives_the_same_results_when_traced(display, home, part):
    options = dict(status=None, env={"LD_LIBRARY_PATH": PIGLIT / "lib", "PIGLIT_SOURCE_DIR": PIGLIT,
                                     "PIGLIT_PLATFORM": "mixed_glx_egl"})
    passes, differences = 0, {}
    for command in commands()[part::PARTS]:
        untraced, traced = outcome(run(*command, **options)), outcome(record(*command, **options))
        passes += untraced[1][-1:] == ['{"result": "pass" }']
        if traced != untraced:
            differences[command[0].name] = untraced, traced
    assert differences == {}
    assert passes >= LEAST_PASSES / PARTS
