"""However a program gets its GL functions, it is traced; and nothing else notices the preload."""

import re
import sys
from pathlib import Path

import pytest

from gl_apps import (DETAILS, FRAMES, PRELOAD, Said, arguments, commands, frames_by_series, gpu,
                     play)
from harness import BUILD, SOURCE, TEST_LIBRARIES, TEST_PROGRAMS, calls, record, run, table

DRAWS = [frame + 1 for frame in range(FRAMES)]

ROUTES = [
    ("gl-libgl", "glx", "core", "linked", None),
    ("gl-libgl", "glx", "compatibility", "linked-proc", None),
    ("gl-libgl", "egl-x11", "core", "global", None),
    ("gl-opengl", "glx", "core", "linked", None),
    ("gl-opengl", "egl-x11", "compatibility", "linked", None),
    ("gl-gles1", "egl-x11", "es1", "linked", None),
    ("gl-gles2", "egl-x11", "es3", "linked", None),
    ("gl-gles2", "egl-x11", "es2", "linked-proc", None),
    ("gl-unlinked", "glx", "core", "dlsym", ["libGL.so", "libGL.so"]),
    ("gl-unlinked", "glx", "core", "dlsym", ["libGLX.so.0", "libOpenGL.so.0"]),
    ("gl-unlinked", "glx", "core", "dlsym-proc", None),
    ("gl-unlinked", "egl-x11", "core", "dlsym", ["libEGL.so.1", "libOpenGL.so.0"]),
    ("gl-unlinked", "egl-x11", "es3", "dlsym", ["libEGL.so.1", "libGLESv2.so.2"]),
    ("gl-unlinked", "egl-x11", "es3", "dlsym-proc", None),
]

# Prints the file that holds each function, as found by dlsym on a handle or on the whole process.
PROBE = """
import ctypes, os, sys
libc = ctypes.CDLL(None, use_errno=True)
libc.dlsym.restype = ctypes.c_void_p
libc.dlerror.restype = ctypes.c_char_p
dlsym, dlerror, dladdr = libc.dlsym, libc.dlerror, libc.dladdr

def home(address):
    info = (ctypes.c_char_p * 4)()
    dladdr(ctypes.c_void_p(address), info)
    return os.path.basename(info[0].decode()) if address else None

def probe(handle, name):
    ctypes.set_errno(77)
    address = dlsym(ctypes.c_void_p(handle), name)
    assert (dlerror() is None) == bool(address), name
    assert not address or ctypes.get_errno() == 77
    return home(address)
"""


def python(code, traced=True, **env):
    env["LD_PRELOAD"] = PRELOAD if traced else ""
    return run(sys.executable, "-c", PROBE + code, env=env).stdout.split()


def nothing_written():
    return not list(Path().glob("*.bin"))


@pytest.mark.parametrize("program, system, api, route, libraries", ROUTES)
def test_every_call_is_counted_once_by_every_route(display, program, system, api, route, libraries):
    said = play("frames", program, "calls", system=system, api=api, route=route,
                libraries=libraries)
    traced = calls("api")
    assert traced.pop("first draw", 0) == (api != "es1")
    known = {name: count for name, count in said.calls.items() if name in traced or name[0] == "g"}
    assert {name: count for name, count in traced.items() if "ProcAddress" not in name} == known
    assert [frame["draws"] for frame in table("frames")] == DRAWS


@pytest.mark.heavy
@pytest.mark.parametrize("system, route", [("glx", "linked"), ("egl-x11", "dlsym")])
def test_a_32bit_program_is_traced(display, system, route):
    names = ("main scenarios frames work state threads timing waits programs rig scene "
             "functions leaving").split()
    sources = [SOURCE / f"tests/support/gl/{name}.c" for name in names]
    run("gcc", "-m32", "-D_GNU_SOURCE", f"-I{SOURCE}", *sources, "-o", "narrow",
        *["-Wl,--no-as-needed", "-l:libGL.so.1"] * (route == "linked"))
    how = dict(program=Path("narrow").resolve(), system=system, route=route,
               libraries=["libEGL.so.1", "libGL.so.1"] if system != "glx" else None)
    said = play("frames", detail="calls", preloads=[BUILD / "lib32" / PRELOAD.name], **how)
    assert [frame["draws"] for frame in table("frames")] == DRAWS
    assert commands() == {"glDrawArrays": sum(DRAWS)}
    assert said["pixels"] == play("frames", preloads=[], **how)["pixels"]


