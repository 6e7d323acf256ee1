"""Stripped builds, Windows files, and `itt-trace symbolize`."""

import lzma
import os
import re
import shutil
import socket
from pathlib import Path

import pytest

from cpu_apps import CALLS, SPINNER, by_name, source_line
from harness import (ITT_TRACE, SOURCE, TEST_PROGRAMS, record, run, started, summary, table,
                     wait_for)
from split_apps import SOURCES, SPLIT, assert_split, build_for_windows, names_in, report

LOAD_PE = TEST_PROGRAMS / "symbols-load-pe"
NAMES = {"three_parts", "one_part", "update"}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "cache"))


def symbolize(*options, capture="capture.bin", **more):
    Path("named.bin").unlink(missing_ok=True)
    return run(ITT_TRACE, "symbolize", capture, *options, "-o", "named.bin", **more)


def strip(program):
    Path("symbols/deep").mkdir(parents=True)
    run("objcopy", "--only-keep-debug", program, "symbols/deep/any name")
    run("strip", program, "-o", "game")


def build_another(*options):
    run("gcc", "-O2", "-g", "-DROUNDS=5", *options, SOURCES / "split.c", "-o", "other")


@pytest.mark.parametrize("options", [[], ["--sample", "--ring", "1M"]], ids=["plain", "ring"])
def test_a_stripped_build_gets_names_lines_and_inlined_calls(options):
    strip(SPLIT)
    record("./game", options=options)
    os.remove("game")
    assert not NAMES & names_in("game")
    assert re.search(r"game lacks symbols\. `itt-trace symbolize`", report().stdout)

    run("gcc", "-g", "-c", SOURCES / "split.c", "-o", "symbols/split.o")
    run("ld", "--relocatable", "--build-id", "symbols/split.o", "-o", "symbols/part.o")
    run("ar", "rc", "symbols/split.a", "symbols/split.o")
    before = Path("capture.bin").read_bytes()
    symbolize("--symbols", "symbols")
    three_parts, _, _ = assert_split("game", "named.bin")
    assert "folded_in" in names_in("game", "named.bin") and three_parts["file"].endswith("split.c")
    assert "lacks symbols" not in report(capture="named.bin").stdout
    assert summary("named.bin") == summary() and Path("capture.bin").read_bytes() == before

    os.rename("named.bin", "once.bin")
    symbolize("--symbols", "symbols", capture="once.bin")
    assert table("hotspots", capture="named.bin") == table("hotspots", capture="once.bin")


def test_the_verdict_names_the_module_that_lacks_symbols_and_then_the_cause():
    strip(SPINNER)
    assert "game lacks symbols" in record("./game", "frames").stderr
    assert "game lacks symbols" in report().stdout
    symbolize("--symbols", "symbols")
    assert table("verdicts", capture="named.bin")[0]["top"] == "heavy"
    assert table("frames", capture="named.bin") == table("frames")


def test_instrumented_functions_get_their_names():
    strip(CALLS)
    record("./game", "plain", options=["--functions"])
    assert "lacks symbols" in report().stderr
    symbolize("--symbols", "symbols")
    assert "lacks symbols" not in report(capture="named.bin").stderr
    assert "main" in {row["name"] for row in table("functions", capture="named.bin")}


@pytest.mark.parametrize("linker", ["--build-id", "--build-id=none"])
def test_a_file_of_another_build_or_a_broken_one_is_not_used(linker):
    run("gcc", "-O2", "-g", "-DROUNDS=4", f"-Wl,{linker}", SOURCES / "split.c", "-o", "whole")
    run("strip", "whole", "-o", "game")
    record("./game", options=["--sample"])
    build_another(f"-Wl,{linker}")
    for content in Path("other").read_bytes(), Path("whole").read_bytes()[:700], b"":
        Path("game.debug").write_bytes(content)
        assert symbolize("--symbols", "game.debug").stderr.count("warning") == 1
        assert not NAMES & names_in("game", "named.bin")
    symbolize("--symbols", "whole")
    assert NAMES <= names_in("game", "named.bin")


