"""Every family of calls, from one program that is built against our library and Intel's."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, calls, record, run, summary, table
from itt_builds import FOREIGN, OURS, SUPPORT, compile_text, intels, library

PROGRAM = TEST_PROGRAMS / "itt-whole-api"
INTELS_INTERNALS = {"__itt_error_handler", "__itt_err", "__itt_err_ptr__3_0"}
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]

# What does not depend on timing or on addresses.
COLUMNS = {
    "summary": "processes threads events lost_events complete",
    "tasks": "domain name calls open",
    "regions": "kind domain name calls open",
    "frames": "source series index",
    "markers": "domain name scope",
    "counters": "domain name unit samples min mean max last",
    "sync": "name type waits cancelled open",
    "metadata": "kind name key value",
    "relations": "kind name relation to",
    "jit": "name inlined_in module source line size",
}


def rows(name, columns=None):
    return Counter(tuple(row[column] for column in (columns or COLUMNS[name]).split())
                   for row in table(name))


@pytest.fixture
def recorded():
    record(PROGRAM, options=["--sync"])


def test_tasks_of_every_form(recorded):
    once = ["first load", "read", "decode", "handed over", "upload", "on the track", "described",
            "before ignoring"]
    timed = {"timed outer": (1_000_000, 700_000), "timed inner": (300_000, 300_000),
             "timed copy": (250_000, 250_000), "timed a": (20_000, 20_000),
             "timed b": (40_000, 40_000), "timed by ours": (7000, 7000)}

    assert calls("tasks") == {"load": 2, "exported_function": 3,
                              **dict.fromkeys([*once, *timed], 1)}
    assert {row["name"]: (row["total_ns"], row["self_ns"])
            for row in table("tasks") if row["name"] in timed} == timed
    assert summary()["complete"]


def test_regions_events_markers_and_old_frames(recorded):
    assert rows("regions") == Counter([
        ("region", "app", "loading", 1, 0), ("event", "", "event", 1, 0),
        ("event", "", "mark", 1, 0)])
    assert rows("markers") == Counter([
        ("app", "copied", "task"), ("app", "ready", "global"), ("", "event", "thread"),
        ("app", "resumed", "thread")])
    assert rows("frames") == {("itt", "old frames", 0): 1}


def test_counters_of_every_family_and_type(recorded):
    assert rows("counters", "name unit samples min max last") == Counter([
        ("jobs", None, 4, 1, 10, 4), ("memory", "bytes", 2, 2**64 - 2, 2**64 - 1, 2**64 - 1),
        ("heat", None, 1, -1.25, -1.25, -1.25), ("heat (s16)", None, 1, -7, -7, -7),
        ("by name", None, 4, -2, 5, -2)])
    assert rows("counters", "name mean")["jobs", 6] == 1

    report = [ITT_TRACE, "report", "capture.bin", "--table", "counters", "--sort", "min"]
    assert "18,446,744,073,709,551,615" in run(*report).stdout.splitlines()[1]
    assert run(*report, "--format", "csv").stdout.splitlines()[-1].startswith("heat (s16),,1,-7,")


def test_metadata_reaches_its_subject(recorded):
    assert rows("metadata") == Counter([
        ("task", "decode", "formatted", "png"), ("task", "timed inner", "about", "inner"),
        ("task", "described", "sizes", "-3, 4"), ("task", "described", "file", "a.png"),
        ("task", "described", "formatted", f"[x] -1% 2 {2**64 - 1} 影 1.500000"),
        ("task", "described", "scale", "0.5"), ("marker", "ready", "largest", str(2**64 - 1)),
        ("process", None, "build", "debug"), ("thread", None, "role", "main"),
        ("event", "mark", "parameter", "why"),
        ("task", "handed over", "formatted", "by the helper")])


def test_relations_follow_ids_that_are_reused_or_come_later(recorded):
    assert rows("relations", "name relation to") == {
        ("first load", "is child of", "level"): 1, ("load", "is child of", "level"): 2,
        ("exported_function", "is child of", "first load"): 1,
        ("exported_function", "is child of", "load"): 2,
        ("decode", "is dependent on", "read"): 1, ("upload", "is continuation of", "decode"): 1}


def test_waits_are_recorded_only_when_asked_for(recorded):
    assert rows("sync") == {("queue lock", "spin lock", 2, 1, 0): 1}
    (row,) = table("sync")
    assert row["wait_ns"] >= row["max_wait_ns"] >= 1_900_000

    record(PROGRAM)
    assert table("sync") == []


def test_jit_methods_and_what_replaced_them(recorded):
    shade, dot, blur, updated = methods = table("jit")
    assert [tuple(row[column] for column in COLUMNS["jit"].split()) for row in methods] == [
        ("shade", None, "scripts", "shade.lua", 7, 64), ("dot", "shade", "scripts", None, None, 8),
        ("blur", None, None, None, None, 100), ("blur", None, None, None, None, 120)]
    assert shade["unload_ns"] == dot["unload_ns"] == blur["load_ns"]
    assert (blur["unload_ns"], updated["unload_ns"]) == (updated["load_ns"], None)
    assert int(blur["address"], 16) - int(shade["address"], 16) == 32


def test_the_overview_points_to_everything(recorded):
    overview = run(ITT_TRACE, "report", "capture.bin").stdout
    for part in ["Regions and events", "queue lock", "Counters", "Metadata: 11", "Relations: 8",
                 "JIT code: 4"]:
        assert part in overview


@pytest.mark.parametrize("language", ["c", "c++"])
def test_intels_library_gives_the_same_tables(recorded, language):
    ours = {name: rows(name) for name in COLUMNS}
    run("g++", *STRICT, "-rdynamic", "-x", language, SUPPORT / "whole_api.c", "-x", "none",
        *intels())
    record("./a.out", options=["--sync"])
    assert {name: rows(name) for name in COLUMNS} == ours


@pytest.mark.parametrize("compiler", ["gcc", "clang", "g++", "clang++"])
def test_our_headers_draw_no_warning(compiler):
    language = ["-x", "c++", "-std=c++11"] if "++" in compiler else ["-std=gnu99"]
    run(compiler, *STRICT, *language, SUPPORT / "whole_api.c", "-x", "none", *OURS)
    result = run("./a.out")
    assert (result.stdout, result.stderr, os.listdir()) == ("", "", ["a.out"])


@pytest.mark.parametrize("dialect", [["gcc", "-std=c89"], ["clang", "-std=c89", "-Weverything"],
                                     ["g++", "-std=c++98", "-Wold-style-cast"]])
def test_old_dialects_and_strict_warnings(dialect):
    compile_text("old.c", """
        #include <ittnotify.h>
        #include <jitprofiling.h>
        int main(void) {
            __itt_domain *domain = __itt_domain_create("old");
            __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("task"));
            __itt_task_end(domain);
            __itt_resume();
            return iJIT_GetNewMethodID() != 1;
        }
        """, *dialect, *STRICT, "-pedantic", *OURS)
    record("./a.out")
    assert calls("tasks") == {"task": 1}


def test_every_call_compiles_out():
    run("gcc", *STRICT, "-Wno-unused-variable", "-Wno-unused-function", "-c",
        "-DINTEL_NO_ITTNOTIFY_API", SUPPORT / "whole_api.c", OURS[0])
    assert not re.search("itt", run("nm", "--undefined-only", "whole_api.o").stdout)


def declarations(flags):
    """Each call's signature, and every other name that the headers define."""
    Path("all.c").write_text("#define INTEL_ITTNOTIFY_API_PRIVATE\n" + "".join(
        f"#include <{name}.h>\n" for name in ["ittnotify", "legacy/ittnotify", "jitprofiling"]))
    text = run("gcc", "-E", "-dD", "-P", flags[0], "all.c").stdout
    return set(re.findall(r"\b(?:__itt_|iJIT_|iJVM_)\w+", text))