@pytest.mark.parametrize("system, route", [("glx", "linked"), ("egl-x11", "linked"),
                                           ("egl-x11", "global"), ("glx", "dlsym")])
def test_a_private_plugin_is_traced_each_time_it_is_loaded(display, system, route):
    Said(run(TEST_PROGRAMS / "gl-host", TEST_LIBRARIES / "libgl_plugin.so",
             *arguments("frames", system, route=route), env={"LD_PRELOAD": PRELOAD}))
    assert frames_by_series().total() == 2 * FRAMES
    assert sum(gpu("submit").values()) == 2 * FRAMES


@pytest.mark.parametrize("detail", DETAILS)
def test_names_exist_exactly_where_they_do_untraced(detail):
    code = """
names = b"glXSwapBuffers glXQueryVersion eglMakeCurrent eglGetDisplay glEnable glClear glNo".split()
def probe_all(*handles):
    print(*(bool(probe(handle, name)) for handle in (0, libc._handle, *handles) for name in names))
probe_all()
probe_all(*(ctypes.CDLL(name)._handle for name in ("libEGL.so.1", "libGL.so.1", "libGLESv2.so.2")))
ctypes.CDLL("libOpenGL.so.0", ctypes.RTLD_GLOBAL)
probe_all()
"""
    untraced = python(code, traced=False)
    assert python(code, ITT_TRACE_DETAIL=detail) == untraced
    assert set(untraced) == {"True", "False"}
    assert nothing_written()


@pytest.mark.parametrize("detail, hooked", [
    ("frames", ["glFinish"]),
    ("submits", ["glFinish", "glDrawArrays"]),
    ("passes", ["glFinish", "glDrawArrays", "glLinkProgram"]),
    ("calls", ["glFinish", "glDrawArrays", "glLinkProgram", "glUniform1f"])])
def test_a_function_that_needs_no_hook_is_the_drivers_own(detail, hooked):
    homes = python("""
gl, egl = ctypes.CDLL("libGL.so.1"), ctypes.CDLL("libEGL.so.1")
gl.glXGetProcAddress.restype = egl.eglGetProcAddress.restype = ctypes.c_void_p
for name in b"glFinish", b"glDrawArrays", b"glLinkProgram", b"glUniform1f":
    for found in (probe(gl._handle, name), home(gl.glXGetProcAddress(name)),
                  home(egl.eglGetProcAddress(name))):
        print(name.decode() if found == "libitt_trace_gl.so" else "")
""", ITT_TRACE_DETAIL=detail)
    assert homes == [name for name in hooked for _ in range(3)]
    assert nothing_written()


def test_a_private_copy_of_gl_is_left_alone():
    Path("copy.c").write_text("int eglSwapBuffers(void) { return 42; }")
    run("cc", "-shared", "-o", "libEGL.so", "-Wl,-soname,libEGL.so", "copy.c")
    assert python("""
ctypes.CDLL("libEGL.so.1").eglSwapBuffers
print(ctypes.CDLL("./libEGL.so").eglSwapBuffers())
""") == ["42"]
    assert nothing_written()


@pytest.mark.parametrize("detail", ["frames", "calls"])
@pytest.mark.parametrize("order", [["system", "one", "two"], ["one", "system", "two"]])
def test_each_plugin_calls_the_gl_that_it_links_to(order, detail):
    """The second call is a tail call. With no context, the system's glGetError gives 0."""
    Path("plugin.c").write_text("int glGetError(void); int first;"
                                "int ask(void) { first = glGetError(); return glGetError(); }")
    answers = {"system": 0, "one": 1, "two": 2}
    for name, answer in answers.items():
        Path("copy.c").write_text(f"int glGetError(void) {{ return {answer}; }}")
        run("cc", "-shared", "-o", f"gl-{name}.so", "copy.c")
        run("cc", "-O2", "-fPIC", "-shared", "-o", f"{name}.so", "plugin.c",
            f"./gl-{name}.so" if answer else "-lGL")
    printed = python(f"""
for unload in True, False, False:
    for name in {order}:
        plugin = ctypes.CDLL(f"./{{name}}.so")
        print(plugin.ask(), ctypes.c_int.in_dll(plugin, "first").value)
        if unload:
            libc.dlclose(ctypes.c_void_p(plugin._handle))
""", ITT_TRACE_DETAIL=detail)
    assert printed == [str(answers[name]) for name in order for _ in range(2)] * 3
    assert nothing_written() if detail == "frames" else calls("api") == {"glGetError": 6}


