"""--functions. Expected counts follow from tests/support/cpu/calls.c, or come from uftrace."""

import os
import re
import shutil
from pathlib import Path

import pytest

from cpu_apps import (CALLS, CRAMPED, address_of, build_32bit, by_name, copy_plugins, paths,
                      source_line)
from harness import COLLECTOR, ITT_TRACE, SOURCE, VIEWER, calls, record, run, summary, table
from foreign_apps import needs_32bit

EXCEPTIONS = SOURCE / "tests/support/cpu/exceptions.cpp"
PLAIN = {"main": 1, "plain": 1, "inlined": 1000, "leaf": 1001, "fibonacci": 1973, "descend": 700}


def trace(*command, options=()):
    return record(*command, options=["--functions", *options])


def tree(*options):
    return paths("functions-top-down", "calls", *options)


def uftrace_counts(*command):
    run("uftrace", "record", "--no-libcall", "--no-event", "--demangle=no", *command)
    lines = run("uftrace", "report", "--demangle=full", "-f", "call").stdout.splitlines()[2:]
    return {name.strip(): int(count) for count, name in (line.split(None, 1) for line in lines)}


def test_counts_and_times_add_up():
    trace(CALLS, "plain")
    rows = by_name("functions")
    assert calls("functions") == PLAIN
    assert "fibonacci" in run(ITT_TRACE, "report", "capture.bin").stdout
    assert {row["module"] for row in rows.values()} == {"cpu-calls"}
    assert sum(row["self_ns"] for row in rows.values()) == rows["main"]["total_ns"]
    assert rows["fibonacci"]["total_ns"] == rows["fibonacci"]["max_ns"]
    assert Path(rows["plain"]["file"]).name == "calls.c" and source_line(rows["plain"]) == "{"
    assert summary() | {"duration_ns": 0} == {
        "processes": 1, "threads": 1, "events": 2 * sum(PLAIN.values()), "lost_events": 0,
        "duration_ns": 0, "complete": True}


@pytest.mark.parametrize("scenario", ["plain", "tasks", "threads"])
def test_counts_equal_uftraces(scenario):
    trace(CALLS, scenario)
    assert calls("functions") == uftrace_counts(CALLS, scenario)


def test_counts_equal_uftraces_across_exceptions():
    run("g++", "-O2", "-finstrument-functions", EXCEPTIONS, "-o", "app")
    trace("./app")
    assert calls("functions") == uftrace_counts("./app")


@pytest.mark.parametrize("flags", [["g++"], ["clang++"], ["clang++", "-no-pie", "-O0"]])
def test_an_exception_ends_the_calls_that_it_leaves(flags):
    run(flags[0], "-O2", "-g", "-finstrument-functions", *flags[1:], EXCEPTIONS, "-o", "app")
    trace("./app")
    assert calls("functions") == {
        "main": 1, "run": 1, "game::guarded()": 10, "game::load(int)": 30, "game::recover()": 10,
        "void game::fail<int>(int)": 10, "game::Guard::~Guard()": 10}
    assert tree()["main;run;game::recover()"] == 10
    assert Path(by_name("functions")["run"]["file"]) == EXCEPTIONS


def test_a_c_programs_plugin_can_catch_exceptions():
    run("clang++", "-O2", "-finstrument-functions", "-shared", "-fPIC", EXCEPTIONS,
        "-o", "first.so")
    shutil.copy("first.so", "second.so")
    trace(CALLS, "plugins")
    rows = [row for row in table("functions-top-down") if row["name"] == "game::recover()"]
    assert {(row["module"], row["depth"], row["calls"]) for row in rows} == {
        ("first.so", 4, 70), ("second.so", 4, 50)}


def test_longjmp_ends_the_calls_that_it_leaves():
    trace(CALLS, "jumps")
    assert calls("functions") == {
        "main": 1, "jumps": 1, "descend": 50, "jump_back": 10, "after_jump": 10}
    assert tree()["main;jumps;after_jump"] == 10


