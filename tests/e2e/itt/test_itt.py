"""The ITT API, from a program's calls to the report."""

import os
from collections import Counter
from pathlib import Path

import pytest

from harness import (COLLECTOR, ITT_TRACE, LAYER, RUNTIME, SCENARIOS, SOURCE, TEST_LIBRARIES,
                     TEST_PROGRAMS, calls, record, run, summary, table)
from itt_builds import FOREIGN

BEFORE_VULKAN = [TEST_PROGRAMS / "itt-before-vulkan", TEST_LIBRARIES / "libitt_plugin.so"]


def tasks_by_name():
    return {row["name"]: row for row in table("tasks")}


def calls_by_domain_and_name():
    return {(row["domain"], row["name"]): row["calls"] for row in table("tasks")}


def foreign_log():
    return Counter(tuple(line.split("\t")) for line in Path("foreign.log").read_text().splitlines())


def test_with_no_collector_nothing_is_written_or_loaded():
    result = run(SCENARIOS, "threads", 2)
    assert (result.stdout, result.stderr, os.listdir()) == ("done\n", "", [])
    assert "libitt_trace" not in run("readelf", "--dynamic", SCENARIOS).stdout


def test_the_gl_preload_alone_records_no_program_that_has_no_gl():
    run(SCENARIOS, "threads", 2, env={"LD_PRELOAD": RUNTIME.with_name("libitt_trace_gl.so")})
    assert os.listdir() == []


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_counts_from_many_threads_are_exact(clock):
    result = run(SCENARIOS, "threads", 16, env={**COLLECTOR, "ITT_TRACE_CLOCK": clock})
    outer = 1000 * sum(range(1, 17))

    assert result.stderr == ""
    assert calls("tasks") == {"outer": outer, "inner": 2 * outer}
    row = summary()
    assert (row["threads"], row["events"], row["lost_events"]) == (16, 6 * outer, 0)
    assert row["complete"]
    tasks = tasks_by_name()
    assert tasks["outer"]["self_ns"] == tasks["outer"]["total_ns"] - tasks["inner"]["total_ns"]


def test_short_lived_threads_are_all_counted_and_cost_a_block_each():
    run(SCENARIOS, "short_threads", 2000, env=COLLECTOR)
    assert calls("tasks") == {"brief": 6000}
    assert summary()["threads"] == 2000
    assert os.path.getsize("capture.bin") < 2000 * 4096 + (6 << 20)


def test_a_task_takes_at_most_12_bytes():
    run(SCENARIOS, "plain", 2_000_000, env=COLLECTOR)
    assert calls("tasks") == {"task": 2_000_000}
    assert os.path.getsize("capture.bin") <= 12 * 2_000_000


def test_recursion_is_not_counted_twice():
    assert run(SCENARIOS, "recursion", 20, env=COLLECTOR).stdout == "6765\ndone\n"
    root, fibonacci = (tasks_by_name()[name] for name in ("root", "fibonacci"))

    assert fibonacci["calls"] == 2 * 10946 - 1  # 2 F(n + 1) - 1
    assert fibonacci["total_ns"] == fibonacci["self_ns"] == fibonacci["max_ns"]
    assert root["total_ns"] == root["self_ns"] + fibonacci["total_ns"]


def test_nesting_deeper_than_a_chunk_lists_is_kept():
    run(SCENARIOS, "deep", 500, env=COLLECTOR)
    tasks = tasks_by_name()
    assert calls("tasks") == {"level": 500, "leaf": 100_000}
    assert tasks["level"]["self_ns"] == tasks["level"]["total_ns"] - tasks["leaf"]["total_ns"]


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_times_agree_with_the_programs_own_clock(clock):
    lines = run(SCENARIOS, "timed", env={**COLLECTOR, "ITT_TRACE_CLOCK": clock}).stdout.split("\n")
    tasks = tasks_by_name()
    markers = {row["name"]: row["time_ns"] for row in table("markers")}
    slack = 0 if clock == "monotonic" else 20_000  # The kernel steers its clock between our pairs.

    assert len(tasks) == len(markers) == 5
    for name, *times in (line.split() for line in lines[:5]):
        before, begun, ending, after = map(int, times)
        assert before - slack <= markers[name] <= begun + slack
        assert ending - begun - slack <= tasks[name]["total_ns"] <= after - before + slack


def test_frames_in_all_their_forms():
    run(SCENARIOS, "frames", 25, env=COLLECTOR)
    frames = table("frames")

    assert {row["source"] for row in frames} == {"itt"}
    assert Counter(row["series"] for row in frames) == {
        "test": 25, "overlapping": 2, "handed over": 1, "submitted": 1}
    assert [row["duration_ns"] for row in frames if row["series"] == "submitted"] == [1234567]


def test_untidy_calls_skew_nothing_and_are_reported():
    run(SCENARIOS, "untidy", env=COLLECTOR)
    assert calls("tasks") == {"(unnamed)": 3, "tidy": 4, "left open": 0}
    assert tasks_by_name()["left open"]["open"] == 1
    assert table("frames") == []
    assert "begin was not recorded: 1" in run(ITT_TRACE, "report", "capture.bin").stderr