def test_egl_may_be_opened_privately_and_called_before_any_get_proc():
    assert python("""
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetDisplay(None)
print(egl.eglMakeCurrent(None, None, None, None), hex(egl.eglGetError()))
""") == ["0", "0x3008"]  # EGL_BAD_DISPLAY


def test_an_export_with_no_library_behind_it_does_nothing():
    Path("weak.c").write_text("__attribute__((weak)) void *glXGetCurrentContext(void);"
                              "int main(void) { return glXGetCurrentContext() ? 1 : 7; }")
    run("cc", "-fPIE", "-pie", "-o", "weak", "weak.c")
    run("./weak", env={"LD_PRELOAD": PRELOAD, "ITT_TRACE_DETAIL": "calls"}, status=7)
    assert nothing_written()


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("finds", ["next", "handle"])
@pytest.mark.parametrize("ours_first", [True, False])
def test_another_preload_keeps_working(ours_first, finds, level):
    preloads = [PRELOAD, TEST_LIBRARIES / f"libgl_overlay_{level}.so"]
    said = play("frames", "gl-libgl", route="linked", env={"OVERLAY_FINDS": finds},
                preloads=preloads if ours_first else preloads[::-1])
    assert said.number("overlay-swaps") == frames_by_series().total() == FRAMES
    assert said.number("overlay-clock-reads") > 0


def test_record_sees_frames_that_an_overlay_passes_straight_to_the_driver():
    overlay = TEST_LIBRARIES / "libgl_overlay_O2.so"
    result = record(TEST_PROGRAMS / "gl-libgl", *arguments("frames", route="linked"),
                    env={"LD_PRELOAD": overlay, "OVERLAY_FINDS": "driver"})
    assert f"overlay-swaps {FRAMES}\n" in result.stdout
    assert frames_by_series().total() == FRAMES


@pytest.mark.parametrize("compiler, sanitizer", [("gcc", "address"), ("gcc", "thread"),
                                                 ("clang", "address"), ("clang", "thread")])
def test_a_sanitized_program_runs(compiler, sanitizer):
    Path("plain.c").write_text('#include <stdio.h>\nint main(void) { puts("ran"); }')
    run(compiler, f"-fsanitize={sanitizer}", "-o", "plain", "plain.c")
    # These sanitizers cannot cope with as much address randomisation as some kernels use.
    result = run("setarch", "--addr-no-randomize", "./plain", env={"LD_PRELOAD": PRELOAD})
    assert (result.stdout, result.stderr) == ("ran\n", "")
    assert nothing_written()


def test_a_process_with_no_gl_is_left_alone():
    result = run("sh", "-c", "echo one | cat; ls", env={"LD_PRELOAD": PRELOAD})
    assert (result.stdout, result.stderr) == ("one\n", "")


def test_it_needs_only_libc_and_exports_only_gl_and_the_recorder():
    dynamic = run("readelf", "--dynamic", "--dyn-syms", "--wide", PRELOAD).stdout
    needed = {name for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic) if "ld-linux" not in name}
    assert needed == {"libc.so.6"}
    assert "GLIBC_PRIVATE" not in dynamic
    exports = run("nm", "--dynamic", "--defined-only", "--just-symbols", PRELOAD).stdout.split()
    assert {name for name in exports if not re.match("e?gl[A-Z]|ittg_|ITT_TRACE_", name)} == {
        "dlsym", "__asan_default_options", "__gmon_start__"}


def test_the_installed_preload_is_found_by_its_bare_name():
    run("cmake", "--install", BUILD / "hooks", "--prefix", Path("prefix").resolve())
    play("frames", preloads=[PRELOAD.name], env={"LD_LIBRARY_PATH": Path("prefix/lib").resolve()})
    assert frames_by_series().total() == FRAMES


def test_a_capture_that_cannot_be_written_does_not_stop_the_program():
    result = run(TEST_PROGRAMS / "gl-unlinked", *arguments("frames"),
                 env={"LD_PRELOAD": PRELOAD, "ITT_TRACE_OUTPUT": "missing/capture.bin"})
    assert result.stderr.count("cannot record") == 1
    assert "pixels" in result.stdout
