"""What a GPU wait is for comes from its record, whatever the call is named."""

import pytest

from harness import table
from simulated_game import Game
from written_capture import WAIT_FOR_FENCES, WAIT_FOR_IDLE


def tables_with(wait, in_flight):
    """Frames of 14 ms, whose wait never blocks. Halving `update` saves 2 ms if the wait is for an
    older frame, but only 1 ms if it is for the 3 ms of work that were submitted last."""
    def frame(game, _):
        game.task("update", 4)
        game.wait_for_fence(in_flight, call=wait)
        game.task("record", 10)
        game.draw(shadow=3)

    Game().play(frame).write()
    return {name: table(name) for name in ["causal", "frames", "verdicts"]}


@pytest.mark.parametrize("wait, in_flight, gain_pct", [
    (WAIT_FOR_FENCES, 2, 100 * 2 / 14), (WAIT_FOR_IDLE, 1, 100 * 1 / 14),
], ids=["for chosen work", "for all work"])
@pytest.mark.parametrize("text", ["vkWaitForFences", "clWaitForEvents", "vkQueueWaitIdle",
                                  "zeCommandQueueSynchronize", ""])
def test_a_waits_name_changes_no_table(text, wait, in_flight, gain_pct):
    tables = tables_with(wait._replace(text=text), in_flight)
    (halved,) = (row for row in tables["causal"]
                 if (row["name"], row["speedup_pct"]) == ("update", 50))
    assert (halved["gain_pct"], halved["error_pct"]) == pytest.approx((gain_pct, 0), abs=0.1)
    assert tables == tables_with(wait, in_flight)
