"""Folded stacks, from tasks, instrumented functions and samples."""

import re

import pytest

from cpu_apps import CALLS, SPINNER, by_name
from export_command import ODD_NAMES, export
from harness import record
from written_capture import with_main_thread

MS = 10**6
capture = pytest.fixture(with_main_thread, name="capture")


def stacks(*options):
    lines = export("--format", "folded", "-o", "-", *options).stdout.splitlines()
    found = {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}
    assert len(found) == len(lines)
    return found


def self_ns(folded, name):
    return sum(weight for stack, weight in folded.items() if stack.split(";")[-1] == name)


def test_each_stack_of_tasks_weighs_its_self_time(capture):
    capture.begin(0, "game")
    for start in (10, 20):
        capture.frame(start, start + 10)
        capture.begin(start + 1, "walk")
        capture.span(start + 2, start + 4, "walk")
        capture.end(start + 8)
    capture.end(30)
    capture.thread("worker")
    capture.span(21, 24, "walk")
    capture.write()
    assert stacks() == {"game": 16 * MS, "game;walk": 10 * MS, "game;walk;walk": 4 * MS,
                        "walk": 3 * MS}
    assert stacks("--frames", "0") == {"game;walk": 5 * MS, "game;walk;walk": 2 * MS}


def test_no_name_is_taken_for_syntax(capture):
    names = [*ODD_NAMES, "level 2", "version 1.5", " indented", "trailing "]
    for time, name in enumerate(names):
        capture.span(time, time + 1, name)
    capture.write()
    found = stacks()
    assert list(found.values()) == [MS] * len(names)
    assert all(stack.isprintable() and not re.search(r";|^[#=@ ]| [0-9.]*$", stack)
               for stack in found)
    assert {r"a\x3bb", r"two\x0alines\x0d\x09", "level_2", "日本語 🎮"} <= set(found)


@pytest.mark.parametrize("options, complaint", [
    ([], "no tasks, instrumented functions or samples"),
    (["--stacks", "samples"], "record with --sample"),
    (["--stacks", "frames"], "choose from: tasks, functions, samples"),
    (["--stacks", "tasks", "--format", "chrome"], "only for the format folded"),
])
def test_stacks_that_are_not_there(capture, options, complaint):
    capture.write()
    assert complaint in export("-o", "a.folded", *options, status=2).stderr


def test_functions_go_before_tasks():
    record(CALLS, "tasks", options=["--functions"])
    for folded, name in [(stacks(), "functions"), (stacks("--stacks", "tasks"), "tasks")]:
        rows = by_name(name)
        assert {stack.split(";")[-1] for stack in folded} == set(rows) != set()
        assert all(self_ns(folded, row["name"]) == row["self_ns"] for row in rows.values())


def test_samples_weigh_their_cpu_time():
    record(SPINNER, "split", options=["--sample"])
    folded, rows = stacks(), by_name("hotspots")
    assert ";main;" in max(folded, key=folded.get)
    hottest = max(rows.values(), key=lambda row: row["self_ns"])
    assert self_ns(folded, hottest["name"]) == hottest["self_ns"]


def test_light_samples_do_not_take_the_place_of_tasks():
    record(CALLS, "tasks")
    default, tasks = (export("--format", "folded", "-o", "-", *options).stdout
                      for options in ([], ["--stacks", "tasks"]))
    assert default == tasks != ""
