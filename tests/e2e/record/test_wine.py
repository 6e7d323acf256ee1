"""Direct3D 9 and 11 under Debian's Wine, which turns them into GL or Vulkan."""

import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ITT_TRACE, SOURCE, TIMEOUT_S, record, run, table
from foreign_apps import both_levels, draws_by_frame, frames_by_source, trace_beside_plain_run
from split_apps import SOURCES as SPLIT_SOURCES, assert_split, names_in
from sampler_records import SPIN, SamplerRecords, functions

pytestmark = pytest.mark.heavy

SOURCES = SOURCE / "tests/support/direct3d"
LIBRARIES = {"d3d9": ["-ld3d9"], "d3d11": ["-ld3d11", "-ld3dcompiler", "-ldxguid"]}
FRAMES = 30
DRAWS = 4


@pytest.fixture(scope="module")
def wine_prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wine")
    yield folder
    shutil.rmtree(folder)  # 700 MB, which pytest would keep.


@pytest.fixture
def wine(wine_prefix, home, display, monkeypatch):
    """Wine's server and services, started beforehand and untraced, as on a desktop."""
    monkeypatch.setenv("WINEPREFIX", str(wine_prefix))
    # Or Wine offers to download Mono and Gecko.
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml=")
    try:
        # The services would hold pipes open.
        for command in [["wineserver", "--persistent"], ["wineboot"]]:
            subprocess.run(command, check=True, timeout=5 * TIMEOUT_S, stdout=subprocess.DEVNULL,
                           stderr=subprocess.DEVNULL)
        yield
    finally:
        run("wineserver", "--kill", status=None)
        run("wineserver", "--wait")


@both_levels
@pytest.mark.parametrize("api, renderer", [("d3d9", "gl"), ("d3d11", "gl"), ("d3d11", "vulkan")])
def test_each_present_is_a_frame(wine, api, renderer, options):
    run("x86_64-w64-mingw32-gcc", "-Wall", "-Wextra", "-Werror", SOURCES / "main.c",
        SOURCES / f"{api}.c", *LIBRARIES[api], "-o", "game.exe")
    plain, traced = trace_beside_plain_run("wine", "game.exe", FRAMES, DRAWS, options=options,
                                           env={"WINE_D3D_CONFIG": f"renderer={renderer}"})
    assert "pixel ff0000" in plain.stdout and "pixel ff0000" in traced.stdout
    assert frames_by_source() == [(renderer, FRAMES)]
    # Wine's own draws, which probe the driver, fall in the first frame.
    assert draws_by_frame(renderer)[1:] == [DRAWS if options else None] * (FRAMES - 1)


@pytest.mark.parametrize("csmt", [0, 1])
def test_the_report_names_the_game_and_wines_spinning_is_a_wait(wine, csmt):
    run("x86_64-w64-mingw32-gcc", SOURCES / "main.c", SOURCES / "d3d9.c", "-ld3d9", "-o",
        "game.exe")
    record("wine", "game.exe", 300, DRAWS, env={"WINE_D3D_CONFIG": f"csmt={csmt}"})
    overview = run(ITT_TRACE, "report", "capture.bin").stdout
    assert " game.exe (pid" in overview and "csmt" not in overview
    spinners = {wait.stack[0].function for wait in SamplerRecords().waits if wait.kind == SPIN}
    assert ("wined3d_cs_run" in spinners) == bool(csmt)


NESTED_CALLS = """
#include <malloc.h>
#include <windows.h>
#define NAMED __declspec(dllexport) __attribute__((noinline))
static volatile double sink;
NAMED void leaf(void) { for (volatile int i = 0; i < 20; i++) {} }
NAMED void saves_registers(int count) {
    double kept = sink;
    for (int i = 0; i < count; i++) { leaf(); sink = kept + i; }
}
NAMED void has_a_large_frame(int count) {
    volatile char room[9000];
    room[count] = 1; saves_registers(count); sink = room[count];
}
NAMED void has_a_frame_register(int count) {
    volatile char *room = alloca(count);
    *room = 1; has_a_large_frame(count); sink = *room;
}
int main(int argc, char **argv) {
    for (DWORD end = GetTickCount() + 1000; GetTickCount() < end;)
        for (int i = 0; i < 1000; i++) has_a_frame_register(argc + i % 3);
    return 0;
}
"""


@pytest.mark.parametrize("flags, options", [([], []), (["-s"], []), ([], ["--sample"])])
def test_windows_code_has_its_names_and_callers(wine, flags, options):
    """By its symbols, or when it is stripped by its exports; in prologues and epilogues too."""
    run("x86_64-w64-mingw32-gcc", "-O2", *flags, "-xc", "-", "-o", "game.exe", input=NESTED_CALLS)
    record("wine", "game.exe", options=options)
    chain = ["leaf", "saves_registers", "has_a_large_frame", "has_a_frame_register"]
    stacks = [functions(sample.stack) for sample in SamplerRecords().samples
              if sample.stack[0].function in chain]
    assert len(stacks) > 30 and "leaf" in {stack[0] for stack in stacks}
    for stack in stacks:
        callers = chain[chain.index(stack[0]):]
        assert stack[:len(callers)] == callers and stack[-1] == "RtlUserThreadStart"


@pytest.mark.parametrize("options", [[], ["--sample"]])
def test_a_planted_split_has_its_lines_and_inlined_calls_from_dwarf(wine, options):
    run("x86_64-w64-mingw32-gcc", "-O2", "-g", SPLIT_SOURCES / "split.c", "-o", "game.exe")
    record("wine", "game.exe", options=options)
    three_parts, _, _ = assert_split("game.exe")
    assert three_parts["file"].endswith("split.c") and "folded_in" in names_in("game.exe")


def test_a_planted_split_has_its_names_from_a_pdb(wine):
    run("clang", "--target=x86_64-w64-mingw32", "-fuse-ld=lld", "-O2", "-g", "-gcodeview", "-s",
        "-Wl,--pdb=game.pdb", *(f"-L{path}" for path in Path("/usr/lib/gcc").glob("*mingw32/*")),
        SPLIT_SOURCES / "split.c", "-o", "game.exe")
    record("wine", "game.exe")
    assert_split("game.exe")


UNIX_CALLS = """
#include <windows.h>
#define NAMED __attribute__((noinline))
static volatile int sink;
NAMED void touches_memory(void) {
    for (DWORD end = GetTickCount() + 500; GetTickCount() < end;)
        VirtualFree(VirtualAlloc(NULL, 1 << 16, MEM_COMMIT, PAGE_READWRITE), 0, MEM_RELEASE);
}
NAMED void naps(void) { Sleep(60); sink++; }
NAMED void dozes(void) { Sleep(60); sink--; }
int main(void) { touches_memory(); naps(); dozes(); naps(); return 0; }
"""


@pytest.mark.parametrize("options", [[], ["--sample"]])
def test_stacks_lead_from_wines_unix_side_back_to_the_game(wine, options):
    run("x86_64-w64-mingw32-gcc", "-O2", "-xc", "-", "-o", "game.exe", input=UNIX_CALLS)
    record("wine", "game.exe", options=options)
    on_unix_side = [functions(sample.stack) for sample in SamplerRecords().samples
                    if "NtAllocateVirtualMemory" in functions(sample.stack)
                    and "ntdll.so" in {place.module for place in sample.stack}]
    assert sum("touches_memory" in stack for stack in on_unix_side) > 0.6 * len(on_unix_side) > 5
    sleeps = {row["site"]: row["calls"] for row in table("waits") if row["kind"] == "sleep"}
    assert (sleeps["naps"], sleeps["dozes"]) == (2, 1)