def test_an_end_closes_only_a_task_of_its_own_domain_and_absurd_frames_are_left_out():
    run(SCENARIOS, "crossed", env=COLLECTOR)
    tasks = tasks_by_name()
    assert {name: (row["calls"], row["open"]) for name, row in tasks.items()} == {
        "around a stray end": (1, 0), "inner": (1, 0), "around a muting": (1, 0),
        "muted half-way": (0, 1), "afterwards": (2, 0)}
    outer = tasks["around a stray end"]
    assert outer["total_ns"] - outer["self_ns"] == tasks["inner"]["total_ns"]
    assert table("frames") == []
    assert "begin was not recorded: 1" in run(ITT_TRACE, "report", "capture.bin").stderr


def test_one_name_in_many_domains_and_a_muted_domain():
    run(SCENARIOS, "domains", 9, env=COLLECTOR)
    assert calls_by_domain_and_name() == {
        ("test", "heard"): 5, **{(f"domain {i}", "shared"): 10 * (i + 1) for i in range(9)}}


def test_threads_that_race_to_create_names_share_them():
    run(SCENARIOS, "many_names", 20_000, env=COLLECTOR)  # More than fit a one-word begin.
    assert calls("tasks") == {f"name {i}": 4 for i in range(20_000)}


def test_odd_names_arrive_and_long_ones_are_cut():
    run(SCENARIOS, "odd_names", 100_000, env=COLLECTOR)
    assert set(calls("tasks")) == {"", "影 🌑", 'a,"b"\n', "bad \ufffd byte", "x" * 4095}


def test_offscreen_the_layer_alone_records_from_the_moment_it_loads():
    run(*BEFORE_VULKAN, env=LAYER)
    assert calls_by_domain_and_name() == {
        ("early", "early handle"): 10, ("late", "early handle"): 20,
        ("plugin", "loaded before"): 30, ("plugin", "loaded after"): 40,
        ("early", "after the instance"): 50}
    assert summary()["complete"]


def test_offscreen_record_has_what_came_before_the_layer_too():
    record(*BEFORE_VULKAN)
    assert calls("tasks", domain="early") == {
        "before the layer": 3, "around the layer": 1, "early handle": 10, "after the instance": 50}


@pytest.mark.parametrize("command, env, name", [
    ([SCENARIOS, "threads", 1], COLLECTOR, b"worker 0"), (BEFORE_VULKAN, LAYER, b"named early")])
def test_thread_names_are_in_the_capture(command, env, name):
    run(*command, env=env)
    assert name + b"\0" in Path("capture.bin").read_bytes()


@pytest.mark.parametrize("under_record", [False, True])
def test_a_foreign_collector_gets_frames_and_submits_and_we_hold_each_once(display, under_record):
    if under_record:
        assert "tasks go there" in record("vkcube", "--c", 30, env=FOREIGN).stderr
    else:
        run("vkcube", "--c", 30, env={**LAYER, **FOREIGN})

    log = foreign_log()
    assert log["frame_end", "Vulkan swapchain 0", ""] == 30
    assert log["task_begin", "Vulkan", "vkQueueSubmit"] == 31
    assert log["task_end", "Vulkan", ""] == sum(
        count for (call, *_), count in log.items() if call == "task_begin")
    assert [row["source"] for row in table("frames")] == ["vulkan"] * 30
    assert len(table("submits")) == 31
    assert table("tasks") == []


def test_our_own_collector_is_not_fed_the_layers_marks(display):
    run("vkcube", "--c", 30, env={**LAYER, **COLLECTOR})
    assert [row["source"] for row in table("frames")] == ["vulkan"] * 30
    assert table("tasks") == []


def test_our_static_library_feeds_a_foreign_collector():
    run(SCENARIOS, "plain", 7, env=FOREIGN)
    assert foreign_log() == {("task_begin", "test", "task"): 7, ("task_end", "test", ""): 7}
    assert os.listdir() == ["foreign.log"]


def test_a_clock_of_a_plugin_that_was_swapped_for_another_is_not_called():
    sources = {
        "old.so": """
            static void tell(__itt_clock_info *info, void *data) { info->clock_freq = 1000; }
            void start(void) { __itt_clock_domain_create(tell, 0); }""",
        "new.so": '__asm__(".text; .fill 4096, 1, 0xcc"); void start(void) { __itt_pause(); }',
        "host": """
            #include <dlfcn.h>
            int main(void) {
                void *plugin = dlopen("./old.so", RTLD_NOW);
                ((void (*)(void))dlsym(plugin, "start"))();
                dlclose(plugin);
                plugin = dlopen("./new.so", RTLD_NOW);
                __itt_clock_domain_reset();
                return !plugin;
            }"""}
    for name, source in sources.items():
        run("gcc", "-include", SOURCE / "itt/api/include/ittnotify.h", "-fPIC", "-o", name,
            f"-I{SOURCE}/itt/api/include", *["-shared"] * name.endswith(".so"), "-xc", "-",
            "-xnone", RUNTIME.with_name("libitt_trace_notify.a"), input=source)
    record("./host")
    assert summary()["complete"]