def test_a_jump_that_no_library_makes_is_found_at_the_next_call():
    trace(CALLS, "unseen_jumps")
    assert calls("functions") == {"main": 1, "unseen_jumps": 1, "descend": 50, "jump_unseen": 10}
    assert tree()["main;unseen_jumps" + ";descend" * 5 + ";jump_unseen"] == 10


def test_threads_may_end_inside_calls():
    trace(CALLS, "threads")
    assert calls("functions") == {
        "main": 1, "threads": 1, "work": 8, "leaf": 40000, "descend": 24, "leave_thread": 8}
    assert summary()["threads"] == 9


def test_calls_under_way_at_a_fork_count_once():
    trace(CALLS, "forks")
    assert calls("functions") == {"main": 1, "forks": 1, "split": 1, "leaf": 21}
    assert summary()["processes"] == 2
    assert run(ITT_TRACE, "report", "capture.bin").stderr == ""


def test_libraries_that_take_turns_at_one_address_are_told_apart():
    copy_plugins("called")
    addresses = trace(CALLS, "plugins").stdout.split()
    assert len(set(addresses)) == 1
    for which, count in ("first", 7), ("second", 5):
        found = calls("functions", module=f"{which}.so")
        assert (found["run"], found[f"in_{which}"]) == (count, count)


def test_tasks_need_not_nest_with_functions():
    trace(CALLS, "tasks")
    assert paths("tasks-top-down", "calls") == {"outer": 6, "outer;inner": 6}
    assert tree() == {"main": 1, "main;tasks": 1, "main;tasks;begin_task": 12,
                      "main;tasks;end_task": 12, "main;tasks;leaf": 21}
    assert summary()["threads"] == 1
    assert by_name("functions", "--frames", "2-3")["leaf"]["calls"] == 3 + 4
    assert tree("--frames", "4")["main;tasks;leaf"] == 5


def test_the_viewer_draws_functions_beside_tasks():
    def colours():
        run(VIEWER, "capture.bin", "--export", "out.svg")
        return set(re.findall(r'fill="(rgb[^"]*)"|fill:(rgb[^;]*)', Path("out.svg").read_text()))

    record(CALLS, "tasks")
    assert table("functions") == []
    of_tasks = colours()
    trace(CALLS, "tasks")
    assert colours() - of_tasks


def test_a_tree_is_indented_for_people_and_flat_for_programs():
    trace(CALLS, "tasks")
    report = [ITT_TRACE, "report", "capture.bin", "--table", "functions-bottom-up"]
    lines = run(*report).stdout.splitlines()
    assert lines[0].split() == ["calls", "self", "module", "name"]
    names = [line[lines[0].index("name"):] for line in lines]
    assert names[names.index("leaf"):][:3] == ["leaf", "  tasks", "    main"]

    lines = run(*report, "--format", "csv").stdout.splitlines()
    assert lines[0] == "depth,calls,self_ns,module,name,path"
    assert any(re.fullmatch(r"2,21,\d+,cpu-calls,main,leaf;tasks;main", line) for line in lines)


def test_a_pause_leaves_calls_out():
    trace(CALLS, "paused")
    assert {name: (row["calls"], row["open"]) for name, row in by_name("functions").items()} == {
        "leaf": (2, 0), "paused": (0, 1), "main": (0, 1)}


def test_a_handler_that_interrupts_a_hook_is_counted_as_lost():
    leaves, signals = map(int, trace(CALLS, "storm").stdout.split())
    counts = calls("functions")
    assert counts["leaf"] == leaves
    assert counts.get("handler", 0) + summary()["lost_events"] // 2 == signals


def test_recording_goes_on_after_a_handler_jumps_out_of_a_hook():
    trace(CALLS, "jumping_storm")
    assert calls("functions")["fibonacci"] == 177
    assert calls("functions")["storm"] == tree()["main;jumping_storm;fibonacci"] == 1
    assert summary()["threads"] == 1


