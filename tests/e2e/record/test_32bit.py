"""32-bit programs, alone and in one process tree with 64-bit ones."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from harness import BUILD, SCENARIOS, SOURCE, calls, record, run, summary, table
from foreign_apps import both_levels, draws_by_frame, frames_by_source, needs_32bit

LIBRARIES_32 = BUILD / "lib32"
SUPPORT = SOURCE / "tests/support"

# Takes functions by all three routes, and with arguments of all sizes.
GL_PROGRAM = """
#include <GL/glx.h>
#include <dlfcn.h>
int main(void)
{
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 9, 9, 0, 0, 0);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    typeof(glXSwapBuffers) *swap = dlsym(dlopen("libGL.so.1", RTLD_NOW), "glXSwapBuffers");
    typeof(glDrawArrays) *draw = (void *)glXGetProcAddress((const GLubyte *)"glDrawArrays");

    unsigned pixel = 0;
    glOrtho(0, 1, 0, 1, -1, 1);
    glColor3f(0, 1, 0);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, (float[]){0, 0, 2, 0, 0, 2});
    for (int frame = 0; frame < 25; frame++) {
        glDrawArrays(GL_TRIANGLES, 0, 3);
        draw(GL_TRIANGLES, 0, 3);
        glReadPixels(1, 1, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, &pixel);
        swap(display, window);
    }
    return pixel != 0x00ff00 || glGetError();
}
"""

pytestmark = needs_32bit


def compile_32bit(program, *arguments):
    run("gcc", "-m32", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/itt/api/include", *arguments,
        "-pthread", "-o", program)
    return program


@pytest.fixture(scope="module")
def scenarios_32(tmp_path_factory):
    listed = re.search(r"add_executable\(itt-scenarios([^)]*)",
                       (SUPPORT / "itt/CMakeLists.txt").read_text())
    sources = [SUPPORT / "itt" / name for name in listed[1].split()]
    return compile_32bit(tmp_path_factory.mktemp("32bit") / "itt-scenarios", *sources,
                         LIBRARIES_32 / "libitt_trace_notify.a")


def loader_warnings(result):
    return [line for line in result.stderr.splitlines() if not line.startswith("itt-trace: ")]


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_both_widths_write_one_capture_at_once(scenarios_32, clock):
    result = record("sh", "-c", '"$0" tree & "$1" tree; wait', scenarios_32, SCENARIOS,
                    options=["--clock", clock])
    assert loader_warnings(result) == []
    assert calls("tasks") == {"parent": 2 * 51_005, "forking": 2, "forked": 2 * 70_000,
                              "before exec": 2 * 11, "task": 2 * 30_000}
    row = summary()
    assert (row["processes"], row["lost_events"], row["complete"]) == (6, 0, True)


@pytest.mark.parametrize("scenario", [
    ["threads", 8], ["short_threads", 100], ["recursion", 5], ["deep", 300], ["frames", 10],
    ["untidy"], ["many_names", 5000], ["odd_names"], ["exec_self"], ["close_descriptors", 1000],
    ["keep_errno", 1000], ["plain", 2_000_000]], ids=lambda words: words[0])
def test_a_32bit_program_records_what_its_64bit_build_does(scenarios_32, scenario):
    def counts(program):
        record(program, *scenario)
        row = summary()
        return calls("tasks"), len(table("frames")), row["events"], row["threads"], row["complete"]

    narrow = counts(scenarios_32)
    assert narrow == counts(SCENARIOS)
    assert narrow[0] or narrow[1]


def test_a_32bit_program_needs_only_the_variable(scenarios_32):
    run(scenarios_32, "plain", 7, env={"INTEL_LIBITTNOTIFY32": LIBRARIES_32 / "libitt_trace.so"})
    assert calls("tasks") == {"task": 7}


def test_a_32bit_collector_of_someone_elses_is_kept(scenarios_32):
    theirs = compile_32bit(Path("theirs.so").resolve(), "-shared", "-fPIC",
                           SUPPORT / "itt/foreign_collector.c")
    result = record("sh", "-c", '"$0" plain 3; "$1" plain 5', scenarios_32, SCENARIOS,
                    env={"INTEL_LIBITTNOTIFY32": theirs})
    assert f"INTEL_LIBITTNOTIFY32 names {theirs}, so" in result.stderr
    assert calls("tasks") == {"task": 5}


@pytest.mark.parametrize("path, warned", [
    ("./copy.so", False), ("./missing.so", True), ("./", True),
    (BUILD / "lib/libitt_trace.so", True)], ids=["ours", "missing", "folder", "64-bit"])
def test_any_other_32bit_collector_is_replaced(scenarios_32, path, warned):
    shutil.copy(LIBRARIES_32 / "libitt_trace.so", "copy.so")
    result = record(scenarios_32, "plain", 3, env={"INTEL_LIBITTNOTIFY32": path})
    assert ("warning" in result.stderr) == ("cannot be loaded" in result.stderr) == warned
    assert calls("tasks") == {"task": 3}


@pytest.mark.heavy
def test_vulkan_programs_of_both_widths_write_one_capture(tmp_path):
    folder = SUPPORT / "vulkan"
    program = compile_32bit(
        tmp_path / "offscreen", f"-I{BUILD}/tests/support/vulkan", folder / "offscreen.c",
        folder / "rig.c", folder / "scene.c", *folder.glob("scenarios/*.c"), "-l:libvulkan.so.1",
        LIBRARIES_32 / "libitt_trace_notify.a")
    result = record("sh", "-c", '"$0" threads & "$1" threads; wait', program,
                    BUILD / "tests/bin/vulkan-offscreen")
    assert loader_warnings(result) == []
    assert calls("gpu", kind="label") == {f"worker {i}": 2 * 150 for i in range(4)}
    timed = Counter(row["pid"] for row in table("submits") if row["gpu_start_ns"])
    assert list(timed.values()) == [200, 200]


@pytest.mark.heavy
@both_levels
def test_gl_programs_of_both_widths_write_one_capture(home, display, options):
    Path("gl.c").write_text(GL_PROGRAM)
    arguments = ["gl.c", "-l:libGL.so.1", "-l:libX11.so.6"]
    compile_32bit("narrow", *arguments)
    run("gcc", *arguments, "-o", "wide")
    result = record("sh", "-c", "./narrow & ./wide && wait $!", options=options)
    assert loader_warnings(result) == []
    assert frames_by_source() == [("gl", 25)] * 2
    assert draws_by_frame("gl") == [2 if options else None] * 50
    assert calls("api")["glReadPixels"] == 50
    assert all(row["gpu_busy_ns"] for row in table("frames") if row["index"] < 20)
