"""A library's own variables and functions stay its own, though they have the names of GL's."""

import sys
from pathlib import Path

import pytest

from gl_apps import FRAMES, PRELOAD, arguments, commands, frames_by_series
from harness import BUILD, SOURCE, TEST_PROGRAMS, record, run

SOURCES = SOURCE / "tests/support/gl/namesakes"
SAID = "variables 1 1 1 1 1\nfunctions 3.5 7 7 2.5\nprotected 1\n"

LINKING = {
    "lazy": ["-Wl,-z,lazy,-z,norelro", "-DUNPROTECTED"],
    "now": ["-Wl,-z,now,-z,relro"],
    "no-plt": ["-fno-plt", "-Wl,-z,now,-z,relro"],
    "lld": ["-fuse-ld=lld", "-Wl,-z,now,-z,relro"],
}
each_linking = pytest.mark.parametrize("flags", LINKING.values(), ids=LINKING)


def build(output, *words, shared=True):
    inputs = [SOURCES / word if word.endswith(".c") else word for word in words]
    run("cc", "-O2", "-D_GNU_SOURCE", *["-fPIC", "-shared"] * shared, "-o", output,
        "-Wl,--no-as-needed", *inputs)


def assert_runs_as_untraced(*command):
    assert run(*command).stdout == SAID
    traced = record(*command, options=["--detail", "calls"])
    assert traced.stdout == SAID and "Symbol" not in traced.stderr


@each_linking
def test_a_program_uses_those_of_a_library_that_it_links_to(flags):
    build("libown.so", "library.c", *flags)
    # Without PIC the program has copies of the variables, which start with the library's values.
    for code in ["-fPIC", "-pie"], ["-fno-pic", "-no-pie"]:
        build("program", "user.c", "host.c", "./libown.so", "-rdynamic", *code, *flags,
              shared=False)
        assert_runs_as_untraced("./program")


def test_libraries_that_were_opened_before_any_constructor_may_be_closed():
    Path("early.c").write_text("""
        #include <dlfcn.h>
        static void *early;
        static void open_early(void) { early = dlopen("libxcb.so.1", RTLD_NOW); }
        __attribute__((section(".preinit_array"), used)) static void (*entry)(void) = open_early;
        __attribute__((constructor)) static void close_early(void) { dlclose(early); }""")
    build("host", "host.c", str(Path("early.c").resolve()), shared=False)
    build("whole.so", "library.c", "user.c")
    assert_runs_as_untraced("./host", "local", "./whole.so")


@each_linking
def test_a_plugin_has_them_itself_or_from_a_library(flags):
    build("host", "host.c", shared=False)
    build("libown.so", "library.c", *flags)
    build("whole.so", "library.c", "user.c", *flags)
    build("linked.so", "user.c", "./libown.so", *flags)
    for scope in "local", "global":
        assert_runs_as_untraced("./host", scope, "./whole.so")
        assert_runs_as_untraced("./host", scope, "./linked.so")
    assert_runs_as_untraced("./host", "local", "./libown.so", "./linked.so")
    assert_runs_as_untraced("./host", "local", "./whole.so", "./linked.so")


def test_a_plugin_takes_them_from_the_global_scope():
    build("libown.so", "library.c")
    build("unlinked.so", "user.c")
    build("host", "host.c", shared=False)
    assert_runs_as_untraced("./host", "global", "./libown.so", "./unlinked.so")
    build("owner", "host.c", "library.c", "-rdynamic", shared=False)
    assert_runs_as_untraced("./owner", "local", "./unlinked.so")


def test_a_library_stays_loaded_while_a_plugin_is_bound_to_its_variable():
    Path("owner.c").write_text("int glClear = 7;")
    Path("reader.c").write_text("extern int glClear; int get(void) { return glClear; }")
    for name in "owner", "reader":
        run("cc", "-fPIC", "-shared", "-o", f"{name}.so", f"{name}.c")
    run(sys.executable, "-c", """
import ctypes, _ctypes
owner, reader = ctypes.CDLL("./owner.so", ctypes.RTLD_GLOBAL), ctypes.CDLL("./reader.so")
_ctypes.dlclose(owner._handle)
assert reader.get() == 7
""", env={"LD_PRELOAD": PRELOAD})


def test_gl_is_traced_beside_such_a_library():
    build("libown.so", "library.c")
    build("host", "../host.c", "./libown.so", shared=False)
    record("./host", TEST_PROGRAMS.parent / "lib/libgl_plugin.so", *arguments("frames"),
           options=["--detail", "calls"])
    assert frames_by_series().total() == 2 * FRAMES
    assert commands() == {"glDrawArrays": FRAMES * (FRAMES + 1)}


@pytest.mark.heavy
def test_a_32bit_program_keeps_them_too():
    build("libown.so", "library.c", "-m32", "-Wl,-z,now")
    build("linked.so", "user.c", "./libown.so", "-m32")
    build("host", "host.c", "-m32", shared=False)
    build("program", "user.c", "host.c", "./libown.so", "-rdynamic", "-m32", "-fno-pic", "-no-pie",
          shared=False)
    preload = {"LD_PRELOAD": BUILD / "lib32" / PRELOAD.name, "ITT_TRACE_DETAIL": "calls"}
    for command in ["./program"], ["./host", "local", "./linked.so"]:
        result = run(*command, env=preload)
        assert (result.stdout, result.stderr) == (SAID, "")
    assert not list(Path().glob("*.bin"))
