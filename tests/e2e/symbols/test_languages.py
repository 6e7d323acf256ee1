"""Names of Rust, C++, inlined and generated code, and of processes."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from cpu_apps import by_name, source_line
from harness import ITT_TRACE, TEST_PROGRAMS, record, run, table
from split_apps import (SOURCES, SPLIT, assert_split, last_word, names_in, report,
                        share_of_three_parts)

GENERATE = TEST_PROGRAMS / "symbols-generate"
MS = 1000000


def remove_map(result):
    Path(f"/tmp/perf-{result.stdout.split()[-1]}.map").unlink(missing_ok=True)


@pytest.mark.parametrize("flags, element", [([], "T"), (["-Csymbol-mangling-version=v0"], "u32")])
def test_rust_has_its_names_in_both_manglings(flags, element):
    run("/usr/bin/rustc", "-O", "-g", *flags, SOURCES / "split.rs", "-o", "split")
    record("./split", options=["--sample"])
    three_parts, one_part, _ = assert_split("split")
    assert three_parts["name"] == (
        f"<split::world::Grid<{element}> as split::world::Step>::three_parts")
    assert one_part["name"] == "split::one_part"
    assert not [name for name in names_in("split") if re.search(r"^_[RZ]|\$|::h\w{16}$", name)]
    # The standard library's loops and arithmetic are inlined, and count as their callers.
    assert not [name for name in names_in("split") if re.search("fold|wrapping_mul", name)]


@pytest.mark.parametrize("compiler", ["gcc", "clang", "gcc -flto", "gcc -gsplit-dwarf"])
def test_an_inlined_function_is_a_frame_and_its_caller_has_the_line_of_the_call(compiler):
    run(*compiler.split(), "-O2", "-g", "-DROUNDS=8", SOURCES / "split.c", "-o", "split")
    record("./split", options=["--sample"])
    rows = by_name("hotspots")
    assert rows["folded_in"]["self_ns"] > 0.8 * rows["one_part"]["total_ns"] > 0
    assert "folded_in(void)" in source_line(rows["folded_in"])
    assert "WORK(PART)" in source_line(by_name("lines")["folded_in"])
    assert any(row["path"].endswith("main;update;one_part;folded_in")
               for row in table("samples-top-down"))


INLINED_CXX = """
#include <algorithm>
#include <vector>
namespace {
struct World {
    [[gnu::always_inline]] void step() { for (volatile int i = 0; i < 20000000; i = i + 1) {} }
};
}
[[gnu::always_inline]] inline void both() { for (volatile int i = 0; i < 20000000; i = i + 1) {} }
[[gnu::always_inline]] static inline void own() { for (volatile int i = 0; i < 20000000; i += 1); }
void (*volatile called[])() = {both, own};
int main() {
    std::vector<World> worlds(2);
    std::for_each(worlds.begin(), worlds.end(), [](World &world) { world.step(); });
    both();
    own();
    called[0]();
    called[1]();
}
"""


def test_inlined_cxx_has_its_scopes_and_is_one_function_with_its_called_copy():
    Path("app.cpp").write_text(INLINED_CXX)
    run("g++", "-O2", "-g", "app.cpp", "-o", "app")
    record("./app", options=["--sample"])
    paths = [row["path"].partition(";main;")[2] for row in table("samples-top-down")]
    assert ("main::{lambda at line 14}::operator();(anonymous namespace)::World::step"
            in paths)
    names = [row["name"] for row in table("hotspots")]
    assert sorted(name for name in names if name.startswith(("both", "own"))) == ["both()", "own()"]
    assert not [path for path in paths if "for_each" in path]


def test_methods_of_one_name_stay_apart_with_only_line_tables():
    Path("app.cpp").write_text("""
        #define UPDATE void update() { for (volatile int i = 0; i < 20000000; i = i + 1) {} }
        struct Physics { UPDATE };
        struct Audio { UPDATE };
        int main() { Physics().update();
                     Audio().update(); }""")
    run("clang++", "-O2", "-gline-tables-only", "app.cpp", "-o", "app")
    record("./app", options=["--sample"])
    assert {f"update [called at app.cpp:{line}]" for line in (5, 6)} <= names_in("app")


def test_a_long_name_is_short_for_people_and_whole_in_data():
    Path("app.cpp").write_text("""
        #include <map>
        #include <string>
        namespace game { template <class T> struct Cache { [[gnu::noinline]] void trim(T *) {
            for (volatile int i = 0; i < 50000000; i = i + 1) {} } }; }
        int main() { game::Cache<std::map<std::string, std::string>>().trim(nullptr); }""")
    run("g++", "-O1", "app.cpp", "-o", "app")
    record("./app", options=["--sample"])
    (symbol,) = re.findall(r"\S*trim\S*", run("nm", "app").stdout)
    whole = run("c++filt", "--no-verbose", symbol).stdout.strip()
    assert len(whole) > 500 and whole in names_in("app")
    assert whole in report("--table", "hotspots", "--format", "csv").stdout
    for options in [], ["--table", "hotspots"], ["--table", "samples-top-down"]:
        assert "game::Cache<…>::trim" in report(*options).stdout


@pytest.mark.parametrize("switch, options", [("--perf-basic-prof", []),
                                             ("--perf-prof", ["--sample"])])
def test_node_has_its_names_from_a_perf_map_or_a_jitdump(switch, options):
    remove_map(record("node", switch, "--interpreted-frames-native-stack", "--no-turbo-inlining",
                      SOURCES / "split.js", options=options))
    three_parts, _, _ = assert_split("(jit)")
    assert "function three_parts" in source_line(three_parts)


def test_generated_code_with_no_names_is_told_how_to_get_them():
    record("node", SOURCES / "split.js")
    assert "perf map" in report().stdout


def test_a_jitdump_gives_an_address_the_name_of_its_time():
    record(GENERATE, "dump", options=["--sample"])
    rows = by_name("hotspots")
    assert [rows[f"{which} method"]["self_ns"] / MS for which in ("first", "second")] == approx(
        [200, 200], abs=80)


def test_a_perf_map_does_so_by_when_it_grew():
    remove_map(record(GENERATE, "map", options=["--sample"]))
    assert names_in("(jit)") == {"first method", "second method"}


def test_the_map_of_an_earlier_process_with_the_same_pid_is_not_used():
    script = ("mount -t tmpfs none /tmp; echo '0 7fffffffffff stale' >/tmp/perf-1.map; "
              "touch -d yesterday /tmp/perf-1.map; exec node - <&3")
    with open(SOURCES / "split.js") as source:
        record("sh", "-c", 'exec 3<&0; exec unshare -rmpf --mount-proc sh -ec "$0"', script,
               options=["--sample"], stdin=source)
    assert names_in("(jit)") == {"(no symbol)"}


@pytest.mark.parametrize("kind", ["map", "dump"])
def test_a_broken_map_or_dump_gives_one_warning(kind):
    remove_map(record(GENERATE, f"broken-{kind}"))
    assert names_in("(jit)") == {"(no symbol)"}
    assert len(re.findall(rf"damaged file: \S+\.{kind}", report().stderr)) == 1


@pytest.mark.hardware
@pytest.mark.parametrize("command", [
    [SPLIT], ["node", "--perf-basic-prof", "--no-turbo-inlining", SOURCES / "split.js"]],
    ids=["c", "node"])
def test_the_shares_agree_with_perfs_in_the_same_run(command):
    perf = ["perf", "record", "--no-buildid", "-e", "cpu-clock:u", "-F", "997", "-o", "perf.data"]
    if run(*perf, "true", status=None).returncode:
        pytest.skip("this system refuses perf events")
    result = record(*perf, *command, options=["--sample"])
    theirs = Counter(re.findall(r"three_parts|one_part", run(
        "perf", "script", "-F", "ip,sym", "-i", "perf.data", env={"HOME": os.getcwd()}).stdout))
    if result.stdout:
        remove_map(result)
    ours = {last_word(row["name"]): row["total_ns"] for row in table("hotspots")
            if row["name"].endswith(("three_parts", "one_part"))}
    assert share_of_three_parts(ours) == approx(share_of_three_parts(theirs), abs=0.08)


@pytest.mark.parametrize("title, name", [
    ("/usr/lib/chromium/chromium --type=gpu-process --user-data-dir=/a/cd1 --disable-breakpad",
     "chromium gpu-process"),
    ("/opt/game/bin/game --level=maps/cave", "game"),
    ("C:\\Program Files\\My Game\\My Game.exe", "My Game.exe"),
    ("/home/me/Half - Life/game", "game"),
    ("My Games/Portal: Revolution/game -map maps/cave", "game"),
    ("server: worker for maps/cave", "server: worker for maps/cave"),
])
def test_a_process_that_rewrites_its_command_line_has_a_sensible_name(title, name):
    record(TEST_PROGRAMS / "symbols-retitle", title)
    assert f"Program  {name} (pid" in run(ITT_TRACE, "report", "capture.bin").stdout


JAVA = """
public class Split {
    static long three_parts(long x) { for (int i = 0; i < 9000000; i++) x *= x | 3; return x; }
    static long one_part(long x) { for (int i = 0; i < 3000000; i++) x *= x | 3; return x; }
    static long update(long x) { return one_part(three_parts(x) | 1) | 1; }
    public static void main(String[] arguments) {
        long x = 3;
        for (int i = 0; i < 60; i++) x = update(x);
        System.out.println(ProcessHandle.current().pid());
    }
}
"""


def share_by_word():
    totals = Counter()
    for row in table("hotspots"):
        totals.update({word: row["self_ns"] for word in re.findall(r"\w+", row["name"])})
    return share_of_three_parts(totals)


@pytest.mark.heavy
def test_the_jvm_has_its_names_from_the_map_that_it_writes_as_it_exits():
    Path("Split.java").write_text(JAVA)
    run("javac", "Split.java")
    remove_map(record("java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
                      "-XX:+PreserveFramePointer", "-XX:-Inline", "Split"))
    assert share_by_word() == approx(0.75, abs=0.15)


@pytest.mark.heavy
def test_mono_has_its_names():
    Path("split.cs").write_text(
        JAVA.replace("String[]", "string[]").replace("main", "Main").replace(
            "System.out.println(ProcessHandle.current().pid())",
            "System.Console.WriteLine(System.Diagnostics.Process.GetCurrentProcess().Id)"))
    run("mcs", "-optimize", "split.cs")
    remove_map(record("mono", "split.exe", env={"MONO_ENV_OPTIONS": "--jitmap",
                                                "MONO_DEBUG": "disable_omit_fp"}))
    assert share_by_word() == approx(0.75, abs=0.15)
    assert any(re.search("update.*;.*three_parts", row["path"])
               for row in table("samples-top-down"))
