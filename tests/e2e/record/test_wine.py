"""Direct3D 9 and 11 under Debian's Wine, which turns them into GL or Vulkan."""

import shutil
import subprocess

import pytest

from harness import ITT_TRACE, SOURCE, TIMEOUT_S, record, run
from foreign_apps import both_levels, draws_by_frame, frames_by_source, trace_beside_plain_run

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
def test_the_report_names_the_game_and_tells_when_frames_are_on_wines_thread(wine, csmt):
    run("x86_64-w64-mingw32-gcc", SOURCES / "main.c", SOURCES / "d3d9.c", "-ld3d9", "-o",
        "game.exe")
    record("wine", "game.exe", FRAMES, DRAWS, env={"WINE_D3D_CONFIG": f"csmt={csmt}"})
    overview = run(ITT_TRACE, "report", "capture.bin").stdout
    assert " game.exe (pid" in overview
    assert ("csmt=0" in overview) == bool(csmt)
