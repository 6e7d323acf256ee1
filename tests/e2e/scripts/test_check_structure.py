"""scripts/check_structure.py, on a small tree with one fault at a time."""

import sys
from pathlib import Path

import pytest

from harness import SOURCE, run

TREE = {
    "docs/architecture.md": "| `low/` | Its job | libc alone |\n"
                            "| `high/` | Its job | `low/`, GLib |\n",
    "low/CMakeLists.txt": "",
    "low/a.h": "#include <stdio.h>\nstruct first {\n};\nenum {\n    ITTG_ONE,\n};\n",
    "low/a.c": '#include "low/a.h"\nvoid ittg_a(void)\n{\n}\n',
    "low/b.h": '#include "low/a.h"\n/* struct first { */\n',
    "high/CMakeLists.txt": "",
    "high/c.h": '#include "low/b.h"\n#include <glib.h>\n',
}


def check(additions, status):
    for name in TREE | additions:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(TREE.get(name, "") + additions.get(name, ""))
    return run(sys.executable, SOURCE / "scripts/check_structure.py", ".", status=status).stdout


def test_a_tree_that_keeps_to_its_page_passes():
    assert check({}, status=0) == ""


@pytest.mark.parametrize("additions, fault", [
    ({"low/d.c": '#include "high/c.h"\n'}, "low/ may not use high"),
    ({"low/a.c": "#include <glib.h>\n"}, "low/ may not use GLib"),
    ({"new/CMakeLists.txt": "", "new/e.c": ""}, "has no row for its folder"),
    ({"docs/architecture.md": "| `low/gone/` | Its job | `low/` |\n"}, "includes nothing of low"),
    ({"low/a.c": '#include "low/b.h"\n'}, "a circle of includes: low/"),
    ({"high/c.c": "struct first {\n};\n"}, "first is defined in each of high/c.c, low/a.h"),
    ({"high/c.c": "static int ittg_a(int a,\n int b)\n{\n}\n"}, "ittg_a is defined in each"),
    ({"high/c.c": "#define ITTG_ONE 1\n"}, "ITTG_ONE is defined in each"),
])
def test_a_fault_is_named(additions, fault):
    (line,) = check(additions, status=1).splitlines()
    assert fault in line