def test_a_signal_stack_does_not_end_the_interrupted_calls():
    trace(CALLS, "signal_stack")
    assert tree()["main;signal_stack;descend;descend;raise_signal;handler"] == 1


def test_counts_are_exact_across_fibres():
    trace(CALLS, "fibres")
    assert calls("functions") == {
        "main": 1, "fibres": 1, "resume": 11, "run_fibre": 1, "descend": 20, "yield": 10}


@pytest.mark.parametrize("options", [[], ["--ring", "1M"]])
@pytest.mark.parametrize("stack, size", [("signal", 8192), ("fibre", 4096)])
def test_the_first_call_may_come_on_a_small_stack(stack, size, options):
    copy_plugins("called")
    trace(CRAMPED, Path("first.so").resolve(), stack, size, options=options)
    assert calls("functions")["in_first"] == 1


def test_a_library_is_found_after_the_program_has_left_its_folder():
    copy_plugins("called")
    trace(CRAMPED, "./first.so", "fibre", 4096)
    assert calls("functions", module="first.so")["in_first"] == 1


@needs_32bit
def test_a_32bit_program():
    trace(build_32bit("calls.c", "-finstrument-functions"), "plain", "jumps")
    assert calls("functions") == PLAIN | {
        "descend": 750, "jumps": 1, "jump_back": 10, "after_jump": 10}
    assert tree()["main;jumps;after_jump"] == 10


def test_a_call_takes_at_most_12_bytes():
    trace(CALLS, "endless")
    assert calls("functions")["leaf"] == 2000000
    assert os.path.getsize("capture.bin") <= 12 * 2000000


@pytest.mark.parametrize("option", ["--max-size", "--ring"])
def test_a_full_capture_has_its_symbols(option):
    trace(CALLS, "endless", options=[option, "1M"])
    assert set(calls("functions")) == {"main", "endless", "leaf"}
    assert os.path.getsize("capture.bin") <= 1 << 20


def test_the_capture_reads_without_the_program():
    trace(shutil.copy(CALLS, "./app"), "plain")
    os.remove("app")
    assert calls("functions") == PLAIN


@pytest.mark.parametrize("script, cause", [
    ("strip app; ./app plain", "lacks symbols"),
    ("./app plain; cp /bin/true app", "was removed or rebuilt")])
def test_functions_with_no_symbols_show_as_addresses(script, cause):
    shutil.copy(CALLS, "app")
    trace("sh", "-c", script)
    assert calls("functions")[address_of("fibonacci", CALLS)] == PLAIN["fibonacci"]
    assert cause in run(ITT_TRACE, "report", "capture.bin").stderr


def test_a_program_that_is_not_instrumented_gets_advice():
    advice = trace("true").stderr
    assert "-finstrument-functions" in advice and "loaded the tracer" not in advice
    assert "Vulkan" not in advice and "32-bit" not in advice


@pytest.mark.parametrize("domains, command", [("mistyped", [CALLS, "tasks"]), ("-gl", ["true"])])
def test_a_list_of_domains_is_named_as_a_cause_of_an_empty_capture(domains, command):
    advice = record(*command, options=["--domains", domains]).stderr
    assert f"`--domains {domains}` may be the cause" in advice
    assert "Vulkan" not in advice and "32-bit" not in advice


def test_the_preload_is_added_only_when_asked():
    assert "functions" not in record("printenv", "LD_PRELOAD").stdout
    assert "libitt_trace_functions.so" in trace("printenv", "LD_PRELOAD").stdout


@pytest.mark.parametrize("variable", ["ITT_TRACE_FUNCTIONS", "ITT_TRACE_SAMPLE"])
def test_without_record_there_is_one_warning(variable):
    (warning,) = run(CALLS, "tasks", env={**COLLECTOR, variable: "on"}).stderr.splitlines()
    assert variable in warning and "itt-trace record" in warning
    assert calls("tasks") == {"outer": 6, "inner": 6}