def test_a_linked_debug_file_of_another_build_gives_addresses_and_one_warning():
    build_another()
    run("objcopy", "--only-keep-debug", "other", "game.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=game.debug", "other", "game")
    shutil.copy(SPLIT, "game.debug")
    record("./game", options=["--sample"])
    assert not NAMES & names_in("game")
    assert report().stderr.count("of another build") == 1


def accepts(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_a_debuginfod_server_is_asked_by_symbolize_and_never_by_record():
    build_another()
    strip("other")
    # A debug link that leads to the wrong file would make libdw turn to the server.
    shutil.copy(SPLIT, "game.debug")
    run("objcopy", "--add-gnu-debuglink=game.debug", "game")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}", "no_proxy": "127.0.0.1"}
        record("./game", options=["--sample"], env=env)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    os.remove("other")

    assert "the debuginfod server failed" in symbolize(env=env).stderr
    shutil.rmtree("cache")
    (build_id,) = re.findall(r"Build ID: (\w+)", run("readelf", "--notes", "game").stdout)
    Path(f"served/buildid/{build_id}").mkdir(parents=True)
    os.rename("symbols/deep/any name", f"served/buildid/{build_id}/debuginfo")
    with started("python3", "-m", "http.server", "--bind", "127.0.0.1", "-d", "served", port):
        wait_for(lambda: accepts(port))
        symbolize(env=env)
    assert NAMES <= names_in("game", "named.bin")


@pytest.mark.parametrize("name", ["profile", "ring"])
def test_a_capture_of_format_1_stays_whole(name):
    Path("capture.bin").write_bytes(
        lzma.decompress((SOURCE / f"tests/released/version1-{name}.bin.xz").read_bytes()))
    symbolize()
    assert summary("named.bin") == summary()
    for kept in "frames", "tasks", "threads":
        assert table(kept, capture="named.bin") == table(kept)


def test_bad_input_is_refused_and_nothing_is_lost():
    record("true")
    whole = Path("capture.bin").read_bytes()
    Path("cut.bin").write_bytes(whole[:5000])
    for words, cause in [("capture.bin", "name one capture and an output"),
                         ("capture.bin -o capture.bin", "never overwritten"),
                         ("capture.bin --symbols nowhere -o out", "nowhere"),
                         ("capture.bin -o /dev/full", "No space left"),
                         ("cut.bin -o out", "cut off"), ("nothing -o out", "No such file")]:
        assert cause in run(ITT_TRACE, "symbolize", *words.split(), status=2).stderr
    assert Path("capture.bin").read_bytes() == whole and not Path("out").exists()


# ---- Windows files ----

@pytest.mark.parametrize("link, debug", [("/debug", "-gcodeview"), ("/debug:dwarf", "-gdwarf")])
def test_a_windows_program_has_names_lines_and_inlined_calls(link, debug):
    build_for_windows(link, debug=debug)
    record(LOAD_PE, "game.exe")
    assert_split("game.exe")
    assert "WORK(3ULL * PART)" in source_line(by_name("lines")["three_parts"])
    assert "folded_in" in names_in("game.exe")


def test_a_pdb_of_another_build_is_not_used_and_the_right_one_can_come_later():
    build_for_windows("/debug", defines=["-DROUNDS=5"])
    os.rename("game.pdb", "other.pdb")
    build_for_windows("/debug", defines=["-DROUNDS=6"])
    Path("symbols").mkdir()
    os.rename("game.pdb", "symbols/renamed.pdb")
    os.rename("other.pdb", "game.pdb")
    record(LOAD_PE, "game.exe", options=["--sample"])
    assert not NAMES & names_in("game.exe")
    assert report().stderr.count("of another build") == 1

    assert "llvm-symbolizer" in symbolize("--symbols", "symbols", env={"PATH": "/none"}).stderr
    symbolize("--symbols", "symbols")
    assert NAMES <= names_in("game.exe", "named.bin")
    assert "of another build" not in report(capture="named.bin").stderr


def test_a_windows_program_with_no_symbols_is_grouped_by_function():
    build_for_windows(defines=["-DROUNDS=8"])
    record(LOAD_PE, "game.exe", options=["--sample"])
    rows = [row for row in table("hotspots") if row["module"] == "game.exe" and row["samples"] > 3]
    assert len(rows) == 2 and all(re.fullmatch(r"0x\w+", row["name"]) for row in rows)
