"""Calls that are untidy, endless, or cut by a pause, a fork or a dlclose."""

import os
import shutil
from collections import Counter

import pytest

from harness import (ITT_TRACE, SCENARIOS, TEST_LIBRARIES, calls, record, run, summary, table)
from itt_builds import compile_text

PLUGIN = TEST_LIBRARIES / "libitt_plugin.so"


def warnings():
    return run(ITT_TRACE, "report", "capture.bin").stderr


def finished_and_open(name):
    return {row["name"]: (row["calls"], row["open"]) for row in table(name)}


def test_stray_calls_skew_nothing_and_are_counted():
    record(SCENARIOS, "stray_calls", options=["--sync"])

    assert finished_and_open("tasks") == {"around": (1, 0), "reused": (1, 1), "plain end": (1, 0),
                                          "timed end": (1, 0), "backwards": (0, 1)}
    assert finished_and_open("regions") == {"repeated": (1, 0), "(unnamed)": (0, 1)}
    assert [(row["kind"], row["value"]) for row in table("metadata")] == [
        (None, "text"), ("task", "(null) %n %s %")]
    assert [(row["relation"], row["to"]) for row in table("relations")] == [
        ("is related to", "repeated")]
    assert [(row["name"], row["samples"], row["max"]) for row in table("counters")] == [
        ("nan", 0, None)]
    assert summary()["complete"] and summary()["duration_ns"] < 600 * 10**9

    told = warnings()
    for part in ["begin was not recorded: 2.", "id was null: 1.",
                 "id that was still open: 2.", "nothing in the capture has: 1.",
                 "before its begin: 2.", "not valid UTF-8: 1.", "null name", "unknown type",
                 "not created while recording", "no id, address or size"]:
        assert part in told


def test_a_pause_makes_no_false_span_and_loses_no_count():
    record(SCENARIOS, "pairs_across_a_pause", options=["--sync"])
    assert finished_and_open("tasks") == {"cut": (0, 2), "whole": (2, 0)}
    assert finished_and_open("regions") == {"cut": (0, 1), "whole": (1, 0)}
    assert [(row["waits"], row["open"]) for row in table("sync")] == [(1, 1)]
    assert [(row["samples"], row["last"]) for row in table("counters")] == [(2, 12)]
    assert "cut by a pause, which count as open: 4." in warnings()


def test_threads_that_race_on_a_counter_leave_its_true_total():
    record(SCENARIOS, "racing_counter", 4)
    (row,) = table("counters")
    assert (row["samples"], row["min"], row["mean"], row["last"]) == (80_000, 1, 40_000.5, 80_000)


def test_what_recurs_for_ever_fills_neither_memory_nor_a_ring():
    def churn(rounds):
        return int(record(SCENARIOS, "churn", rounds,
                          options=["--sync", "--ring", "4M"]).stdout.split()[0])

    assert churn(900_000) - churn(300_000) < 1024  # KiB
    assert os.path.getsize("capture.bin") <= 4 << 20
    assert summary()["lost_events"] == 0

    (counter,) = table("counters")
    (requests,) = table("tasks")
    assert counter["last"] == 300_000 and counter["min"] == 300_001 - counter["samples"]
    assert requests["calls"] > 1000 and abs(requests["calls"] - counter["samples"]) <= 1
    assert table("metadata")[-1]["value"] == "request 300000"
    assert {row["name"] for row in table("sync")} == {"lock"}

    methods = table("jit")
    assert [(row["name"], row["line"]) for row in methods if row["unload_ns"] is None] == [
        ("request 300000", 1000)]
    assert methods[0]["name"] == "request 100"
    assert "lost their names" in warnings() and "sixteenth of the ring" in warnings()


def test_a_forked_child_uses_its_parents_objects():
    record(SCENARIOS, "objects_across_a_fork", options=["--sync"])
    assert calls("tasks") == {"on the track": 2, "around the fork": 1, "in the child": 2}
    assert calls("regions") == {"event": 2}
    assert Counter(row["name"] for row in table("sync")) == {"lock": 2}
    assert sorted(row["last"] for row in table("counters")) == [1, 2]
    assert warnings() == ""


@pytest.mark.parametrize("traced", [False, True])
def test_a_plugins_objects_outlive_it(traced):
    (record if traced else run)(SCENARIOS, "reload_plugin", 20, env={"TEST_PLUGIN": PLUGIN})
    if traced:
        assert calls("tasks", domain="plugin") == {"in the plugin": 20, "after dlclose": 20}
        assert [row["last"] for row in table("counters")] == [20]


def test_an_untraced_plugin_passes_its_hosts_leak_check():
    compile_text("host.c", """
        #include <dlfcn.h>
        int main(int argc, char **argv) {
            for (int i = 0; i < 3; i++) {
                void *plugin = dlopen(argv[1], RTLD_NOW);
                ((void *(*)(void))dlsym(plugin, "plugin_make_objects"))();
                dlclose(plugin);
            }
        }""", "gcc", "-fsanitize=address")
    assert run("./a.out", PLUGIN).stderr == ""


RELOADING_HOST = """
    #include <dlfcn.h>
    #include <stdio.h>
    static long pages(void) {
        long size = 0;
        FILE *file = fopen("/proc/self/statm", "r");
        fscanf(file, "%ld", &size);
        fclose(file);
        return size;
    }
    static void reload(char **paths, int rounds) {
        while (rounds--) {
            void *plugins[] = {dlopen(paths[0], RTLD_NOW), dlopen(paths[1], RTLD_NOW)};
            for (int i = 0; i < 2; i++)
                ((void *(*)(void))dlsym(plugins[i], "plugin_make_objects"))();
            dlclose(plugins[rounds % 2]);
            dlclose(plugins[!(rounds % 2)]);
        }
    }
    int main(int argc, char **argv) {
        reload(argv + 1, 10);
        long before = pages();
        reload(argv + 1, 2000);
        printf("%ld", pages() - before);
    }"""


def test_reloading_untraced_plugins_takes_no_memory():
    compile_text("host.c", RELOADING_HOST, "gcc")
    assert run("./a.out", PLUGIN, shutil.copy(PLUGIN, "./other.so")).stdout == "0"


def test_dropped_domains_stay_dropped_and_are_named_in_one_line():
    record(SCENARIOS, "dropped_domains", 50, options=["--domains", "test"])
    assert finished_and_open("tasks") == {"around": (1, 0)}
    assert [row["name"] for row in table("counters")] == ["kept"]
    (line,) = warnings().splitlines()
    assert "--domains: noise 0, noise 1, " in line and line.endswith("noise 11, others.")
