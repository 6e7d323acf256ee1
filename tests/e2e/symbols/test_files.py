"""Files of code that are in a container, or that change while they are in use. The user is not
root, who could reach them in more ways."""

import os
import re
import shutil
from pathlib import Path

import pytest
from pytest import approx

from cpu_apps import NOBODY, SPINNER, by_name, copy_plugins
from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, record, run, summary, table
from split_apps import (PLAIN_AND_DENSE, SOURCES, SPLIT, assert_split, names_in, record_as_user,
                        report)

pytestmark = pytest.mark.usefixtures("open_folder")
plain_and_dense = pytest.mark.parametrize("options", PLAIN_AND_DENSE, ids=["plain", "dense"])
MS = 1000000


def about_150_ms(result):
    """For each of the two versions. A busy machine leaves long gaps between the timer's ticks, and
    each burn says how long."""
    burns = [[int(ns) / MS for ns in burn]
             for burn in re.findall(r"^burnt (\d+) (\d+)$", result.stdout, re.MULTILINE)]
    return approx([150, 150], abs=50 + sum(2 * gap + stalled for gap, stalled in burns))


def container(*mounts):
    """Its own users, pids, /proc and /tmp, as Flatpak and Steam give."""
    here = os.getcwd()
    return ["bwrap", "--unshare-user", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc",
            "--bind", here, here, *mounts]


@plain_and_dense
def test_a_program_in_a_container_has_its_own_names_and_not_the_hosts(tree, options):
    shutil.copy(SPLIT, "inner")
    Path("app").mkdir()
    run("gcc", "-O2", "-g", "-Dthree_parts=host_only_a", "-Done_part=host_only_b",
        SOURCES / "split.c", "-o", "app/game")
    record_as_user(tree, *container("--tmpfs", os.path.abspath("app")), "sh", "-c",
                   "cp inner app/game && exec app/game", options=options)
    assert_split("game")
    assert not [name for name in names_in("game") if "host_only" in name]


@plain_and_dense
def test_samples_join_the_frames_of_two_containers_with_equal_pids(tree, options):
    both = 'for scenario in frames split; do "$@" $scenario; done'
    record_as_user(tree, "sh", "-c", both, "sh", *container(), tree / "bin" / SPINNER.name,
                   options=options)
    spinners = [row for row in table("threads") if row["name"] == SPINNER.name]
    assert [(row["pid"], row["tid"]) for row in spinners] == [(2, 2), (2, 2)]
    on_path = by_name("path")
    assert max(on_path, key=lambda name: on_path[name]["total_ns"]) == "heavy"
    assert "step" in by_name("hotspots")


def test_a_process_that_is_reaped_late_keeps_its_samples_on_the_path(tree):
    record_as_user(tree, "sh", "-c", '"$0" frames & exec sleep 0.9', tree / "bin" / SPINNER.name,
                   options=["--sample"])
    assert "heavy" in by_name("path")


@pytest.mark.parametrize("around", [[], ["--proc", "/proc"], ["--tmpfs", "/proc"]], ids=str)
def test_a_jail_that_kills_for_our_system_calls_does_not_kill_the_program(around):
    box = ["bwrap", "--unshare-user", "--unshare-pid", "--dev-bind", "/", "/", *around]
    jailed = [*(box if around else []), TEST_PROGRAMS / "symbols-jail", "/bin/echo", "alive"]
    assert record(*jailed).stdout == "alive\n"


def test_waits_in_a_container_are_recorded(tree):
    record_as_user(tree, *container(), tree / "bin" / SPINNER.name, "states")
    assert {"sleep", "join"} <= {row["kind"] for row in table("waits")
                                 if row["thread"] == SPINNER.name}
    assert {"worker 0", "worker 1"} <= set(by_name("threads"))


def test_instrumented_functions_in_a_container_have_their_names(tree):
    run("gcc", "-O2", "-finstrument-functions", SOURCES / "split.c", "-o", "inner")
    Path("app").mkdir()
    record_as_user(tree, *container("--tmpfs", os.path.abspath("app")), "sh", "-c",
                   "cp inner app/game && exec app/game", options=["--functions"])
    assert by_name("functions")["three_parts"]["calls"] == 24


@plain_and_dense
@pytest.mark.parametrize("way", ["replace", "rewrite", "truncate"])
def test_each_version_of_a_reloaded_library_has_its_own_names(tree, way, options):
    copy_plugins("sampled")
    shutil.copy(TEST_PROGRAMS / "symbols-reload", "reload")
    result = record_as_user(tree, "./reload", way, options=options)
    totals = {name: row["total_ns"] / MS for name, row in by_name("hotspots").items()}
    assert [totals.get("in_first", 0), totals.get("in_second", 0)] == about_150_ms(result)
    assert summary()["complete"]


@plain_and_dense
def test_a_library_that_is_unlinked_once_loaded_has_its_exported_names(tree, options):
    for which in "first", "second":
        run("gcc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{SOURCE}", "-DPLUGIN_MS=150",
            f"-DPLUGIN_WORK=in_{which}", SOURCE / "tests/support/cpu/plugin.c", "-o", f"{which}.so")
    shutil.copy(TEST_PROGRAMS / "symbols-reload", "reload")
    result = record_as_user(tree, "./reload", "unlink", options=options)
    runs = [row["total_ns"] / MS for row in table("hotspots") if row["name"] == "run"]
    assert runs == about_150_ms(result)

    # Perf events tell of a mapping at once, and so may find the file still there.
    if not {"in_first", "in_second"} <= names_in("live.so"):
        assert len(re.findall("removed or rebuilt", report().stderr)) == 1
    run(ITT_TRACE, "symbolize", "capture.bin", "--symbols", ".", "-o", "named.bin")
    assert {"in_first", "in_second"} <= names_in("live.so", "named.bin")
    assert "removed or rebuilt" not in report(capture="named.bin").stderr


def test_a_file_that_is_cut_while_record_reads_it_harms_nobody(tree):
    """A program's own file is not copied, and can be changed as soon as the program has ended."""
    script = 'for i in 1 2 3 4 5 6; do cp inner game; timeout 0.1 ./game; : >game; done; exit 7'
    shutil.copy(SPLIT, "inner")
    os.chown("inner", NOBODY.get("user", -1), -1)
    record_as_user(tree, "sh", "-c", script, options=["--sample"], status=7)
    assert summary()["complete"] and names_in("game")


def test_a_program_that_is_only_touched_keeps_its_names():
    shutil.copy(SPLIT, "game")
    script = "./game & until grep -q split.c capture.bin; do sleep 0.02; done; touch game; wait"
    record("sh", "-c", script, options=["--sample"])
    assert_split("game")
    assert "removed or rebuilt" not in report().stderr
