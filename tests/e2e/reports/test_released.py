"""Captures that released versions wrote must open, whole, for good. Never rewrite those in
tests/released: add one when the format gains a version. Beside each is what its own version read.
"""

import json
import lzma
from pathlib import Path

import pytest

from harness import SOURCE, table

CAPTURES = sorted((SOURCE / "tests/released").glob("*.bin.xz"))


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_a_released_capture_gives_the_figures_that_it_gave(capture):
    Path("capture.bin").write_bytes(lzma.decompress(capture.read_bytes()))
    expected = json.loads(capture.with_name(capture.name.replace(".bin.xz", ".json")).read_text())

    assert expected["summary"]["rows"]
    for name, known in expected.items():
        rows = [[row[column] for column in known["columns"]] for row in table(name)]
        assert sorted(rows, key=str) == sorted(known["rows"], key=str), name