def test_our_headers_have_each_of_intels_names_and_signatures():
    theirs, ours = declarations(intels()), declarations(OURS)
    assert sum(name.endswith("_ptr__3_0") for name in theirs) > 140
    assert {name for name in theirs - ours if not name.endswith("_t")} == INTELS_INTERNALS

    # Our list of calls, applied to Intel's declarations.
    compile_text("same.c", Path("all.c").read_text() + f"""
        #include "{SOURCE}/itt/api/include/ittnotify_calls.h"
        #define SAME(result, call, groups, parameters, ...) _Static_assert( \\
            _Generic(__itt_##call##_ptr__3_0, result(*) parameters: 1, default: 0), #call);
        #define SAME_VOID(call, groups, parameters, ...) _Static_assert( \\
            _Generic(__itt_##call##_ptr__3_0, void(*) parameters: 1, default: 0), #call);
        ITT_TRACE_CALLS(SAME_VOID, SAME, SAME_VOID)
        """, "gcc", "-fsyntax-only", intels()[0])


def test_a_collector_that_binds_a_few_calls_gets_those():
    run(PROGRAM, env=FOREIGN)
    log = Counter(line.split("\t")[0] for line in Path("foreign.log").read_text().splitlines())
    assert log == {"task_begin": 8, "task_end": 11}
    assert os.listdir() == ["foreign.log"]


@pytest.mark.parametrize("maker", ["ours", "intel"])
def test_early_domains_and_their_counters_are_dropped_too(maker):
    run("gcc", SUPPORT / "whole_api.c", *library(maker))
    record("./a.out", options=["--domains", "-app"])
    assert table("tasks") == table("relations") == []
    assert {row["name"] for row in table("counters")} == {"heat", "heat (s16)"}


def test_formatted_metadata_that_binds_intels_library_is_harmless():
    compile_text("first.c", """
        #include <ittnotify.h>
        int main(void) {
            __itt_domain *domain = __itt_domain_create("app");
            __itt_string_handle *format = __itt_string_handle_create("%s %s %s %s %s");
            __itt_formatted_metadata_add(domain, format, "a", "b", "c", "d", "e");
            __itt_task_begin(domain, __itt_null, __itt_null, format);
            __itt_formatted_metadata_add(domain, format, "f", "g", "h", "i", "j");
            __itt_task_end(domain);
        }""", "gcc", *intels())
    record("./a.out")
    assert rows("metadata", "value") == {("f g h i j",): 1}


def test_a_static_program_declines_once_and_runs_on():
    run("gcc", "-static", SUPPORT / "whole_api.c", *OURS)
    assert run("./a.out").stderr == ""
    assert record("./a.out").stderr.count("linked with -static") == 1
    assert summary()["events"] == 0
