"""Figures come from the flags in a capture. Its texts are only for people."""

import csv
import io
import re
import string

import pytest

from export_command import export
from harness import ITT_TRACE, run, table
from replay_results import varied
from simulated_game import Game
from written_capture import (ACQUIRE, GL, GL_SWAP, WAIT_FOR_FENCES, Category, ClockFlag, NameFlag,
                             with_main_thread)

# These are the texts of real producers, which a reader might be tempted to recognise.
DEVICE, GPU_DOMAIN = "llvmpipe", "whole GPU"
RENAMED = {Category.API, Category.SERIES, Category.COUNTER, Category.UNIT}
TO_CYRILLIC = str.maketrans(string.ascii_letters, "".join(map(chr, range(0x430, 0x430 + 26))) * 2)


def disguised(text):
    """It has none of the text's letters, but keeps its place in alphabetical order."""
    return text.translate(TO_CYRILLIC)


class RenamedGame(Game):
    def __init__(self, rename):
        self.rename = rename
        super().__init__(device=rename(DEVICE), device_flags=ClockFlag.OF_SOFTWARE_DEVICE)

    def name(self, category, domain, text, **facts):
        return super().name(category, self.rename(domain),
                            self.rename(text) if category in RENAMED else text, **facts)

    def end_frame(self):
        """All series have equally many frames, so the level of their APIs decides the default."""
        super().end_frame()
        self.frame_edge(self.now, series="window 0", api=GL)
        self.frame_edge(self.now, series="frame boundary 0", flags=0)


def frame_with_every_flag(game, number):
    begin = game.now
    game.block(ACQUIRE, game.now + 0.5)
    game.task("update", 40 if number == 30 else varied(4, number, 0.1))
    game.block(WAIT_FOR_FENCES, 0)
    game.task("record", 5)
    game.value(game.now, "busy", number % 7, "%", domain=GPU_DOMAIN, flags=NameFlag.WHOLE_DEVICE)
    game.value(game.now, "read", number, "bytes", domain=GPU_DOMAIN,
               flags=NameFlag.WHOLE_DEVICE | NameFlag.AMOUNT)
    game.value(game.now, "enemies", number, "heads per sample")
    game.draw(shadow=3)
    if number % 10 == 0:
        game.wait_for_idle()
    game.block(GL_SWAP, game.now + 0.1)
    game.frame(begin, game.now)


def results(rename):
    """Every table and the PresentMon export, for the default series and for each of the four."""
    RenamedGame(rename).play(frame_with_every_flag, 60).write()
    usage = run(ITT_TRACE, "report", "--help").stdout
    found = {}
    for series in None, "swapchain 0", "window 0", "frame boundary 0", "screen":
        options = ["--series", rename(series)] if series else []
        for name in re.search("--table=NAME +One of (.*)", usage)[1].split(", "):
            found[name, series] = table(name, *options)
        text = export("--format", "presentmon", "-o", "-", *options).stdout
        found["presentmon", series] = list(csv.DictReader(io.StringIO(text)))
    return found


def without_names(rows):
    """In this form a text equals its disguise, and differs from any other."""
    return [{column: disguised(cell) if isinstance(cell, str) else cell
             for column, cell in row.items()} for row in rows]


def test_renaming_calls_series_domains_devices_and_units_changes_no_figure():
    usual, renamed = results(lambda text: text), results(disguised)
    for name in "verdicts", "hitches", "api", "frame_counters", "pass_counters", "gpu_samples":
        assert usual[name, None] != renamed[name, None], name
    assert usual["causal", None] and usual["verdicts", None][0]["software"]
    assert usual["causal", None] == usual["causal", "window 0"] != usual["causal", "swapchain 0"]
    for key, rows in usual.items():
        assert without_names(renamed[key]) == without_names(rows), key


@pytest.mark.parametrize("domain, flags", [(GPU_DOMAIN, 0), ("engine", NameFlag.WHOLE_DEVICE)])
def test_only_its_flag_makes_a_counter_a_gpus(domain, flags):
    capture = with_main_thread()
    for start in range(3):
        capture.value(start, "busy", 50, "%", domain=domain, flags=flags)
        capture.frame(start, start + 1)
        capture.submit(start, start + 0.1, [(start + 0.2, start + 0.8, "shadow")])
    capture.write()

    assert [row["name"] for row in table("counters")] == ["busy"]
    assert {row["counter"] for row in table("gpu_samples")} == ({"busy"} if flags else set())
    assert {row["counter"] for row in table("pass_counters")} == ({"busy"} if flags else set())


@pytest.mark.parametrize("device, flags", [(DEVICE, 0), ("Arc A770", ClockFlag.OF_SOFTWARE_DEVICE)])
def test_only_its_flag_makes_a_device_software(device, flags):
    def frame(game, _):
        game.wait_for_fence()
        game.draw(shadow=10)

    Game(device=device, device_flags=flags).play(frame, 20).write()
    assert [row["software"] for row in table("verdicts")] == [bool(flags)]
    assert ("software" in run(ITT_TRACE, "report", "capture.bin").stdout) == bool(flags)
