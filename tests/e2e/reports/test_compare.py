"""`itt-trace compare`, on written captures whose noise is known, and on real runs of the demo."""

import csv
import json
import random
import statistics
from pathlib import Path

import pytest

from harness import DEMO, ITT_TRACE, record, run, table
from vulkan_apps import driver
from written_capture import with_main_thread

USUAL_MS = {"physics": 2, "audio": 1, "shadows": 3}


def write(path, frames=100, spread=0.03, tasks=("physics", "audio"), once_ms=0, scene=(),
          **factors):
    """Frames of 16 ms and more, with tasks and a pass whose times vary by `spread`.

    In the frames of `scene`, physics takes six times as long.
    """
    noise = random.Random(path)
    capture = with_main_thread()
    now = 0
    for index in range(frames):
        def length(name):
            return USUAL_MS.get(name, 1) * factors.get(name, 1) * noise.lognormvariate(0, spread)

        begin = now
        for name in tasks:
            end = now + length(name) + (once_ms if index == frames // 2 else 0)
            if name == "physics" and index in scene:
                end += 5 * length(name)
            capture.span(now, end, name)
            now = end
        capture.submit(now, now + 0.1, [(now + 1, now + 1 + length("shadows"), "shadows")])
        now = max(now + 1, begin + 16 * length("frame"))
        capture.frame(begin, now)
    capture.write(path)
    return path


def compare(*words, status=0):
    return run(ITT_TRACE, "compare", *words, status=status)


def rows(*words, status=0):
    listed = json.loads(compare(*words, "--format", "json", status=status).stdout)
    return {(row["name"], row["statistic"]) if row["kind"] == "frames" else row["name"]: row
            for row in listed}


def failures(*words):
    return {name for name, row in rows(*words, status=1).items() if row["fails"]}


def test_like_against_like_passes():
    result = compare(write("a"), write("b"), "--fail-over", 0)
    assert result.stdout.startswith("Passed") and result.stderr == ""
    assert compare("a", "b").stdout.startswith("No change stands out from noise.")
    assert {row["outcome"] for row in rows("a", "b").values()} == {"noise"}


@pytest.mark.parametrize("limit", ["5", "5%", "5.0", " 5 % ", "+5", ".5", "0"])
def test_slower_task_fails_and_is_named(limit):
    result = compare(write("a"), write("b", physics=1.2), "--fail-over", limit, status=1)
    verdict, reason = result.stdout.splitlines()[:2]
    assert verdict.startswith("FAILED") and 'task "physics"' in reason
    assert failures("a", "b", "--fail-over", limit) == {"physics"}


def test_slower_pass_and_frames_fail():
    write("a")
    assert failures("a", write("b", shadows=1.2), "--fail-over", 10) == {"shadows"}
    assert failures("a", write("c", frame=1.2), "--fail-over", 10) == {("frame time", "median")}


def test_only_a_slowdown_over_the_limit_fails():
    write("a"), write("b", physics=1.2)
    assert rows("a", "b", "--fail-over", 25)["physics"]["outcome"] == "slower"
    assert rows("a", "b")["physics"]["fails"] is False
    assert rows("b", "a", "--fail-over", 5)["physics"]["outcome"] == "faster"


def test_figures_are_those_of_the_reports_and_the_interval_holds_the_truth():
    changes = rows(write("a"), write("b", frames=80, physics=1.2))
    for side, path in ("before", "a"), ("after", "b"):
        for row in table("tasks", capture=path):
            assert changes[row["name"]][f"{side}_ns"] == row["mean_ns"]
            assert changes[row["name"]][f"{side}_samples"] == row["calls"]
        durations = [row["duration_ns"] for row in table("frames", capture=path)]
        assert changes["frame time", "median"][f"{side}_ns"] == statistics.median_low(durations)
    physics = changes["physics"]
    assert physics["change_pct"] == round(100 * (physics["after_ns"] / physics["before_ns"] - 1), 2)
    assert 0 < physics["low_pct"] < 20 < physics["high_pct"]


def test_one_long_call_is_not_a_slowdown_and_the_doubt_is_told():
    write("a"), write("b", once_ms=500)
    physics = rows("a", "b", "--fail-over", 5)["physics"]
    assert physics["after_ns"] > 3 * physics["before_ns"] and physics["outcome"] == "noise"
    assert "2 figures are over the limit, but may be noise" in compare(
        "a", "b", "--fail-over", 5).stdout


def test_spread_between_runs_is_measured_when_there_are_several():
    def side(name, *factors):
        return [write(f"{name}{i}", frames=30, physics=each) for i, each in enumerate(factors)]

    unsteady = rows(*side("a", 1, 1.5, 0.8), "--vs", *side("b", 1.7, 0.9, 1.3), "--fail-over", 5)
    assert unsteady["physics"]["after_samples"] == 90
    assert unsteady["physics"]["after_ns"] > 1.15 * unsteady["physics"]["before_ns"]
    assert failures("--fail-over=5", *side("c", 1, 1.01, 0.99), "--vs",
                    *side("d", 1.12, 1.13)) == {"physics"}


@pytest.mark.parametrize("scene, elsewhere", [(range(80, 100), 1), (range(60, 100), 1),
                                              (range(90, 100), 1.15)])
def test_several_runs_show_a_slowdown_in_one_scene(scene, elsewhere):
    before = [write(f"a{i}") for i in range(3)]
    after = [write(f"b{i}", scene=scene, physics=elsewhere) for i in range(3)]
    assert failures(*before, "--vs", *after, "--fail-over", 20) == {"physics"}
    assert rows(*after, "--vs", *before)["physics"]["outcome"] == "faster"


def test_one_long_call_in_one_of_several_runs_is_not_a_slowdown():
    changes = rows(*map(write, "abc"), "--vs", write("d"), write("e"), write("f", once_ms=500),
                   "--fail-over", 5)
    assert changes["physics"]["outcome"] == "noise"


def test_many_names_raise_no_alarm():
    tasks = [f"task {number}" for number in range(300)]
    changes = rows(write("a", 20, 0.2, tasks), write("b", 20, 0.2, tasks), "--fail-over", 0)
    assert {changes[name]["outcome"] for name in tasks} == {"noise"}


def test_frames_option_leaves_out_the_rest():
    changes = rows(write("a"), write("b", once_ms=500), "--frames", "60-")
    assert changes["physics"]["after_samples"] == 40
    assert changes["physics"]["after_ns"] == pytest.approx(2e6, rel=0.03)


def test_added_and_removed_names_are_listed_and_stay_text():
    write("a"), write("b", tasks=("physics", "=1+1\x1b[2J"))
    changes = rows("a", "b", "--fail-over", 5)
    assert (changes["audio"]["outcome"], changes["audio"]["after_ns"]) == ("removed", None)
    assert changes["=1+1\x1b[2J"]["outcome"] == "added"
    assert "\x1b" not in compare("a", "b").stdout
    listed = csv.DictReader(compare("a", "b", "--format", "CSV").stdout.splitlines())
    assert "'=1+1\x1b[2J" in [row["name"] for row in listed]


def test_output_is_the_same_each_time():
    write("a"), write("b", physics=1.2)
    assert compare("a", "b").stdout == compare("a", "--vs", "b").stdout


def test_too_few_samples_are_told():
    result = compare(write("a", 3), write("b", 3, physics=2), "--fail-over", 5)
    assert result.stdout.startswith("No verdict") and "too few samples" in result.stderr


def test_little_or_nothing_in_common_is_told():
    write("a")
    result = compare("a", write("b", tasks=list("uvwxyz")))
    assert "little in common: 8 of 12" in result.stderr

    other = with_main_thread()
    other.span(0, 1, "parse")
    other.write("c")
    result = compare("a", "c", "--fail-over", 5, status=2)
    assert "nothing in common" in result.stderr and result.stdout == ""
    assert "c has no frames and no GPU times, but a has itt frames" in result.stderr


@pytest.mark.parametrize("words, message", [
    ([], "name two captures"),
    (["a"], "name two captures"),
    (["a", "a", "a"], "each side of --vs"),
    (["--vs", "a"], "name two captures"),
    (["a", "--vs"], "--vs"),
    (["a", "missing"], "missing"),
    (["a", "text"], "text"),
    (["a", "a", "--format", "xml"], "csv"),
    (["a", "a", "--frames", "50-"], "a: "),
    *[(["a", "a", "--fail-over", typed], "takes a percentage")
      for typed in ("", "-5", "5x", "nan", "inf", "0x10", "5%%")],
])
def test_bad_usage_is_explained(words, message):
    write("a", 10)
    Path("text").write_text("not a capture\n" * 400)
    assert message in compare(*words, status=2).stderr


def test_offscreen_demo_passes_against_itself_and_fails_when_a_task_is_a_fifth_slower():
    def runs(name, load_ms):
        """The frames are few and long, so that waiting for a core is a small part of each."""
        for number in range(2):
            record(DEMO, "--offscreen", "--frames", 6, "--size", "16x16", "--cpu-load", load_ms,
                   options=("-o", f"{name}{number}"), env=driver(draw_us=100))
        return f"{name}0", f"{name}1"

    before = runs("before", 250)
    compare(*before, "--vs", *runs("same", 250), "--fail-over", 10)
    result = compare(*before, "--vs", *runs("slower", 300), "--fail-over", 10, status=1)
    assert 'The task "Busy work" went from' in result.stdout
