"""The viewer's Causal tab, in a real window under Xvfb."""

import re

from harness import ITT_TRACE, TEST_PROGRAMS, run, table, wait_for
from simulated_game import Game
from viewer_driver import (
    ACCENT, HEADER_HEIGHT, TAB_WIDTH, Panel, assert_shows, export, same, with_one_frame)
from written_capture import Capture, PointKind, TargetKind


def test_causal_ranks_the_targets_of_the_table_and_draws_their_curves(open_window):
    def frame(game, _):
        game.wait_for_fence()
        game.task("physics", 2)
        game.draw(shadows=8, sky=2)

    Game().play(frame).write()
    rows = [row for row in table("causal") if row["speedup_pct"] == 50]
    panel = Panel(open_window())
    facts = panel.open("Causal")
    assert (facts["Targets"], facts["Method"]) == (str(len(rows)), "replay")

    heights = []
    for row in rows:
        sentence = wait_for(lambda: re.match(f"Halving {row['name']} .*", panel.facts()["Curve"]))
        assert f"{round(row['gain_pct'])}%" in sentence[0]
        picture = panel.picture()
        heights.append(min(y for y in range(picture.height) for x in range(940, 990)
                           if picture.getpixel((x, y)) == ACCENT))
        panel.key("Tab")
    assert [row["name"] for row in rows] == ["shadows", "sky", "physics"]
    assert heights[0] < heights[1] < heights[2]


def test_a_capture_of_experiments_opens_on_their_curves(open_window):
    run(ITT_TRACE, "causal", "--precision", 100, "--max-runs", 20, "--speedup", 50, "--select",
        "function", "--", TEST_PROGRAMS / "causal-workloads", "lock", 700)
    rows = [row for row in table("causal") if row["speedup_pct"] == 50]
    panel = Panel(open_window())
    facts = panel.showing("Curve", Tab="Causal")
    assert (facts["Targets"], facts["Method"]) == (str(len(rows)), "experiment")
    assert facts["Curve"].startswith(f"Halving {rows[0]['name']} ")
    point = re.fullmatch("Throughput of round, (.*) each", facts["Point"])
    assert_shows(point[1], rows[0]["baseline_ns"])

    # Experiments keep no spans or samples of a function.
    panel.open("Tables")
    panel.choose_table("causal")
    panel.window.click(600, panel.row_y(0))
    panel.showing("That is not in the tracks")


def test_experiments_have_the_whole_window_if_there_are_no_events(open_window):
    def open_on(capture):
        for speedup_pct in (25, 50) * 10:
            capture.experiment(1, "round", "parse", speedup_pct=speedup_pct,
                               point_kind=PointKind.THROUGHPUT, target_kind=TargetKind.FUNCTION,
                               plain=(100, 10**8), sped_up=(100, 10**8 - speedup_pct * 10**6),
                               presence=(10**8, 10**8))
        capture.write()
        panel = Panel(open_window())
        panel.showing("Curve", Tab="Causal")
        panel.open("Causal")
        return panel

    assert open_on(with_one_frame(10)).top > 400
    panel = open_on(Capture())
    assert panel.top == HEADER_HEIGHT + 31
    panel.window.click(4 + 1.5 * TAB_WIDTH, HEADER_HEIGHT + 15)
    panel.showing(Tab="Tables")

    # Nor do the words say that something is missing.
    answer = (0, 34, 800, 56)
    shown = panel.window.picture().crop(answer)
    Capture().write()
    assert not same(shown, export().crop(answer))
